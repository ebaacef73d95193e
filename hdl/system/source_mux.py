"""Chooses the core's input."""

from typing import Any

from amaranth.hdl import Cat, Module, Mux
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from .. import layouts
from ..lib.component import Component
from ..lib.pipeline import flow
from ..lib.stream import SkidBuffer
from .supervisor import SOURCES

_PIXEL, _RESULT = layouts.pixel_beat(1), layouts.result_beat(1)


class SourceMux(Component):
    """Stream multiplexer for the core. Beats from a source that is not chosen are dropped."""

    camera: stream.Interface  # Pixels from the camera,
    pattern: stream.Interface  # from the test pattern,
    host: stream.Interface  # and from the serial bridge.

    def __init__(self) -> None:
        super().__init__(
            {
                "source": In(SOURCES),  # One-hot, or zero for none.
                **{name: In(stream.Signature(_PIXEL)) for name, _ in SOURCES},
                "to_core": Out(stream.Signature(_PIXEL)),  # The chosen pixels.
                "from_core": In(stream.Signature(_RESULT)),  # The core's results.
                # The same. Only a chosen host can stall them.
                "to_host": Out(stream.Signature(_RESULT)),
                "shown": Out(flow(_RESULT)),  # The same again, for the display and the LEDs.
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.pixels = pixels = SkidBuffer(_PIXEL)
        m.submodules.results = results = SkidBuffer(_RESULT)
        wiring.connect(m, pixels.o, wiring.flipped(self.to_core))
        wiring.connect(m, wiring.flipped(self.from_core), results.i)

        merged: Any = 0
        for name, _ in SOURCES:
            chosen, offer = self.source[name], getattr(self, name)
            merged |= Mux(chosen, Cat(offer.valid, offer.payload), 0)
            m.d.comb += offer.ready.eq(pixels.i.ready | ~chosen)
        m.d.comb += [
            Cat(pixels.i.valid, pixels.i.payload).eq(merged),
            self.to_host.valid.eq(results.o.valid),
            self.to_host.payload.eq(results.o.payload),
            results.o.ready.eq(self.to_host.ready | ~self.source.host),
        ]
        m.d.sync += [
            self.shown.valid.eq(results.o.valid & results.o.ready),
            self.shown.payload.eq(results.o.payload),
        ]
        return m
