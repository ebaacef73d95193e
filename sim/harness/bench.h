// A design, its peers and the clocks that step them.
#pragma once

#include <cmath>
#include <memory>

#include "peer.h"

struct Clock {
    Port port;
    std::vector<std::unique_ptr<Peer>> peers;
    double period = INFINITY, next = INFINITY;  // In cycles of the main clock.

    explicit Clock(Port port) : port(port) {}
};

struct Bench {
    std::unique_ptr<Design> design;
    Clock main;
    uint64_t cycle = 0;  // Of the main clock. The peers of every clock count in these.
    bool settles_in_one_pass = true;
    std::vector<std::unique_ptr<Clock>> others;
    uint64_t others_due = UINT64_MAX;  // The first main cycle that another clock's edge precedes.
    std::unique_ptr<Peer> tracer;
    std::string error;  // Once a rule is broken, the clocks stay stopped.

    explicit Bench(Design *compiled) : design(compiled), main(interface("")["clk"]) {}

    Interface interface(const char *name) const { return {*design, name}; }

    template <class Kind, class... Arguments> Kind *attach(const char *name, Arguments... arguments) {
        return attach_to<Kind>(clock_of(name), name, arguments...);
    }

    template <class Kind, class... Arguments>
    Kind *attach_to(Clock &clock, const char *name, Arguments... arguments) {
        auto *peer = new Kind(interface(name), arguments...);
        clock.peers.emplace_back(peer);
        return peer;
    }

    // An interface `x` is on the clock `x_clk`, if there is one.
    Clock &clock_of(const std::string &name) {
        for (auto &clock : others)
            if (clock->port.name == name + "_clk") return *clock;
        return main;
    }

    void set_period(Clock &clock, double period) {
        clock.period = period, clock.next = cycle + period;
        others_due = 0;
    }

    // One cycle of the main clock. Returns whether `watched` was high on it.
    bool tick(const uint32_t *watched) {
        if (cycle >= others_due) catch_up();
        bool high = edge(main, watched, tracer.get());
        cycle++;
        return high;
    }

private:
    bool edge(Clock &clock, const uint32_t *watched, Peer *tracer) {
        for (auto &peer : clock.peers) peer->drive(cycle);
        if (!settles_in_one_pass) design->settle();
        *clock.port = 1;
        design->eval();
        if (tracer) tracer->sample(cycle);  // First, so that it shows the clock that fails.
        *clock.port = 0;
        if (!design->failure.empty()) throw std::runtime_error(design->failure);
        for (auto &peer : clock.peers) peer->sample(cycle);
        bool high = watched && *watched;
        design->commit();
        return high;
    }

    // The other clocks' edges up to now, in order of time.
    __attribute__((noinline)) void catch_up() {
        auto sooner = [](auto &one, auto &other) { return one->next < other->next; };
        for (;;) {
            Clock &first = **std::min_element(others.begin(), others.end(), sooner);
            if (first.next > cycle) {
                others_due = std::isinf(first.next) ? UINT64_MAX : uint64_t(std::ceil(first.next));
                return;
            }
            edge(first, nullptr, nullptr);
            first.next += first.period;
        }
    }
};
