"""All that can be told of a pixel from its own line, before its neighbours vote."""

from types import SimpleNamespace
from typing import Any

from amaranth.hdl import Cat, Module, Mux, Signal
from amaranth.lib import data, stream
from amaranth.lib.wiring import Out

from ....spec import adaptive as fixed
from ... import layouts
from ...config import CoreConfig
from ...lib.pipeline import Pipeline, flow, stage
from ...lib.raster import beat_index
from ...lib.tap import tap, tap_fields
from ...lib.window import Lagging, Neighbours, beats, forward
from .arithmetic import latest, saturate
from .cells import over_cell
from .ghosts import JUDGED, examine_outline
from .layouts import Layouts, fields_of
from .light_compensator import compensate
from .light_estimator import STEP_SAMPLE, sampled
from .scorer import score
from .shadows import examine_shadow


class Examiner(Lagging):
    """Follows the light, scores each pixel, and tests it for a shadow and a ghost."""

    pixel_records: stream.Interface  # For the learner, on every beat,
    cell_records: stream.Interface  # and on each cell's last.
    samples: stream.Interface  # For the light estimator.

    def __init__(self, config: CoreConfig, constants: Any) -> None:
        self._shapes = shapes = Layouts(config)
        self._constants, lanes = constants, config.lanes
        super().__init__(
            config,
            beats(shapes.pixel, lanes),
            beats(JUDGED, lanes),
            pixel_records=Out(flow(data.ArrayLayout(shapes.pixel_record, lanes))),
            cell_records=Out(flow(data.ArrayLayout(shapes.cell_record, len(shapes.cell_lanes)))),
            samples=Out(flow(STEP_SAMPLE)),
        )
        self._m = m = Module()
        reach = shapes.cell if shapes.in_colour else 1
        sides = Neighbours(config, shapes.pixel, left=reach, right=reach, repeat=True)
        self.adopt(m, sides=sides)
        self.latency = self._compensate(m, sides.i) + sides.latency

        beat, line_start = sides.o, Signal(init=1)
        with m.If(beat.valid):
            m.d.sync += line_start.eq(beat.p.tag.line_end)
        tail, strip = self.geometry.tail, list(beat.p.cells)
        starts = Cat(line_start, *[0] * (lanes - 1))
        ends = Mux(beat.p.tag.line_end, tail & ~(tail >> 1), 0)
        live = layouts.live_lanes(beat.p.tag, self.geometry)
        pipelines = [
            self._lane(m, n, strip[n:][: 2 * reach + 1], starts[n], ends[n], live[n])
            for n in range(lanes)
        ]
        control = Pipeline(m, valid=beat.valid, tag=beat.p.tag)
        self._record_cells(m, control, pipelines)
        cells_clock = control.clock
        self._record_pixels(m, control, pipelines)
        first_record = min(cells_clock, control.clock)
        clocks = self._judge(m, control, pipelines)
        self.latency += clocks
        self.records_lead = clocks - first_record + 1
        """The most beats by which the records are ahead of the output."""

        tap_fields(
            m, "compensator", sides.i.valid, sides.i.p.cells, "luma", *fixed.OWN, *shapes.shared
        )
        for records in (self.pixel_records, self.cell_records):
            tap_fields(m, "scorer", records.valid, records.p)
        for name in ("texture", "distance", "threshold", "points"):
            _align(control, pipelines, name)
            tap(m, "scorer", control.valid, **{name: [p[name] for p in pipelines]})

    def elaborate(self, platform: object) -> Module:
        return self._m

    def _compensate(self, m: Module, sink: Any) -> int:
        pixels, clocks = [], 0
        for lane, pixel in enumerate(self.i.p.cells):
            m.submodules[f"compensator_{lane}"] = block = Module()
            p = Pipeline(block, **fields_of(pixel))
            compensate(p, self._constants, in_colour=self._shapes.in_colour)
            pixels.append(Cat(p[name] for name in fields_of(pixel)))
            clocks = p.clock
        forward(m, self.i, sink, pixels, clocks)
        return clocks

    def _lane(
        self, m: Module, lane: int, strip: list[Any], line_start: Any, line_end: Any, live: Any
    ) -> Pipeline:
        """The pipeline of the pixel in the middle of `strip`."""
        shapes, k = self._shapes, self._constants
        left, pixel, right = strip[len(strip) // 2 - 1 :][:3]
        masked = pixel.masked & live
        m.submodules[f"scorer_{lane}"] = block = Module()
        p = Pipeline(block, **fields_of(pixel), live=live, line_start=line_start, line_end=line_end)
        p.let(
            masked=masked,
            run_start=masked & (line_start | ~left.masked),
            run_end=masked & (line_end | ~right.masked),
            background=pixel.mean[2:],
        )
        for hand, near, far in (("left", left, strip[0]), ("right", right, strip[-1])):
            p.let(**{f"{hand}_luma": near.luma, f"{hand}_background": near.mean[2:]})
            for c in ("cb", "cr") if shapes.in_colour else ():
                p.let(**{f"model_{c}": Cat(0, pixel[c]), f"{hand}_model_{c}": Cat(0, far[c])})
                p.let(**{f"{hand}_picture_{c}": far[f"cell_{c}"]})
        score(p, k, shapes)
        examine_shadow(p, k, in_colour=shapes.in_colour)
        examine_outline(p, k, in_colour=shapes.in_colour)
        return p

    def _record_pixels(self, m: Module, control: Pipeline, lanes: list[Pipeline]) -> None:
        _align(control, lanes, "points")
        m.d.comb += self.pixel_records.valid.eq(control.valid)
        for record, p in zip(self.pixel_records.p, lanes, strict=True):
            m.d.comb += [field.eq(p[name]) for name, field in fields_of(record).items()]
        m.d.comb += [
            self.samples.valid.eq(
                sampled(m, control.valid, control.tag, len(lanes)) & lanes[0].heeded
            ),
            *(field.eq(lanes[0][name]) for name, field in fields_of(self.samples.p).items()),
        ]

    def _record_cells(self, m: Module, control: Pipeline, lanes: list[Pipeline]) -> None:
        """A cell's record has the sum of its pixels' `deviation_error`."""
        shapes = self._shapes
        error_shape = shapes.cell_record["deviation_error"].shape
        for record, members in zip(self.cell_records.p, shapes.cell_lanes, strict=True):
            pixels = [lanes[n] for n in members]
            _align(control, pixels, "deviation_error")
            errors = [stage(m, Mux(p.live, p.deviation_error, 0), name="error") for p in pixels]
            control.stage()
            while len(errors) > 1:
                pairs = zip(errors[::2], errors[1::2], strict=True)
                errors = [stage(m, a + b, name="errors") for a, b in pairs]
                control.stage()
            valid, line_end = control.valid, control.tag.line_end
            index = beat_index(m, valid, line_end, shapes.beats_per_cell, "cell_part")
            beat = SimpleNamespace(valid=valid, cell_start=index == 0)
            error = over_cell(m, shapes, beat, errors[0], lambda a, b: a + b, error_shape)
            control.stage(cell_valid=valid & (line_end | (index == shapes.beats_per_cell - 1)))

            first = pixels[0]
            first.clock = control.clock
            values = {"deviation_error": error}
            if shapes.in_colour:
                values["tint"] = saturate(first.tint, len(record.tint))
            for name, field in fields_of(record).items():
                m.d.comb += field.eq(values[name] if name in values else first[name])
        m.d.comb += self.cell_records.valid.eq(control.cell_valid)

    def _judge(self, m: Module, control: Pipeline, lanes: list[Pipeline]) -> int:
        """What is carried along a line: an object's outline, and how a run of the mask began."""
        _align(control, lanes, "points", "shadow_like", "outline", "solidity")

        def carry(name: str, mark: Any, value: Any) -> None:
            marks, values = ([of(p) for p in lanes] for of in (mark, value))
            for p, found in zip(lanes, latest(m, control.valid, marks, values, name), strict=True):
                p.let(2, **{name: found})

        carry("outlined", lambda p: ~p.scores | p.outline | ~p.flat, lambda p: p.scores & p.outline)
        carry("from_side", lambda p: p.run_start, lambda p: p.line_start)
        carry("start_solidity", lambda p: p.run_start, lambda p: p.solidity)

        for p in lanes:
            # Both ends of a run must say so. One at the frame's side leaves it to the other.
            p.branch("outlined")
            by_start, by_end = p.start_solidity[-1], p.solidity[-1]
            p.stage(
                by_both=Mux(p.line_end, by_start & ~p.from_side, by_end & (by_start | p.from_side)),
                by_sum=(p.start_solidity + p.solidity)[-1],
            )
        _align(control, lanes, "by_both")
        for out, p in zip(self.o.p.cells, lanes, strict=True):
            is_ghost = Mux(self._constants.lenient, p.by_sum, p.by_both)
            m.d.comb += [
                out.ballot.points.eq(p.points),
                out.ballot.shadow.eq(p.shadow_like & ~p.outlined),
                out.ballot.sharp.eq(p.sharp),
                out.masked.eq(p.masked),
                out.doubted.eq(p.doubt.any()),
                out.ghost_end.eq(p.run_end & is_ghost),
                out.object_end.eq(p.run_end & ~is_ghost),
            ]
        m.d.comb += [self.o.valid.eq(control.valid), self.o.p.tag.eq(control.tag)]
        return control.clock


def _align(control: Pipeline, lanes: list[Pipeline], *names: str) -> None:
    """Moves all to the first stage at which the lanes have `names`."""
    for p in lanes:
        p.branch(*names)
    control.clock = lanes[0].clock
