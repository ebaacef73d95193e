"""The core: its blocks, and the wires between them. docs/architecture.md draws it."""

from typing import Any

from amaranth.hdl import Cat, Module, ResetInserter, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from ..spec.colours import NATIVE
from . import layouts
from .blobs.finder import BLOB_FLOW
from .config import CoreConfig
from .control.csr import Csr
from .control.geometry import FrameGeometry
from .control.pass_control import PassControl
from .control.sequencer import Sequencer
from .dma.arbiter import memory_port
from .dma.cpu_port import CpuPort
from .dma.model_dma import ModelDma
from .lib.component import Component
from .lib.pipeline import stage
from .lib.register_bank import REGISTER_BUS
from .lib.tap import tap
from .models.adaptive import AdaptiveModel
from .models.base import Model
from .models.paper.model import PaperModel
from .video.binner import Binner
from .video.converter import Converter
from .video.framer import Framer
from .video.join import Join
from .video.overlay import Overlay
from .video.post_process import PostProcess
from .zones.lookup import ZoneLookup
from .zones.zone_ram import ZoneRam

MODELS: dict[str, type[Model]] = {"adaptive": AdaptiveModel, "paper": PaperModel}

_ROOM_CLOCKS = 1  # Registers between the FIFOs' `room` and the blocks that it stops.


class Core(Component):
    """The background segmentation core. docs/amaranth.md shows how to use it.

    The domain's reset is for power-on, and must reset the memory too. `core_reset` may come on any
    clock: it resets all but the memory port, which finishes the bursts that it has asked for.
    """

    def __init__(self, config: CoreConfig) -> None:
        self.config = config
        super().__init__(
            {
                "core_reset": In(1),
                # Pixels.
                "i": In(stream.Signature(layouts.pixel_beat(config.lanes, config.pixels))),
                "o": Out(stream.Signature(layouts.output_beat(config))),  # Their classes.
                "blobs": Out(BLOB_FLOW),  # Each blob as it is found, for hardware that has no CPU.
                # For a front end that needs each frame's size. It may be left unconnected.
                "size": In(layouts.SIZE_PORT),
                "registers": In(REGISTER_BUS),  # Avalon-MM agent.
                "irq": Out(1),  # High while an enabled event is pending.
                "memory": Out(memory_port(config)),  # Avalon-MM host, for the model.
                **({"responses": In(layouts.RESPONSES)} if config.posted_writes else {}),
                **({"losses": In(layouts.LOSSES)} if config.lossy else {}),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m, config = Module(), self.config
        resettable = self._resettable
        m.submodules.csr = self.csr = resettable(Csr(config))
        m.submodules.frame_geometry = self.geometry = resettable(FrameGeometry(config))
        m.submodules.pass_control = self.pass_control = resettable(PassControl(config))
        m.submodules.sequencer = self.sequencer = resettable(Sequencer(config))
        m.submodules.cpu_port = self.cpu_port = resettable(CpuPort(config))
        needs_chroma = config.overlay or config.colours != NATIVE
        self.framer = resettable(Framer(config if needs_chroma else config.intake))
        m.submodules.framer = self.framer
        m.submodules.zone_ram = self.zone_ram = resettable(ZoneRam(config.zones))
        m.submodules.joiner = self.join = resettable(Join(config.grid))
        m.submodules.model = self.model = resettable(MODELS[config.format.name](config.grid))
        latency = _ROOM_CLOCKS + Join.LATENCY + self.model.latency
        m.submodules.post_process = self.post = resettable(PostProcess(config, latency=latency))
        m.submodules.dma = self.dma = ModelDma(config.grid, latency=latency)
        m.d.comb += self.dma.cancel.eq(self.core_reset)
        self._dones = [self.model.done, self.dma.done, self.post.done]
        self._connect_input(m)
        self._connect_video(m)
        self._connect_zones(m)
        self._connect_frame_control(m)
        self._connect_registers(m)
        self._tap_model(m)
        return m

    def _resettable(self, block: wiring.Component) -> Any:
        return ResetInserter(self.core_reset)(block)

    def _connect_input(self, m: Module) -> None:
        config = self.config
        _connect_pixels(m, self.i, self.framer.i)
        frames, results = self.framer.o, self.post.o
        if config.overlay:
            m.submodules.overlay = overlay = self._resettable(Overlay(config))
            wiring.connect(m, frames, overlay.i)
            wiring.connect(m, results, overlay.results)
            m.d.comb += [
                overlay.geometry.eq(self.geometry.input_geometry),
                overlay.start.eq(self.sequencer.start),
            ]
            self._dones.append(overlay.done)
            frames, results = overlay.o, overlay.picture
        wiring.connect(m, results, wiring.flipped(self.o))
        if config.colours != NATIVE:
            m.submodules.converter = converter = self._resettable(Converter(config))
            wiring.connect(m, frames, converter.i)
            m.d.comb += converter.geometry.eq(self.geometry.input_geometry)
            frames = converter.o
        if config.binning == 1:
            _connect_pixels(m, frames, self.join.i)
            return
        m.submodules.binner = binner = self._resettable(Binner(config.intake))
        _connect_pixels(m, frames, binner.i)
        wiring.connect(m, binner.o, self.join.i)
        m.d.comb += [
            binner.geometry.eq(self.geometry.plan.geometry),
            binner.start.eq(self.sequencer.start),
            self.post.input_done.eq(binner.done),
        ]

    def _connect_zones(self, m: Module) -> None:
        zones, join = self.zone_ram, self.join
        wiring.connect(m, self.csr.zone_access, zones.access)
        wiring.connect(m, zones.update, self.post.zones)
        m.d.comb += zones.latch.eq(self.sequencer.latch)
        if self.model.reads_zones:
            m.submodules.zone_lookup = lookup = self._resettable(ZoneLookup(self.config.grid))
            wiring.connect(m, zones.update, lookup.update)
            m.d.comb += [
                lookup.geometry.eq(self.geometry.plan.geometry),
                lookup.step.eq(join.ahead.valid),
                lookup.tag.eq(join.ahead.payload),
                join.zone.eq(lookup.zone),
            ]

    def _connect_video(self, m: Module) -> None:
        join, model, post, dma = self.join, self.model, self.post, self.dma
        wiring.connect(m, join.o, model.i)
        wiring.connect(m, model.o, post.i)
        wiring.connect(m, post.blobs, wiring.flipped(self.blobs))
        wiring.connect(m, model.words, dma.new_words)
        wiring.connect(m, dma.port, wiring.flipped(self.memory))
        room = stage(m, dma.room & post.room, _ROOM_CLOCKS, reset=True)
        m.d.comb += [
            join.room.eq(room),
            model.room.eq(room),
            join.available.eq(dma.available),
            join.words.eq(dma.old_words),
            dma.take.eq(join.take),
            dma.flush.eq(model.done),
        ]

    def _tap_model(self, m: Module) -> None:
        config, model, beat = self.config, self.model, self.model.i.p
        cell = config.format.training.pixels_per_word
        tap(m, "binner" if config.binning > 1 else "video_input", model.i.valid, pixels=beat.pixels)
        tap(m, "reader", model.i.valid, words=(beat.words[n // cell] for n in range(config.lanes)))
        tap(m, "classifier", model.o.valid, classes=model.o.p.classes)
        tap(m, "learner", model.words.valid, words=model.words.p)

    def _connect_frame_control(self, m: Module) -> None:
        sequencer, geometry, passes = self.sequencer, self.geometry, self.pass_control
        framer, model, dma = self.framer, self.model, self.dma
        frame: Any = layouts.frame_control(self.config).create(path=("frame",))
        wiring.connect(m, frame, self.post.frame, self.csr.frame)
        failed = self._await_responses(m) if self.config.posted_writes else 0
        m.d.comb += [
            frame.start.eq(sequencer.start),
            frame.finish.eq(sequencer.finish),
            frame.pass_.eq(passes.pass_),
            frame.settings.eq(passes.settings),
            frame.geometry.eq(geometry.plan.geometry),
            frame.input_geometry.eq(geometry.input_geometry),
            frame.area_floor.eq(passes.record.area_floor),
            frame.damaged.eq(framer.damaged | failed),
            geometry.start.eq(sequencer.replan),
            sequencer.plan.eq(geometry.plan),
            sequencer.planned.eq(geometry.done),
            sequencer.pass_.eq(frame.pass_),
            sequencer.damaged.eq(frame.damaged),
            sequencer.discard.eq(model.discard),
            sequencer.waiting.eq(framer.waiting),
            sequencer.ready.eq(model.ready & dma.ready),
            sequencer.drained.eq(stage(m, Cat(self._dones).all(), reset=True)),
            passes.forget.eq(sequencer.forget),
            passes.latch.eq(sequencer.latch),
            passes.commit.eq(sequencer.commit),
            passes.next_state.eq(model.next_state),
            passes.next_area_floor.eq(self.post.next_area_floor),
            framer.geometry.eq(frame.input_geometry),
            framer.admit.eq(sequencer.admit),
            framer.refuse.eq(sequencer.refuse),
            model.start.eq(frame.start),
            model.pass_.eq(frame.pass_),
            model.settings.eq(frame.settings),
            model.geometry.eq(frame.geometry),
            model.retune.eq(passes.retune),
            model.sample.eq(passes.record.samples),
            model.state.eq(passes.state),
            dma.start.eq(frame.start),
            dma.finish.eq(frame.finish),
            dma.descriptor.eq(sequencer.descriptor),
        ]

    def _await_responses(self, m: Module) -> Signal:
        """A frame is done only once its writes are answered. Gives whether a burst has failed."""
        failed = Signal()
        m.d.sync += failed.eq((failed | self.responses.errors.any()) & ~self.sequencer.start)
        m.d.comb += self.csr.memory_errors.eq(self.responses.errors)
        self._dones.append(~self.responses.pending)
        return failed

    def _connect_registers(self, m: Module) -> None:
        csr, sequencer, passes = self.csr, self.sequencer, self.pass_control
        plan, lost = self.geometry.plan, 0
        if self.config.lossy:
            lost = self.losses.lost
            m.d.sync += self.losses.idle.eq(~sequencer.busy)
        wiring.connect(m, wiring.flipped(self.registers), csr.bus)
        wiring.connect(m, wiring.flipped(self.size), csr.size)
        wiring.connect(m, csr.commands, sequencer.commands)
        wiring.connect(m, csr.model_access, self.cpu_port.csr)
        wiring.connect(m, self.cpu_port.access, self.dma.cpu)
        wiring.connect(m, csr.blob_queue, self.post.queue)
        m.d.comb += [
            self.irq.eq(csr.irq),
            self.geometry.request.eq(csr.geometry),
            self.framer.abort.eq(csr.abort),
            self.cpu_port.pages.eq(plan.buffer_pages),
            passes.requested.eq(csr.settings),
            passes.overwrite.eq(csr.overwrite),
            passes.overwrite_data.eq(csr.overwrite_data),
            csr.record.eq(passes.record),
            csr.status.busy.eq(sequencer.busy),
            csr.status.trained.eq(passes.record.trained),
            csr.status.bad_size.eq(plan.bad_size),
            csr.status.bad_window.eq(plan.bad_window),
            csr.status.buffer.eq(sequencer.buffer),
            csr.refused.eq(self.framer.refused | lost),
            csr.scene_change.eq(self.model.scene_change),
            csr.shown.eq(self.post.shown),
            csr.picture.eq(self.post.picture),
        ]


def _connect_pixels(m: Module, source: Any, sink: Any) -> None:
    """Chroma is the high byte, which a narrower lane drops."""
    m.d.comb += [
        sink.valid.eq(source.valid),
        source.ready.eq(sink.ready),
        *(sink.p[name].eq(source.p[name]) for name, _ in sink.p.shape() if name != "pixels"),
        *(kept.eq(given) for kept, given in zip(sink.p.pixels, source.p.pixels, strict=True)),
    ]
