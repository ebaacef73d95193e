"""The control and status registers."""

from typing import Any

from amaranth.hdl import Cat, Module, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import exact_log2

from ...spec import registers
from ...spec.frames import PixelClass
from ...spec.pixels import YCBCR422
from .. import layouts
from ..blobs.queue import QUEUE_ACCESS
from ..config import CoreConfig
from ..dma.cpu_port import MODEL_ACCESS
from ..lib.component import Component
from ..lib.pipeline import stage
from ..lib.register_bank import REGISTER_BUS, RegisterBank
from ..zones.zone_ram import ZONE_ACCESS
from .geometry import REQUEST
from .sequencer import COMMANDS
from .statistics import PICTURE, Statistics, shown_beat


class Csr(Component):
    """The register bank, and the logic behind its registers. docs/registers.md lists them."""

    abort: Signal  # A pulse, to the framer.
    scene_change: Signal  # Of the frame, as it finishes.
    refused: Signal  # A pulse for each frame dropped.

    def __init__(self, config: CoreConfig) -> None:
        self._config = config
        super().__init__(
            {
                "bus": In(REGISTER_BUS),
                **dict.fromkeys(("irq", "abort"), Out(1)),
                "size": In(layouts.SIZE_PORT),  # The core's size port.
                "commands": Out(COMMANDS),  # To the sequencer.
                "geometry": Out(REQUEST),  # The size and window registers.
                "settings": Out(layouts.settings(config)),  # The parameters' registers.
                # What the `status` register shows.
                "status": In(layouts.struct(registers.REGISTERS["status"].fields)),
                # What the `state` registers show.
                "record": In(layouts.struct(registers.state_fields(config.format.name))),
                # A pulse for each `state` register that takes `overwrite_data`.
                "overwrite": Out(registers.STATE_WORDS),
                "overwrite_data": Out(32),
                # `model_offset` and `model_data`, to the CPU port.
                "model_access": Out(MODEL_ACCESS),
                "zone_access": Out(ZONE_ACCESS),  # `zone_index` and `zone_data`, to the zone map.
                "blob_queue": Out(QUEUE_ACCESS),
                "frame": In(layouts.frame_control(config)),
                **dict.fromkeys(("scene_change", "refused"), In(1)),
                "memory_errors": In(2),  # How many have just come.
                "shown": In(shown_beat(config.lanes)),  # Each beat of classes, for the statistics.
                "picture": In(PICTURE),  # Measures of the frame, as it finishes.
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        config = self._config
        m.submodules.bank = self.bank = bank = RegisterBank(
            registers.registers_of(config.format.name),
            resets=config.resets,
            slow=("model_data", "zone_data"),
            loadable=layouts.SIZE,
        )
        wiring.connect(m, wiring.flipped(self.bus), bank.bus)
        self._identify(m, bank.values)
        self._command(m, bank)
        self._serve_size_port(m, bank)
        self._report(m, bank.values)
        self._access_model(m, bank)
        self._access_zones(m, bank)
        self._show_blobs(m, bank.values)
        m.d.comb += bank.slow_done.eq(self.model_access.done | self.zone_access.done)
        enabled = bank.pending.events.as_value() & bank.values.interrupt_enable.as_value()
        m.d.sync += self.irq.eq(enabled.any())
        return m

    def _identify(self, m: Module, values: Any) -> None:
        config = self._config
        m.d.comb += [
            values.identity.eq(registers.IDENTITY),
            values.version.eq(registers.VERSION),
            values.build.max_width.eq(config.max_width),
            values.build.lanes.eq(config.lanes),
            values.build.model.eq(registers.MODEL_CODES[config.format.name]),
            values.build.labeller.eq(config.labeller),
            values.build.cleanup.eq(config.cleanup),
            values.build.binning.eq(exact_log2(config.binning)),
            values.build.cell.eq(exact_log2(config.format.training.pixels_per_word)),
            values.build.colour.eq(config.pixels == YCBCR422),
            values.memory_pages.eq(config.memory_pages),
        ]

    def _command(self, m: Module, bank: RegisterBank) -> None:
        commands, values = self.commands, bank.values
        for group in (self.geometry, self.settings):
            m.d.comb += [group[name].eq(getattr(values, name)) for name, _ in group.shape()]
        changed = Cat(getattr(bank.changed, name) for name, _ in REQUEST).any()
        m.d.comb += [
            commands.run.eq(values.run),
            commands.train.eq(values.command.train),
            commands.resize.eq(changed | bank.load),
            self.abort.eq(values.command.abort),
            values.status.eq(self.status),
        ]

    def _serve_size_port(self, m: Module, bank: RegisterBank) -> None:
        """The sequencer is asked to reserve the size once the registers hold what is wanted."""
        port, commands = self.size, self.commands
        current = Cat(bank.values.width, bank.values.height)
        asking = port.request & ~commands.reserved
        differs = port.override & (port.wanted.as_value() != current)
        must_load = stage(m, asking & differs, reset=True)
        m.d.comb += [
            bank.load.eq(must_load & ~bank.busy),
            bank.load_data.eq(port.wanted),
            commands.reserve.eq(stage(m, asking & ~differs, reset=True)),
        ]
        # The registers are copied for the last time on the clock that the sequencer agrees.
        with m.If(~commands.reserved & commands.idle):
            m.d.sync += port.latched.eq(current)
        m.d.sync += port.grant.eq(commands.reserved & ~stage(m, commands.reserved, reset=True))

    def _report(self, m: Module, values: Any) -> None:
        frame, events = self.frame, values.events
        m.submodules.statistics = statistics = Statistics(self._config)
        m.d.comb += [statistics.start.eq(frame.start), statistics.shown.eq(self.shown)]
        trained = self.status.trained
        changed_scene = self.scene_change & ~frame.damaged
        with m.If(frame.finish):
            m.d.sync += [
                values.last_frame["pass"].eq(frame.pass_),
                values.last_frame.damaged.eq(frame.damaged),
                values.last_frame.scene_change.eq(changed_scene),
                values.last_frame_crc.eq(statistics.crc),
                values.last_frame_detail.eq(self.picture.detail),
                values.last_frame_luma_sum.eq(self.picture.luma_sum),
                *(
                    getattr(values, f"last_frame_{kind.name.lower()}").eq(count)
                    for kind, count in zip(PixelClass, statistics.counts, strict=True)
                ),
            ]
        m.d.sync += [
            events.trained.eq(trained & ~stage(m, trained, reset=True)),
            events.frame_done.eq(frame.finish),
            events.scene_change.eq(frame.finish & changed_scene),
            events.damaged_frame.eq(frame.finish & frame.damaged),
            events.refused_frame.eq(self.refused),
        ]
        for counter, event in (
            (values.frames, events.frame_done),
            (values.damaged_frames, events.damaged_frame),
            (values.refused_frames, events.refused_frame),
        ):
            with m.If(event):
                m.d.sync += counter.eq(counter + 1)
        if self._config.posted_writes:
            m.d.sync += values.memory_errors.eq(values.memory_errors + self.memory_errors)

    def _access_model(self, m: Module, bank: RegisterBank) -> None:
        access, values = self.model_access, bank.values
        stopped = stage(m, ~values.run & ~self.status.busy, reset=True)
        words = [f"state_{word}" for word in range(registers.STATE_WORDS)]
        written = Cat(getattr(bank.written, word) for word in words)
        m.d.comb += [
            Cat(getattr(values, word) for word in words).eq(self.record),
            self.overwrite_data.eq(bank.data),
            access.allowed.eq(stopped & ~self.status.bad_window),
            access.seek.eq(bank.written.model_offset),
            access.read.eq(bank.read.model_data),
            access.write.eq(bank.written.model_data),
            access.value.eq(bank.data),
            values.model_offset.eq(access.offset),
            values.model_data.eq(access.data),
        ]
        m.d.sync += [
            self.overwrite.eq(written & stopped.replicate(len(written))),
            values.events.bad_access.eq(access.refused | (written.any() & ~stopped)),
        ]

    def _access_zones(self, m: Module, bank: RegisterBank) -> None:
        access = self.zone_access
        m.d.comb += [
            access.seek.eq(bank.written.zone_index),
            access.read.eq(bank.read.zone_data),
            access.write.eq(bank.written.zone_data),
            access.value.eq(bank.data),
            bank.values.zone_index.eq(access.index),
            bank.values.zone_data.eq(access.data),
        ]

    def _show_blobs(self, m: Module, values: Any) -> None:
        queue = self.blob_queue
        m.d.comb += [
            queue.next.eq(values.command.next_blob),
            values.blobs_waiting.eq(queue.waiting),
            values.last_frame_lost_blobs.eq(queue.lost),
        ]
        for register, part, name, offset in registers.blob_slices():
            value = getattr(values, register.name)
            m.d.comb += (value if register.plain else value[part.name]).eq(
                queue.head[name][offset:]
            )
