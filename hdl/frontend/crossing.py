"""Clock crossings whose two sides may be reset, or stopped, in any order.

No register that the other side reads has a reset, so none ever jumps. The exported constraints find
the crossings by name: each synchroniser's ends in `_cdc`, and each held word is `held_*`.
"""

from typing import Any

from amaranth.hdl import ClockDomain, ClockSignal, DomainRenamer, Module, ResetSignal, Signal
from amaranth.lib import data, stream, wiring
from amaranth.lib.cdc import FFSynchronizer
from amaranth.lib.fifo import AsyncFIFO
from amaranth.lib.wiring import In, Out

from ..lib.component import Component
from ..lib.register_bank import REGISTER_BUS
from ..lib.stream import SkidBuffer

DEPTH = 16  # More than the pointers' round trip, so a beat can cross on every clock.


def level(m: Module, name: str, register: Any, domain: str) -> Signal:
    """A register of one bit, as `domain` sees it."""
    seen = Signal(name=f"{name}_seen")
    m.submodules[f"{name}_cdc"] = FFSynchronizer(register, seen, o_domain=domain)
    return seen


def pulses(m: Module, name: str, pulse: Any, source: str, sink: str) -> Any:
    """Pulses that are at least three clocks of `sink` apart. No reset makes one."""
    toggle, before = (Signal(name=f"{name}_{n}", reset_less=True) for n in ("toggle", "before"))
    with m.If(pulse):
        m.d[source] += toggle.eq(~toggle)
    seen = level(m, name, toggle, sink)
    m.d[sink] += before.eq(seen)
    return seen != before


class _LutFifo(AsyncFIFO):
    """Asks for LUT RAM: a block's output comes too late for the logic behind it."""

    def elaborate(self, platform: Any) -> Module:
        m: Any = super().elaborate(platform)
        m.submodules.storage.attrs["ram_style"] = "distributed"
        return m


class StreamCrossing(Component):
    """Takes packets from domain `source` to domain `sink`, at the slower clock's full rate.

    A reset of `source` discards what is inside. During one of `sink`, beats wait; with `resync`,
    what is left of the packet under way is then discarded.
    """

    def __init__(self, beat: data.StructLayout, source: str, sink: str, *, resync: bool) -> None:
        self._beat, self._source, self._sink, self._resync = beat, source, sink, resync
        super().__init__({"i": In(stream.Signature(beat)), "o": Out(stream.Signature(beat))})

    def elaborate(self, platform: object) -> Module:
        m, source, sink = Module(), self._source, self._sink
        for name, domain in (("write", source), ("read", sink)):
            m.domains += ClockDomain(name, reset_less=True, local=True)
            m.d.comb += ClockSignal(name).eq(ClockSignal(domain))
        m.submodules.fifo = fifo = _LutFifo(width=self._beat.size, depth=DEPTH)
        m.submodules.entry = entry = DomainRenamer(source)(SkidBuffer(self._beat))
        m.submodules.exit = exit_ = DomainRenamer(sink)(SkidBuffer(self._beat))
        wiring.connect(m, wiring.flipped(self.i), entry.i)
        wiring.connect(m, exit_.o, wiring.flipped(self.o))

        # A handshake of four phases empties the FIFO, however short the reset is.
        flush = Signal(reset_less=True)
        closed = Signal(reset_less=True)
        draining = level(m, "flush", flush, sink)
        answered = level(m, "draining", draining, source)
        with m.If(ResetSignal(source)):
            m.d[source] += flush.eq(flush | ~answered)
        with m.Elif(answered & (fifo.w_level == 0)):
            m.d[source] += flush.eq(0)
        m.d[source] += closed.eq(ResetSignal(source) | flush | answered)
        m.d.comb += [
            fifo.w_data.eq(entry.o.payload),
            fifo.w_en.eq(entry.o.valid & ~closed),
            entry.o.ready.eq(fifo.w_rdy & ~closed),
        ]

        running = Signal()
        aligned = Signal(init=not self._resync)
        beat: Any = self._beat(fifo.r_data)
        offered = fifo.r_rdy & running & ~draining
        m.d[sink] += running.eq(1)
        with m.If(offered & beat.startofpacket):
            m.d[sink] += aligned.eq(1)
        m.d.comb += [
            exit_.i.payload.eq(beat),
            exit_.i.valid.eq(offered & (aligned | beat.startofpacket)),
            fifo.r_en.eq((exit_.i.ready & running) | draining),
        ]
        return m


class RegisterCrossing(Component):
    """Takes register accesses from `domain` to `sync`, one at a time.

    An access that has crossed is always completed, but its answer is not given after a reset of
    `domain`. One that meets a reset of `sync` waits for its end.
    """

    def __init__(self, domain: str) -> None:
        self._domain = domain
        super().__init__({"i": In(REGISTER_BUS), "o": Out(REGISTER_BUS)})

    def elaborate(self, platform: object) -> Module:
        m, near, far = Module(), self.i, self.o
        request = data.StructLayout({"write": 1, "address": len(near.address), "writedata": 32})
        # Each word holds still from before its toggle flips until after the other one has.
        held_request = Signal(request, reset_less=True)
        held_reply = Signal(32, reset_less=True)
        asked = Signal(reset_less=True)
        served = Signal(reset_less=True)
        outstanding = asked != level(m, "served", served, self._domain)

        waiting = Signal()
        done = Signal()
        reply = Signal(32, reset_less=True)
        free = ~outstanding & ~waiting & ~done & ~ResetSignal(self._domain)
        m.d[self._domain] += [done.eq(waiting & ~outstanding), reply.eq(held_reply)]
        m.d.comb += [near.waitrequest.eq(~done), near.readdata.eq(reply)]
        with m.If(free):
            m.d[self._domain] += [held_request[name].eq(getattr(near, name)) for name, _ in request]
        with m.If(free & (near.read | near.write)):
            m.d[self._domain] += [asked.eq(~asked), waiting.eq(1)]
        with m.Elif(~outstanding):
            m.d[self._domain] += waiting.eq(0)

        active = Signal()
        access = Signal(request, reset_less=True)
        due = served != level(m, "asked", asked, "sync")
        m.d.sync += [access.eq(held_request), active.eq(due)]
        m.d.comb += [
            far.read.eq(active & ~access.write),
            far.write.eq(active & access.write),
            far.address.eq(access.address),
            far.writedata.eq(access.writedata),
        ]
        with m.If(active & ~far.waitrequest):
            m.d.sync += [active.eq(0), served.eq(~served), held_reply.eq(far.readdata)]
        return m
