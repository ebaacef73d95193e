// Wraps Verilator's output (Vtop.h) and its list of ports (ports.inc) as a Design.
#include <cstring>
#include <deque>
#include <utility>

#include "Vtop.h"
#include "design.h"
#if VM_TRACE
#include "verilated_syms.h"
#include "verilated_vcd_c.h"
#endif

namespace {

// A port as Verilator keeps it, in 1, 2, 4 or more bytes, beside the harness's words.
struct Copy {
    void *verilated;
    size_t bytes;
    std::vector<uint32_t> words;

    Copy(void *verilated, size_t bytes, unsigned width)
        : verilated(verilated), bytes(bytes), words((width + 31) / 32) {}

    void to_design() { copy(verilated, words.data()); }
    void from_design() { copy(words.data(), verilated); }

    void copy(void *to, const void *from) {
        bytes == 1 ? memcpy(to, from, 1) : memcpy(to, from, bytes);  // Most need no call.
    }
};

struct Context : VerilatedContext {
    Context() {
        threads(1), traceEverOn(true);
        randReset(2), randSeed(1);  // What has no initial value starts as the same garbage each time.
    }
};

struct Compiled final : Design {
    Context context;
    Vtop top{&context};
    std::deque<Copy> inputs, outputs, clocks;
    std::vector<uint8_t *> rising;  // The clocks that the harness had raised at `eval`.

    Compiled() {
#include "ports.inc"
    }

    template <class Value> void port(std::deque<Copy> &kind, const char *name, Value &value, unsigned width) {
        ports.push_back({name, kind.emplace_back(&value, sizeof value, width).words.data(), width});
    }

    bool eval() override {
        rising.clear();
        for (Copy &clock : clocks)
            if (clock.words[0]) rising.push_back(static_cast<uint8_t *>(clock.verilated));
        settle();
        return true;
    }

    void commit() override {
        for (uint8_t *clock : rising) *clock = 1;
        top.eval();
    }

    void settle() override {
        for (Copy &clock : clocks) *static_cast<uint8_t *>(clock.verilated) = 0;
        for (Copy &input : inputs) input.to_design();
        top.eval();
        for (Copy &output : outputs) output.from_design();
    }

#if VM_TRACE
    struct Text final : VerilatedVcdFile {
        std::string text;

        bool open(const std::string &) override { return true; }
        void close() override {}
        ssize_t write(const char *bytes, ssize_t count) override { return text.append(bytes, count), count; }
    } file;
    VerilatedVcdC vcd{&file};
    std::deque<Copy> tapped;

    std::vector<Port> taps() override {
        std::vector<Port> found;
        for (auto &[path, scope] : *context.scopeNameMap()) {
            if (!scope->varsp()) continue;
            for (auto &[name, signal] : *scope->varsp()) {
                if (strncmp(name, "tap_", 4)) continue;
                unsigned width = signal.packed().elements();
                Copy &tap = tapped.emplace_back(signal.datap(), signal.entSize(), width);
                found.push_back({name, tap.words.data(), width});
            }
        }
        return found;
    }

    void refresh_taps() override {
        for (Copy &tap : tapped) tap.from_design();
    }

    void start_waveform() override {
        top.trace(&vcd, 99);
        vcd.set_time_resolution("1ps");
        vcd.open("");
    }

    // An input named `cycle` shows the cycle. The design never sees these changes of its clocks.
    std::string waveform(uint64_t picoseconds, uint64_t cycle) override {
        for (const Port &port : ports)
            if (!strcmp(port.name, "cycle")) memcpy(port.bits, &cycle, 4 * port.words());
        for (auto *kind : {&inputs, &clocks})
            for (Copy &port : *kind) port.to_design();
        vcd.dump(picoseconds);
        vcd.flush();
        return std::exchange(file.text, {});
    }
#endif
};

}  // namespace

EXPORT Design *design_create() { return new Compiled; }
