"""What the registers say of a frame's classes and pixels."""

from amaranth.hdl import Cat, Module, Mux, Signal
from amaranth.lib import data
from amaranth.lib.wiring import In, Out

from ...spec.frames import PixelClass
from .. import layouts
from ..config import CoreConfig
from ..lib.component import Component
from ..lib.counter import PixelCounter
from ..lib.crc import Crc32
from ..lib.pipeline import flow, stage
from ..lib.window import total

PICTURE = data.StructLayout({"detail": 24, "luma_sum": 32})


def shown_beat(lanes: int) -> data.StructLayout:
    """A result on its way out. `live` is the lanes that hold pixels: none, if there is no beat."""
    return data.StructLayout({"live": lanes, "classes": layouts.per_lane(2, lanes)})


class Statistics(Component):
    """Class counts and a CRC since `start`, valid `PixelCounter.LATENCY` clocks later."""

    def __init__(self, config: CoreConfig) -> None:
        self._config, lanes = config, config.lanes
        counts = data.ArrayLayout(24, len(PixelClass))
        super().__init__(
            {
                "start": In(1),
                "shown": In(shown_beat(lanes)),
                "counts": Out(counts),  # By `PixelClass`.
                "crc": Out(32),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        beat = self.shown
        for kind in PixelClass:
            m.submodules[kind.name.lower()] = counter = PixelCounter(self._config)
            m.d.comb += [
                counter.clear.eq(self.start),
                counter.hits.eq(beat.live & Cat(found == kind for found in beat.classes)),
                self.counts[kind].eq(counter.count),
            ]
        m.submodules.crc32 = crc = Crc32(word_bytes=-(-self._config.lanes // 4))
        m.d.comb += [
            crc.start.eq(self.start),
            crc.valid.eq(beat.live[0]),
            crc.data.eq(beat.classes),
            self.crc.eq(crc.crc),
        ]
        return m


class PictureStatistics(Component):
    """Measures the model's pixels since `start`, by which a CPU tells that the camera is blind."""

    def __init__(self, config: CoreConfig, *, detail_latency: int) -> None:
        self._config, self._detail_latency = config, detail_latency
        super().__init__(
            {
                "i": In(flow(layouts.verdict(config))),  # Verdicts.
                # The lanes with a clear step in luma, `detail_latency` clocks later.
                "detailed": In(config.lanes),
                "start": In(1),
                "geometry": In(layouts.geometry(config)),
                "picture": Out(PICTURE),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        live = Mux(self.i.valid, layouts.live_lanes(self.i.p.tag, self.geometry), 0)
        m.submodules.detail = detail = PixelCounter(self._config)
        lumas = [
            stage(m, Mux(alive, pixel[:8], 0), name="luma")
            for pixel, alive in zip(self.i.p.pixels, live, strict=True)
        ]
        luma_sum = Signal.like(self.picture.luma_sum, name="luma_sum")
        m.d.sync += luma_sum.eq(Mux(self.start, 0, luma_sum + total(m, lumas, 255)))
        m.d.comb += [
            detail.clear.eq(self.start),
            detail.hits.eq(self.detailed & stage(m, live, self._detail_latency)),
            self.picture.detail.eq(detail.count),
            self.picture.luma_sum.eq(luma_sum),
        ]
        return m
