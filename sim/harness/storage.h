// The bytes of a simulated memory, which start as garbage.
#pragma once

#include <cstdlib>
#include <memory>

#include "peer.h"

// Each byte is kept XORed with its garbage, so untouched pages are zero and cost nothing.
class Storage {
    std::unique_ptr<uint8_t[], void (*)(void *)> bytes;
    uint64_t seed;

    uint8_t garbage(uint64_t address) const {
        return scramble(seed + address / 8) >> address % 8 * 8;
    }

public:
    Storage(uint64_t size, uint64_t seed) : bytes((uint8_t *)calloc(size, 1), free), seed(seed) {
        if (!bytes) fail("no room for a memory of %llu bytes", (unsigned long long)size);
    }

    uint8_t get(uint64_t address) const { return bytes[address] ^ garbage(address); }
    void set(uint64_t address, uint8_t value) { bytes[address] = value ^ garbage(address); }
};

struct Span {  // Mirrored in memories.py.
    uint64_t start, length;
};

struct Memory : Peer {
    Random random;
    Storage storage;
    std::vector<Span> allowed;  // What the design may read or write.

    Memory(uint64_t size, uint64_t seed)
        : random(seed), storage(size, scramble(seed)), allowed{{0, size}} {}

    bool allows(uint64_t start, uint64_t length) {
        for (Span &span : allowed)
            if (span.start <= start && start + length <= span.start + span.length) {
                std::swap(span, allowed.front());  // The next access is likely to be beside it.
                return true;
            }
        return false;
    }
};

inline uint8_t byte_of(const uint32_t *words, unsigned n) { return words[n / 4] >> n % 4 * 8; }
