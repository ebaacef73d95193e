"""From the core's results to packets, packed across lines."""

from typing import Any

from amaranth.hdl import Cat, Const, Module, Mux, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import exact_log2

from .. import layouts
from ..config import CoreConfig
from ..lib.component import Component
from ..lib.pipeline import stage
from ..lib.stream import SkidBuffer
from .packets import packets


def values_of(result: Any) -> Any:
    """What goes out of a result: its tinted pixels if it has any, else its classes."""
    return result["pixels" if "pixels" in result.shape().members else "classes"]


class Packer(Component):
    """Packs the values of results across the ends of lines."""

    def __init__(self, config: CoreConfig) -> None:
        self._lanes, self._bits = config.lanes, config.pixels.bits if config.overlay else 2
        super().__init__(
            {
                "i": In(stream.Signature(layouts.output_beat(config))),
                "o": Out(packets(self._lanes, self._bits)),
                # Steady from two clocks before a frame's first beat until its last is in.
                "width": In(16),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        lanes, lane_bits, beat = self._lanes, exact_log2(self._lanes), self.i.payload
        m.submodules.skid = skid = SkidBuffer(self.o.payload.shape())
        wiring.connect(m, skid.o, wiring.flipped(self.o))
        out, bits = skid.i, self._bits

        # `held` has `count` values, and zeros above them, as a line's last beat has. The count
        # changes only as a line ends, and a line has two beats or more.
        held = Signal(bits * lanes)
        count = Signal(lane_bits)
        tail = stage(m, (self.width - 1)[:lane_bits] + 1)
        total = stage(m, count + tail)
        end_fills, end_spills = stage(m, count + tail >= lanes), stage(m, count + tail > lanes)
        joined = held | (values_of(beat).as_value() << Cat(Const(0, exact_log2(bits)), count))
        fills = ~beat.line_end | end_fills
        flushing = Signal()

        m.d.comb += [
            self.i.ready.eq(out.ready & ~flushing),
            out.valid.eq(flushing | (self.i.valid & (fills | beat.last))),
            out.p.data.eq(Mux(flushing, held, joined)),
            out.p.startofpacket.eq(beat.first & ~flushing),
            out.p.endofpacket.eq(flushing | (beat.last & ~end_spills)),
            out.p.empty.eq(Mux(out.p.endofpacket, -Mux(flushing, count, total), 0)),
        ]
        with m.If(out.ready & (flushing | self.i.valid)):
            with m.If(out.p.endofpacket):
                m.d.sync += [held.eq(0), count.eq(0), flushing.eq(0)]
            with m.Else():
                m.d.sync += [
                    held.eq(Mux(fills, joined[bits * lanes :], joined)),
                    count.eq(Mux(beat.line_end, total, count)),
                    flushing.eq(beat.last),
                ]
        return m
