"""Classes and boxes on a VGA screen, from one store of two bits a pixel."""

import math
from typing import Any

from amaranth.hdl import Cat, Module, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ....spec.frames import CLASS_GREYS, Size
from ... import layouts
from ...blobs.finder import BLOB_FLOW
from ...config import VGA
from ...lib.cdc import two_clock_ram
from ...lib.component import Component
from ...lib.pipeline import flow, stage
from ..pins import VGA_PINS
from .boxes import Boxes
from .view import View

# 640x480 at 60 Hz. The picture comes first.
_TOTAL = Size(800, 525)
_HSYNC, _VSYNC = range(656, 752), range(490, 492)

BOX_COLOUR, BORDER_COLOUR = (0, 255, 0), (0, 0, 96)


class Display(Component):
    """VGA controller, with a frame store of classes and an overlay of boxes.

    Frames of another size, from a PC or a CPU, are drawn from the top left corner.
    """

    def __init__(self, size: Size) -> None:
        self._view = View(size)
        super().__init__(
            {
                "results": In(flow(layouts.result_beat(1))),  # The core's classes.
                "blobs": In(BLOB_FLOW),  # The core's blobs.
                "finished": In(1),  # A pulse after each frame's last blob.
                "pins": Out(VGA_PINS),  # In domain `video`.
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.boxes = boxes = Boxes(self._view)
        wiring.connect(m, wiring.flipped(self.blobs), boxes.blobs)
        m.d.comb += boxes.finished.eq(self.finished)
        writer, reader = two_clock_ram(m, 2, math.prod(self._view.stored), "sync", "video")
        self._store(m, writer)
        self._scan(m, reader, boxes)
        return m

    def _store(self, m: Module, writer: Any) -> None:
        view, beat = self._view, self.results
        x = Signal(range(view.frame.width))
        y = Signal(range(view.frame.height))
        line = Signal.like(writer.addr)
        line_full = Signal()
        below = Signal()
        kept_row, last_row = y[: view.shrink] == 0, stage(m, y == view.frame.height - 1)
        with m.If(beat.valid):
            m.d.sync += [x.eq(x + 1), line_full.eq(line_full | (x == view.frame.width - 1))]
        with m.If(beat.valid & beat.p.line_end):
            m.d.sync += [x.eq(0), line_full.eq(0), y.eq(y + 1)]
            m.d.sync += below.eq(below | last_row)
            with m.If(kept_row):
                m.d.sync += line.eq(line + view.stored.width)
        with m.If(beat.valid & beat.p.last):
            m.d.sync += [y.eq(0), below.eq(0), line.eq(0)]

        # The store is spread over much of the chip, so its inputs get a clock for routing.
        kept = beat.valid & kept_row & (x[: view.shrink] == 0) & ~line_full & ~below
        m.d.comb += [
            writer.en.eq(stage(m, kept, 2, reset=True)),
            writer.addr.eq(stage(m, (line + x[view.shrink :])[: len(line)], 2)),
            writer.data.eq(stage(m, beat.p.classes.as_value(), 2)),
        ]

    def _scan(self, m: Module, reader: Any, boxes: Boxes) -> None:
        view, pins = self._view, self.pins
        columns, rows = view.spans
        x = Signal(range(_TOTAL.width))
        y = Signal(range(_TOTAL.height))
        line = Signal.like(reader.addr)
        m.d.video += x.eq(x + 1)
        with m.If(x == _TOTAL.width - 1):
            m.d.video += [x.eq(0), y.eq(y + 1)]
            with m.If((y - rows.start)[: view.zoom].all()):
                m.d.video += line.eq(line + view.stored.width)
            with m.If(y == _TOTAL.height - 1):
                m.d.video += y.eq(0)
            with m.If(y == (rows.start - 1) % _TOTAL.height):
                m.d.video += line.eq(0)

        def delayed(name: str, value: Any, clocks: int = 1 + Boxes.LATENCY) -> Any:
            """By default, to meet `boxes.outline`."""
            for n in range(clocks):
                register = Signal(len(value), name=f"{name}_d{n + 1}")
                m.d.video += register.eq(value)
                value = register
            return value

        column = (x - columns.start)[view.zoom :]
        m.d.video += [boxes.x.eq(column), boxes.y.eq((y - rows.start)[view.zoom :])]
        m.d.comb += reader.addr.eq(delayed("line", line, 1) + boxes.x)
        kind = delayed("kind", reader.data, 1)
        visible = delayed("visible", (x < VGA.width) & (y < VGA.height))
        framed = delayed("framed", _within(x, columns) & _within(y, rows))

        def paint(*colour: int) -> None:
            m.d.video += Cat(pins.r, pins.g, pins.b).eq(int.from_bytes(bytes(colour), "little"))

        with m.If(~visible):
            paint(0, 0, 0)
        with m.Elif(~framed):
            paint(*BORDER_COLOUR)
        with m.Elif(boxes.outline):
            paint(*BOX_COLOUR)
        with m.Else(), m.Switch(kind):
            for code, grey in enumerate(CLASS_GREYS.tolist()):
                with m.Case(code):
                    paint(grey, grey, grey)
        m.d.video += [
            pins.hsync_n.eq(~delayed("hsync", _within(x, _HSYNC))),
            pins.vsync_n.eq(~delayed("vsync", _within(y, _VSYNC))),
            pins.blank_n.eq(visible),
        ]


def _within(place: Signal, span: range) -> Any:
    return (place >= span.start) & (place < span.stop)
