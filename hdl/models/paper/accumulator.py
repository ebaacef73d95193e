"""The streaming pixel accumulator."""

from amaranth.hdl import Module, Mux
from amaranth.lib.wiring import In, Out

from ....spec.paper import ACCUMULATOR
from ....spec.pixels import GREY
from ...layouts import struct
from ...lib.component import Component
from ...lib.pipeline import Pipeline, less


class Accumulator(Component):
    """Adds one training sample to a pixel's sum, minimum and maximum."""

    def __init__(self) -> None:
        totals = struct(ACCUMULATOR)
        super().__init__(
            {
                "seed": In(1),  # This is the first sample: ignore `before`.
                "pixel": In(GREY.bits),
                "before": In(totals),  # The totals so far.
                "after": Out(totals),  # With this sample, `latency` clocks later.
            }
        )
        self._module = m = Module()
        p = Pipeline(m, pixel=self.pixel, min=self.before.min, max=self.before.max)
        p.stage(
            sum=Mux(self.seed, 0, self.before.sum),
            is_lowest=self.seed | less(p.pixel, p.min),
            is_highest=self.seed | less(p.max, p.pixel),
        )
        p.stage(
            new_sum=p.sum + p.pixel,
            new_min=Mux(p.is_lowest, p.pixel, p.min),
            new_max=Mux(p.is_highest, p.pixel, p.max),
        )
        m.d.comb += [self.after[name].eq(p[f"new_{name}"]) for name in ACCUMULATOR]
        self.latency = p.clock

    def elaborate(self, platform: object) -> Module:
        return self._module
