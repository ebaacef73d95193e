// Hosts of the register bus, which repeat one access back to back.
#pragma once

#include "axi.h"

struct RegisterHost : Peer {
    uint32_t word = 0, *values = nullptr;
    uint64_t remaining = 0, waited = 0, timeout = 0;
    bool writing = false;

protected:
    void wait() {
        if (++waited < timeout) return;
        fail("registers: no answer to a %s of word %#x in %llu clocks", writing ? "write" : "read",
             word, (unsigned long long)waited);
    }

    void finish(uint32_t answer) {
        if (!writing) *values = answer;
        values++, remaining--, waited = 0;
    }
};

struct AvalonHost final : RegisterHost {
    Port address, read, write, writedata, readdata, waitrequest;

    explicit AvalonHost(const Interface &bus)
        : address(bus["address"]), read(bus["read"]), write(bus["write"]),
          writedata(bus["writedata"]), readdata(bus["readdata"]), waitrequest(bus["waitrequest"]) {}

    void drive(uint64_t) override {
        *address = word;
        *read = remaining && !writing;
        *write = remaining && writing;
        if (*write) *writedata = *values;
    }

    void sample(uint64_t) override {
        if (remaining) *waitrequest ? wait() : finish(*readdata);
    }
};

// It hesitates on every channel, so that a write's address and data come in either order.
class AxiLiteHost final : public RegisterHost {
    static constexpr double HESITATION = 0.3;

    // A channel that the host drives, with garbage while it offers nothing.
    struct Request {
        Port valid, ready, payload;
        bool offering = false, sent = false;

        void drive(bool wanted, uint32_t value, Random &random) {
            *valid = offering = offering || (wanted && !sent && !random.chance(HESITATION));
            offering ? void(*payload = value) : random.fill(payload);
        }

        void sample() {
            if (offering && *ready) offering = false, sent = true;
        }
    };

    Random random;
    Request aw, w, ar;
    Offers b, r;
    Port bresp, rresp, rdata;

public:
    AxiLiteHost(const Interface &bus, uint64_t seed)
        : random(seed), aw{bus["awvalid"], bus["awready"], bus["awaddr"]},
          w{bus["wvalid"], bus["wready"], bus["wdata"]},
          ar{bus["arvalid"], bus["arready"], bus["araddr"]}, b(bus, "b", {"resp"}),
          r(bus, "r", {"data", "resp"}), bresp(bus["bresp"]), rresp(bus["rresp"]),
          rdata(bus["rdata"]) {
        *bus["wstrb"] = 0xf;
    }

    void drive(uint64_t) override {
        aw.drive(remaining && writing, 4 * word, random);
        w.drive(remaining && writing, remaining ? *values : 0, random);
        ar.drive(remaining && !writing, 4 * word, random);
        *b.ready = !random.chance(HESITATION), *r.ready = !random.chance(HESITATION);
    }

    void sample(uint64_t) override {
        if ((*b.valid && !(aw.sent && w.sent)) || (*r.valid && !ar.sent))
            fail("AXI registers: a response before its request");
        aw.sample(), w.sample(), ar.sample();
        if (b.taken() | r.taken()) {
            if (uint32_t response = writing ? *bresp : *rresp)
                fail("AXI registers: response %u to an access to word %#x", response, word);
            aw.sent = w.sent = ar.sent = false;
            finish(*rdata);
        } else if (remaining) {
            wait();
        }
    }
};
