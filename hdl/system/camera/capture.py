"""Turns a camera's bytes into frames of pixels."""

from typing import NamedTuple

from amaranth.hdl import Cat, Module, Mux, Signal
from amaranth.lib import stream
from amaranth.lib.wiring import In, Out

from ....spec.frames import Size
from ....spec.pixels import YCBCR422
from ... import layouts
from ...lib.component import Component
from ...lib.pipeline import stage
from ..pins import PICTURE_PINS


class Crop(NamedTuple):
    """The part of the sensor's picture that becomes a frame."""

    shift: int  # One pixel is kept in 2 to this power, each way.
    left: int  # Counted in the pixels that are kept. It is even, so that a line starts with Cb.
    top: int

    @classmethod
    def of(cls, sensor: Size, size: Size) -> "Crop":
        """The middle, after decimating by the largest power of two that still covers the frame."""
        shift = min(sensor.width // size.width, sensor.height // size.height).bit_length() - 1
        spare = Size(*((whole >> shift) - part for whole, part in zip(sensor, size, strict=True)))
        return cls(shift, spare.width // 4 * 2, spare.height // 2)


class Capture(Component):
    """DVP capture: turns the sensor's bytes, Y Cb Y Cr, into a stream of 4:2:2 pixels.

    A camera cannot wait, so `o` offers each pixel for one clock. If one is not taken, or a line or
    the frame has the wrong length, the frame is ended at once with a wrong pixel count, so that the
    core treats it as damaged. The last pixel is held back until VSYNC shows the frame is whole.
    """

    def __init__(self, sensor: Size, size: Size) -> None:
        self._sensor, self._size = sensor, size
        super().__init__(
            {
                "pins": Out(PICTURE_PINS),
                "enable": In(1),  # Capture starts with the next whole frame.
                "o": Out(stream.Signature(layouts.pixel_beat(1, YCBCR422))),
                "vsync": Out(1),  # The pin, registered.
                "lost": Out(1),  # A frame was cut short. It stays high until `enable` falls.
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        sensor, size, pins = self._sensor, self._size, self.pins
        byte = stage(m, pins.data)
        href = stage(m, pins.href)
        vsync = stage(m, pins.vsync)
        line_end = stage(m, href) & ~href
        frame_end = vsync & ~stage(m, vsync)

        bytes_ = Signal(range(2 * sensor.width + 1))
        y = Signal(range(sensor.height + 1))
        m.d.sync += [bytes_.eq(bytes_ + href), self.vsync.eq(vsync)]
        with m.If(line_end):
            m.d.sync += [bytes_.eq(0), y.eq(y + 1)]

        shift, *starts = Crop.of(sensor, size)
        wanted = href & bytes_[0]
        for place, start, part in zip((bytes_[1:], y), starts, size, strict=True):
            kept = place[shift:]
            wanted &= (place[:shift] == 0) & (kept >= start) & (kept < start + part)

        # Decimation keeps only even pixels, so an odd column takes its Cr from the one before.
        luma = stage(m, byte)
        chroma = Mux(bytes_[1 + shift], stage(m, luma), byte) if shift else byte
        held = Signal(YCBCR422.bits)
        first = Signal()
        holding = Signal()
        with m.If(wanted):
            m.d.sync += [held.eq(Cat(luma, chroma)), first.eq(~holding), holding.eq(1)]
        with m.If(frame_end):
            m.d.sync += [holding.eq(0), y.eq(0)]

        o = self.o
        odd = Signal()
        whole = frame_end & (y == sensor.height)
        bad_length = line_end & (bytes_ != 2 * sensor.width) | frame_end & ~whole
        m.d.comb += o.p.pixels.eq(held)
        with m.If(o.valid & o.ready):
            m.d.sync += odd.eq(~odd & ~o.p.last)
        with m.FSM():
            with m.State("waiting"), m.If(vsync & self.enable):
                m.d.sync += odd.eq(0)
                m.next = "live"
            with m.State("live"):
                m.d.comb += [o.valid.eq(holding & (wanted | whole)), o.p.last.eq(whole)]
                m.d.comb += o.p.first.eq(first)
                with m.If(~self.enable):
                    m.next = "waiting"
                with m.Elif(bad_length | o.valid & ~o.ready):
                    m.d.sync += self.lost.eq(1)
                    m.next = "ending"
            with m.State("ending"):  # Pads the frame until its pixel count has the wrong parity.
                m.d.comb += [o.valid.eq(1), o.p.last.eq(odd == size.width * size.height % 2)]
                with m.If(o.ready & o.p.last):
                    m.next = "waiting"
        with m.If(~self.enable):
            m.d.sync += self.lost.eq(0)
        return m
