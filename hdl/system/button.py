"""Tells a short press of the button from a long one."""

from amaranth.hdl import Module, Signal
from amaranth.lib.wiring import In, Out

from ..lib.cdc import synchronised
from ..lib.component import Component
from ..lib.timer import every

_SAMPLES = 64  # In a long press.


class Button(Component):
    """Debounces the pin by sampling it seldom: a bounce can then reach only one sample."""

    def __init__(self, long_press_clocks: int) -> None:
        self._period = long_press_clocks // _SAMPLES
        super().__init__(
            {
                "pin": In(1),  # High while pressed.
                "short": Out(1),  # A pulse on release, unless the press was long.
                "long": Out(1),  # A pulse as soon as a press has lasted that long.
                "released": Out(1),  # A pulse on release, after either.
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        pressed = synchronised(m, self.pin)
        held = Signal(range(_SAMPLES + 2))  # Samples in a row.
        was_long = held == _SAMPLES + 1
        m.d.sync += [self.short.eq(0), self.long.eq(0), self.released.eq(0)]
        with m.If(every(m, self._period)):
            with m.If(~pressed):
                m.d.sync += [
                    held.eq(0),
                    self.released.eq(held.any()),
                    self.short.eq(held.any() & ~was_long),
                ]
            with m.Elif(~was_long):
                m.d.sync += [held.eq(held + 1), self.long.eq(held == _SAMPLES)]
        return m
