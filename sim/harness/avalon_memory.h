// A bursting Avalon-MM memory with random latency, which polices its host.
#pragma once

#include "bus_memory.h"

class AvalonMemory final : public BusMemory {
    Port address, burstcount, read, write, writedata, byteenable;
    Port waitrequest, readdata, readdatavalid;

    std::deque<uint64_t> due;  // For each word read and not yet returned, its earliest cycle.
    uint64_t write_address = 0, writes_left = 0;
    std::vector<uint32_t> held;  // The request that is waiting, if any.

public:
    AvalonMemory(const Interface &bus, const BusSettings &settings, uint64_t seed)
        : BusMemory("Avalon", bus["byteenable"].width, settings, seed), address(bus["address"]),
          burstcount(bus["burstcount"]), read(bus["read"]), write(bus["write"]),
          writedata(bus["writedata"]), byteenable(bus["byteenable"]),
          waitrequest(bus["waitrequest"]), readdata(bus["readdata"]),
          readdatavalid(bus["readdatavalid"]) {}

    void drive(uint64_t cycle) override {
        *waitrequest = random.chance(settings.wait);
        *readdatavalid = !due.empty() && due.front() <= cycle;
        if (!*readdatavalid) return random.fill(readdata);
        due.pop_front();
        answer(readdata);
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

    void accept_read(uint64_t cycle) {
        uint32_t place = check_burst("read", *address, *burstcount);
        fetch(place, *burstcount);
        for (unsigned byte = 0; byte < word_bytes; byte++)
            if (*burstcount > 1 && !bit_of(byteenable, byte))
                fail("Avalon: a read burst with bytes disabled");
        due.insert(due.end(), *burstcount, cycle + latency());
    }

    void accept_write() {
        if (!writes_left) {
            write_address = check_burst("write", *address, *burstcount);
            writes_left = *burstcount;
        }
        for (unsigned byte = 0; byte < word_bytes; byte++, write_address++)
            if (bit_of(byteenable, byte)) storage.set(write_address, byte_of(writedata.bits, byte));
        writes_left--;
    }
};
