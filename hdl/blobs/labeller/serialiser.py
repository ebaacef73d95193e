"""Cuts beats into steps, one a clock."""

from functools import reduce
from operator import or_
from typing import Any

from amaranth.hdl import Cat, Module, Mux, Signal
from amaranth.lib import stream
from amaranth.lib.wiring import In, Out
from amaranth.utils import exact_log2

from ...lib.component import Component
from ...lib.pipeline import stage
from .layouts import Shapes


class Serialiser(Component):
    """Serialiser: cuts each beat into steps, and issues one step on each clock.

    The stages after it cannot stall, so it inserts idle clocks where they would read a RAM too soon
    after writing it: `line_gap` clocks after each line, and one after any four steps in a row whose
    first two end segments. A line of c cells thus takes at most c + (c - 1) // 4 + `line_gap`
    clocks.
    """

    def __init__(self, shapes: Shapes, *, line_gap: int) -> None:
        self._shapes, self._line_gap = shapes, line_gap
        super().__init__(
            {
                # Beats, with the cells at which to cut them.
                "i": In(stream.Signature(shapes.cell_beat)),
                "step": Out(shapes.step),  # Registered.
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        count = self._shapes.cells_per_beat
        served = Signal(count)
        idling = Signal(self._line_gap)
        pending = self.i.p.cuts & ~served
        through_cut = Cat(~pending[:n].any() for n in range(count))
        finishes = ~(pending & ~through_cut).any()
        issues = self.i.valid & ~idling[0]
        ends_line = issues & finishes & self.i.p.line_end
        m.d.comb += self.i.ready.eq(finishes & ~idling[0])
        issued, ended = stage(m, issues, reset=True), self.step.ends.segment
        hazard = issues & issued & ended & stage(m, ended, reset=True)
        m.d.sync += idling.eq(Mux(ends_line, -1, idling >> 1 | hazard))
        with m.If(issues):
            m.d.sync += served.eq(Mux(finishes, 0, through_cut))

        chosen = Signal(count)
        beat = stage(m, self.i.p)
        m.d.sync += chosen.eq(Mux(issues, through_cut & ~served, 0))
        line_end = stage(m, ends_line, reset=True)

        def of_chosen(values: list[Any]) -> list[Any]:
            return [Mux(chosen[n], value, 0) for n, value in enumerate(values)]

        cut = reduce(or_, of_chosen([Mux(bit, n, 0) for n, bit in enumerate(beat.cuts)]))
        m.d.sync += [
            self.step.valid.eq(issued),
            self.step.cell.eq(beat.column << exact_log2(count) | cut),
            self.step.new.eq(Cat(of_chosen([cell.new for cell in beat.cells]))),
            self.step.ends.eq(reduce(or_, of_chosen([cell.ends for cell in beat.cells]))),
            self.step.outline.eq(reduce(or_, of_chosen([cell.outline for cell in beat.cells]))),
            self.step.line_end.eq(line_end),
            self.step.last.eq(line_end & beat.last),
        ]
        return m
