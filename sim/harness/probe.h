// Records a tap: a signal inside the design, whose lowest bit says that the others are valid.
#pragma once

#include <deque>

#include "peer.h"

struct Recording {
    std::vector<uint32_t> words;  // Of each beat.
    std::vector<uint64_t> cycles;

    void add(const Port &beat, uint64_t cycle) {
        for (unsigned i = 0; i < beat.words(); i++) words.push_back(beat.bits[i]);
        cycles.push_back(cycle);
    }
};

struct Probes final : Peer {
    Design &design;
    const uint64_t first_cycle;
    std::deque<std::pair<Port, Recording>> taps;

    Probes(const Interface &top, uint64_t first_cycle) : design(top.design), first_cycle(first_cycle) {}

    void drive(uint64_t) override {}

    void sample(uint64_t cycle) override {
        if (cycle < first_cycle) return;
        design.refresh_taps();
        for (auto &[tap, recording] : taps)
            if (*tap & 1) recording.add(tap, cycle);
    }
};
