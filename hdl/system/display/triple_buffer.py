"""Lets a writer and the screen run at their own rates, with no tearing."""

from amaranth.hdl import Module, Signal
from amaranth.lib.wiring import In, Out

from ...lib.component import Component
from .store_layout import SLOT_BITS


class TripleBuffer(Component):
    """Rotates three slots: one is written, one is shown, and one waits between them."""

    def __init__(self) -> None:
        super().__init__(
            {
                "finished": In(1),  # A pulse, once `back` is complete.
                "vsync": In(1),  # While it is high, `front` becomes the newest complete slot.
                "back": Out(SLOT_BITS, init=0),  # To be written.
                "front": Out(SLOT_BITS, init=1),  # To be shown,
                "filled": Out(1),  # if it has ever been written.
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        spare = Signal(SLOT_BITS, init=2)
        fresh = Signal()  # The spare slot is newer than the front one.
        with m.If(self.finished):
            m.d.sync += [self.back.eq(spare), spare.eq(self.back), fresh.eq(1)]
        with m.Elif(self.vsync & fresh):
            m.d.sync += [self.front.eq(spare), spare.eq(self.front), fresh.eq(0)]
            m.d.sync += self.filled.eq(1)
        return m
