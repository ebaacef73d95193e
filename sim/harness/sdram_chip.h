// An SDR SDRAM at its pins, which fails on any breach of its datasheet.
#pragma once

#include <array>
#include <cmath>
#include <deque>

#include "storage.h"

struct Datasheet {  // Mirrored in memories.py. Times are in nanoseconds.
    double period, tCK2, tCK3, tRCD, tRP, tRAS, tRAS_max, tRC, tRFC, tRRD, tWR, tMRD, tREF, power_up;
    uint64_t power_up_refreshes, refreshes, banks, rows, columns, data_width;
};

// The levels at one rising edge. Commands are active high here.
struct SdramPins {
    uint32_t clk_en = 0, cs = 0, ras = 0, cas = 0, we = 0, ba = 0, a = 0, dqm = ~0u, dq = 0, oe = 0;
};

// Bursts of one word only: any other mode is refused, not guessed at.
class SdramChip {
public:
    // Numbered by RAS, CAS and WE. Mirrored in memories.py.
    enum Command { NOP, TERMINATE, READ, WRITE, ACTIVATE, PRECHARGE, REFRESH, LOAD_MODE };
    std::array<uint64_t, 8> counts{};

    SdramChip(const Datasheet &sheet, Memory &memory)
        : sheet(sheet), memory(memory), word_bytes(sheet.data_width / 8),
          all_bytes((1 << word_bytes) - 1), banks(sheet.banks) {}

    // Takes one rising edge, and returns what is on DQ at that edge.
    uint32_t edge(uint64_t cycle, const SdramPins &pins) {
        now = cycle;
        command = Command(pins.cs ? pins.ras << 2 | pins.cas << 1 | pins.we : 0);
        counts[command]++;
        if (!initialised) check_power_up(pins);
        if (now > next_deadline) check_deadlines();
        if (!pins.clk_en && (command != NOP || precharged_all))
            fail("SDRAM CKE: low after power-up, but power-down is not modelled");
        if (command != NOP) execute(pins);
        return data_bus(pins);
    }

private:
    static constexpr double NEVER = -1e18;
    static constexpr double ROUNDING = 1e-6;  // Nanoseconds: a period such as 7.5 may be inexact.
    static constexpr unsigned A10 = 1 << 10, MAX_REFRESHES_OWED = 8;

    struct Bank {
        bool active = false;
        uint32_t row = 0;
        double activated = NEVER, precharged = NEVER, written = NEVER;  // Like `now`.
    };
    struct Output {
        uint32_t word = 0, bytes = 0;  // `bytes` has a bit for each byte that is driven.
    };

    const Datasheet sheet;
    Memory &memory;
    const unsigned word_bytes, all_bytes;
    std::vector<Bank> banks;

    double now = 0;  // In clocks.
    Command command = NOP;
    double refreshed = NEVER, mode_loaded = NEVER, next_deadline = INFINITY;
    bool precharged_all = false, initialised = false;
    unsigned cas_latency = 0;
    std::deque<double> row_refreshes;  // When each row was last refreshed, oldest first.
    double refresh_paid_until = 0;
    std::array<Output, 4> outputs{};  // For this edge and the next three.
    bool drove = false;

    const char *name() const {
        static const char *const names[] = {"NOP",      "TERMINATE", "READ",    "WRITE",
                                            "ACTIVATE", "PRECHARGE", "REFRESH", "LOAD MODE"};
        return names[command];
    }

    void require(const char *rule, double since, double nanoseconds, int clocks = 0) const {
        double elapsed = (now - since) * sheet.period;
        nanoseconds = std::max(nanoseconds, clocks * sheet.period);
        if (elapsed + ROUNDING < nanoseconds)
            fail("SDRAM %s: %s after %.2f ns, and %.2f are needed", rule, name(), elapsed,
                 nanoseconds);
    }

    void check_power_up(const SdramPins &pins) {
        if (!precharged_all && command == NOP && (pins.dqm & all_bytes) != all_bytes)
            fail("SDRAM power-up: DQM must be high during the wait");
        if (command == NOP) return;
        require("power-up", 0, sheet.power_up);
        if (!precharged_all && !(command == PRECHARGE && pins.a & A10))
            fail("SDRAM power-up: %s before all banks are precharged", name());
        precharged_all = true;
        if (command == PRECHARGE || command == REFRESH || command == LOAD_MODE) return;
        if (counts[REFRESH] < sheet.power_up_refreshes)
            fail("SDRAM power-up: %s after only %d refreshes", name(), int(counts[REFRESH]));
        fail("SDRAM power-up: %s before the mode is loaded", name());
    }

    // The limits that pass when nothing is done. Also finds when the next one does.
    void check_deadlines() {
        next_deadline = INFINITY;
        auto passed = [&](double since, double nanoseconds) {
            double deadline = since + (nanoseconds + ROUNDING) / sheet.period;
            next_deadline = std::min(next_deadline, deadline);
            return now > deadline;
        };
        for (const Bank &bank : banks)
            if (bank.active && passed(bank.activated, sheet.tRAS_max))
                fail("SDRAM tRAS max: a row has been open for over %.0f ns", sheet.tRAS_max);
        if (passed(row_refreshes.front(), sheet.tREF))
            fail("SDRAM tREF: a row has gone over %.0f ns without a refresh", sheet.tREF);
        // Stricter than the datasheet, so that a run much shorter than tREF sees a slow refresh.
        if (passed(refresh_paid_until, (MAX_REFRESHES_OWED + 1) * sheet.tREF / sheet.refreshes))
            fail("SDRAM refresh rate: more than %u refreshes behind", MAX_REFRESHES_OWED);
    }

    void execute(const SdramPins &pins) {
        require("tRFC", refreshed, sheet.tRFC);
        require("tMRD", mode_loaded, sheet.tMRD, 2);
        Bank &bank = banks[pins.ba];
        switch (command) {
        case ACTIVATE: return activate(bank, pins.a);
        case READ:
        case WRITE: return access(bank, pins);
        case PRECHARGE:
            for (Bank &each : banks)
                if (&each == &bank || pins.a & A10) precharge(each);
            return;
        case REFRESH: refresh(); break;
        case LOAD_MODE: load_mode(pins); break;
        default: return;  // A burst of one word has nothing to terminate.
        }
        if (!initialised && cas_latency && counts[REFRESH] >= sheet.power_up_refreshes) {
            initialised = true;
            row_refreshes.assign(sheet.refreshes, now);
            refresh_paid_until = next_deadline = now;
        }
    }

    void activate(Bank &bank, uint32_t row) {
        if (bank.active) fail("SDRAM bank state: ACTIVATE to a bank with a row open");
        require("tRP", bank.precharged, sheet.tRP);
        require("tRC", bank.activated, sheet.tRC);
        for (const Bank &other : banks) require("tRRD", other.activated, sheet.tRRD);
        bank.active = true;
        bank.row = row % sheet.rows;
        bank.activated = next_deadline = now;
    }

    void precharge(Bank &bank) {
        if (!bank.active && bank.precharged != NEVER) return;  // Unknown at power-up, else idle.
        require("tRAS", bank.activated, sheet.tRAS);
        require("tWR", bank.written, sheet.tWR, 2);
        bank.active = false;
        bank.precharged = now;
    }

    void access(Bank &bank, const SdramPins &pins) {
        if (!bank.active) fail("SDRAM bank state: %s to a bank with no row open", name());
        if (pins.a & A10) fail("SDRAM mode: auto precharge is not modelled");
        require("tRCD", bank.activated, sheet.tRCD);
        uint64_t word = (pins.ba * sheet.rows + bank.row) * sheet.columns;
        uint64_t address = (word + (pins.a & (sheet.columns - 1))) * word_bytes;
        if (!memory.allows(address, word_bytes))
            fail("SDRAM: a %s in bank %u, row %#x is outside the allowed addresses", name(), pins.ba,
                 bank.row);
        if (command == READ) {
            Output &output = outputs[cas_latency] = {0, all_bytes};
            for (unsigned byte = 0; byte < word_bytes; byte++)
                output.word |= uint32_t(memory.storage.get(address + byte)) << 8 * byte;
            return;
        }
        if (!pins.oe && ~pins.dqm & all_bytes) fail("SDRAM DQ: WRITE with the bus not driven");
        for (const Output &output : outputs)
            if (output.bytes) fail("SDRAM DQM: WRITE cuts short a READ whose data are not masked");
        for (unsigned byte = 0; byte < word_bytes; byte++)
            if (!(pins.dqm >> byte & 1))
                memory.storage.set(address + byte, byte_of(&pins.dq, byte));
        bank.written = now;
    }

    void require_all_idle() const {
        for (const Bank &bank : banks) {
            if (bank.active) fail("SDRAM bank state: %s with a row open", name());
            require("tRP", bank.precharged, sheet.tRP);
            require("tRC", bank.activated, sheet.tRC);
        }
    }

    void refresh() {
        require_all_idle();
        refreshed = now;
        if (!initialised) return;
        row_refreshes.pop_front();
        row_refreshes.push_back(now);
        refresh_paid_until += sheet.tREF / sheet.refreshes / sheet.period;
    }

    void load_mode(const SdramPins &pins) {
        require_all_idle();
        cas_latency = pins.a >> 4 & 7;
        constexpr unsigned FREE_BITS = 0x278;  // Write burst mode, CAS latency and burst type.
        if (pins.ba || pins.a & ~FREE_BITS || cas_latency < 2 || cas_latency > 3)
            fail("SDRAM mode: %#x is not a burst of one with CAS latency 2 or 3", pins.a);
        double shortest = cas_latency == 2 ? sheet.tCK2 : sheet.tCK3;
        if (sheet.period + ROUNDING < shortest)
            fail("SDRAM tCK: CAS latency %u needs a period of %.2f ns, not %.2f", cas_latency,
                 shortest, sheet.period);
        mode_loaded = now;
    }

    uint32_t data_bus(const SdramPins &pins) {
        Output output = outputs[0];
        // The chip lets go of the bus only some nanoseconds (tHZ) into the following clock.
        if (pins.oe && (output.bytes || drove))
            fail("SDRAM bus contention: DQ is driven %s the chip's read data",
                 output.bytes ? "during" : "straight after");
        drove = output.bytes;
        outputs[2].bytes &= ~pins.dqm;  // On reads, DQM acts two clocks later.
        outputs = {outputs[1], outputs[2], outputs[3], {}};
        if (pins.oe) return pins.dq;
        if (output.bytes == all_bytes) return output.word;
        uint32_t floating = 0;
        for (unsigned byte = 0; byte < word_bytes; byte++)
            if (!(output.bytes >> byte & 1)) floating |= 0xffu << 8 * byte;
        return (output.word & ~floating) | (memory.random.word() & floating);
    }
};

// The chip as a controller sees it: through the FPGA's one pin register each way.
//
// Verilog that has those registers itself has one more input, `dq__ie`, with which the bench puts
// `dq__i` on the real, bidirectional pins. While that is low, `dq__oe` says who else drives them.
class SdramBoard final : public Memory {
    Design &design;
    Port clk_en, cs, ras, cas, we, ba, a, dqm, dq_o, dq_oe, dq_i;
    const Port *dq_ie;
    SdramPins outgoing;
    uint32_t incoming = 0;

public:
    SdramChip chip;

    SdramBoard(const Interface &pins, const Datasheet &sheet, uint64_t seed)
        : Memory(sheet.banks * sheet.rows * sheet.columns * sheet.data_width / 8, seed),
          design(pins.design), clk_en(pins["clk_en"]), cs(pins["cs"]), ras(pins["ras"]),
          cas(pins["cas"]), we(pins["we"]), ba(pins["ba"]), a(pins["a"]), dqm(pins["dqm"]),
          dq_o(pins["dq__o"]), dq_oe(pins["dq__oe"]), dq_i(pins["dq__i"]),
          dq_ie(pins.find("dq__ie")), chip(sheet, *this) {
        if (dq_i.width != sheet.data_width)
            fail("the design has %u data pins and the chip %d", dq_i.width, int(sheet.data_width));
    }

    void drive(uint64_t cycle) override {
        if (dq_ie) {
            **dq_ie = 0;
            design.settle();
            incoming = chip.edge(cycle, levels());
            **dq_ie = !*dq_oe;
        }
        *dq_i = incoming;
    }

    void sample(uint64_t cycle) override {
        if (dq_ie) return;
        incoming = chip.edge(cycle, outgoing);
        outgoing = levels();
    }

private:
    SdramPins levels() const { return {*clk_en, *cs, *ras, *cas, *we, *ba, *a, *dqm, *dq_o, *dq_oe}; }
};
