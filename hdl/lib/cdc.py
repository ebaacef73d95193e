"""Clock domain crossing."""

import sys
from typing import Any

from amaranth.hdl import Assert, Cat, Module, Shape, ShapeLike, Signal
from amaranth.lib import memory, stream
from amaranth.lib.cdc import FFSynchronizer
from amaranth.lib.wiring import In, Out
from amaranth.utils import exact_log2

from .component import Component
from .naming import describe_call

_DEEPEST_IN_LUTS = 128


def synchronised(m: Module, value: Any, domain: str = "sync", *, init: int = 0) -> Signal:
    """A pin, or a register of which one bit changes at a time, as `domain` may safely see it."""
    name, _ = describe_call(sys._getframe(1))
    seen = Signal(len(value), init=init, name=f"{name}_synchronised")
    m.submodules += FFSynchronizer(value, seen, o_domain=domain, init=init)
    return seen


def two_clock_ram(
    m: Module, width: int, depth: int, source: str, sink: str, name: str = "words", **attrs: str
) -> tuple[Any, Any]:
    """A dual-clock RAM. Returns its write port and its read port."""
    attrs |= {"no_rw_check": "1", "ramstyle": "no_rw_check"}
    m.submodules[name] = words = memory.Memory(shape=width, depth=depth, init=[], attrs=attrs)
    writer = words.write_port(domain=source)
    reader = words.read_port(domain=sink)
    return writer, reader


class CdcFifo(Component):
    """A FIFO from domain `source` to domain `sink`, which gives a beat on every second clock.

    Unlike `AsyncFIFO` it has no reset, so that either clock may stop or be reset alone, and nothing
    lies between its RAM and a register.
    """

    def __init__(self, payload: ShapeLike, *, depth: int, source: str, sink: str) -> None:
        self._width, self._depth = Shape.cast(payload).width, depth
        self._source, self._sink = source, sink
        super().__init__({"i": In(stream.Signature(payload)), "o": Out(stream.Signature(payload))})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        source, sink, bits = self._source, self._sink, exact_log2(self._depth) + 1
        style = {"ram_style": "distributed"} if self._depth <= _DEEPEST_IN_LUTS else {}
        tail, head = two_clock_ram(m, self._width, self._depth, source, sink, **style)
        written = Signal(bits, reset_less=True)
        taken = Signal(bits, reset_less=True)
        available = Signal(reset_less=True)
        valid = Signal(reset_less=True)
        outgoing = Signal(self._width, reset_less=True)
        level = Signal(bits, reset_less=True)
        room = Signal(reset_less=True)
        taken_seen = _gray_synchronised(m, taken, sink, source)
        m.d[source] += [
            level.eq(written - taken_seen),
            room.eq(level < self._depth - 4),  # Beats still come while it is worked out.
        ]
        m.d.comb += [
            self.i.ready.eq(room),
            tail.en.eq(self.i.valid & self.i.ready),
            tail.addr.eq(written),
            tail.data.eq(self.i.payload),
            head.addr.eq(taken),
            self.o.valid.eq(valid),
            self.o.payload.eq(outgoing),
        ]
        with m.If(tail.en):
            m.d[source] += written.eq(written + 1)
        m.d[source] += Assert(~(tail.en & (written - taken_seen)[bits - 1]), "CDC FIFO overflow")

        # `available` and the RAM's output lag `taken` by a clock, during which `valid` is high.
        m.d[sink] += available.eq(taken != _gray_synchronised(m, written, source, sink))
        with m.If(~valid):
            m.d[sink] += [valid.eq(available), outgoing.eq(head.data)]
            with m.If(available):
                m.d[sink] += taken.eq(taken + 1)
        with m.Elif(self.o.ready):
            m.d[sink] += valid.eq(0)
        return m


def _gray_synchronised(m: Module, count: Signal, source: str, sink: str) -> Signal:
    """A counter of domain `source` as `sink` sees it, some clocks late."""
    gray = Signal.like(count)
    seen = Signal.like(count)
    m.d[source] += gray.eq(count ^ count >> 1)
    arrived = synchronised(m, gray, sink)
    m.d[sink] += seen.eq(Cat(arrived[bit:].xor() for bit in range(len(count))))
    return seen
