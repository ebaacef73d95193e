"""The test pattern."""

from typing import Any

from amaranth.hdl import Cat, EnableInserter, Module, Mux, Signal, signed
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from ...spec import pattern
from ...spec.frames import Size
from ...spec.pixels import NEUTRAL, YCBCR422
from .. import layouts
from ..lib.component import Component
from ..lib.pipeline import flow, stage
from ..lib.stream import SkidBuffer

_BEAT = layouts.pixel_beat(1, YCBCR422)
_SHADING_CLOCKS = 4  # From x and y: the comparisons, the regions, `level`, and `shaded`.

PATTERN_CONTROL = wiring.Signature(
    {
        **dict.fromkeys(("rewind", "advance"), Out(1)),  # Pulses, between frames.
        "start": Out(1),  # A pulse, no sooner than the clock after those.
        "sent": In(1),  # A pulse, once the frame's last pixel has been taken.
    }
)


class Pattern(Component):
    """Test pattern generator: a frame for each `start`, at a pixel a clock."""

    def __init__(self, size: Size) -> None:
        self._size = size
        super().__init__(
            {
                # `advance` moves the pattern's moving object a step, and `rewind` puts it back.
                "control": In(PATTERN_CONTROL),
                "o": Out(stream.Signature(_BEAT)),  # The pixels.
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        control, script = self.control, pattern.Script.of(self._size)
        renderer = _Renderer(self._size)
        m.submodules.skid = skid = SkidBuffer(_BEAT)
        m.submodules.renderer = EnableInserter(skid.i.ready)(renderer)
        wiring.connect(m, skid.o, wiring.flipped(self.o))
        m.d.comb += [
            skid.i.valid.eq(renderer.o.valid),
            skid.i.payload.eq(renderer.o.payload),
            renderer.start.eq(control.start),  # The skid buffer is empty between frames.
            renderer.rewind.eq(control.rewind),
        ]
        m.d.sync += control.sent.eq(self.o.valid & self.o.ready & self.o.p.last)

        in_sight = stage(m, renderer.back < self._size.width)
        for edge, start in ((renderer.front, 0), (renderer.back, -script.mover_width)):
            with m.If(control.rewind):
                m.d.sync += edge.eq(start)
            with m.Elif(control.advance & in_sight):
                m.d.sync += edge.eq(edge + script.speed)
        return m


class _Renderer(Component):
    """The pipeline that computes the pattern's pixels."""

    start: Signal  # A pulse that begins a frame.
    rewind: Signal  # A pulse that restarts the noise.
    front: Signal  # The moving object covers the columns below this,
    back: Signal  # from this one on.

    def __init__(self, size: Size) -> None:
        self._size = size
        super().__init__(
            {
                **dict.fromkeys(("start", "rewind"), In(1)),
                **dict.fromkeys(("front", "back"), In(signed(size.width.bit_length() + 2))),
                "o": Out(flow(_BEAT)),  # The pixels.
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        (width, height), script = self._size, pattern.Script.of(self._size)

        x = Signal(range(width))
        y = Signal(range(height))
        active = Signal()
        line_end = Signal()
        last = line_end & stage(m, y == height - 1)
        with m.If(active):
            m.d.sync += [x.eq(Mux(line_end, 0, x + 1)), line_end.eq(x == width - 2)]
        with m.If(line_end):
            m.d.sync += y.eq(Mux(last, 0, y + 1))
        m.d.sync += active.eq(self.start | active & ~last)

        def within(place: Signal, name: str) -> Any:
            span = getattr(script, name)
            begun = stage(m, place >= span.start, name=f"{name}_begun")
            return begun & stage(m, place < span.stop, name=f"{name}_not_over")

        passed, reached = stage(m, x < self.back), stage(m, x < self.front)
        mover = stage(m, reached & ~passed & within(y, "mover_rows"))
        fringe = stage(m, reached & ~passed & within(y, "fringe_rows"))
        parcel = stage(m, passed & within(x, "parcel_columns") & within(y, "parcel_rows"))

        bits = pattern.TEXTURE_BITS
        scene = stage(m, stage(m, (x ^ y)[:bits]) + pattern.FLOOR)
        sweep = stage(m, stage(m, x[:bits]) - (1 << bits - 1))
        level = stage(m, Mux(mover, pattern.MOVER, Mux(parcel, pattern.PARCEL, scene)))
        shaded = stage(m, (level + stage(m, Mux(fringe, sweep, 0)))[:8])
        ramp = stage(m, stage(m, Mux(x[0], x[:bits], y[:bits])) + pattern.CHROMA_FLOOR)
        chroma = stage(m, Mux(mover | parcel, NEUTRAL, ramp), 2)

        valid = stage(m, active, _SHADING_CLOCKS, reset=True)
        lfsr = Signal(pattern.LFSR_BITS, init=pattern.LFSR_SEED)
        with m.If(self.rewind):
            m.d.sync += lfsr.eq(pattern.LFSR_SEED)
        with m.Elif(valid):
            m.d.sync += lfsr.eq(lfsr >> 1 ^ Mux(lfsr[0], pattern.LFSR_TAPS, 0))
        m.d.sync += [
            self.o.valid.eq(valid),
            self.o.p.pixels.eq(Cat((shaded + lfsr[: pattern.NOISE_BITS])[:8], chroma)),
            self.o.p.first.eq(stage(m, self.start, 1 + _SHADING_CLOCKS, reset=True)),
            self.o.p.last.eq(stage(m, last, _SHADING_CLOCKS, reset=True)),
        ]
        return m
