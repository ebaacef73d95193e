"""The frames on their way to the screen, in the SDRAM."""

from amaranth.hdl import Module
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ....spec.pixels import YCBCR422
from ... import layouts
from ...lib.component import Component
from ...lib.pipeline import flow
from .plane_writer import PlaneWriter
from .row_reader import RowReader
from .store_layout import CLASS_BITS, StoreLayout
from .triple_buffer import TripleBuffer

STORE_HOSTS = 3

TAP = wiring.Signature(
    {
        "pixels": Out(flow(layouts.pixel_beat(1, YCBCR422))),  # As they go into the core,
        "pixel_room": In(1, init=1),
        "results": Out(flow(layouts.result_beat(1))),  # and as they come out.
        "result_room": In(1, init=1),
    }
)
"""Copies of the core's two streams. Each must stop within four clocks of having no room."""


class FrameStore(Component):
    """Triple-buffers pixels and classes. Each is written as it passes, so neither waits for the
    other in a line delay, and `reader` gives them together."""

    LATENCY = PlaneWriter.LATENCY

    def __init__(self, store: StoreLayout) -> None:
        self._store = store
        self.reader = RowReader(store)
        super().__init__(
            {
                "tap": In(TAP),
                "width": In(16),  # Of the frame under way.
                "finished": In(1),  # A pulse, `LATENCY` clocks or more after its last result.
                "vsync": In(1),
                "memory": Out(store.port).array(STORE_HOSTS),  # The most urgent first.
            }
        )

    def elaborate(self, platform: object) -> Module:
        m, store, tap = Module(), self._store, self.tap
        m.submodules.slots = slots = TripleBuffer()
        m.submodules.reader = reader = self.reader
        m.submodules.class_writer = classes = PlaneWriter(store, bits=CLASS_BITS, first_column=0)
        m.submodules.pixel_writer = pixels = PlaneWriter(
            store, bits=YCBCR422.bits, first_column=store.class_words
        )
        for channel, port in zip((reader, classes, pixels), self.memory, strict=True):
            wiring.connect(m, channel.memory, wiring.flipped(port))
        for writer, beats, value, room in (
            (pixels, tap.pixels, tap.pixels.p.pixels, tap.pixel_room),
            (classes, tap.results, tap.results.p.classes, tap.result_room),
        ):
            m.d.comb += [
                writer.i.valid.eq(beats.valid),
                writer.i.p.value.eq(value),
                writer.i.p.first.eq(beats.p.first),
                writer.width.eq(self.width),
                writer.slot.eq(slots.back),
                room.eq(writer.room),
            ]
        m.d.comb += [
            slots.finished.eq(self.finished),
            slots.vsync.eq(self.vsync),
            reader.slot.eq(slots.front),
            reader.filled.eq(slots.filled),
            reader.vsync.eq(self.vsync),
        ]
        return m
