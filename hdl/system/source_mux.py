"""Chooses the core's input."""

from typing import Any

from amaranth.hdl import Cat, Module, Mux, Signal
from amaranth.lib import stream
from amaranth.lib.wiring import In, Out

from ...spec.pixels import YCBCR422, PixelFormat
from .. import layouts
from ..lib.component import Component
from ..lib.stream import SkidBuffer
from .display.frame_store import TAP
from .supervisor import SOURCES

_PIXEL, _RESULT = layouts.pixel_beat(1, YCBCR422), layouts.result_beat(1)


class SourceMux(Component):
    """Stream multiplexer for the core. Beats from a source that is not chosen are dropped."""

    camera: stream.Interface  # Pixels from the camera,
    pattern: stream.Interface  # from the test pattern,
    host: stream.Interface  # and from the serial bridge.

    def __init__(self, core_pixels: PixelFormat) -> None:
        super().__init__(
            {
                "source": In(SOURCES),  # One-hot, or zero for none.
                **{name: In(stream.Signature(_PIXEL)) for name, _ in SOURCES},
                # The chosen pixels, without their chroma if the core is grey.
                "to_core": Out(stream.Signature(layouts.pixel_beat(1, core_pixels))),
                "from_core": In(stream.Signature(_RESULT)),  # The core's results.
                # The same. Only a chosen host can stall them.
                "to_host": Out(stream.Signature(_RESULT)),
                "tap": Out(TAP),  # For the display and the LEDs.
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.pixels = pixels = SkidBuffer(_PIXEL)
        m.submodules.results = results = SkidBuffer(_RESULT)
        tap, to_core, from_core = self.tap, self.to_core, self.from_core
        offered = Signal()

        merged: Any = 0
        for name, _ in SOURCES:
            chosen, offer = self.source[name], getattr(self, name)
            merged |= Mux(chosen, Cat(offer.valid, offer.payload), 0)
            m.d.comb += offer.ready.eq(pixels.i.ready & tap.pixel_room | ~chosen)
        m.d.comb += [
            Cat(offered, pixels.i.payload).eq(merged),
            pixels.i.valid.eq(offered & tap.pixel_room),
            to_core.valid.eq(pixels.o.valid),
            *(to_core.p[name].eq(pixels.o.p[name]) for name, _ in _PIXEL),
            pixels.o.ready.eq(to_core.ready),
            # The display stalls the core itself, so that a core that is idle has no results left.
            results.i.valid.eq(from_core.valid & tap.result_room),
            results.i.payload.eq(from_core.payload),
            from_core.ready.eq(results.i.ready & tap.result_room),
            self.to_host.valid.eq(results.o.valid),
            self.to_host.payload.eq(results.o.payload),
            results.o.ready.eq(self.to_host.ready | ~self.source.host),
        ]
        for copy, beats in ((tap.pixels, pixels.i), (tap.results, results.o)):
            m.d.sync += [copy.valid.eq(beats.valid & beats.ready), copy.payload.eq(beats.payload)]
        return m
