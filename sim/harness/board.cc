// Runs a whole board: Verilator's output for the module that boards/simulation.py writes.
#include <array>
#include <cstring>

#include "Vtop.h"
#include "pins.h"
#include "sdram_chip.h"

namespace {

enum Clock { CORE, VIDEO, CPU, DVI, CLOCKS };  // These three are mirrored in board.py.
enum Record { SERIAL, SCCB, SCREEN, CRCS };
struct Settings {
    Datasheet sheet;
    uint64_t periods[CLOCKS];  // In any one unit; 0 for a clock that is not there.
    double clocks_per_bit;
    uint64_t has_camera, has_screen;
};

constexpr uint32_t PCLK_RISES = 1 << 10;  // In a word for the camera, above its other pins.
constexpr uint64_t PLL_LOCKS = 4, SDRAM_WAKES = 16;  // In the core's clocks.

// Every port but the clocks is 32 bits wide, so the peers can use it where it lies.
struct Pins final : Design {
    struct Context : VerilatedContext {
        Context() { threads(1); }
    } context;
    Vtop top{&context};
    uint32_t unused = 0;

    Pins() {
        ports = {{"rx", &top.rx, 1},     {"tx", &top.tx, 1},
                 {"siod", &unused, 1},   {"siod_low", &top.siod_low, 1},
                 {"sioc", &top.sioc, 1}};
    }
    bool eval() override { return top.eval(), true; }
    void commit() override {}
    void settle() override {}
};

struct Cells final : Memory {
    using Memory::Memory;
    void drive(uint64_t) override {}
    void sample(uint64_t) override {}
};

// Gathers the three lanes of DVI into symbols of ten bits, which start as the clock lane rises.
struct Deserialiser {
    uint32_t symbols = 0;
    bool clock = false;

    void take(uint32_t lanes, std::vector<uint32_t> &words) {
        if (lanes >> 3 && !clock) words.push_back(symbols);
        clock = lanes >> 3;
        uint32_t spread = (lanes & 1) | (lanes & 2) << 9 | (lanes & 4) << 18;
        symbols = (symbols >> 1 & 0x1ff7fdff) | spread << 9;
    }
};

class Board {
public:
    const Settings settings;
    Pins pins;
    Vtop &top = pins.top;
    uint64_t cycle = 0;  // Of the core's clock.

    explicit Board(const Settings &s)
        : settings(s),
          cells(s.sheet.banks * s.sheet.rows * s.sheet.columns * s.sheet.data_width / 8, 0),
          chip(s.sheet, cells), serial({pins, ""}, s.clocks_per_bit),
          sccb({pins, ""}, s.sheet.period * s.periods[VIDEO] / s.periods[CORE]) {
        top.rx = 1;
        if (s.has_camera) sccb.registers[0x0a] = 0x76;  // The product ID.
        for (int clock = 0; clock < CLOCKS; clock++) next_edge[clock] = s.periods[clock] ? 0 : ~0ull;
    }

    void receive(const uint8_t *bytes, const uint8_t *end) {
        serial.to_send.insert(serial.to_send.end(), bytes, end);
    }

    std::vector<uint32_t> &record(Record which) {
        return *std::array{&serial.seen, &sccb.seen, &screen, &crcs}[which];
    }

    // Logic acts only on rising edges, so a clock is high just until the next edge of any.
    void run(const uint16_t *camera, const uint16_t *end) {
        while (camera != end) {
            uint64_t now = *std::min_element(next_edge.begin(), next_edge.end());
            bool rises[CLOCKS];
            for (int clock = 0; clock < CLOCKS; clock++)
                if ((rises[clock] = next_edge[clock] == now))
                    next_edge[clock] += settings.periods[clock];

            top.core_clock = top.video_clock = top.cpu_clock = top.dvi_clock = top.pclk = 0;
            top.chip_drives = 0;
            top.eval();
            if (rises[CORE]) before_core_edge();
            if (rises[VIDEO]) before_video_edge(*camera++);
            if (rises[DVI]) deserialiser.take(top.screen, screen);

            top.core_clock = rises[CORE], top.video_clock = rises[VIDEO];
            top.cpu_clock = rises[CPU], top.dvi_clock = rises[DVI];
            top.eval();
            if (rises[DVI]) deserialiser.take(top.screen, screen);
        }
    }

private:
    Cells cells;
    SdramChip chip;
    SerialPort serial;
    SccbDevice sccb;
    Deserialiser deserialiser;
    std::vector<uint32_t> screen, crcs;
    std::array<uint64_t, CLOCKS> next_edge;
    uint64_t video_cycle = 0;
    uint32_t frames = 0;

    void before_core_edge() {
        top.locked = ++cycle >= PLL_LOCKS;
        if (cycle < SDRAM_WAKES) return;
        top.chip_dq = chip.edge(cycle, {top.cke, top.cs, top.ras, top.cas, top.we, top.ba, top.a,
                                        top.dqm, top.dq, top.fpga_drives});
        top.chip_drives = !top.fpga_drives;
        serial.sample(cycle);
        serial.drive(cycle);
        if (top.frames != frames) frames = top.frames, crcs.push_back(top.crc);
    }

    void before_video_edge(uint32_t word) {
        top.camera = word, top.pclk = bool(word & PCLK_RISES);
        if (cycle < 4 * SDRAM_WAKES) return;  // The video clock's reset may last longer.
        sccb.sample(video_cycle++);
        top.camera_pulls = sccb.pulling;
        if (settings.has_screen && !settings.periods[DVI]) screen.push_back(top.screen);
    }
};

struct Handle {
    Board board;
    std::string error;
};

}  // namespace

EXPORT Handle *board_create(const Settings *settings) { return new Handle{Board(*settings), {}}; }
EXPORT void board_destroy(Handle *handle) { delete handle; }

// Runs for a video clock for each word. Gives the rule that the design broke, if any.
EXPORT const char *board_run(Handle *handle, const uint16_t *camera, uint64_t count) {
    try {
        handle->board.run(camera, camera + count);
    } catch (const std::exception &error) {
        handle->error = error.what();
    }
    return handle->error.c_str();
}

EXPORT void board_receive(Handle *handle, const uint8_t *bytes, uint64_t count) {
    handle->board.receive(bytes, bytes + count);
}

EXPORT uint64_t board_cycle(Handle *handle) { return handle->board.cycle; }
EXPORT uint64_t board_leds(Handle *handle) { return handle->board.top.leds; }
EXPORT uint64_t board_starved(Handle *handle) { return handle->board.top.starved; }
EXPORT uint64_t board_count(Handle *handle, Record which) { return handle->board.record(which).size(); }

EXPORT void board_take(Handle *handle, Record which, uint32_t *words) {
    std::vector<uint32_t> &record = handle->board.record(which);
    std::copy(record.begin(), record.end(), words);
    record.clear();
}
