"""The raster of a screen of 640x480 at 60 Hz."""

from typing import Any

from amaranth.hdl import Module, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import Out

from ....spec.frames import Size
from ...config import VGA
from ...lib.component import Component
from .view import View

# A line starts with its picture. A frame starts with its sync, so that rows are fetched ahead
# without wrapping round.
TOTAL = Size(800, 525)
_HSYNC, _VSYNC = range(656, 752), range(2)
_TOP = 35


def scan_signature(view: View) -> wiring.Signature:
    width, height = view.stored
    return wiring.Signature(
        {
            "hsync": Out(1),
            "vsync": Out(1),
            "visible": Out(1),
            "framed": Out(1),  # The beam is in the view,
            "column": Out(range(width)),  # at this stored pixel.
            "row": Out(range(height)),
            "line_start": Out(1),  # A pulse.
            "fetch": Out(1),  # With it, if the next line begins a stored row.
            "load": Out(1),  # With it, once between the sync and the picture.
        }
    )


class Timing(Component):
    """A video timing generator, which also says where the beam is in the view."""

    def __init__(self, view: View) -> None:
        self._view = view
        super().__init__({"scan": Out(scan_signature(view))})

    def elaborate(self, platform: object) -> Module:
        m, view, scan = Module(), self._view, self.scan
        x = Signal(range(TOTAL.width))
        y = Signal(range(TOTAL.height))
        m.d.sync += x.eq(x + 1)
        with m.If(x == TOTAL.width - 1):
            m.d.sync += [x.eq(0), y.eq(y + 1)]
            with m.If(y == TOTAL.height - 1):
                m.d.sync += y.eq(0)

        columns, rows = view.spans
        down = y - (_TOP + rows.start)  # In the view.
        begins_row = _within(down + 1, range(len(rows))) & down[: view.zoom].all()
        m.d.sync += [
            scan.hsync.eq(_within(x, _HSYNC)),
            scan.vsync.eq(y < _VSYNC.stop),
            scan.visible.eq((x < VGA.width) & _within(y, range(_TOP, _TOP + VGA.height))),
            scan.framed.eq(_within(x, columns) & _within(down, range(len(rows)))),
            scan.column.eq((x - columns.start)[view.zoom :]),
            scan.row.eq(down[view.zoom :]),
            scan.line_start.eq(x == 0),
            scan.fetch.eq((x == 0) & begins_row),
            scan.load.eq((x == 0) & (y == _VSYNC.stop + 1)),
        ]
        return m


def _within(place: Any, span: range) -> Any:
    return (place >= span.start) & (place < span.stop)
