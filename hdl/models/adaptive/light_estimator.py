"""Measures how the light moved, from a sample of the frame: golden/adaptive/light.py."""

from typing import Any

from amaranth.hdl import Cat, Const, Module, Mux, Signal, Value, signed
from amaranth.lib import data, stream
from amaranth.lib.wiring import In, Out

from ....spec import adaptive as fixed
from ....spec.frames import MAX_SIZE
from ... import layouts
from ...config import CoreConfig
from ...lib.component import Component
from ...lib.pipeline import Pipeline, flow, less, stage
from ...lib.raster import beat_index
from .arithmetic import magnitude, minus, shift_by

STEP_SAMPLE = data.StructLayout({"masked": 1, "steady": 1, "darker": 1, "size": 8, "points": 3})
STEP = layouts.struct({name: fixed.STATE[name] for name in ("light", "darker", "jumped")})
GAIN = layouts.struct({name: fixed.STATE[name] for name in ("gain_shift", "gain_falls", "drift")})

# A step needs a net 3/8 of the sample, so each pixel adds 8 times its vote, less 3.
_FOR, _ABSTAINS, _AGAINST = 5, -3, -11


def sampled(m: Module, valid: Any, tag: Any, lanes: int) -> Any:
    """Lane 0 of this beat is in the sample."""
    return valid & (beat_index(m, valid, tag.line_end, fixed.SAMPLE_SPACING // lanes, "gap") == 0)


class StepEstimator(Component):
    """`step` covers the samples since `start`, but for those of the last five clocks."""

    def __init__(self, config: CoreConfig) -> None:
        self._most = -(-config.max_width // fixed.SAMPLE_SPACING) * MAX_SIZE.height
        super().__init__(
            {
                "start": In(1),
                # A young mask is then more likely light than an object, and has a say.
                "light_moves": In(1),
                "i": In(flow(STEP_SAMPLE)),
                "step": Out(STEP),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        counted, clear = stage(m, self.i.valid, 2, reset=True), stage(m, self.start, reset=True)

        def wins(name: str, in_favour: Value, against: Value) -> Value:
            vote = Mux(in_favour, _FOR, Mux(against, _AGAINST, _ABSTAINS))
            vote = stage(m, vote, name=f"{name}_vote")
            shape = range(_AGAINST * self._most - 1, 0)
            margin = Signal(shape, name=f"{name}_margin", reset_less=True, init=-1)
            with m.If(clear):
                m.d.sync += margin.eq(-1)
            with m.Elif(counted):
                m.d.sync += margin.eq(margin + vote)
            return stage(m, ~margin[-1], name=name)

        sample = self.i.p
        darker = stage(m, sample.darker)
        has_say = stage(m, ~Mux(self.light_moves, sample.steady, sample.masked))
        upset = has_say & stage(m, sample.points[1:].any(), name="upset")
        m.d.sync += [self.step.eq(0), self.step.jumped.eq(wins("jump", upset, Const(0)))]
        for level in range(1, fixed.LIGHT_LEVELS + 1):
            size = 1 << level - 1
            moved = has_say & stage(m, sample.size >= size, name=f"moved_{size}")
            up, down = moved & ~darker, moved & darker
            brightened, darkened = wins(f"up_{size}", up, down), wins(f"down_{size}", down, up)
            with m.If(brightened | darkened):
                m.d.sync += [self.step.light.eq(level), self.step.darker.eq(darkened)]
        return m


class GainEstimator(Component):
    """Finds the next step that keeps covered background in proportion with that in view.

    `gain` covers what has come since `start`, but for the last `latency` clocks.
    """

    before: stream.Interface  # The level of each sampled background in view, as it was read,
    after: stream.Interface  # and as it is written.
    covered: Signal  # A pixel is held, or is written as masked.

    def __init__(self) -> None:
        bits = fixed.STATE["drift"]
        levels = dict.fromkeys(("before", "after"), In(flow(8)))
        flags = dict.fromkeys(("start", "covered"), In(1))
        super().__init__(
            {
                **flags,
                **levels,
                "drift": In(signed(bits)),  # As the last frame left it.
                "gain": Out(GAIN),
            }
        )
        self._m = m = Module()
        reference = Signal(signed(bits + 1), reset_less=True)
        in_view = Signal(bits - 1, reset_less=True)
        any_covered = Signal()
        clear = stage(m, self.start, reset=True)
        owed = stage(m, -self.drift)
        for total, source, first in ((reference, self.before, owed), (in_view, self.after, 0)):
            level = stage(m, Mux(source.valid, source.p, 0))
            m.d.sync += total.eq(Mux(clear, first, total + level))
        m.d.sync += any_covered.eq((any_covered | self.covered) & ~clear)

        # The sums are steady by the time that they matter, so they need no delay.
        p, shifts = Pipeline(m), fixed.GAIN_SHIFTS
        p.stage(ahead=minus(in_view, reference, bits + 1))
        p.stage(drift=Mux(any_covered, p.ahead, 0))
        drift, falls = p.drift, p.drift[-1]
        p.stage(
            size=magnitude(drift),
            too_dark=less(in_view, reference >> 2),
            too_bright=less(reference, in_view >> 2),
        )
        p.stage(
            too_far=p.too_dark | p.too_bright,
            exceeds=Cat(less(reference >> shift, p.size) for shift in shifts),
        )
        p.stage(chosen=Mux(p.too_far, 0, p.exceeds & ~(p.exceeds << 1))[: len(shifts)])
        chosen = p.chosen
        p.stage(step=shift_by(reference, chosen, shifts) ^ (~falls).replicate(bits))
        p.stage(left=(Cat(1, drift) + Cat(~falls, p.step))[1:][:bits])
        m.d.comb += [
            self.gain.drift.eq(p.left),
            self.gain.gain_falls.eq(falls),
            self.gain.gain_shift.eq(sum(Mux(c, n, 0) for c, n in zip(chosen, shifts, strict=True))),
        ]
        self.latency = 2 + p.clock

    def elaborate(self, platform: object) -> Module:
        return self._m
