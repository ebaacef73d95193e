// A bursting Avalon-MM memory with random latency, which polices its host.
#pragma once

#include <deque>

#include "storage.h"

struct AvalonSettings {  // Mirrored in memories.py.
    uint64_t size, allowed_start, allowed_stop, max_burst, min_latency, max_latency;
    double wait;
};

class AvalonMemory final : public Memory {
    AvalonSettings settings;
    Port address, burstcount, read, write, writedata, byteenable;
    Port waitrequest, readdata, readdatavalid;
    unsigned word_bytes;

    std::deque<uint64_t> due;      // For each word read and not yet returned, its earliest cycle,
    std::deque<uint32_t> answers;  // and its data, as they were when the read was accepted.
    uint64_t write_address = 0, writes_left = 0;
    std::vector<uint32_t> held;  // The request that is waiting, if any.

public:
    AvalonMemory(const Interface &bus, const AvalonSettings &settings, uint64_t seed)
        : Memory(settings.size, seed), settings(settings), address(bus["address"]),
          burstcount(bus["burstcount"]), read(bus["read"]), write(bus["write"]),
          writedata(bus["writedata"]), byteenable(bus["byteenable"]),
          waitrequest(bus["waitrequest"]), readdata(bus["readdata"]),
          readdatavalid(bus["readdatavalid"]), word_bytes(byteenable.width) {
        allowed = {{settings.allowed_start, settings.allowed_stop - settings.allowed_start}};
    }

    void delay(uint64_t min_latency, uint64_t max_latency, double wait) {
        settings.min_latency = min_latency, settings.max_latency = max_latency;
        settings.wait = wait;
    }

    void drive(uint64_t cycle) override {
        *waitrequest = random.chance(settings.wait);
        *readdatavalid = !due.empty() && due.front() <= cycle;
        if (!*readdatavalid) return random.fill(readdata);
        due.pop_front();
        for (unsigned i = 0; i < readdata.words(); i++) {
            readdata.bits[i] = answers.front();
            answers.pop_front();
        }
    }

    void sample(uint64_t cycle) override {
        if (!held.empty() && held != request())
            fail("Avalon: the request changed while waitrequest was high");
        held.clear();
        if (!*read && !*write) return;
        if (*read && *write) fail("Avalon: read and write at once");
        if (*read && writes_left) fail("Avalon: a read in the middle of a write burst");
        if (*waitrequest) held = request();
        else if (*read) accept_read(cycle);
        else accept_write();
    }

private:
    // The bits that count on this beat.
    std::vector<uint32_t> request() const {
        std::vector<uint32_t> bits{*read, *write};
        auto add = [&](const Port &port) {
            bits.insert(bits.end(), port.bits, port.bits + port.words());
        };
        add(byteenable);
        if (!writes_left) add(address), add(burstcount);
        if (*write) add(writedata);
        return bits;
    }

    bool enabled(unsigned byte) const { return byteenable.bits[byte / 32] >> byte % 32 & 1; }

    void check_burst() {
        if (*burstcount < 1 || *burstcount > settings.max_burst)
            fail("Avalon: burstcount %u is not 1 to %u", *burstcount, unsigned(settings.max_burst));
        if (*address % word_bytes) fail("Avalon: address %#x is not aligned to a word", *address);
        if (!allows(*address, *burstcount * word_bytes))
            fail("Avalon: a %s of %u words at %#x is outside the allowed addresses",
                 *read ? "read" : "write", *burstcount, *address);
    }

    void accept_read(uint64_t cycle) {
        check_burst();
        for (unsigned byte = 0; byte < word_bytes; byte++)
            if (*burstcount > 1 && !enabled(byte)) fail("Avalon: a read burst with bytes disabled");
        uint64_t first = cycle + random.between(settings.min_latency, settings.max_latency);
        uint64_t from = *address;
        for (unsigned beat = 0; beat < *burstcount; beat++) {
            due.push_back(first);
            for (unsigned byte = 0; byte < word_bytes; byte++) {
                if (byte % 4 == 0) answers.push_back(0);
                answers.back() |= uint32_t(storage.get(from++)) << byte % 4 * 8;
            }
        }
    }

    void accept_write() {
        if (!writes_left) {
            check_burst();
            write_address = *address;
            writes_left = *burstcount;
        }
        for (unsigned byte = 0; byte < word_bytes; byte++, write_address++)
            if (enabled(byte)) storage.set(write_address, byte_of(writedata.bits, byte));
        writes_left--;
    }
};
