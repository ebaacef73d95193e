// Writes spans of clocks as a VCD.
#pragma once

#include <memory>

#include "peer.h"

class Tracer final : public Peer {
    Design &design;
    Port clock;
    std::unique_ptr<FILE, int (*)(FILE *)> file;
    std::vector<uint64_t> spans;  // Each one's first cycle and last, in order.
    size_t next = 0;
    double period;  // Picoseconds.

public:
    Tracer(Design &design, Port clock, const char *path, std::vector<uint64_t> spans, double period)
        : design(design), clock(clock), file(fopen(path, "w"), fclose), spans(spans), period(period) {
        if (!file) fail("cannot open the waveform file");
        design.start_waveform();
    }

    void drive(uint64_t) override {}

    void sample(uint64_t cycle) override {
        if (next == spans.size() || cycle < spans[next]) return;
        if (cycle == spans[next + 1]) next += 2;
        std::string text = design.waveform(cycle * period, cycle);
        *clock = 0;
        text += design.waveform((cycle + 0.5) * period, cycle);
        // Flushed, so that the file is whole whenever the run stops.
        if (fputs(text.c_str(), file.get()) < 0 || fflush(file.get()))
            fail("cannot write the waveform file");
    }
};
