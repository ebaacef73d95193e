"""The line buffer, which sets each line beside the one above it."""

from typing import Any

from amaranth.hdl import Cat, Module, Mux, Signal, signed
from amaranth.lib import data, stream
from amaranth.lib.wiring import In, Out

from ....spec.blobs import EDGE_BITS
from ... import layouts
from ...lib.component import Component
from ...lib.pipeline import flow, stage
from ...lib.ram import Ram
from .layouts import Shapes


def mask_beat(lanes: int) -> data.StructLayout:
    """Lanes past the end of a line are not foreground, and their evidence is ignored."""
    return data.StructLayout(
        {"tag": layouts.TAG, "foreground": lanes, "evidence": layouts.per_lane(EDGE_BITS, lanes)}
    )


class RowBuffer(Component):
    """Line buffer: pairs each beat of the mask with the one above it.

    A blank line follows each frame, to end its blobs.
    """

    LATENCY = 2 + Ram.LATENCY  # The input register and `row_pair`, then the RAM.

    def __init__(self, shapes: Shapes) -> None:
        self._shapes = shapes
        super().__init__(
            {
                "i": In(stream.Signature(mask_beat(shapes.config.lanes))),  # The mask.
                "o": Out(flow(shapes.row_pair)),  # `LATENCY` clocks later.
                # The FIFO downstream can take more. A beat is taken on each such clock.
                "room": In(1),
                "geometry": In(layouts.geometry(shapes.config)),  # The frame's size.
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        shapes = self._shapes
        m.d.comb += self.i.ready.eq(self.room)
        taken, beat = stage(m, self.i.valid & self.room, reset=True), stage(m, self.i.p)
        widen = self._pair if shapes.config.lanes == 1 else self._trim
        whole, new, evidence = widen(m, taken, beat)
        blank, blank_ends = self._blank_line(m, taken & beat.tag.last)

        valid = Signal()
        row_pair = Signal(shapes.row_pair)
        m.d.sync += [
            valid.eq(whole | blank),
            row_pair.new.eq(Mux(whole, new, 0)),
            row_pair.evidence.eq(evidence),
            row_pair.line_end.eq(whole & beat.tag.line_end | blank_ends),
            row_pair.last.eq(blank_ends),
        ]
        with m.If(valid):
            m.d.sync += row_pair.column.eq(Mux(row_pair.line_end, 0, row_pair.column + 1))

        m.submodules.above = above = Ram(width=shapes.lanes, depth=shapes.columns)
        stores, to_store = stage(m, valid, reset=True), stage(m, row_pair)
        top_line = Signal(init=1)
        m.d.comb += [
            above.read_address.eq(row_pair.column),
            above.write.eq(stores),
            above.write_address.eq(to_store.column),
            above.write_data.eq(to_store.new),
            self.o.valid.eq(stage(m, stores, reset=True)),
            self.o.p.eq(stage(m, to_store)),
            self.o.p.old.eq(Mux(top_line, 0, above.read_data)),
        ]
        with m.If(self.o.valid & self.o.p.line_end):
            m.d.sync += top_line.eq(self.o.p.last)
        return m

    def _pair(self, m: Module, taken: Any, beat: Any) -> tuple[Any, Any, Any]:
        odd = Signal()
        even = Signal.like(beat, reset_less=True)
        with m.If(taken):
            m.d.sync += [odd.eq(~odd & ~beat.tag.line_end), even.eq(beat)]
        return (
            taken & (odd | beat.tag.line_end),
            Mux(odd, Cat(even.foreground, beat.foreground), beat.foreground),
            Mux(odd, Cat(even.evidence, beat.evidence), beat.evidence[0]),
        )

    def _trim(self, m: Module, taken: Any, beat: Any) -> tuple[Any, Any, Any]:
        live = layouts.live_lanes(beat.tag, self.geometry)
        evidence = Cat(Mux(live[lane], code, 0) for lane, code in enumerate(beat.evidence))
        return taken, beat.foreground, evidence

    def _blank_line(self, m: Module, frame_ends: Any) -> tuple[Any, Any]:
        """The blank line after the frame: a pulse for each of its beats, and one for the last."""
        last_column = self.geometry.last_column
        if self._shapes.config.lanes == 1:
            last_column = last_column[1:]
        busy = Signal()
        # The beats to come, less two, so that the sign bit marks the last.
        remaining = Signal(signed(len(last_column) + 1), reset_less=True)
        blank = busy & self.room
        with m.If(~busy | self.room):
            m.d.sync += remaining.eq(Mux(busy, remaining, last_column) - 1)
        m.d.sync += busy.eq(frame_ends | busy & ~(self.room & remaining[-1]))
        return blank, blank & remaining[-1]
