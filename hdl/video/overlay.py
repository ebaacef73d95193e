"""The tinted picture: the input's own pixels, kept until their classes come."""

from amaranth.hdl import Module, Mux
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from .. import layouts
from ..config import CoreConfig
from ..lib.block_fifo import BlockFifo
from ..lib.component import Component
from ..lib.pipeline import stage
from ..lib.raster import beat_index
from ..lib.stream import SkidBuffer
from .tint import tinted


class Overlay(Component):
    """Keeps a copy of the frames that pass through, and adds their tinted pixels to the results."""

    def __init__(self, config: CoreConfig) -> None:
        self._config = config
        frames = stream.Signature(layouts.framed_beat(config))
        super().__init__(
            {
                "i": In(frames),
                "o": Out(frames),  # The same, on their way to the model.
                "results": In(stream.Signature(layouts.result_beat(config.lanes))),
                # Lanes past the end of a line are zero.
                "picture": Out(stream.Signature(layouts.output_beat(config))),
                "geometry": In(layouts.geometry(config)),
                "start": In(1),
                "done": Out(1),  # Falls on `start`, and rises when the last beat has been taken.
            }
        )

    def elaborate(self, platform: object) -> Module:
        m, config = Module(), self._config
        delay = BlockFifo(self.i.p.pixels.shape(), depth=config.overlay_beats, latency=0)
        m.submodules.delay = delay
        m.submodules.onward = onward = SkidBuffer(self.i.payload.shape())
        wiring.connect(m, onward.o, wiring.flipped(self.o))
        m.d.comb += [
            self.i.ready.eq(onward.i.ready & delay.room),
            onward.i.valid.eq(self.i.valid & delay.room),
            onward.i.payload.eq(self.i.payload),
            delay.i.valid.eq(self.i.valid & self.i.ready),
            delay.i.payload.eq(self.i.p.pixels),
        ]

        m.submodules.skid = skid = SkidBuffer(self.picture.payload.shape())
        wiring.connect(m, skid.o, wiring.flipped(self.picture))
        result, out = self.results.payload, skid.i
        m.d.comb += [
            out.valid.eq(self.results.valid & delay.o.valid),
            self.results.ready.eq(out.ready & delay.o.valid),
            delay.o.ready.eq(out.ready & self.results.valid),
            *(out.p[name].eq(result[name]) for name, _ in result.shape()),
        ]
        odd = beat_index(m, out.valid & out.ready, result.line_end, 2, "odd")
        live = layouts.live_lanes(result, stage(m, self.geometry))
        for lane, (pixel, class_) in enumerate(zip(delay.o.payload, result.classes, strict=True)):
            shown = tinted(pixel, class_, odd if config.lanes == 1 else lane % 2, config.colours)
            m.d.comb += out.p.pixels[lane].eq(Mux(live[lane], shown, 0))

        ended = stage(m, skid.o.valid & skid.o.ready & skid.o.p.last, reset=True)
        m.d.sync += self.done.eq((self.done | ended) & ~self.start)
        return m
