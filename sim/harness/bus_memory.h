// What the Avalon and AXI memories share: a window of the bus, and random delays.
#pragma once

#include <deque>

#include "storage.h"

struct BusSettings {  // Mirrored in memories.py. The allowed addresses count from `base`.
    uint64_t base, size, allowed_start, allowed_stop, max_burst, min_latency, max_latency;
    double wait;
};

struct BusMemory : Memory {
    BusSettings settings;
    const char *const bus_name;
    const unsigned word_bytes;

    BusMemory(const char *bus_name, unsigned word_bytes, const BusSettings &settings, uint64_t seed)
        : Memory(settings.size, seed), settings(settings), bus_name(bus_name), word_bytes(word_bytes) {
        allowed = {{settings.allowed_start, settings.allowed_stop - settings.allowed_start}};
    }

protected:
    uint64_t latency() { return random.between(settings.min_latency, settings.max_latency); }

    // Gives where in the storage the burst starts.
    uint32_t check_burst(const char *kind, uint32_t address, unsigned words) {
        uint32_t place = address - settings.base;
        if (words < 1 || words > settings.max_burst)
            fail("%s: burstcount %u is not 1 to %u", bus_name, words, unsigned(settings.max_burst));
        if (address % word_bytes) fail("%s: address %#x is not aligned to a word", bus_name, address);
        if (!allows(place, words * word_bytes))
            fail("%s: a %s of %u words at %#x is outside the allowed addresses", bus_name, kind,
                 words, address);
        return place;
    }

    // Queues a burst's data, as they are now.
    void fetch(uint64_t place, unsigned words) {
        for (unsigned n = 0; n < words * word_bytes; n++) {
            unsigned byte = n % word_bytes % 4;
            if (!byte) answers.push_back(0);
            answers.back() |= uint32_t(storage.get(place++)) << 8 * byte;
        }
    }

    void answer(const Port &data) {
        for (unsigned i = 0; i < data.words(); i++) {
            data.bits[i] = answers.front();
            answers.pop_front();
        }
    }

private:
    std::deque<uint32_t> answers;
};

inline bool bit_of(const Port &port, unsigned n) { return port.bits[n / 32] >> n % 32 & 1; }
