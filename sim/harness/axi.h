// What the AXI peers share.
#pragma once

#include "peer.h"

// A channel that the design drives. It checks that an offer is held until it is taken.
class Offers {
    std::string name;
    std::vector<Port> payload;
    std::vector<uint32_t> held, now;
    bool stalled = false;

public:
    Port valid, ready;

    Offers(const Interface &bus, const std::string &channel, std::initializer_list<const char *> members)
        : name(bus.name + " " + channel), valid(bus[(channel + "valid").c_str()]),
          ready(bus[(channel + "ready").c_str()]) {
        for (const char *member : members) payload.push_back(bus[(channel + member).c_str()]);
    }

    // Call it once on each clock.
    bool taken() {
        if (stalled && !*valid) fail("AXI %s: valid fell while stalled", name.c_str());
        if (!*valid || (*ready && !stalled)) return *valid;
        now.clear();
        for (Port &port : payload) now.insert(now.end(), port.bits, port.bits + port.words());
        if (stalled && now != held) fail("AXI %s: the payload changed while stalled", name.c_str());
        held.swap(now);
        stalled = !*ready;
        return *ready;
    }
};
