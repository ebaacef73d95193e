"""The FIFO on the video input."""

from typing import Any

from amaranth.hdl import Module, Signal
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from ...spec.ports import Ports
from ..lib.block_fifo import BlockFifo
from ..lib.component import Component
from ..lib.pipeline import stage
from .avalon.vip import is_video


class InputFifo(Component):
    """Holds `depth` beats. When it is full, a source that is not live has to wait.

    A live source's frame is cut short instead, so that the core pads it at once. That can take the
    core most of a frame's time, during which the next frame would overflow too, and so on. So
    frames are then dropped whole until one finds the core `idle`.
    """

    def __init__(self, beat: data.StructLayout, ports: Ports, *, depth: int) -> None:
        self._beat, self._ports, self._depth = beat, ports, depth
        super().__init__(
            {
                "i": In(stream.Signature(beat)),
                "o": Out(stream.Signature(beat)),
                "idle": In(1),
                "lost": Out(1),  # A pulse for each frame dropped whole.
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.fifo = fifo = BlockFifo(self._beat, depth=self._depth, latency=2)
        wiring.connect(m, fifo.o, wiring.flipped(self.o))
        if self._ports.live:
            self._guard(m, fifo)
        else:
            m.d.comb += [
                self.i.ready.eq(fifo.room),
                fifo.i.valid.eq(self.i.valid & fifo.room),
                fifo.i.payload.eq(self.i.payload),
            ]
        return m

    def _guard(self, m: Module, fifo: Any) -> None:
        protocol, beat = self._ports.protocol, self.i.payload
        passing = Signal(init=1)  # The packet under way is being stored.
        recovering = Signal()  # The last frame was cut or dropped.
        starts = beat.startofpacket
        is_frame = is_video(beat) if protocol.typed else 1
        admitted = fifo.room & ~(is_frame & recovering & ~self.idle)
        kept = Signal()
        cuts = ~starts & ~fifo.room

        m.d.comb += [self.i.ready.eq(1), kept.eq(passing)]
        m.d.sync += self.lost.eq(0)
        with m.If(self.i.valid & starts):
            m.d.comb += kept.eq(admitted)
            m.d.sync += passing.eq(admitted)
            with m.If(is_frame):
                m.d.sync += [recovering.eq(~admitted), self.lost.eq(~admitted)]
        with m.Elif(self.i.valid & passing & cuts):
            m.d.sync += [passing.eq(0), recovering.eq(1)]

        stored = Signal(self._beat, reset_less=True)
        m.d.sync += stored.eq(beat)
        with m.If(cuts):  # An end where the core expects none, or none where it expects one.
            m.d.sync += stored.endofpacket.eq(~beat.endofpacket if protocol.axi else 1)
        with m.If(~beat.endofpacket):
            m.d.sync += stored.empty.eq(0)
        m.d.comb += [
            fifo.i.valid.eq(stage(m, self.i.valid & kept, reset=True)),
            fifo.i.payload.eq(stored),
        ]
