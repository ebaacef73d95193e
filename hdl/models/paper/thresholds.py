"""The offline threshold computer."""

from amaranth.hdl import Module
from amaranth.lib.wiring import In, Out
from amaranth.utils import exact_log2

from ....spec.paper import ACCUMULATOR, THRESHOLDS
from ....spec.parameters import settings_of
from ....spec.parameters.training import TRAINING_FRAMES
from ...layouts import struct
from ...lib.component import Component
from ...lib.pipeline import Pipeline
from .tables import ENTRIES, look_up


class ThresholdComputer(Component):
    """Turns a pixel's training totals into its thresholds. Both round half up.

    centre = sum / samples
    reach  = min(max(max - min, min_range) * reach_gain, 255)
    """

    def __init__(self) -> None:
        super().__init__(
            {
                # There are 8 << this samples. It must be steady.
                "training_frames": In(settings_of("paper")["training_frames"].bits),
                "entries": In(ENTRIES),  # Fill the table of reaches, before any totals come.
                "totals": In(struct(ACCUMULATOR)),
                "thresholds": Out(struct(THRESHOLDS)),  # `latency` clocks later.
            }
        )
        self._module = m = Module()
        totals, least_shift = self.totals, exact_log2(TRAINING_FRAMES[0])
        p = Pipeline(m)
        p.stage(
            twice_mean=totals.sum[least_shift - 1 :] >> self.training_frames,
            spread=(totals.max - totals.min)[:8],
        )
        look_up(m, p, self.entries, "reach", p.spread)
        p.stage(centre=(p.twice_mean + 1)[1:9])
        p.wait_for("reach")
        m.d.comb += [self.thresholds.centre.eq(p.centre), self.thresholds.reach.eq(p.reach)]
        self.latency = p.clock

    def elaborate(self, platform: object) -> Module:
        return self._module
