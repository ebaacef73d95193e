// The functions that Python calls. Their signatures are repeated in native.py.
#include "avalon_memory.h"
#include "axi_memory.h"
#include "bench.h"
#include "pins.h"
#include "register_host.h"
#include "sdram_chip.h"
#include "stream.h"
#include "tracer.h"

// No exception may reach Python, which asks for `bench_error` instead.
template <class Action> static auto guarded(Bench *bench, Action action) -> decltype(action()) {
    try {
        if (bench->error.empty()) return action();
    } catch (const std::exception &error) {
        bench->error = error.what();
    }
    return decltype(action())();
}

EXPORT Bench *bench_create(Design *design) {
    Bench *bench = new Bench(design);
    guarded(bench, [&] { return bench->settles_in_one_pass = design->eval(); });
    return bench;
}

EXPORT void bench_destroy(Bench *bench) { delete bench; }
EXPORT const char *bench_error(Bench *bench) { return bench->error.c_str(); }
EXPORT uint64_t bench_cycle(Bench *bench) { return bench->cycle; }
EXPORT bool bench_one_pass(Bench *bench) { return bench->settles_in_one_pass; }
EXPORT void bench_zero_cycle(Bench *bench) { bench->cycle = 0; }

EXPORT void bench_settle(Bench *bench) {
    guarded(bench, [&] { return bench->design->settle(), true; });
}

EXPORT uint32_t *bench_port(Bench *bench, const char *name) {
    const Port *port = bench->interface("").find(name);
    return port ? port->bits : nullptr;
}

EXPORT bool bench_run(Bench *bench, uint64_t cycles, Recording *sink, uint64_t beats, uint32_t *watched) {
    return guarded(bench, [&] {
        for (;; cycles--) {
            if (sink && sink->cycles.size() >= beats) return true;
            if (!cycles) return false;
            if (bench->tick(watched)) return true;
        }
    });
}

EXPORT void bench_trace(Bench *bench, const char *path, uint64_t *spans, uint64_t count, double period) {
    guarded(bench, [&] {
        bench->tracer.reset(
            new Tracer(*bench->design, bench->main.port, path, {spans, spans + 2 * count}, period));
    });
}

EXPORT Probes *probes_attach(Bench *bench, uint64_t first_cycle) {
    Probes *probes = bench->attach<Probes>("", first_cycle);
    for (Port tap : bench->design->taps()) probes->taps.push_back({tap, {}});
    return probes;
}
EXPORT Recording *probes_get(Probes *probes, uint64_t index, const char **name, uint64_t *width) {
    if (index >= probes->taps.size()) return nullptr;
    auto &[tap, recording] = probes->taps[index];
    *name = tap.name, *width = tap.width;
    return &recording;
}

EXPORT uint64_t recording_count(Recording *recording) { return recording->cycles.size(); }
EXPORT void recording_take(Recording *recording, uint32_t *words, uint64_t *cycles) {
    std::copy(recording->words.begin(), recording->words.end(), words);
    std::copy(recording->cycles.begin(), recording->cycles.end(), cycles);
    recording->words.clear();
    recording->cycles.clear();
}

EXPORT Clock *clock_add(Bench *bench, const char *port) {
    return bench->others.emplace_back(new Clock(bench->interface("")[port])).get();
}
EXPORT void clock_set(Bench *bench, Clock *clock, double period) { bench->set_period(*clock, period); }

EXPORT PinPeer *tape_attach(Bench *bench, Clock *clock, const char *ports) {
    return guarded(bench, [&] { return bench->attach_to<Tape>(clock ? *clock : bench->main, "", ports); });
}
EXPORT void tape_record(PinPeer *tape, uint64_t clocks) { static_cast<Tape *>(tape)->to_record = clocks; }
EXPORT PinPeer *serial_attach(Bench *bench, const char *name, double bit_clocks) {
    return guarded(bench, [&] { return bench->attach<SerialPort>(name, bit_clocks); });
}
EXPORT PinPeer *sccb_attach(Bench *bench, const char *name, double period) {
    // Not on the camera's own clock, which runs only once the camera has been set up.
    return guarded(bench, [&] { return bench->attach_to<SccbDevice>(bench->main, name, period); });
}
EXPORT void sccb_answer(PinPeer *device, uint8_t address, uint8_t value) {
    static_cast<SccbDevice *>(device)->registers[address] = value;
}
EXPORT uint64_t pins_pending(PinPeer *peer) { return peer->to_send.size(); }
EXPORT void pins_send(PinPeer *peer, uint32_t *words, uint64_t count) {
    peer->to_send.insert(peer->to_send.end(), words, words + count);
}
EXPORT uint64_t pins_count(PinPeer *peer) { return peer->seen.size(); }
EXPORT void pins_receive(PinPeer *peer, uint32_t *words) {
    std::copy(peer->seen.begin(), peer->seen.end(), words);
    peer->seen.clear();
}

EXPORT void stream_hesitate(StreamEnd *end, double probability) { end->hesitation = probability; }
EXPORT void stream_set_latency(StreamEnd *end, bool late) { end->late = late; }

EXPORT Source *source_attach(Bench *bench, const char *name, uint64_t seed) {
    return guarded(bench, [&] { return bench->attach<Source>(name, seed); });
}
EXPORT void source_send(Source *source, uint32_t *words, uint64_t beats) { source->send(words, beats); }
EXPORT void source_clear(Source *source) { source->clear(); }
EXPORT Recording *source_record(Source *source, uint64_t first_cycle) {
    source->recorded_from = first_cycle;
    return &source->taken;
}
EXPORT uint64_t source_pending(Source *source) { return source->pending; }
EXPORT uint64_t source_deepest_backlog(Source *source) { return source->deepest_backlog; }
EXPORT void source_pace(Source *source, double beat_clocks, uint64_t line_beats, uint64_t line_blank,
                        uint64_t frame_beats, uint64_t frame_blank) {
    source->set_pace({beat_clocks, line_beats, line_blank, frame_beats, frame_blank});
}

EXPORT Sink *sink_attach(Bench *bench, const char *name, uint64_t seed) {
    return guarded(bench, [&] { return bench->attach<Sink>(name, seed); });
}
EXPORT Recording *sink_recording(Sink *sink) { return &sink->beats; }

EXPORT RegisterHost *registers_attach(Bench *bench, const char *name, uint64_t seed) {
    return guarded(bench, [&]() -> RegisterHost * {
        if (bench->interface(name).find("awaddr")) return bench->attach<AxiLiteHost>(name, seed);
        return bench->attach<AvalonHost>(name);
    });
}
EXPORT void registers_access(Bench *bench, RegisterHost *host, bool writing, uint64_t address,
                             uint32_t *values, uint64_t count, uint64_t timeout) {
    guarded(bench, [&] {
        host->word = address;
        host->writing = writing, host->values = values, host->remaining = count;
        host->timeout = timeout;
        while (host->remaining) bench->tick(nullptr);
    });
}

EXPORT Memory *avalon_attach(Bench *bench, const char *name, BusSettings *settings, uint64_t seed) {
    return guarded(bench, [&] { return bench->attach<AvalonMemory>(name, *settings, seed); });
}
EXPORT Memory *axi_attach(Bench *bench, const char *name, BusSettings *settings, uint64_t seed) {
    return guarded(bench, [&] { return bench->attach<AxiMemory>(name, *settings, seed); });
}
EXPORT void axi_fail(Memory *memory, uint64_t after_bursts) {
    static_cast<AxiMemory *>(memory)->bursts_before_error = after_bursts;
}
EXPORT void memory_delay(Memory *memory, uint64_t min_latency, uint64_t max_latency, double wait) {
    BusSettings &settings = static_cast<BusMemory *>(memory)->settings;
    settings.min_latency = min_latency, settings.max_latency = max_latency, settings.wait = wait;
}
EXPORT Memory *sdram_attach(Bench *bench, const char *name, Datasheet *sheet, uint64_t seed) {
    return guarded(bench, [&] { return bench->attach<SdramBoard>(name, *sheet, seed); });
}
EXPORT uint64_t sdram_count(Memory *memory, uint64_t command) {
    return static_cast<SdramBoard *>(memory)->chip.counts[command];
}
EXPORT void memory_allow(Memory *memory, Span *spans, uint64_t count) {
    memory->allowed.assign(spans, spans + count);
}
EXPORT void memory_get(Memory *memory, uint64_t address, uint8_t *bytes, uint64_t count) {
    while (count--) *bytes++ = memory->storage.get(address++);
}
EXPORT void memory_set(Memory *memory, uint64_t address, uint8_t *bytes, uint64_t count) {
    while (count--) memory->storage.set(address++, *bytes++);
}
