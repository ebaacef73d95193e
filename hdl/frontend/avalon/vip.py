"""Avalon-ST Video, the protocol of Intel's Video and Image Processing Suite (document 683416).

A packet's first beat holds its type. A control packet then has nine nibbles, one in each byte:
width and height, high nibble first, and interlacing.
"""

from typing import Any

from amaranth.hdl import Cat, Const, Module, Signal, Value
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from ...layouts import SIZE
from ...lib.component import Component
from ...lib.stream import SkidBuffer

_VIDEO, _CONTROL = 0x0, 0xF
_PROGRESSIVE, _FIELD_1 = 0b0011, "11--"
_SIZE_NIBBLES = 8


def is_video(header: Any) -> Value:
    return header.data[0][:4] == _VIDEO


class Decoder(Component):
    """Lets through the pixels of video packets, and keeps the `size` of the last control packet.

    A short control packet is passed over, as is every other type. So is the second field of
    interlaced video: it shows other lines than the first, and may have one fewer.

    After a frame's first beat it waits for a pulse on `granted`. Otherwise a very short frame
    could still be queueing when the next control packet changed `size`.
    """

    def __init__(self, beat: data.StructLayout) -> None:
        super().__init__(
            {
                "i": In(stream.Signature(beat)),
                "o": Out(stream.Signature(beat)),
                "size": Out(SIZE),
                "sized": Out(1),  # A control packet has come.
                "granted": In(1),  # The core has taken `size` for the frame.
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        beat = self.i.payload
        nibbles = [pixel[n : n + 4] for pixel in beat.data for n in range(0, len(pixel), 8)]
        video = Signal()
        control = Signal()
        opening = Signal()
        second_field = Signal()
        held = Signal()
        m.d.sync += held.eq(self.o.valid & self.o.ready & opening | held & ~self.granted)
        m.d.comb += [
            self.i.ready.eq(self.o.ready & ~held),
            self.o.valid.eq(self.i.valid & video & ~beat.startofpacket & ~held),
            self.o.payload.eq(beat),
            self.o.p.startofpacket.eq(opening),
        ]

        # A one is shifted in ahead of the size, and says that it is whole when it reaches the top.
        gathered = Signal(4 * _SIZE_NIBBLES + 1, reset_less=True)
        whole, size, interlacing = gathered[-1], gathered, nibbles[0]
        if len(nibbles) > _SIZE_NIBBLES:  # One beat has it all, unless too much of it is empty.
            whole = ~beat.endofpacket | (beat.empty < len(beat.data) // 2)
            size, interlacing = Cat(nibbles[:_SIZE_NIBBLES][::-1]), nibbles[_SIZE_NIBBLES]
        with m.If(self.i.valid & self.i.ready):
            m.d.sync += [opening.eq(beat.startofpacket), gathered.eq(Cat(*nibbles[::-1], gathered))]
            with m.If(beat.startofpacket):
                m.d.sync += [
                    video.eq(is_video(beat) & ~second_field),
                    control.eq(nibbles[0] == _CONTROL),
                    gathered.eq(1),
                ]
            with m.Elif(control & whole):
                m.d.sync += [
                    Cat(self.size.height, self.size.width).eq(size),
                    self.sized.eq(1),
                    second_field.eq(interlacing.matches(_FIELD_1)),
                    control.eq(0),
                ]
            with m.If(beat.endofpacket):
                m.d.sync += [video.eq(0), control.eq(0)]
        return m


class Encoder(Component):
    """Puts a control packet and a video header ahead of each packet of pixels."""

    def __init__(self, beat: data.StructLayout) -> None:
        self._symbols = beat["data"].width // 8
        packets = stream.Signature(beat)
        super().__init__({"i": In(packets), "o": Out(packets), "size": In(SIZE)})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.skid = skid = SkidBuffer(self.i.payload.shape())
        wiring.connect(m, wiring.flipped(self.i), skid.i)
        pixels, out, preamble = skid.o, self.o.payload, self._preamble()

        step = Signal(len(preamble) + 1, init=1)  # One-hot; the pixels' is the last.
        m.d.comb += [self.o.valid.eq(pixels.valid), pixels.ready.eq(self.o.ready & step[-1])]
        with m.If(pixels.valid & self.o.ready & (~step[-1] | pixels.p.endofpacket)):
            m.d.sync += step.eq(step.rotate_left(1))

        chosen = pixels.payload.as_value() & step[-1].replicate(len(out.as_value()))
        for active, nibbles in zip(step, preamble, strict=False):
            symbols = Cat(Cat(nibble, Const(0, 4)) for nibble in nibbles)
            chosen |= symbols & active.replicate(len(symbols))
        m.d.comb += [
            out.eq(chosen),
            out.startofpacket.eq(step[0] | step[-2]),
            out.endofpacket.eq(step[-3] | (step[-1] & pixels.p.endofpacket)),
        ]
        return m

    def _preamble(self) -> list[list[Any]]:
        """The nibbles of each beat."""
        size = Cat(self.size.height, self.size.width)
        nibbles = [size.word_select(n, 4) for n in reversed(range(_SIZE_NIBBLES))]
        nibbles.append(Const(_PROGRESSIVE, 4))
        body = [nibbles[n : n + self._symbols] for n in range(0, len(nibbles), self._symbols)]
        return [[Const(_CONTROL, 4)], *body, [Const(_VIDEO, 4)]]
