"""Keeps small blobs out of a queue that has overflowed."""

from amaranth.hdl import Cat, Module, Mux, Signal
from amaranth.lib.wiring import In, Out

from ...spec.blobs import AREA_FLOOR, BLOB
from ...spec.registers import QUEUED_BLOBS
from ..lib.component import Component
from ..lib.pipeline import flow, less, stage


class AreaFloor(Component):
    """The floor doubles after a frame that lost blobs, and halves once that would lose nothing."""

    LATENCY = 3  # From the frame's last blob to `next_floor`.

    overflowed: Signal  # The queue has lost a blob of this frame.

    def __init__(self) -> None:
        bits = AREA_FLOOR["area_floor"]
        super().__init__(
            {
                "i": In(flow(BLOB["area"])),  # The area of each blob.
                "reaches": Out(1),  # A clock later: that blob is for the queue.
                **dict.fromkeys(("start", "overflowed"), In(1)),
                **dict.fromkeys(("min_area", "floor"), In(bits)),
                "next_floor": Out(bits),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m, area, floor = Module(), self.i.payload, self.floor
        m.d.sync += self.reaches.eq(self.i.valid & ~less(area, floor))
        reaches_half = stage(m, self.i.valid & ~less(area, floor >> 1), reset=True)
        at_half = Signal(range(QUEUED_BLOBS + 1))
        crowded = at_half[-1]
        with m.If(reaches_half & ~crowded):
            m.d.sync += at_half.eq(at_half + 1)
        with m.If(self.start):
            m.d.sync += at_half.eq(0)

        least = Mux(stage(m, less(floor, self.min_area)), self.min_area, floor)
        doubled = stage(m, Cat(0, least[:-1]) | least[-1].replicate(len(floor)))
        m.d.sync += self.next_floor.eq(
            Mux(self.overflowed, doubled, Mux(crowded, floor, floor >> 1))
        )
        return m
