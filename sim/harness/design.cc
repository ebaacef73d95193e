// Wraps CXXRTL's output (top.cc) and its list of ports (ports.inc) as a Design.
#include "design.h"

#ifdef TUNED
#include "slices.h"
#endif

#include <cxxrtl/cxxrtl.h>
#ifdef WAVEFORM
#include <cxxrtl/cxxrtl_vcd.h>
#endif

#ifdef TUNED
// Faster versions of two CXXRTL templates. The generated code finds them before CXXRTL's own.
namespace cxxrtl_design {

// Copies without asking whether the value changed: that branch cannot be predicted.
template <size_t Bits> struct wire : cxxrtl::wire<Bits> {
    using cxxrtl::wire<Bits>::wire;

    CXXRTL_ALWAYS_INLINE bool commit(cxxrtl::observer &) {
        bool changed = this->curr != this->next;
        this->curr = this->next;
        return changed;
    }
};

// Queues no write that is disabled, and keeps a clock's first write out of the queue.
template <size_t Width> struct memory : cxxrtl::memory<Width> {
    using Base = cxxrtl::memory<Width>;
    using Word = cxxrtl::value<Width>;
    using Base::Base;

    Word *target = nullptr;
    Word written;

    // Amaranth gives write ports no priority over each other.
    CXXRTL_ALWAYS_INLINE void update(size_t index, const Word &word, const Word &mask, int) {
        if (mask.is_zero()) return;
        if (target) return Base::update(index, word, mask);
        target = &this->data[index];
        written = target->update(word, mask);
    }

    CXXRTL_ALWAYS_INLINE bool commit(cxxrtl::observer &observer) {
        if (!target) return false;
        *target = written;
        target = nullptr;
        if (!this->write_queue.empty()) Base::commit(observer);
        return true;
    }
};

}  // namespace cxxrtl_design
#endif

#include "top.cc"

namespace {

template <size_t Bits> Port port(const char *name, cxxrtl::value<Bits> &value) {
    return {name, value.data, Bits};
}

template <size_t Bits> Port port(const char *name, cxxrtl::wire<Bits> &output) {
    return port(name, output.curr);
}

struct Compiled final : Design, cxxrtl::performer {
    cxxrtl_design::p_bench top;

    Compiled() {
        ports = {
#include "ports.inc"
        };
    }

    bool eval() override { return top.eval(this); }

    __attribute__((flatten)) void commit() override {
        cxxrtl::observer nobody;
        top.commit(nobody);
    }

    void settle() override { top.step(this); }

    void on_check(cxxrtl::flavor kind, bool holds, const cxxrtl::lazy_fmt &message,
                  const cxxrtl::metadata_map &) override {
        if (!holds && kind != cxxrtl::flavor::COVER && failure.empty())
            failure = "assertion failed: " + message();
    }

#ifdef WAVEFORM
    cxxrtl::debug_items items;
    cxxrtl::vcd_writer vcd;
    cxxrtl::value<64> cycle;
    cxxrtl::debug_outline *outline = nullptr;  // Works out the wires that no logic needs.

    void list_items() {
        if (!items.table.empty()) return;
        top.debug_info(&items, nullptr, "bench ");
        items.add("bench cycle", cxxrtl::debug_item(cycle));
    }

    std::vector<Port> taps() override {
        std::vector<Port> found;
        list_items();
        for (auto &[path, parts] : items.table) {
            const char *name = &path[path.rfind(' ') + 1];
            if (strncmp(name, "tap_", 4)) continue;
            found.push_back({name, parts[0].curr, unsigned(parts[0].width)});
            if (parts[0].outline) outline = parts[0].outline;
        }
        return found;
    }

    void refresh_taps() override {
        if (outline) outline->eval();
    }

    void start_waveform() override {
        list_items();
        vcd = {};
        vcd.timescale(1, "ps");
        vcd.add(items, [](const std::string &name, const cxxrtl::debug_item &item) {
            bool named = name[name.rfind(' ') + 1] != '$';
            return named && item.width && item.type != cxxrtl::debug_item::MEMORY;
        });
    }

    std::string waveform(uint64_t picoseconds, uint64_t now) override {
        cycle.set(now);
        vcd.sample(picoseconds);
        std::string text;
        text.swap(vcd.buffer);
        return text;
    }
#endif
};

}  // namespace

EXPORT Design *design_create() { return new Compiled; }
