// The two ends of an Amaranth stream.
#pragma once

#include "probe.h"

struct StreamEnd : Peer {
    std::string name;
    Random random;
    uint32_t high = 1;  // Stands in for a `valid` or `ready` that is constant, and so not a port.
    uint32_t &valid, &ready;
    Port payload;
    double hesitation = 0;  // The chance, each clock, of an idle or a stall.
    bool late = false;      // Avalon-ST's ready latency of 1: `ready` allows a beat on the next clock.
    bool was_ready = false;

    StreamEnd(const Interface &stream, uint64_t seed)
        : name(stream.name), random(seed), valid(handshake(stream.find("valid"))),
          ready(handshake(stream.find("ready"))), payload(stream["payload"]) {}

private:
    uint32_t &handshake(const Port *port) { return port ? **port : high; }
};

// When the beats of a source that cannot stall, such as a camera, fall due.
struct Pace {
    double beat_clocks = 0;  // Zero: not paced.
    uint64_t line_beats = 0, line_blank = 0, frame_beats = 0, frame_blank = 0;
    uint64_t beats = 0;
    double next = 0;

    void advance() {
        beats++;
        next += beat_clocks;
        if (line_beats && beats % line_beats == 0) next += line_blank;
        if (frame_beats && beats % frame_beats == 0) next += frame_blank;
    }
};

struct Source final : StreamEnd {
    using StreamEnd::StreamEnd;

    std::vector<uint32_t> queue;
    size_t head = 0;       // In words.
    uint64_t pending = 0;  // In beats, as are the next two.
    uint64_t backlog = 0, deepest_backlog = 0;
    bool offering = false;
    Pace pace;
    uint64_t recorded_from = UINT64_MAX;
    Recording taken;  // Only the cycles.

    void send(const uint32_t *words, uint64_t beats) {
        if (head > queue.size() / 2) {
            queue.erase(queue.begin(), queue.begin() + head);
            head = 0;
        }
        queue.insert(queue.end(), words, words + beats * payload.words());
        pending += beats;
    }

    void clear() { queue.clear(), head = pending = backlog = 0, offering = false; }

    void set_pace(const Pace &wanted) {
        pace = wanted;
        backlog = deepest_backlog = 0;
    }

    void drive(uint64_t cycle) override {
        if (pace.beat_clocks) release(cycle);
        if (offering) return;
        offering = (pace.beat_clocks ? backlog : pending) && !random.chance(hesitation);
        offering &= !late || was_ready;
        valid = offering;
        if (!offering) return random.fill(payload);
        for (unsigned i = 0; i < payload.words(); i++) payload.bits[i] = queue[head++];
    }

    void sample(uint64_t cycle) override {
        was_ready = ready;
        if (offering && (ready || late)) {
            if (cycle >= recorded_from) taken.cycles.push_back(cycle);
            offering = false;
            pending--;
            backlog -= backlog > 0;
        }
        deepest_backlog = std::max(deepest_backlog, backlog);
    }

private:
    void release(uint64_t cycle) {
        // The schedule waits while there is nothing to send.
        if (pace.next <= cycle - 1.0) pace.next = cycle;
        for (; backlog < pending && pace.next <= cycle; backlog++) pace.advance();
    }
};

struct Sink final : StreamEnd {
    const Port *resets[2];  // Either withdraws a stalled beat. A design need not have the second.
    Recording beats;
    std::vector<uint32_t> held;
    bool stalled = false;

    Sink(const Interface &stream, uint64_t seed)
        : StreamEnd(stream, seed), resets{Interface{stream.design, ""}.find("rst"),
                                          Interface{stream.design, ""}.find("core_reset")} {}

    void drive(uint64_t) override { ready = !random.chance(hesitation); }

    void sample(uint64_t cycle) override {
        if (late) {
            if (valid && !was_ready) fail("stream %s: valid without ready on the clock before", name.c_str());
            if (valid) beats.add(payload, cycle);
            was_ready = ready;
            return;
        }
        if (stalled && !valid) fail("stream %s: valid fell while stalled", name.c_str());
        if (stalled && !std::equal(held.begin(), held.end(), payload.bits))
            fail("stream %s: the payload changed while stalled", name.c_str());
        stalled = valid && !ready;
        for (const Port *reset : resets) stalled &= !(reset && **reset);
        if (stalled) held.assign(payload.bits, payload.bits + payload.words());
        if (valid && ready) beats.add(payload, cycle);
    }
};
