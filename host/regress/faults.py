"""The one list of faults, for `regress`, the tests and the soak.

Each takes a checker whose simulated core is at rest, and the cycle to strike at, counted from a
frame's first beat. It leaves the core at rest and equal to golden.
"""

import copy
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ...export.wiring import SIDES
from ...golden import output
from ...golden.core import Core, Snapshot
from ...golden.framer import Beats, split
from ...spec.errors import CheckError
from ...spec.frames import MIN_SIZE, Size
from ...spec.passes import Pass
from ...spec.ports import FIFO_LINES, MEMORIES, Ports
from ...spec.registers import REGISTERS, Access
from ...spec.zones import zone_words
from ..links.exported import CLOCK_RATIOS
from . import checks
from .case import Case, Random
from .checker import Checker
from .invention import footage, random_parameters, random_zones, size_up_to
from .mismatch import same, same_words
from .steps import Configure, Load, Relocate, SetZones, wait

_PAUSE = 12_000  # Clocks. The SDRAM's model fails sooner than this once refresh has stopped.
_ACCESS_CLOCKS = 100  # More than one access to `model_data` takes.
_PAST_THE_END = 40  # Clocks past a frame's end, which reach into the pixels of the next.
_AMPLE_LINES, _AMPLE_BEATS = 32, 4096  # Far more than a stalled core holds, on its model's grid.
_PACKET_HEADER = 16  # Beats, at most.
_BUSES = ("avalon", "axi")
_MODEL_DATA = REGISTERS["model_data"].address


def joined(*parts: Beats) -> Beats:
    return Beats(*map(np.concatenate, zip(*parts, strict=True)))


def play(c: Checker, count: int = 1) -> None:
    """A step: good frames."""
    for _ in range(count):
        _finish(c, _begin(c, c.beats()))


def hesitate(c: Checker) -> None:
    """A step: new chances of a pause at the source, the sink and an Avalon memory."""
    choose = c.random.choice
    delays = (1, int(choose([1, 40, 300]))), choose([0, 0.02, 0.5])
    c.link.hesitate(*choose([0, 0, 0.1, 0.7], 2).tolist(), delays)


def _begin(c: Checker, *parts: Beats) -> Beats:
    """Sends them, and runs until the core has taken the first beat."""
    c.link.send(beats := joined(*parts))
    queued = c.link.source.pending
    wait(lambda: c.link.source.pending < queued or c.link.bench.run(1), "beat is taken")
    return beats


def _run_into_frame(c: Checker, cycles: int) -> None:
    """Counts from when the core has latched its settings, which a new model may delay."""
    wait(lambda: c.driver.fields("status")["busy"], "frame starts")
    c.link.bench.run(cycles)


def _finish(c: Checker, beats: Beats) -> None:
    c.collect(beats)
    c.settle()


def _half_sent(c: Checker, fewest: int = 1) -> tuple[Beats, Beats]:
    """Sends only the head of a frame. Gives the head and the tail."""
    beats = c.beats()
    while True:
        at = int(c.random.integers(fewest, len(beats.pixels)))
        if c.video.can_pause(at, c.golden.size):
            break
    head = _begin(c, Beats._make(array[:at] for array in beats))
    c.link.flush()
    return head, Beats._make(array[at:] for array in beats)


# The source.


def _part(beats: Beats, count: int, *, first: bool, last: bool) -> Beats:
    """`count` beats, which may run round the frame again, with these markers."""
    firsts, lasts = np.zeros((2, count), bool)
    firsts[0], lasts[-1] = first, last
    return Beats(beats.pixels[np.arange(count) % len(beats.pixels)], firsts, lasts)


def _fewer(beats: Beats, random: Random) -> int:
    """A count of beats short of a frame, and often at either limit."""
    length = len(beats.pixels)
    return int(random.choice([1, length - 1, int(random.integers(1, length))]))


MALFORMED: dict[str, Callable[[Beats, Random], Beats]] = {
    "short": lambda b, r: _part(b, _fewer(b, r), first=True, last=True),
    "long": lambda b, r: _part(b, len(b.pixels) + _fewer(b, r), first=True, last=True),
    "no start": lambda b, r: _part(b, _fewer(b, r) + 1, first=False, last=True),
    "no end": lambda b, _: _part(b, len(b.pixels), first=True, last=False),
    "cut off": lambda b, r: _part(b, _fewer(b, r), first=True, last=False),
    "endless": lambda b, r: _part(b, len(b.pixels) + _fewer(b, r), first=True, last=False),
    "stray beats": lambda b, r: _part(b, _fewer(b, r), first=False, last=False),
}


def _left_open(c: Checker, beats: Beats) -> bool:
    """AXI4-Stream marks no frame's end, so only the next start shows that lines are missing."""
    return bool(beats.first[0]) and not c.video.delivered(beats, c.golden.size).last.any()


def _malformed(kind: str, c: Checker, _: int) -> None:
    """Followed at once by a good frame; or alone, so that the model is compared just after it."""
    bad = MALFORMED[kind](c.beats(), c.random)
    alone = bad.last[-1] and c.random.random() < 0.5 and not _left_open(c, bad)
    _finish(c, _begin(c, bad) if alone else _begin(c, bad, c.beats()))


def _change_of_size(c: Checker, cycle: int) -> None:
    """The camera changes first, and the registers follow in mid-frame."""
    size, usual = c.golden.size, len(c.beats().pixels)
    least = c.case.smallest
    largest = c.case.fitted(Size(*np.maximum(c.case.size, np.multiply(least, (2, 1))).tolist()))
    while len((beats := c.beats(size)).pixels) == usual or _left_open(c, beats):
        size = size_up_to(largest, c.random, least)
    _begin(c, beats)
    _run_into_frame(c, cycle)
    Relocate(size).request(c)
    c.collect(beats)
    c.golden.retrain()
    c.settle()
    Relocate(size).adopt(c)


def _source_stops(c: Checker, _: int) -> None:
    """The frame is aborted. If its other beats come after all, they are dropped."""
    head, tail = _half_sent(c)
    c.link.bench.run(_PAUSE)
    same({"busy": 1}, c.driver.fields("status"))
    c.driver.write("command", abort=1)
    if c.random.random() < 0.5:
        c.link.send(tail)
    if c.random.random() < 0.5:
        c.link.send(following := c.beats())
        head = joined(head, following)
    _finish(c, head)


def _stream_stops(end: str, chance: str, c: Checker, cycle: int, clocks: int = _PAUSE) -> None:
    beats, peer = _begin(c, c.beats(), c.beats()), getattr(c.link, end)
    c.link.bench.run(cycle)
    usual = getattr(peer, chance)
    setattr(peer, chance, 1)
    c.link.bench.run(clocks)
    setattr(peer, chance, usual)
    _finish(c, beats)


# The sink and the memory.


def _overflow(c: Checker, _: int) -> None:
    """Behind a stalled sink, a live source's frame is cut. Those after it are dropped whole: first
    as the FIFO is full, and then as the core is still padding."""
    link, config, usual = c.link, c.config, c.golden.size
    line = config.beats_per_line(config.max_width)
    size = Size(config.max_width, max(_AMPLE_LINES * config.binning, _AMPLE_BEATS // line))
    if c.case.fitted(size) != size:
        return
    c.do(Relocate(size))
    c.do(*about_to(c, Pass(c.random.choice(list(c.golden.format.passes)))))
    # Past what the FIFO must hold, it is as blank as the padding. So the cut may be anywhere.
    cut, dropped = c.beats(), c.beats(c.case.smallest)
    cut.pixels[FIFO_LINES * line - _PACKET_HEADER :] = config.colours.blank(config.pixels)

    stall, link.sink.stall = link.sink.stall, 1
    link.send(joined(cut, dropped))
    link.flush()
    link.sink.stall = stall
    link.wait_for(len(cut.pixels) * 3 // 4)
    link.sink.stall = 1
    link.send(dropped)
    link.flush()
    link.sink.stall = stall
    c.collect(cut, damaged=True)
    c.count("refused_frames", 2)
    c.settle()
    c.do(play, Relocate(usual))


def _sink_stalls_for_a_refresh_period(c: Checker, cycle: int) -> None:
    hardware = c.case.hardware
    assert hardware.chip
    clocks = round(hardware.chip.timings.tREF * hardware.clock_mhz / 1000)
    _stream_stops("sink", "stall", c, cycle, clocks + _PAUSE)


def _on_slow_memory(c: Checker, cycle: int, *, resets: bool) -> None:
    c.link.memory.delay((1, _PAUSE // 2), c.random.choice([0, 0.9]))
    if resets:
        _reset_in_a_frame(c, cycle + int(c.random.integers(_PAUSE)))
    else:
        _finish(c, _begin(c, c.beats(), c.beats()))
    hesitate(c)


def _error_response(c: Checker, _: int) -> None:
    """To any one burst of a frame that has some."""
    beats, golden = c.beats(), c.golden
    pass_ = copy.deepcopy(golden).process(np.zeros(golden.size.shape, np.uint8)).pass_
    bits = sum(golden.format.passes[pass_]) * golden.grid.width * golden.grid.height
    if bits:
        c.link.memory.fail(int(c.random.integers(max(bits // 8 // c.config.burst_bytes, 1))))
        c.counts["memory_errors"] = c.counts.get("memory_errors", 0) + 1
    c.collect(_begin(c, beats), damaged=bool(bits))
    c.settle()


def flip(c: Checker, place: tuple[int, ...], bit: int) -> None:
    """Flips a bit of one entry of the model's words, in the simulated memory and in golden."""
    snapshot, address, bench = c.golden.snapshot(), c.model_address(), c.link.bench
    mask = np.zeros_like(snapshot.words)
    mask[place] = 1 << bit
    change = c.model_bytes(replace(snapshot, words=mask))
    bench.set_memory_bytes(address, bench.memory_bytes(address, len(change)) ^ change)
    c.golden.restore(replace(snapshot, words=snapshot.words ^ mask))


def _flipped_bit(c: Checker, _: int) -> None:
    """After a pass that stores nothing, the flip is undone: golden keeps no unused bits."""
    place = tuple(c.random.integers(c.golden.snapshot().words.shape).tolist())
    layout = c.golden.format.layout(c.golden.state["trained"])
    bit, before = int(c.random.integers(min(layout.word_bits, 32))), c.model_address()
    flip(c, place, bit)
    c.collect(_begin(c, c.beats()))
    c.driver.wait_until_idle()
    if c.model_address() == before:
        flip(c, place, bit)
    c.settle()


# The ports' own clocks.


def _clocks_change(c: Checker, cycle: int) -> None:
    """For a while each stops, crawls or races. Then each goes on at a new rate."""
    beats = _begin(c, c.beats(), c.beats())
    c.link.bench.run(cycle)
    for side in SIDES:
        c.link.set_clock(side, c.random.choice([0, 0.05, 0.3, 1, 4]))
    c.link.bench.run(int(c.random.integers(_PAUSE // 4)))
    for side in SIDES:
        c.link.set_clock(side, c.random.uniform(*CLOCK_RATIOS))
    _finish(c, beats)


# The registers.


def _register_writes(c: Checker, cycle: int) -> None:
    """In mid-frame: every setting, which must wait for the next, and all that must do nothing."""
    random = c.random
    parameters = random_parameters(c.parameters, random)
    parameters = parameters.replace(training_frames=8, freeze=random.random() < 0.1)
    ignored = [name for name, register in REGISTERS.items() if register.access is Access.READ]
    ignored += ["model_offset", "model_data", "interrupt_enable", "state_0", "state_1", "state_2"]
    writes = {name: int(random.integers(1 << 32)) for name in ignored}
    writes |= {**parameters.encode(), **c.golden.size._asdict()}

    beats = _begin(c, c.beats())
    _run_into_frame(c, cycle)
    c.write_registers({name: writes[name] for name in random.permutation([*writes])} | {"run": 0})
    c.collect(beats)
    c.driver.write("run", 1)
    c.expect_parameters(parameters)
    c.events.add("bad_access")
    c.settle()


def _new_settings(c: Checker, _: int) -> None:
    """Settings and zones come in mid-frame, and apply to a frame that follows with no gap."""
    parameters, zones = random_parameters(c.parameters, c.random), random_zones(c.random)
    head, tail = _half_sent(c, fewest=8)
    _run_into_frame(c, 0)
    c.driver.configure(parameters)
    c.driver.set_zones(zones)
    c.link.send(joined(tail, following := c.beats()))
    c.collect(joined(head, tail))
    c.expect_parameters(parameters)
    c.golden.zones = zones
    _finish(c, following)
    checks.zone_map(c, zones)


def _retrain(c: Checker, cycle: int) -> None:
    """It waits for the frame under way. Once that is out, the next may already have begun."""
    _begin(c, first := c.beats(), second := c.beats())
    _run_into_frame(c, cycle)
    c.driver.write("command", train=1)
    length = int(c.video.beat_numbers(c.golden.size).max()) + 1
    may_be_late = c.case.exported or c.link.unclaimed >= length  # A front end holds some back.
    c.collect(first)
    c.link.wait_for(length)
    c.driver.wait_until_idle()
    if may_be_late and not c.driver.state()["samples"]:
        c.collect(second)
        c.golden.retrain()
    else:
        c.golden.retrain()
        c.collect(second)
    c.settle()


def _retrain_while_loading(c: Checker, cycle: int) -> None:
    _open_model(c)
    c.link.write(_MODEL_DATA, c.random.integers(1 << 16, size=4))
    c.link.bench.run(cycle)
    c.driver.write("command", train=1)
    c.driver.write("run", 1)
    c.golden.retrain()
    c.settle()


def _open_model(c: Checker) -> int:
    """Stops the core, and gives a `model_offset` that leaves room for a few accesses."""
    offset = int(c.random.integers(MIN_SIZE.width * MIN_SIZE.height - 16))
    c.write_registers({"run": 0, "model_offset": offset})
    return offset


# Reset.


def reset(c: Checker) -> None:
    """A step: resets a core at rest, and sets it up again."""
    c.link.reset_after(0)
    _recover(c)


def _reset_in_a_frame(c: Checker, cycle: int, clocks: int = 1) -> None:
    """The source carries on. Half the time it has more frames, which reach the new core while the
    memory is still serving the old one. An export's source is reset with it."""
    saved, count = c.golden.snapshot(), 0 if c.case.exported else c.random.choice([0, 2])
    more = [c.beats(c.config.size) for _ in range(count)]
    beats = _begin(c, c.beats(), *more)
    c.link.reset_after(cycle, clocks)
    _recover(c, beats)
    _perhaps_load(c, saved)


def _long_reset(c: Checker, cycle: int) -> None:
    _reset_in_a_frame(c, cycle, int(c.random.choice([2, 3, 20, _PAUSE])))


def _reset_in_an_access(c: Checker, cycle: int, *, writing: bool) -> None:
    """The bus host is not reset, so the core must still answer it."""
    saved = c.golden.snapshot()
    _open_model(c)
    c.link.reset_after(cycle)
    if writing:
        c.link.write(_MODEL_DATA, c.random.integers(1 << 16, size=16))
    else:
        c.link.read(_MODEL_DATA, 16)
    c.link.finish_reset()
    c.driver.write("events", bad_access=1)  # The new core refuses any accesses that were left.
    _recover(c)
    _perhaps_load(c, saved)


def _recover(c: Checker, beats: Beats | None = None) -> None:
    """After the reset, the core must be as new and take what remains of `beats`. It then gets its
    old size, window, parameters and zones back."""
    link, size, parameters, zones = c.link, c.golden.size, c.parameters, c.golden.zones
    link.finish_reset()
    c.counts, c.events = dict.fromkeys(c.counts, 0), set()
    c.expect_parameters(c.config.parameters)
    c.expect_size(c.config.size)
    c.golden.zones, c.driver.zone_words = c.config.zones, zone_words(c.config.zones)
    if beats and (remaining := link.source.pending):
        beats = Beats._make(array[-remaining:] for array in beats)
        if c.window and beats.first.any():
            c.fence(c.window, c.config.resets)
        c.collect(beats)
    if not c.counts["frames"]:
        c.do(checks.drained, checks.reset_values)
    c.settle()

    c.write_registers(c.window or size._asdict())
    c.do(Configure(parameters), SetZones(zones))
    c.driver.wait_until_idle()
    c.expect_size(size)
    if c.counts["frames"]:
        c.driver.retrain()
    if c.window:
        c.fence(c.window)


def _perhaps_load(c: Checker, saved: Snapshot) -> None:
    """Otherwise the next frame would always be a seed, which leaves most of the core unused."""
    if c.random.random() < 0.5:
        # This read must not get an answer that was meant for the old core. The memory serves it
        # in order, so no write of the old core's can follow it and spoil what is loaded.
        address = c.model_address() + 2 * _open_model(c)
        found = c.driver.read("model_data")
        stored = int(c.link.bench.memory_bytes(address, 2).view("<u2")[0])
        same({"model_data": stored}, {"model_data": found})
        c.do(Load(saved))


# Counters.


def _refused_frames_wrap(c: Checker, _: int) -> None:
    """Packets of one beat with no start, which take every bit of the count through both values."""
    for count in (0xAAAA, 0x5555, 2):
        beats = _part(c.beats(), count, first=False, last=True)
        _finish(c, _begin(c, beats._replace(last=np.ones(count, bool))))


def _damaged_frames_wrap(c: Checker, _: int) -> None:
    """Frames of one beat. They change nothing, so golden need work out only one."""
    c.do(Relocate(c.case.smallest))
    c.do(*about_to(c, Pass.SKIP))  # The quickest pass.
    c.link.hesitate(0, 0)
    runt, batch = _part(c.beats(), 1, first=True, last=True), 3000
    (frame,) = filter(None, split(runt, c.golden.size))
    result = c.golden.process(frame.pixels, damaged=True)
    expected = np.tile(output.result_beats(result, c.driver.lanes), (batch, 1))
    for _ in range((1 << 16) // batch + 1):
        _begin(c, *[runt] * batch)
        same_words("beat", expected, c.link.receive(expected.size).words.reshape(expected.shape))
        c.outcome.frames += batch
        c.count("frames", batch)
        c.count("damaged_frames", batch)
        c.settle()


def _can_wait(ports: Ports | None) -> bool:
    return not (ports and ports.live)


def _is_live(ports: Ports | None) -> bool:
    return not _can_wait(ports)


def _counts_strays(ports: Ports | None) -> bool:
    """Beats that are in no typed packet never reach the core."""
    return _can_wait(ports) and not (ports and ports.protocol.typed)


def _has_clocks(ports: Ports | None) -> bool:
    return _can_wait(ports) and bool(ports and ports.separate_clocks)


def _is_bare(ports: Ports | None) -> bool:
    return not ports


def _any(_: Ports | None) -> bool:
    return True


@dataclass(frozen=True)
class Fault:
    inflict: Callable[[Checker, int], None]
    weight: float = 10  # How often the soak chooses it. Those that end a model's life are rare.
    counted: bool = False  # It must add to `damaged_frames` or `refused_frames`.
    memories: tuple[str, ...] = MEMORIES  # The kinds that can have it.
    ports: Callable[[Ports | None], bool] = _can_wait  # Which can. The bare core has None.
    clocks: int | None = None  # The span to strike in, if that is not a frame.
    swept: bool = False  # The soak tries it at every cycle.
    slow: bool = False  # It takes millions of cycles, so `regress` leaves it out.

    def suits(self, case: Case) -> bool:
        ports = case.exported.export.ports if case.exported else None
        return case.hardware.memory in self.memories and self.ports(ports)

    def strike(self, c: Checker, cycle: int | None = None) -> None:
        """A step: the fault, at a random cycle unless one is given, and then a good frame."""
        cycle = int(c.random.integers(self._span(c))) if cycle is None else cycle
        before = c.counts["damaged_frames"], c.counts["refused_frames"]
        self.inflict(c, cycle)
        if self.counted and before == (c.counts["damaged_frames"], c.counts["refused_frames"]):
            raise CheckError("the fault left nothing to count")
        play(c)

    def sweep(self, c: Checker, sample: int | None = None) -> int:
        """A step: strikes at every cycle of each pass, or at a random `sample` of them.
        Gives the number of strikes."""
        strikes, size = 0, c.golden.size
        for pass_ in [Pass.CLASSIFY] if self.clocks else c.golden.format.passes:
            entrance = about_to(c, pass_)
            c.do(*entrance)
            for cycle in c.random.permutation(self._span(c))[:sample].tolist():
                c.do(*entrance)
                try:
                    self.strike(c, cycle)
                except Exception as error:
                    error.add_note(f"struck at cycle {cycle} of the {pass_.name.lower()} pass")
                    raise
                if c.golden.size != size:
                    c.do(Relocate(size))
                strikes += 1
        return strikes

    def _span(self, c: Checker) -> int:
        """The clocks to strike in, measured on a good frame."""
        began = c.link.cycle
        c.collect(_begin(c, c.beats()))
        c.driver.wait_until_idle()
        span = c.link.cycle - began + _PAST_THE_END
        c.settle()
        return self.clocks or span


def about_to(c: Checker, pass_: Pass) -> tuple[Configure, Load]:
    """The steps that load a model whose next frame is that pass."""
    parameters = c.case.parameters.replace(decimation=2, freeze=pass_ is Pass.FROZEN)
    golden = Core(parameters, c.golden.size)
    frames = footage(c.case.shape(golden.size), c.random)
    while True:
        before = golden.snapshot()
        if golden.process(next(frames), blobs=False).pass_ is pass_:
            return Configure(parameters), Load(before)


FAULTS = {
    **{kind: Fault(partial(_malformed, kind), counted=True) for kind in MALFORMED},
    **{
        kind: Fault(partial(_malformed, kind), counted=True, ports=_counts_strays)
        for kind in ("no start", "stray beats")
    },
    "change of size": Fault(_change_of_size, 2, counted=True),
    "source pauses": Fault(partial(_stream_stops, "source", "idle")),
    "source stops": Fault(_source_stops, counted=True),
    "sink stalls": Fault(partial(_stream_stops, "sink", "stall")),
    "sink stalls for 64 ms": Fault(
        _sink_stalls_for_a_refresh_period, 0.1, memories=("sdram",), slow=True
    ),
    "overflow": Fault(_overflow, 2, ports=_is_live, clocks=1),
    "slow memory": Fault(partial(_on_slow_memory, resets=False), memories=_BUSES),
    "flipped bit": Fault(_flipped_bit, 20, ports=_any),
    "error response": Fault(_error_response, memories=("axi",), ports=_any),
    "clocks change": Fault(_clocks_change, ports=_has_clocks),
    "register writes": Fault(_register_writes),
    "new settings": Fault(_new_settings, 2),
    "retrain": Fault(_retrain, 1, swept=True),
    "retrain while loading": Fault(_retrain_while_loading, 0.5, clocks=_ACCESS_CLOCKS),
    "reset": Fault(_reset_in_a_frame, 2, swept=True, ports=_any),
    "long reset": Fault(_long_reset, 1),
    "reset on slow memory": Fault(partial(_on_slow_memory, resets=True), 2, memories=_BUSES),
    "reset while saving": Fault(
        partial(_reset_in_an_access, writing=False), 0.5, clocks=_ACCESS_CLOCKS, swept=True
    ),
    "reset while loading": Fault(
        partial(_reset_in_an_access, writing=True), 0.5, clocks=_ACCESS_CLOCKS, swept=True
    ),
    "refused_frames wraps": Fault(_refused_frames_wrap, 1, counted=True, clocks=1, ports=_is_bare),
    "damaged_frames wraps": Fault(
        _damaged_frames_wrap, 0.05, counted=True, ports=_is_bare, slow=True
    ),
}
