"""A line buffer's address counter."""

from amaranth.hdl import Cat, Module, Shape, Signal
from amaranth.lib import data
from amaranth.lib.wiring import In, Out

from .. import layouts
from .component import Component
from .pipeline import stage

PLACE = data.StructLayout(
    {
        "top": 1,  # The frame's first line.
        "below": 1,  # Past its last line.
        "filled": 1,  # The line that is `lag` above is in the frame.
        "tag": layouts.TAG,  # Of the beat in that line.
    }
)


class LineScan(Component):
    """Counts columns and lines. After the frame it counts `lag` more lines, to flush the buffer."""

    LATENCY = 1

    beat: Signal  # A beat comes in.
    last: Signal  # It ends the frame.
    room: Signal  # The flush may take a step.

    def __init__(self, column: Shape, lag: int) -> None:
        self._lag = lag
        super().__init__(
            {
                **dict.fromkeys(("beat", "last", "room"), In(1)),
                "last_column": In(column),
                "step": Out(1),  # For each beat, real or flushed. `column` and `place` go with it.
                "column": Out(column),
                "place": Out(PLACE),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        column, tag = self.column, self.place.tag
        lines_done = Signal(self._lag)  # A one for each.
        line_below = Signal(self._lag)  # One-hot.
        line_end = Signal()
        flushing = Signal()
        begun = Signal()
        ends = self.beat & self.last
        has_ended = stage(m, ends, reset=True)
        last_but_one = stage(m, (self.last_column - 1)[: len(column)])
        m.d.comb += [
            self.place.top.eq(~lines_done[0]),
            self.place.below.eq(line_below.any()),
            self.place.filled.eq(lines_done[-1]),
            tag.first.eq(~begun),
            tag.line_end.eq(line_end),
            tag.last.eq(line_end & line_below[-1]),
        ]

        finishes = self.step & tag.last
        m.d.sync += [
            flushing.eq((flushing | ends) & ~finishes),
            self.step.eq(self.beat | flushing & self.room & ~finishes),
        ]
        with m.If(self.step):
            m.d.sync += [
                column.eq(column + 1),
                line_end.eq(column == last_but_one),
                begun.eq(self.place.filled),
            ]
            with m.If(line_end):
                m.d.sync += [
                    column.eq(0),
                    lines_done.eq(Cat(1, lines_done)),
                    line_below.eq(Cat(has_ended, line_below)),
                ]
            with m.If(tag.last):
                m.d.sync += [lines_done.eq(0), begun.eq(0)]
        return m
