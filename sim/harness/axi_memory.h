// An AXI4 memory with random latency, which polices its manager.
#pragma once

#include "axi.h"
#include "bus_memory.h"

// A write takes effect only as it is answered, so a read that overtakes it gets the old data.
class AxiMemory final : public BusMemory {
    static constexpr unsigned INCR = 1, SLVERR = 2, PAGE = 4096;

    struct Addresses : Offers {
        Port addr, len, size, burst;
        uint64_t busy_until = 0;  // A long wait lets a whole burst of data overtake its address.

        Addresses(const Interface &bus, const std::string &name)
            : Offers(bus, name, {"addr", "len", "size", "burst"}), addr(bus[(name + "addr").c_str()]),
              len(bus[(name + "len").c_str()]), size(bus[(name + "size").c_str()]),
              burst(bus[(name + "burst").c_str()]) {}
    };
    struct Burst {
        uint64_t place, words, due;
        uint32_t response;
    };

    Addresses aw, ar;
    Offers w;
    Port wdata, wstrb, wlast, bvalid, bready, bresp, rvalid, rready, rdata, rresp, rlast;
    std::deque<Burst> reads, addressed, unanswered;  // A write is addressed, and then has its data.
    std::deque<int> bytes;                           // Of the writes. Negative if it has no strobe.
    std::deque<uint64_t> lengths;                    // Of the bursts of data that have no address yet,
    uint64_t length = 0;                             // and of the one under way.
    bool answering_read = false, answering_write = false;

public:
    int64_t bursts_before_error = -1;  // Negative: none is to come.

    AxiMemory(const Interface &bus, const BusSettings &settings, uint64_t seed)
        : BusMemory("AXI", bus["wstrb"].width, settings, seed), aw(bus, "aw"), ar(bus, "ar"),
          w(bus, "w", {"data", "strb", "last"}), wdata(bus["wdata"]), wstrb(bus["wstrb"]),
          wlast(bus["wlast"]), bvalid(bus["bvalid"]), bready(bus["bready"]), bresp(bus["bresp"]),
          rvalid(bus["rvalid"]), rready(bus["rready"]), rdata(bus["rdata"]), rresp(bus["rresp"]),
          rlast(bus["rlast"]) {}

    void drive(uint64_t cycle) override {
        for (Port *ready : {&aw.ready, &w.ready, &ar.ready}) **ready = !random.chance(settings.wait);
        for (Addresses *channel : {&aw, &ar})
            if (cycle < channel->busy_until) *channel->ready = 0;
        if (!answering_read) {
            *rvalid = answering_read = is_due(reads, cycle);
            if (answering_read) {
                answer(rdata);
                *rresp = reads.front().response, *rlast = !--reads.front().words;
            } else {
                random.fill(rdata), random.fill(rresp), random.fill(rlast);
            }
        }
        if (!answering_write) {
            *bvalid = answering_write = is_due(unanswered, cycle);
            answering_write ? store(unanswered.front()) : random.fill(bresp);
        }
    }

    void sample(uint64_t cycle) override {
        if (answering_read && *rready) {
            answering_read = false;
            if (*rlast) reads.pop_front();
        }
        if (answering_write && *bready) answering_write = false, unanswered.pop_front();
        if (ar.taken()) {
            reads.push_back(accept("read", ar, cycle));
            reads.back().due = cycle + latency();
            fetch(reads.back().place, reads.back().words);
        }
        if (aw.taken()) addressed.push_back(accept("write", aw, cycle));
        if (w.taken()) accept_data();
        if (addressed.empty()) return;
        Burst burst = addressed.front();
        if (lengths.empty() ? length >= burst.words : lengths.front() != burst.words)
            fail("AXI: wlast is not on the last of a burst's %u words", unsigned(burst.words));
        if (lengths.empty()) return;
        burst.due = cycle + latency();
        unanswered.push_back(burst);
        addressed.pop_front(), lengths.pop_front();
    }

private:
    bool is_due(const std::deque<Burst> &bursts, uint64_t cycle) {
        return !bursts.empty() && bursts.front().due <= cycle && !random.chance(settings.wait);
    }

    Burst accept(const char *kind, Addresses &request, uint64_t cycle) {
        if (random.chance(settings.wait)) request.busy_until = cycle + latency();
        unsigned words = *request.len + 1;
        if (*request.burst != INCR || 1u << *request.size != word_bytes)
            fail("AXI: a %s is not an INCR burst of whole words", kind);
        if (*request.addr % PAGE + words * word_bytes > PAGE)
            fail("AXI: a %s of %u words at %#x crosses 4 KB", kind, words, *request.addr);
        bool fails = bursts_before_error-- == 0;
        return {check_burst(kind, *request.addr, words), words, 0, fails ? SLVERR : 0};
    }

    void accept_data() {
        for (unsigned byte = 0; byte < word_bytes; byte++)
            bytes.push_back(bit_of(wstrb, byte) ? byte_of(wdata.bits, byte) : -1);
        length++;
        if (*wlast) lengths.push_back(length), length = 0;
    }

    void store(const Burst &burst) {
        *bresp = burst.response;
        for (uint64_t n = 0; n < burst.words * word_bytes; n++, bytes.pop_front())
            if (bytes.front() >= 0 && !burst.response) storage.set(burst.place + n, bytes.front());
    }
};
