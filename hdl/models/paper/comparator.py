"""The per-pixel comparator."""

from amaranth.hdl import Module, Mux
from amaranth.lib.wiring import In, Out

from ....spec.frames import PixelClass
from ....spec.paper import THRESHOLDS
from ....spec.pixels import GREY
from ...layouts import struct
from ...lib.component import Component
from ...lib.pipeline import Pipeline, less
from .tables import ENTRIES, look_up


class Comparator(Component):
    """Gives a pixel its class, `latency` clocks later.

    foreground           if |pixel - centre| > reach
    shadow or highlight  if |pixel - centre| > inner, where inner = reach * inner_ratio
    background           otherwise
    """

    def __init__(self) -> None:
        super().__init__(
            {
                "entries": In(ENTRIES),  # Fill the table of inner reaches, before any pixel comes.
                "pixel": In(GREY.bits),
                "thresholds": In(struct(THRESHOLDS)),
                "pixel_class": Out(2),
                "blind": Out(1),  # No grey level would have been foreground.
            }
        )
        self._module = m = Module()
        p = Pipeline(
            m, pixel=self.pixel, centre=self.thresholds.centre, reach=self.thresholds.reach
        )
        look_up(m, p, self.entries, "inner", p.reach)
        p.stage(
            difference=p.pixel - p.centre,
            farthest=Mux(p.centre[-1], p.centre, ~p.centre),  # The distance to black or to white.
        )
        p.stage(
            distance=abs(p.difference)[:8],
            darker=p.difference[-1],
            blind=~less(p.reach, p.farthest),
        )
        p.wait_for("inner")
        p.stage(past_reach=less(p.reach, p.distance), past_inner=less(p.inner, p.distance))
        tone = Mux(p.darker, PixelClass.SHADOW, PixelClass.HIGHLIGHT)
        within_reach = Mux(p.past_inner, tone, PixelClass.BACKGROUND)
        p.stage(pixel_class=Mux(p.past_reach, PixelClass.FOREGROUND, within_reach))
        m.d.comb += [self.pixel_class.eq(p.pixel_class), self.blind.eq(p.blind)]
        self.latency = p.clock

    def elaborate(self, platform: object) -> Module:
        return self._module
