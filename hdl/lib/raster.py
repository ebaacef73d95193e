"""Counts a frame's beats."""

from typing import Any

from amaranth.hdl import Const, Module, Mux, Signal

from .. import layouts
from .pipeline import stage


def raster_tag(m: Module, geometry: Any, step: Any) -> Any:
    """The tag of a frame's next beat, which each `step` takes."""
    tag = Signal(layouts.TAG)
    next_column = Signal(len(geometry.last_column), init=1)
    row = Signal(len(geometry.rows), init=1)
    first = Signal(init=1)
    line_end = Signal()
    in_last_row = stage(m, row == geometry.rows)  # In time, as a line has two beats or more.
    with m.If(step):
        m.d.sync += [
            next_column.eq(next_column + 1),
            line_end.eq(~line_end & (next_column == geometry.last_column)),
            first.eq(tag.last),
        ]
    with m.If(step & line_end):
        m.d.sync += [next_column.eq(1), row.eq(row + 1)]
    with m.If(step & tag.last):
        m.d.sync += row.eq(1)
    m.d.comb += [
        tag.first.eq(first),
        tag.line_end.eq(line_end),
        tag.last.eq(line_end & in_last_row),
    ]
    return tag


def beat_index(m: Module, valid: Any, line_end: Any, beats: int, name: str) -> Any:
    """A beat's place in a group of `beats`, a power of two. Each line starts a new group."""
    if beats == 1:
        return Const(0)
    index = Signal(range(beats), name=name)
    with m.If(valid):
        m.d.sync += index.eq(Mux(line_end, 0, index + 1))
    return index
