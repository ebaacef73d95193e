"""From a port's range and matrix to the models'."""

from typing import Any

from amaranth.hdl import Cat, Const, Module, Mux, Signal, signed
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from ...spec.colours import FRACTION
from ...spec.pixels import GREY, NEUTRAL
from .. import layouts
from ..config import CoreConfig
from ..lib.component import Component
from ..lib.pipeline import Pipeline, stage
from ..lib.stream import AlmostFullFifo, SkidBuffer

_ROW_CLOCKS = 5
_SUM = signed(FRACTION + 10)


class Converter(Component):
    """Applies `Colours.conversion` to whole frames, a beat on every clock.

    Both pixels of a pair use its Cb and Cr. An odd width's last pixel has a neutral Cr.
    """

    def __init__(self, config: CoreConfig) -> None:
        self._config = config
        beats = stream.Signature(layouts.framed_beat(config))
        super().__init__(
            {"i": In(beats), "o": Out(beats), "geometry": In(layouts.geometry(config))}
        )

    def elaborate(self, platform: object) -> Module:
        m, config = Module(), self._config
        p = Pipeline(m)
        p.stage(valid=self.i.valid & self.i.ready, tag=self.i.p.tag, pixels=self.i.p.pixels)
        if config.pixels == GREY:
            lanes = [(pixel, Const(NEUTRAL), Const(NEUTRAL)) for pixel in p.pixels]
        else:
            lanes = self._pair_in_time(m, p) if config.lanes == 1 else self._pair_lanes(m, p)
        p.clock += _ROW_CLOCKS

        pixels = []
        for lane, components in enumerate(lanes):
            luma, cb, cr = (_row(m, row.tolist(), components) for row in config.colours.conversion)
            pixels.append(luma)
            if config.pixels != GREY:
                pixels.append(Mux(p.odd, cr, cb) if config.lanes == 1 else (cb, cr)[lane % 2])

        beat = self.o.payload.shape()
        m.submodules.fifo = fifo = AlmostFullFifo(beat, latency=p.clock + 1, lasting=p.clock + 4)
        m.submodules.skid = skid = SkidBuffer(beat)
        wiring.connect(m, fifo.o, skid.i)
        wiring.connect(m, skid.o, wiring.flipped(self.o))
        m.d.comb += [
            self.i.ready.eq(fifo.room),
            fifo.i.valid.eq(p.valid),
            fifo.i.p.tag.eq(p.tag),
            fifo.i.p.pixels.eq(Cat(pixels)),
        ]
        return m

    def _pair_lanes(self, m: Module, p: Pipeline) -> list[tuple[Any, ...]]:
        """Each lane's Y, Cb and Cr."""
        live, lanes = layouts.live_lanes(p.tag, stage(m, self.geometry)), []
        for even in range(0, self._config.lanes, 2):
            pair = list(p.pixels)[even : even + 2]
            chroma = pair[0][8:], Mux(live[even + 1], pair[1][8:], NEUTRAL)
            lanes += [(pixel[:8], *chroma) for pixel in pair]
        return lanes

    def _pair_in_time(self, m: Module, p: Pipeline) -> list[tuple[Any, ...]]:
        """Likewise for one lane, where a pixel at an even x waits for the next."""
        pixel = Signal(16, reset_less=True)
        tag = Signal(layouts.TAG, reset_less=True)
        before = Signal(8, reset_less=True)  # The chroma of the pixel before.
        waiting = Signal()
        odd = Signal(init=1)
        chroma = pixel[8:]
        goes = waiting & (odd | tag.line_end | p.valid)
        m.d.sync += waiting.eq(p.valid | (waiting & ~goes))
        with m.If(p.valid):
            m.d.sync += [pixel.eq(p.pixels), tag.eq(p.tag), before.eq(chroma)]
            m.d.sync += odd.eq(~odd & ~tag.line_end)
        following = Mux(tag.line_end, NEUTRAL, p.pixels[0][8:])
        p.let(valid=goes, tag=tag, odd=odd)
        return [(pixel[:8], Mux(odd, before, chroma), Mux(odd, chroma, following))]


def _row(m: Module, row: list[int], components: tuple[Any, ...]) -> Any:
    """One component of the result, `_ROW_CLOCKS` later."""
    *factors, offset = row
    products = []
    for factor, component in zip(factors, components, strict=True):
        level = stage(m, component)
        products.append(stage(m, level * factor, name="product") if factor else 0)
    left, right, total = (Signal(_SUM, name=n, reset_less=True) for n in ("left", "right", "total"))
    m.d.sync += [
        left.eq(products[0] + offset),
        right.eq(products[1] + products[2]),
        total.eq(left + right),
    ]
    return stage(m, Mux(total[-1], 0, Mux(total[-2], 255, total[FRACTION:][:8])), name="clipped")
