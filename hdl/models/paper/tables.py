"""Both of the model's products are a byte times a setting, so each is looked up in a table.

That leaves the chip's few multiplier blocks to its owner, and takes half the logic of adders.
"""

from typing import Any

from amaranth.hdl import Module, Mux, Signal
from amaranth.lib import data
from amaranth.lib.wiring import In, Out

from ....spec.paper import FRACTION_BITS
from ....spec.parameters import settings_of
from ...lib.component import Component
from ...lib.pipeline import Pipeline, flow, stage
from ...lib.ram import Ram

ENTRIES = flow(data.StructLayout({"index": 8, "reach": 8, "inner": 9}))
"""The reach for a training range of `index`, and the inner reach for a reach of `index`."""


def look_up(m: Module, p: Pipeline, entries: Any, column: str, index: Any) -> None:
    """Keeps `column` of `entries` in a RAM, and gives `p` its value at `index` under that name."""
    m.submodules[f"{column}_table"] = table = Ram(width=len(entries.p[column]), depth=256)
    m.d.comb += [
        table.write.eq(entries.valid),
        table.write_address.eq(entries.p.index),
        table.write_data.eq(entries.p[column]),
        table.read_address.eq(index),
    ]
    p.let(Ram.LATENCY, **{column: table.read_data})


class Tabulator(Component):
    """Works out both tables by repeated addition. The settings must be steady."""

    LATENCY = 4  # From `start` until `o.valid` rises.
    CLOCKS = 2 * 256 + LATENCY  # Until it falls, and every entry has been given.

    def __init__(self) -> None:
        settings = settings_of("paper")
        names = ("min_range", "reach_gain", "inner_ratio")
        super().__init__(
            {
                "start": In(1),  # A pulse.
                **{name: In(settings[name].bits) for name in names},
                "o": Out(ENTRIES),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        # The index runs from 0 to 255 twice. In the first lap `reach` adds up to min_range * gain
        # and stops. In the second it goes on from index `min_range`; these entries are kept.
        count = Signal(10, init=2 * 256)
        index, second_lap, finished = count[:8], count[8], count[9]
        with m.If(self.start):
            m.d.sync += count.eq(0)
        with m.Elif(~finished):
            m.d.sync += count.eq(count + 1)

        adding = Signal(reset_less=True)
        reach = Signal(FRACTION_BITS + 9, init=1 << FRACTION_BITS - 1, reset_less=True)
        inner = Signal(FRACTION_BITS + 9, reset_less=True)
        saturated = reach[-1]
        with m.If(stage(m, index == self.min_range)):
            m.d.sync += adding.eq(~adding)
        with m.If(adding & ~saturated):
            m.d.sync += reach.eq(reach + self.reach_gain)
        m.d.sync += inner.eq(Mux(stage(m, ~second_lap, 2), 0, inner + self.inner_ratio))
        with m.If(stage(m, self.start)):
            m.d.sync += adding.eq(1)
        with m.If(stage(m, self.start, 2)):
            m.d.sync += reach.eq(reach.init)  # A half, for rounding.

        limited = Signal(8, init=255, reset_less=True)
        m.d.sync += limited.eq(Mux(saturated, 255, reach[FRACTION_BITS:-1]))
        m.d.comb += [
            self.o.valid.eq(stage(m, ~finished, 3, reset=True)),
            self.o.p.index.eq(stage(m, index, 3)),
            self.o.p.reach.eq(limited),
            self.o.p.inner.eq(stage(m, inner[FRACTION_BITS:])),
        ]
        return m
