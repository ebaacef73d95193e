"""Boxes over the picture."""

from typing import Any

from amaranth.hdl import Cat, Module, Mux, Signal
from amaranth.lib import data
from amaranth.lib.wiring import In, Out
from amaranth.utils import exact_log2

from ....spec.frames import MAX_SIZE
from ....spec.tracks import Box
from ...lib.cdc import synchronised, two_clock_ram
from ...lib.component import Component
from ...lib.pipeline import flow
from .store_layout import SLOT_BITS
from .timing import scan_signature
from .triple_buffer import TripleBuffer
from .view import View

BOX_FLOW = flow(data.StructLayout(dict.fromkeys(Box._fields, range(max(MAX_SIZE)))))
"""Inclusive corners, in the frame's pixels."""


class Boxes(Component):
    """Box overlay: draws the first `most` boxes of a list, which is triple-buffered as frames are.

    The lists wait in a dual-clock RAM, and one is loaded into registers before each picture.
    """

    LATENCY = 2

    def __init__(self, view: View, most: int) -> None:
        self._view, self._most = view, most
        super().__init__(
            {
                "i": In(BOX_FLOW),
                "finished": In(1),  # A pulse that ends the list.
                "vsync": In(1),
                # The rest are in domain `video`.
                "scan": In(scan_signature(view)),
                "inside": Out(1),  # `LATENCY` clocks after `scan`, that pixel is in a box,
                "outline": Out(1),  # or on the edge of one.
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        x, y = self.scan.column, self.scan.row
        corners = dict(zip(Box._fields, (len(x), len(y)) * 2, strict=True))
        entry = data.StructLayout({**corners, "used": 1})  # A short list ends with an unused one.
        m.submodules.slots = slots = TripleBuffer()
        m.d.comb += [slots.finished.eq(self.finished), slots.vsync.eq(self.vsync)]
        writer, reader = two_clock_ram(m, entry.size, self._most << SLOT_BITS, "sync", "video")
        self._append(m, writer, entry, slots.back)

        inside = Signal(self._most)
        on_edge = Signal(self._most)
        for n, b in enumerate(self._load(m, reader, entry, slots)):
            m.d.video += [
                inside[n].eq(b.used & (x >= b.x0) & (x <= b.x1) & (y >= b.y0) & (y <= b.y1)),
                on_edge[n].eq((x == b.x0) | (x == b.x1) | (y == b.y0) | (y == b.y1)),
            ]
        m.d.video += [self.inside.eq(inside.any()), self.outline.eq((inside & on_edge).any())]
        return m

    def _append(self, m: Module, writer: Any, entry: data.StructLayout, slot: Signal) -> None:
        count = Signal(exact_log2(self._most) + 1)
        box: Any = Signal(entry, reset_less=True)
        for name in Box._fields:  # A corner beyond the view stays beyond it, or on its edge.
            place = self.i.p[name] >> self._view.shrink
            m.d.sync += box[name].eq(Mux(place[len(box[name]) :].any(), -1, place))
        m.d.sync += [
            box.used.eq(~self.finished),
            writer.en.eq((self.i.valid | self.finished) & ~count[-1]),
            writer.addr.eq(Cat(count[:-1], slot)),
        ]
        m.d.comb += writer.data.eq(box)
        with m.If(self.finished):
            m.d.sync += count.eq(0)
        with m.Elif(self.i.valid & ~count[-1]):
            m.d.sync += count.eq(count + 1)

    def _load(self, m: Module, reader: Any, entry: Any, slots: TripleBuffer) -> list[Any]:
        """The front slot has been steady for a line by then."""
        boxes: list[Any] = [Signal(entry, name=f"box{n}") for n in range(self._most)]
        index = Signal(exact_log2(self._most) + 1, init=self._most)
        shifts = Signal()
        in_list = Signal()
        m.d.comb += reader.addr.eq(Cat(index[:-1], synchronised(m, slots.front, "video")))
        m.d.video += [shifts.eq(~index[-1]), index.eq(index + ~index[-1])]
        filled = synchronised(m, slots.filled, "video")
        with m.If(self.scan.load):
            m.d.video += [index.eq(0), in_list.eq(filled)]
        with m.Elif(shifts):
            used = in_list & entry(reader.data).used
            m.d.video += Cat(boxes).eq(Cat(reader.data, *boxes))
            m.d.video += [boxes[0].used.eq(used), in_list.eq(used)]
        return boxes
