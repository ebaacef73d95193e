// What the harness sees of a compiled design. The two are built apart and meet only here.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#define EXPORT extern "C" __attribute__((visibility("default")))

// A top-level port: `width` bits, low word first. The bits above them must stay zero.
struct Port {
    const char *name;
    uint32_t *bits;
    unsigned width;

    unsigned words() const { return (width + 31) / 32; }
    uint32_t &operator*() const { return *bits; }
};

// Clocks are ordinary ports. A rising edge is: raise the clock, eval, lower it, commit.
// Between eval and commit, the outputs show what they were just before the edge.
struct Design {
    std::vector<Port> ports;
    std::string failure;  // Set by the first Assert that fails.

    virtual ~Design() = default;
    virtual bool eval() = 0;  // False if this design's logic takes more than one pass to settle.
    virtual void commit() = 0;
    virtual void settle() = 0;  // Brings the outputs up to date, with no edge.

    // Waveform builds only.
    virtual std::vector<Port> taps() { return {}; }  // The signals whose names start with `tap_`.
    virtual void refresh_taps() {}                   // After `eval`.
    virtual void start_waveform() {}
    virtual std::string waveform(uint64_t /*picoseconds*/, uint64_t /*cycle*/) { return {}; }
};
