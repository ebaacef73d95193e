"""All that follows the model: edge evidence, the clean-up filter, the output and the blobs."""

from amaranth.hdl import Cat, Const, Module, Mux, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from ...spec.blobs import AREA_FLOOR, EDGE_BITS
from ...spec.frames import PixelClass
from ...spec.passes import Pass
from ...spec.zones import Action
from .. import layouts
from ..blobs.evidence import EdgeEvidence
from ..blobs.finder import BLOB_FLOW, BlobFinder
from ..blobs.queue import QUEUE_ACCESS
from ..config import CoreConfig
from ..control.statistics import PICTURE, PictureStatistics, shown_beat
from ..lib.component import Component
from ..lib.pipeline import Pipeline, flow, stage
from ..lib.tap import tap
from ..zones.lookup import ZoneLookup
from ..zones.zone_ram import ZONE_UPDATE
from .cleanup import Cleanup
from .output import OutputStage
from .upscaler import Upscaler


class PostProcess(Component):
    """The blocks behind the model, of which a build may leave out the filter and the labeller.

    Ignored tiles, lanes past a line's end, and passes that do not classify come out as background.
    `latency` is the beats that may still come after `room` falls.
    """

    done: Signal  # Every block has finished the frame.

    def __init__(self, config: CoreConfig, *, latency: int) -> None:
        self._config, self._latency = config, latency
        super().__init__(
            {
                "i": In(flow(layouts.verdict(config.grid))),  # The model's verdicts.
                # Classes, in the input's pixels.
                "o": Out(stream.Signature(layouts.result_beat(config.lanes))),
                "blobs": Out(BLOB_FLOW),
                "queue": In(QUEUE_ACCESS),  # The CSRs' access to the last frame's blobs.
                "zones": In(ZONE_UPDATE),
                "frame": In(layouts.frame_control(config)),
                "input_done": In(1),  # The binner has taken the frame's last beat.
                **dict.fromkeys(("room", "done"), Out(1)),
                "shown": Out(shown_beat(config.lanes)),  # Each beat of classes, for the statistics.
                "picture": Out(PICTURE),  # This and the next are valid with `done`.
                "next_area_floor": Out(AREA_FLOOR["area_floor"]),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m, config = Module(), self._config
        self._rooms: list[Signal] = []
        self._dones: list[Signal] = []
        p = Pipeline(m, valid=self.i.valid, tag=self.i.p.tag, classes=self.i.p.classes)
        self._look_up_zones(m, p)
        if config.labeller:
            self._weigh_evidence(m, p)
        if config.cleanup:
            self._clean(m, p)
        self._blank(m, p)
        tap(m, "cleanup", p.valid, classes=p.shown)
        self._send_classes(m, p)
        tap(m, "output_stage", self.shown.live[0], classes=self.shown.classes)
        if config.labeller:
            self._find_blobs(m, p)
        else:
            m.d.comb += self.next_area_floor.eq(self.frame.area_floor)
        m.d.comb += [self.room.eq(Cat(self._rooms).all()), self.done.eq(Cat(self._dones).all())]
        return m

    def _look_up_zones(self, m: Module, p: Pipeline) -> None:
        m.submodules.zone_lookup = lookup = ZoneLookup(self._config.grid)
        wiring.connect(m, wiring.flipped(self.zones), lookup.update)
        m.d.comb += [
            lookup.geometry.eq(self.frame.geometry),
            lookup.step.eq(p.valid),
            lookup.tag.eq(p.tag),
        ]
        ignored = stage(m, lookup.zone.action == Action.IGNORED)
        p.let(ZoneLookup.LATENCY + 1, ignored=ignored)
        p.wait_for("ignored")

    def _weigh_evidence(self, m: Module, p: Pipeline) -> None:
        grid = self._config.grid
        m.submodules.evidence = evidence = EdgeEvidence(grid)
        m.submodules.picture = meter = PictureStatistics(grid, detail_latency=evidence.latency)
        for block in (evidence, meter):
            wiring.connect(m, wiring.flipped(self.i), block.i)
        m.d.comb += [
            meter.detailed.eq(evidence.detailed),
            meter.start.eq(self.frame.start),
            meter.geometry.eq(self.frame.geometry),
            self.picture.eq(meter.picture),
        ]
        p.let(evidence.latency - p.clock, edges=evidence.edges)
        p.wait_for("edges")

    def _clean(self, m: Module, p: Pipeline) -> None:
        config = self._config
        m.submodules.cleanup = cleanup = Cleanup(config.grid, EDGE_BITS * config.labeller)
        m.d.comb += [
            cleanup.i.valid.eq(p.valid),
            cleanup.i.p.tag.eq(p.tag),
            cleanup.i.p.classes.eq(p.classes),
            cleanup.i.p.carry.eq(p.edges if config.labeller else 0),
            cleanup.ignored.eq(p.ignored),
            cleanup.mode.eq(self.frame.settings.cleanup),
            cleanup.room.eq(stage(m, self.room, reset=True)),
            cleanup.start.eq(self.frame.start),
            cleanup.geometry.eq(self.frame.geometry),
        ]
        out = cleanup.o
        p.let(cleanup.latency, valid=out.valid, tag=out.p.tag, classes=out.p.classes)
        p.let(cleanup.latency, edges=out.p.carry, ignored=Const(0))
        p.wait_for("valid")
        self._dones.append(cleanup.done)

    def _blank(self, m: Module, p: Pipeline) -> None:
        passes = (each for each in Pass if each.classifies)
        classifying = stage(m, self.frame.pass_.matches(*passes))
        live = layouts.live_lanes(p.tag, self.frame.geometry)
        classes = (
            Mux(classifying & alive & ~p.ignored, class_, PixelClass.BACKGROUND)
            for class_, alive in zip(p.classes, live, strict=True)
        )
        p.stage(shown=p.classes.shape()(Cat(classes)))

    def _send_classes(self, m: Module, p: Pipeline) -> None:
        config, latency = self._config, self._latency + p.clock
        binned = config.binning > 1
        output = OutputStage(config, latency=Upscaler.LATENCY if binned else latency)
        m.submodules.output_stage = first = output
        if binned:
            m.submodules.upscaler = first = Upscaler(config, latency=latency)
            wiring.connect(m, wiring.flipped(self.frame), first.frame)
            wiring.connect(m, first.o, output.i)
            m.d.comb += [first.output_room.eq(output.room), first.input_done.eq(self.input_done)]
        wiring.connect(m, wiring.flipped(self.frame), output.frame)
        wiring.connect(m, output.o, wiring.flipped(self.o))
        m.d.comb += [
            first.i.valid.eq(p.valid),
            first.i.p.tag.eq(p.tag),
            first.i.p.classes.eq(p.shown),
            self.shown.eq(output.shown),
        ]
        self._rooms.append(first.room)
        self._dones.append(output.done)

    def _find_blobs(self, m: Module, p: Pipeline) -> None:
        m.submodules.finder = finder = BlobFinder(self._config, latency=self._latency + p.clock)
        wiring.connect(m, wiring.flipped(self.frame), finder.frame)
        wiring.connect(m, finder.blobs, wiring.flipped(self.blobs))
        wiring.connect(m, wiring.flipped(self.queue), finder.queue)
        m.d.comb += [
            finder.i.valid.eq(p.valid),
            finder.i.p.tag.eq(p.tag),
            finder.i.p.evidence.eq(p.edges),
            finder.i.p.foreground.eq(Cat(class_ == PixelClass.FOREGROUND for class_ in p.shown)),
            self.next_area_floor.eq(finder.next_area_floor),
        ]
        self._rooms.append(finder.room)
        self._dones.append(finder.done)
