"""Pairs each beat of pixels with its words from memory."""

from amaranth.hdl import Module, Mux, Signal
from amaranth.lib import stream
from amaranth.lib.wiring import In, Out

from ...spec.zones import ZONE
from .. import layouts
from ..config import CoreConfig
from ..dma.model_dma import ModelDma
from ..lib.component import Component
from ..lib.pipeline import flow, stage
from ..zones.lookup import ZoneLookup


class Join(Component):
    """Joins the pixel stream to the DMA's words. From here to the output FIFOs nothing stalls."""

    LATENCY = ModelDma.LATENCY

    def __init__(self, config: CoreConfig) -> None:
        self._beats_per_word = config.beats_per_word
        super().__init__(
            {
                "i": In(stream.Signature(layouts.framed_beat(config))),
                # To the model, `LATENCY` clocks later.
                "o": Out(flow(layouts.model_input(config))),
                "room": In(1),  # The FIFOs behind the model can take more.
                "available": In(1),  # The DMA has a beat of words.
                "take": Out(1),  # That beat is used up.
                "words": In(layouts.words(config)),  # That beat, `LATENCY` clocks later.
                # Each beat's tag, in time for a `ZoneLookup`. It is registered, so that the
                # handshake need not reach that block's RAM.
                "ahead": Out(flow(layouts.TAG)),
                # The code of the tile that the beat on `o` is in.
                "zone": In(layouts.struct(ZONE)),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        # A model's flush takes in whatever is here, which must not be a simulator's X.
        offered = stage(m, self.i.valid, self.LATENCY - 1)
        raw = stage(m, self.i.p.pixels, self.LATENCY - 1)
        pixels = stage(m, Mux(offered, raw, 0))
        accepted, line_end = self.i.valid & self.i.ready, self.i.p.tag.line_end
        in_word = Signal(range(self._beats_per_word))  # Beats that have used these words so far.
        with m.If(accepted):
            m.d.sync += in_word.eq(Mux(line_end, 0, in_word + 1))
        late = ZoneLookup.LATENCY
        m.d.comb += [
            self.i.ready.eq(self.room & self.available),
            self.take.eq(accepted & (line_end | in_word.all())),
            self.ahead.valid.eq(stage(m, accepted, self.LATENCY - late, reset=True)),
            self.ahead.payload.eq(stage(m, self.i.p.tag, self.LATENCY - late)),
            self.o.valid.eq(stage(m, self.ahead.valid, late, reset=True)),
            self.o.p.tag.eq(stage(m, self.ahead.payload, late)),
            self.o.p.pixels.eq(pixels),
            self.o.p.words.eq(self.words),
            self.o.p.zone.eq(self.zone),
        ]
        return m
