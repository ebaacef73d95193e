"""The adaptive model's pipeline, and its state from one frame to the next."""

from typing import Any

from amaranth.hdl import Cat, Module, Mux, Signal, Value
from amaranth.lib import wiring

from ....spec import adaptive as fixed
from ....spec.zones import ZONE, Action
from ... import layouts
from ...config import CoreConfig
from ...lib.pipeline import Pipeline, stage
from ...lib.raster import beat_index
from ...lib.tap import tap_fields
from ..base import Model
from .delay_fifo import DelayFifo
from .examiner import Examiner
from .frame_constants import frame_constants
from .ghosts import GhostSpreader
from .layouts import Layouts, fields_of
from .learner import classify, learn_cell, learn_pixel
from .light_estimator import GainEstimator, StepEstimator, sampled
from .unpacker import Unpacker
from .voter import Voter

_PARTIAL_CELLS = 2  # At the two ends of what is in the pipeline.
_COUNTED_BY = {"voter": "votes", "shadow_test": "object_votes", "ghost_test": "suspect"}


class AdaptiveModel(Model):
    """The adaptive model. It lags by three lines and some pixels.

    unpacker -> examiner -+-> ghost spreader -> voter -+-> learners
                          +------> delay FIFOs --------+
                          +-> light estimators -> next state
    """

    def __init__(self, config: CoreConfig) -> None:
        super().__init__(config)
        self._m = m = Module()
        self._shapes, self._constants = Layouts(config), frame_constants(m, self)
        k = self._constants
        unpacker, examiner = Unpacker(config, k), Examiner(config, k)
        spreader, voter = GhostSpreader(config), Voter(config)
        blocks = {"unpacker": unpacker, "examiner": examiner, "spreader": spreader, "voter": voter}
        geometry, room = stage(m, self.geometry), stage(m, self.room, reset=True)
        source = wiring.flipped(self.i)
        for name, block in blocks.items():
            m.submodules[name] = block
            m.d.comb += [block.room.eq(room), block.geometry.eq(geometry)]
            wiring.connect(m, source, block.i)
            source = block.o

        control, lanes = self._join(m, examiner, voter, spreader.latency + voter.latency, geometry)
        self._learn(m, control, lanes)
        stored = (*config.pixels.fields, *fixed.OWN, *self._shapes.shared, *ZONE)
        tap_fields(m, "unpacker", unpacker.o.valid, unpacker.o.p.cells, *stored)
        for name, count in _COUNTED_BY.items():
            tap_fields(m, name, voter.o.valid, voter.o.p.cells, count)
        self.latency = sum(block.latency for block in blocks.values()) + control.clock + 1

        m.submodules.step_estimator = step = StepEstimator(config)
        wiring.connect(m, examiner.samples, step.i)
        m.d.comb += [step.start.eq(self.start), step.light_moves.eq(k.light_moves)]
        gain = self._estimate_gain(m, unpacker.o, control, lanes)
        self._advance(m, step.step, gain.gain)

        # The step was known before the last beat reached the voter.
        finished = stage(m, control.valid & control.tag.last, gain.latency + 1, reset=True)
        m.d.sync += self.done.eq((self.done | finished) & ~self.start)

    def elaborate(self, platform: object) -> Module:
        return self._m

    def _join(
        self, m: Module, examiner: Examiner, voter: Voter, vote_latency: int, geometry: Any
    ) -> tuple[Pipeline, list[Pipeline]]:
        """Starts each lane's learner, where its count meets the records that went round."""
        config, shapes, counts = self.config, self._shapes, voter.o
        beats = shapes.beats_per_cell
        line = config.beats_per_line(config.max_width)
        spare = fixed.GHOST_REACH + fixed.SHADOW_RADIUS_X + vote_latency + examiner.records_lead
        pixels = DelayFifo(examiner.pixel_records.p.shape(), fixed.RADIUS_Y * line + spare)
        depth = fixed.RADIUS_Y * -(-line // beats) + spare // beats + _PARTIAL_CELLS
        cells = DelayFifo(examiner.cell_records.p.shape(), depth)
        m.submodules.pixel_records, m.submodules.cell_records = pixels, cells
        wiring.connect(m, examiner.pixel_records, pixels.i)
        wiring.connect(m, examiner.cell_records, cells.i)

        tag = counts.p.tag
        part = beat_index(m, counts.valid, tag.line_end, beats, "cell_part")
        word_valid = counts.valid & (tag.line_end | (part == beats - 1))
        m.d.comb += [pixels.take.eq(counts.valid), cells.take.eq(word_valid)]
        control = Pipeline(m, valid=counts.valid, word_valid=word_valid, tag=tag, cell_part=part)
        control.let(counts=counts.p.cells, live=layouts.live_lanes(tag, geometry))
        control.clock = DelayFifo.LATENCY

        lanes = []
        for lane, count in enumerate(control.counts):
            m.submodules[f"learner_{lane}"] = block = Module()
            p = Pipeline(block)
            p.clock = control.clock
            for record in (count, pixels.o[lane], cells.o[lane // shapes.cell]):
                p.let(**fields_of(record))
            p.let(valid=control.valid, live=control.live[lane])
            p.let(cell_part=control.cell_part, cell_start=control.cell_part == 0)
            lanes.append(p)
        return control, lanes

    def _learn(self, m: Module, control: Pipeline, lanes: list[Pipeline]) -> None:
        shapes, k, verdict = self._shapes, self._constants, self.o.p
        for lane, p in enumerate(lanes):
            classify(p, k)
            pixel, background = p.luma, p.mean[2:]
            if shapes.in_colour:
                is_odd = p.cell_part[0] if len(lanes) == 1 else lane % 2
                pixel = Cat(pixel, p.chroma)
                background = Cat(background, 0, Mux(is_odd, p.cr, p.cb))
            m.d.comb += [
                verdict.classes[lane].eq(p.class_),
                verdict.pixels[lane].eq(pixel),
                verdict.backgrounds[lane].eq(background),
            ]
            control.clock = p.clock
            learn_pixel(p, k)
        m.d.comb += [self.o.valid.eq(control.valid), verdict.tag.eq(control.tag)]

        for n, members in enumerate(shapes.cell_lanes):
            m.submodules[f"cell_learner_{n}"] = block = Module()
            word = learn_cell(block, shapes, k, [lanes[lane] for lane in members])
            m.d.comb += self.words.p[n].eq(word)
        control.clock = lanes[0].clock
        m.d.comb += self.words.valid.eq(stage(m, control.word_valid, reset=True))

    def _estimate_gain(
        self, m: Module, read: Any, control: Pipeline, lanes: list[Pipeline]
    ) -> GainEstimator:
        m.submodules.gain_estimator = gain = GainEstimator()
        for port, valid, tag, pixel, mean in (
            (gain.before, read.valid, read.p.tag, read.p.cells[0], read.p.cells[0].mean),
            (gain.after, control.valid, control.tag, lanes[0], lanes[0].next_mean),
        ):
            in_view = ~pixel.masked & (pixel.action < Action.HELD)
            m.d.comb += [
                port.valid.eq(sampled(m, valid, tag, len(lanes)) & in_view),
                port.p.eq(mean[2:]),
            ]
        m.d.comb += [
            gain.start.eq(self.start),
            gain.drift.eq(self.state.drift),
            gain.covered.eq(
                control.valid & Cat(lanes[0].held, *(p.next_masked for p in lanes)).any()
            ),
        ]
        return gain

    def _advance(self, m: Module, step: Any, gain: Any) -> None:
        """A scene change that may yet prove a glitch is discarded, and only counted."""
        k, state = self._constants, self.state
        following: Any = Signal.like(state, name="following", reset_less=True)
        m.d.comb += self.next_state.eq(following)
        follows = self.settings.follow_light
        upset = stage(m, step.jumped | (step.light >= fixed.SCENE_CHANGE_LEVEL))
        changed = stage(m, follows & upset)
        moved = stage(m, follows & (step.jumped | step.light.any()))
        confirmed = stage(m, state.changes >= fixed.CONFIRMING_FRAMES - 1)
        believed = stage(m, ~changed | (state.changes >= fixed.CONFIRMING_FRAMES))
        responds = stage(m, believed | confirmed)

        def countdown(name: str, restarts: Value, frames: int) -> Any:
            left = stage(m, state[name] - (k.pace & state[name].any()), name=f"{name}_left")
            return following[name].eq(Mux(restarts, frames, left))

        m.d.sync += [
            self.scene_change.eq(k.classifies & upset),
            self.discard.eq(k.learns & ~believed),
            following.eq(state),
            following.changes.eq(Mux(changed, Mux(confirmed, fixed.CONFIRMING_FRAMES, 1), 0)),
        ]
        with m.If(responds):
            m.d.sync += [
                *(following[name].eq(Mux(follows, v, 0)) for name, v in fields_of(step).items()),
                countdown("settling", moved, fixed.SETTLING_FRAMES),
                countdown("recovery", changed, fixed.RECOVERY_FRAMES),
            ]
            with m.If(follows & ~step.light.any()):
                m.d.sync += following.darker.eq(state.darker)
        with m.If(believed):
            m.d.sync += [
                *(following[name].eq(Mux(follows, v, 0)) for name, v in fields_of(gain).items()),
                following.frame.eq(state.frame + 1),
                following.hold_timer.eq(Mux(k.tick, 0, state.hold_timer + 1)),
            ]
        with m.If(~k.learns):  # Training may copy objects into the model, as a scene change does.
            m.d.sync += [following.eq(0), following.recovery.eq(fixed.RECOVERY_FRAMES)]
