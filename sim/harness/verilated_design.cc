// Wraps Verilator's output (Vtop.h) and its list of ports (ports.inc) as a Design.
#include <cstring>
#include <deque>

#include "Vtop.h"
#include "design.h"

namespace {

// A port as Verilator keeps it, in 1, 2, 4 or more bytes, beside the harness's words.
struct Copy {
    void *verilated;
    size_t bytes;
    std::vector<uint32_t> words;
};

struct Context : VerilatedContext {
    Context() {
        threads(1);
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
        kind.push_back({&value, sizeof value, std::vector<uint32_t>((width + 31) / 32)});
        ports.push_back({name, kind.back().words.data(), width});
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
        for (Copy &input : inputs) copy(input.verilated, input.words.data(), input.bytes);
        top.eval();
        for (Copy &output : outputs) copy(output.words.data(), output.verilated, output.bytes);
    }

    static void copy(void *to, const void *from, size_t bytes) {
        bytes == 1 ? memcpy(to, from, 1) : memcpy(to, from, bytes);  // Most need no call.
    }
};

}  // namespace

EXPORT Design *design_create() { return new Compiled; }
