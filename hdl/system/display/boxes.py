"""Outlines of the last frame's blobs."""

from typing import Any

from amaranth.hdl import Cat, Module, Signal
from amaranth.lib import data
from amaranth.lib.wiring import In, Out
from amaranth.utils import exact_log2

from ...blobs.finder import BLOB_FLOW
from ...lib.cdc import CdcFifo
from ...lib.component import Component
from .view import View

SHOWN_BOXES = 16
_CORNERS = ("x0", "y0", "x1", "y1")


class Boxes(Component):
    """Box overlay: outlines the first `SHOWN_BOXES` blobs of the last frame."""

    LATENCY = 2  # `hits`, and `outline`.

    def __init__(self, view: View) -> None:
        self._view = view
        width, height = view.stored
        super().__init__(
            {
                "blobs": In(BLOB_FLOW),  # From the core.
                "finished": In(1),  # A pulse that puts the frame's blobs on show.
                "x": In(range(width)),  # In domain `video`: a stored pixel's column,
                "y": In(range(height)),  # and its row.
                "outline": Out(1),  # `LATENCY` `video` clocks later: that pixel is on a box.
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        x, y = self.x, self.y
        places = (x.shape(), y.shape()) * 2
        box = data.StructLayout({**dict(zip(_CORNERS, places, strict=True)), "valid_box": 1})
        # An entry without `valid_box` ends a frame's list. The FIFO can hold a whole list.
        m.submodules.fifo = fifo = CdcFifo(box, depth=2 * SHOWN_BOXES, source="sync", sink="video")

        sent = Signal(exact_log2(SHOWN_BOXES) + 1)
        sends = self.blobs.valid & ~sent[-1]
        m.d.sync += [
            fifo.i.p[name].eq(self.blobs.p[name] >> self._view.shrink) for name in _CORNERS
        ]
        m.d.sync += [fifo.i.p.valid_box.eq(~self.finished), fifo.i.valid.eq(sends | self.finished)]
        with m.If(self.finished):
            m.d.sync += sent.eq(0)
        with m.Elif(sends):
            m.d.sync += sent.eq(sent + 1)

        incoming: list[Any] = [Signal(box, name=f"incoming{n}") for n in range(SHOWN_BOXES)]
        shown: list[Any] = [Signal(box, name=f"shown{n}") for n in range(SHOWN_BOXES)]
        m.d.comb += fifo.o.ready.eq(1)
        with m.If(fifo.o.valid & fifo.o.p.valid_box):
            m.d.video += Cat(incoming).eq(Cat(fifo.o.payload, *incoming))
        with m.Elif(fifo.o.valid):
            m.d.video += [
                Cat(shown).eq(Cat(incoming)),
                Cat(each.valid_box for each in incoming).eq(0),
            ]

        hits = Signal(SHOWN_BOXES)
        for hit, b in zip(hits, shown, strict=True):
            inside = b.valid_box & (x >= b.x0) & (x <= b.x1) & (y >= b.y0) & (y <= b.y1)
            m.d.video += hit.eq(inside & ((x == b.x0) | (x == b.x1) | (y == b.y0) | (y == b.y1)))
        m.d.video += self.outline.eq(hits.any())
        return m
