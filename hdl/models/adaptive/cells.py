"""Between pixels and cells. A cell may span several beats, and a beat may hold several cells."""

from collections.abc import Callable
from typing import Any

from amaranth.hdl import Module, Mux, Signal

from ...lib.pipeline import stage
from .layouts import Layouts


def over_cell(
    m: Module, shapes: Layouts, beat: Any, value: Any, join: Callable[[Any, Any], Any], shape: Any
) -> Any:
    """A clock later, `value` joined with those of the cell's earlier beats.

    `beat` has `valid`, and `cell_start` for the first beat of a cell.
    """
    if shapes.beats_per_cell == 1:
        return stage(m, value, name="cell_total")
    total = Signal(shape, name="cell_total", reset_less=True)
    with m.If(beat.valid):
        m.d.sync += total.eq(join(Mux(beat.cell_start, 0, total), value))
    return total
