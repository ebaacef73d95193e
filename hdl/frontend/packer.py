"""From the core's results to packets of grey levels, packed across lines."""

from amaranth.hdl import Array, Cat, Module, Mux, Signal
from amaranth.lib import data, stream
from amaranth.lib.wiring import In, Out
from amaranth.utils import exact_log2

from ...spec.frames import CLASS_GREYS
from .. import layouts
from ..lib.component import Component
from ..lib.pipeline import stage
from ..lib.stream import SkidBuffer
from .packets import packet_beat, packets


class Packer(Component):
    """Packs classes across the ends of lines, and gives each as a grey level."""

    def __init__(self, lanes: int) -> None:
        self._lanes = lanes
        super().__init__(
            {
                "i": In(stream.Signature(layouts.result_beat(lanes))),
                "o": Out(packets(lanes)),
                # Steady from two clocks before a frame's first beat until its last is in.
                "width": In(16),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        lanes, lane_bits, beat = self._lanes, exact_log2(self._lanes), self.i.payload
        out = self._output(m)

        # `held` has `count` classes, and zeros above them, as a line's last beat has. The count
        # changes only as a line ends, and a line has two beats or more.
        held = Signal(2 * lanes)
        count = Signal(lane_bits)
        tail = stage(m, (self.width - 1)[:lane_bits] + 1)
        total = stage(m, count + tail)
        end_fills, end_spills = stage(m, count + tail >= lanes), stage(m, count + tail > lanes)
        joined = held | (beat.classes.as_value() << Cat(0, count))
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
                    held.eq(Mux(fills, joined[2 * lanes :], joined)),
                    count.eq(Mux(beat.line_end, total, count)),
                    flushing.eq(beat.last),
                ]
        return m

    def _output(self, m: Module) -> stream.Interface:
        """Takes beats like those of `o`, but with classes in place of their greys."""
        members = {**packet_beat(self._lanes).members, "data": layouts.per_lane(2, self._lanes)}
        m.submodules.skid = skid = SkidBuffer(data.StructLayout(members))
        greys, beat = Array(CLASS_GREYS.tolist()), skid.o.payload
        m.d.comb += [
            skid.o.ready.eq(self.o.ready),
            self.o.valid.eq(skid.o.valid),
            *(grey.eq(greys[code]) for grey, code in zip(self.o.p.data, beat.data, strict=True)),
            *(self.o.p[name].eq(beat[name]) for name in members if name != "data"),
        ]
        return skid.i
