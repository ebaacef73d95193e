"""Finds where runs and segments end, and drops the beats in which nothing happens."""

from typing import Any

from amaranth.hdl import Cat, Module, Mux, Signal
from amaranth.lib.wiring import In, Out

from ....spec.blobs import EDGE_BITS, EDGE_LAG
from ...lib.component import Component
from ...lib.pipeline import flow, stage
from .layouts import Shapes


class RunDetector(Component):
    """Run-end detector: finds where runs and segments end in each cell.

    It looks a few beats ahead, because the edge evidence for a run's end comes some pixels later.
    """

    def __init__(self, shapes: Shapes) -> None:
        self._shapes = shapes
        self._ahead = -(-(EDGE_LAG + 1) // shapes.lanes)
        self.latency = self._ahead + 3  # The window's first beat, `beat`, and the output.
        super().__init__(
            {
                "i": In(flow(shapes.row_pair)),  # Each beat, with the one above it.
                "o": Out(flow(shapes.cell_beat)),  # Only the beats that need a step.
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        valid, before, window = self._window(m)

        def onward(field: str) -> Any:
            """The field from here on, and zero past the end of the line."""
            return Cat(
                Mux(Cat(earlier.line_end for earlier in window[:n]).any(), 0, Cat(row_pair[field]))
                for n, row_pair in enumerate(window)
            )

        new, old, evidence = onward("new"), onward("old"), onward("evidence")
        starts = new & ~Cat(before, new)
        new_ends, old_ends, segment_ends = (row & ~(row >> 1) for row in (new, old, new | old))

        def outline(sides: Any, x: int, lag: int) -> Any:
            left, right = (
                Mux(sides[n], evidence.word_select(n + lag, EDGE_BITS), 0) for n in (x, x + 1)
            )
            return left | right

        found = Signal(self._shapes.cell_beat)
        for n, cell in enumerate(found.cells):
            x = 2 * n
            m.d.comb += [
                cell.new.eq(new[x : x + 2]),
                cell.ends.old_run.eq(old_ends[x : x + 2].any()),
                cell.ends.new_run.eq(new_ends[x : x + 2].any()),
                cell.ends.segment.eq(segment_ends[x : x + 2].any()),
                cell.outline.left.eq(outline(starts, x, EDGE_LAG)),
                cell.outline.right.eq(outline(new_ends, x, EDGE_LAG + 1)),
            ]
        m.d.comb += [found[name].eq(window[0][name]) for name in ("column", "line_end", "last")]

        beat = stage(m, found)
        cuts = [cell.ends.old_run | cell.ends.new_run for cell in beat.cells]
        cuts[-1] |= beat.cells[-1].new[1] | beat.line_end
        m.d.comb += [
            self.o.valid.eq(stage(m, stage(m, valid, reset=True) & Cat(cuts).any(), reset=True)),
            self.o.p.eq(stage(m, beat)),
            self.o.p.cuts.eq(stage(m, Cat(cuts))),
        ]
        return m

    def _window(self, m: Module) -> tuple[Any, Any, list[Any]]:
        """A valid bit, the new pixel left of the window, and the window's beats, oldest first."""
        window = [
            Signal(self._shapes.row_pair, name=f"window_{n}", reset_less=True)
            for n in range(1 + self._ahead)
        ]
        filled = Signal(len(window))
        closing = Signal(self._ahead)
        before = Signal()
        advance = self.i.valid | closing.any()
        with m.If(advance):
            m.d.sync += [a.eq(b) for a, b in zip(window, [*window[1:], self.i.p], strict=True)]
            m.d.sync += [
                filled.eq(Cat(filled[1:], self.i.valid)),
                closing.eq(Cat(closing[1:], self.i.valid & self.i.p.last)),
                before.eq(filled[0] & window[0].new[-1] & ~window[0].line_end),
            ]
        return stage(m, advance, reset=True) & filled[0], before, window
