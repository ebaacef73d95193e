"""Which pass comes next, and all that a core remembers on chip between frames."""

from typing import Any

from amaranth.hdl import Array, Cat, Const, Module, Mux, Signal, Value
from amaranth.lib.wiring import In, Out

from ...spec.blobs import AREA_FLOOR
from ...spec.parameters.training import TRAINING_FRAMES
from ...spec.passes import PROGRESS, Pass
from ...spec.registers import STATE_WORDS, state_fields
from .. import layouts
from ..config import CoreConfig
from ..lib.component import Component
from ..lib.pipeline import stage


class PassControl(Component):
    """Chooses each frame's pass, latches its settings, and holds the state between frames.

    Its outputs follow each pulse within `LATENCY` clocks.
    """

    LATENCY = 4

    def __init__(self, config: CoreConfig) -> None:
        self._format = config.format
        super().__init__(
            {
                "forget": In(1),  # A pulse: clear the record.
                # A pulse: take the `requested` settings for a frame, and choose its pass.
                "latch": In(1),
                "commit": In(1),  # A pulse: a good frame has ended, so advance the record.
                "requested": In(layouts.settings(config)),
                # From the model, at `commit`.
                "next_state": In(layouts.struct(config.format.state)),
                "next_area_floor": In(AREA_FLOOR["area_floor"]),
                # A pulse for each 32 bits of the record that take `overwrite_data`.
                "overwrite": In(STATE_WORDS),
                "overwrite_data": In(32),
                # What the `state` registers show: progress, `state` and the training's settings.
                "record": Out(layouts.struct(state_fields(config.format.name))),
                "state": Out(layouts.struct(config.format.state)),  # The model's own part of it.
                "settings": Out(layouts.settings(config)),
                "retune": Out(1),  # A pulse, as the training's settings may have changed.
                "pass_": Out(Pass),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        record, passes = self.record, self._format.passes
        recorded = state_fields(self._format.name)
        untouched = stage(m, record.samples == 0)

        for name, _ in self.settings.shape():
            if name in recorded:
                with m.If(self.latch & untouched):
                    m.d.sync += record[name].eq(self.requested[name])
                m.d.comb += self.settings[name].eq(record[name])
            else:
                latched = Signal.like(self.requested[name], name=name, reset_less=True)
                with m.If(self.latch):
                    m.d.sync += latched.eq(self.requested[name])
                m.d.comb += self.settings[name].eq(latched)
        m.d.sync += self.retune.eq((self.latch & untouched) | self.overwrite.any())
        m.d.comb += [self.state[name].eq(record[name]) for name in self._format.state]

        enough = Array(record.samples >= n for n in TRAINING_FRAMES)
        sampled = stage(m, Value.cast(enough[record.training_frames]))
        skipping = stage(m, record.skips != 0)
        with m.If(stage(m, self.latch, 2, reset=True)):
            with m.If(untouched):
                m.d.sync += self.pass_.eq(Pass.SEED)
            with m.Elif(record.trained & self.settings.freeze):
                m.d.sync += self.pass_.eq(Pass.FROZEN)
            with m.Elif(record.trained | (sampled & (Pass.FINALISE not in passes))):
                m.d.sync += self.pass_.eq(Pass.CLASSIFY)
            with m.Elif(sampled):
                m.d.sync += self.pass_.eq(Pass.FINALISE)
            with m.Elif(skipping):
                m.d.sync += self.pass_.eq(Pass.SKIP)
            with m.Else():
                m.d.sync += self.pass_.eq(Pass.ACCUMULATE)

        def committed(*these: Pass) -> Any:
            return stage(m, self.commit & self.pass_.matches(*these), reset=True)

        sample = committed(Pass.SEED, Pass.ACCUMULATE)
        with m.If(sample):
            m.d.sync += [record.samples.eq(record.samples + 1), record.trained.eq(0)]
        with m.If(sample | committed(Pass.SKIP)):
            m.d.sync += record.skips.eq(Mux(sample, record.decimation, record.skips) - 1)
        last_sample = (
            Const(0) if Pass.FINALISE in passes else stage(m, sample, 2, reset=True) & sampled
        )
        with m.If(committed(*(p for p in Pass if p.classifies)) | last_sample):
            m.d.sync += record.trained.eq(1)
        with m.If(committed(*(p for p, traffic in passes.items() if traffic.write))):
            m.d.sync += [record[name].eq(self.next_state[name]) for name in self._format.state]
        with m.If(committed(*passes)):
            m.d.sync += record.area_floor.eq(self.next_area_floor)

        for word, written in enumerate(self.overwrite):
            with m.If(written):
                m.d.sync += record.as_value()[32 * word :][:32].eq(self.overwrite_data)
        with m.If(self.forget):
            learnt = (*PROGRESS, *self._format.state, *AREA_FLOOR)
            m.d.sync += Cat(record[name] for name in learnt).eq(0)
        return m
