"""From packets of pixels, packed across lines, to the core's beats."""

from typing import Any

from amaranth.hdl import Cat, Const, Module, Mux, Signal, signed
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import ceil_log2, exact_log2

from .. import layouts
from ..config import CoreConfig
from ..lib.component import Component
from ..lib.pipeline import stage
from ..lib.stream import SkidBuffer
from .packets import packets


class Unpacker(Component):
    """Realigns packets of pixels so that each line starts on a new beat.

    The core judges a frame by the beat that has `last`. So a packet that does not end exactly with
    a line, or has no end, gets filler until `last` can go on a beat that ends no line.
    """

    def __init__(self, config: CoreConfig) -> None:
        self._lanes, self._width_bits = config.lanes, ceil_log2(config.max_width)
        self._blank = Const(config.colours.blank(config.pixels), config.pixels.bits)
        super().__init__(
            {
                "i": In(packets(config.lanes, config.pixels.bits)),
                "o": Out(stream.Signature(layouts.pixel_beat(config.lanes, config.pixels))),
                "width": In(16),  # Steady from `grant`.
                "request": Out(1),  # A packet's first beat waits for a pulse on `grant`.
                "grant": In(1),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        lanes, lane_bits = self._lanes, exact_log2(self._lanes)
        beat, bits = self._input(m), len(self._blank)
        m.submodules.skid_out = skid_out = SkidBuffer(self.o.payload.shape())
        wiring.connect(m, skid_out.o, wiring.flipped(self.o))
        out = skid_out.i

        opening = Signal()  # The beat at hand starts the packet that was admitted.
        begun = Signal()  # Beats have gone out, and none with `last`.
        filling = Signal()  # The packet has no more beats.
        no_end = Signal()  # The next packet began before this one ended.
        filled = Signal()  # A beat of filler has gone out.
        next_packet = beat.p.startofpacket & ~opening
        step = out.valid & out.ready

        # `spare` pixels of the beat before are still to go. It changes only as a line ends, and a
        # line has two beats or more, so there is time to work out what the next end will do.
        last_x = stage(m, (self.width - 1)[: self._width_bits])
        before = Signal(bits * lanes, reset_less=True)
        spare = Signal(lane_bits, reset_less=True)
        spare_after = stage(m, (spare + ~last_x[:lane_bits])[:lane_bits])
        end_takes = stage(m, spare <= last_x[:lane_bits])
        columns = Signal(signed(self._width_bits - lane_bits + 1), reset_less=True)
        line_end = columns[-1]
        takes = ~line_end | end_takes
        with m.If(step | ~begun):
            renew = line_end | (~begun & ~step)
            m.d.sync += columns.eq(Mux(renew, last_x[lane_bits:], columns) - 1)
        with m.If(~begun):
            m.d.sync += spare.eq(0)
        with m.Elif(step & line_end):
            m.d.sync += spare.eq(spare_after)

        empty_before = Signal(lane_bits, reset_less=True)
        with m.If(beat.valid & beat.ready):
            m.d.sync += empty_before.eq(beat.p.empty)
        pixels = Mux(filling, self._blank.replicate(lanes), beat.p.data.as_value())
        with m.If(step & takes):
            m.d.sync += before.eq(pixels)
        window = Cat(before[bits:], pixels)
        ending = takes & beat.p.endofpacket
        ends_here = ending & line_end & (beat.p.empty == spare_after)
        ended_before = ~no_end & ~end_takes & (empty_before == spare_after)
        m.d.comb += [
            beat.ready.eq(out.ready & takes & ~filling & ~next_packet),
            out.valid.eq(filling | (beat.valid & ~next_packet)),
            out.p.pixels.eq(
                window.bit_select(Cat(Const(0, exact_log2(bits)), ~spare), bits * lanes)
            ),
            out.p.first.eq(opening),
            out.p.last.eq(Mux(filling, ~line_end | ended_before | filled, ends_here)),
        ]

        with m.If(step):
            m.d.sync += [
                opening.eq(0),
                begun.eq(~out.p.last),
                filling.eq((filling | ending) & ~out.p.last),
                filled.eq(filling),
                no_end.eq(0),
            ]
        packet_waits = beat.valid & next_packet & ~filling
        with m.If(packet_waits & begun):
            m.d.sync += [filling.eq(1), no_end.eq(1)]
        admit = stage(m, self.grant, 2, reset=True)  # `spare_after` now follows from `width`.
        with m.If(admit):
            m.d.sync += opening.eq(1)
        m.d.sync += self.request.eq(packet_waits & ~begun & ~admit)
        return m

    def _input(self, m: Module) -> Any:
        """`i`, with black in place of whatever an Avalon source leaves undefined."""
        m.submodules.skid_in = skid_in = SkidBuffer(self.i.payload.shape())
        wiring.connect(m, wiring.flipped(self.i), skid_in.i)
        for lane in range(1, self._lanes):
            with m.If(self.i.p.endofpacket & (self.i.p.empty >= self._lanes - lane)):
                m.d.comb += skid_in.i.p.data[lane].eq(self._blank)
        return skid_in.o
