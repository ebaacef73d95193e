"""Counts pixels."""

from amaranth.hdl import Module, Signal
from amaranth.lib.wiring import In, Out

from ..config import CoreConfig
from .component import Component
from .pipeline import stage


class PixelCounter(Component):
    """Counts the high bits of `hits` since `clear`. `count` is `LATENCY` clocks behind."""

    LATENCY = 3

    def __init__(self, config: CoreConfig) -> None:
        lanes, most = config.lanes, config.most_beats * config.lanes
        super().__init__({"clear": In(1), "hits": In(lanes), "count": Out(range(most + 1))})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        lanes = len(self.hits)
        in_beat = Signal(range(lanes + 1))
        hits = stage(m, self.hits)
        m.d.sync += [in_beat.eq(sum(hits)), self.count.eq(self.count + in_beat)]
        with m.If(self.clear):
            m.d.sync += self.count.eq(0)
        return m
