"""A link to the Verilog in an export's folder, under Verilator."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from amaranth.lib import wiring
from numpy.typing import ArrayLike

from ...export import Export
from ...export.harness import harness_of
from ...export.wiring import SIDES
from ...golden.framer import Beats
from ...sim import AvalonMemory, AxiMemory, Bench, SdramChip
from ...sim.memories import BusWindow
from ...sim.pins import Tape
from ...sim.verilator import build_verilog, read_verilog
from ...spec.errors import InputError
from ...spec.frames import Size
from ...spec.ports import FIFO_LINES
from ...spec.registers import REGISTERS
from ..export import read_export
from ..hardware import Hardware
from .link import Delays
from .port_video import PortVideo
from .simulated import BenchLink
from .waveform import Waveform

CLOCK_RATIOS = 0.7, 1.6  # Of a port's own clock to the core's: the least and the most.
_CROSSING = 64  # Clocks in which a beat or a reset gets through a front end.
_POWER_UP_US = 250  # More than any SDRAM takes.
_BLANK_CLOCKS, _BLANK_LINES = 2000, 8  # Ahead of a live frame. The lines are the model's.
_SIZE_REGISTERS = {REGISTERS[name].address: name for name in Size._fields}


@dataclass(frozen=True, eq=False)
class Exported:
    """What an export's folder held when it was read. A worker needs none of its files."""

    folder: Path
    export: Export
    verilog: str = field(repr=False)

    @classmethod
    def read(cls, folder: Path) -> "Exported":
        """The core, and any Verilog that has been put beside it."""
        export = read_export(folder)
        core, controller = f"hdl/{export.name}.v", f"hdl/{export.name}_sdram.v"
        if not (folder / core).is_file():
            raise InputError(f"{folder / core} is missing; put it back, or export again")
        paths = [*folder.glob("hdl/*.v"), *folder.glob("hdl/*.sv")]
        others = {f"hdl/{path.name}" for path in paths} - {core, controller}
        return cls(folder, export, read_verilog(folder, [core, *sorted(others)]))

    @cached_property
    def video(self) -> PortVideo:
        return PortVideo(self.export)

    @property
    def hardware(self) -> Hardware:
        export, config = self.export, self.export.core
        return Hardware(config.lanes, export.ports.memory, config.memory_width, export.clock_mhz)

    def describe(self) -> dict[str, Any]:
        chip = {} if self.export.window else {"chip": self.export.chip.name}
        return self.hardware.describe() | vars(self.export.ports) | chip

    def options(self) -> list[str]:
        return [f"--verilog={self.folder}"]


class ExportLink(BenchLink):
    """Any clocks of the ports' own run at rates that the seed chooses."""

    def __init__(
        self,
        exported: Exported,
        *,
        seed: int = 0,
        waveform: Waveform | None = None,
        taps: bool = False,
    ) -> None:
        self._exported, self._export = exported, (export := exported.export)
        harness, traced = harness_of(export), taps or waveform is not None
        ratios = np.random.default_rng([seed, 2]).uniform(*CLOCK_RATIOS, len(SIDES))
        clocks = dict(zip(SIDES, export.clock_mhz * ratios, strict=True))
        clocks = clocks if export.ports.separate_clocks else {}
        library = build_verilog(
            harness.verilog + exported.verilog,
            harness.top,
            clocks=["clk", *(f"{side}_clk" for side in clocks)],
            waveform=traced,
        )
        flows = {"input": wiring.In, "output": wiring.Out}
        ports = {name: flows[way](width) for name, (way, width) in harness.ports.items()}
        memory = _memory(export)
        bench = Bench(
            wiring.Signature(ports).create(),
            clock_mhz=export.clock_mhz,
            clocks=clocks,
            seed=seed,
            memory=memory,
            waveform=traced,
            library=library,
        )
        super().__init__(bench, memory, waveform)
        for stream in (self.source, self.sink):
            stream.set_ready_latency(export.ports.protocol.ready_latency)
        self.size = export.core.size  # Of the frames sent: what the registers were last told.
        self._sent = self._backlog = 0  # Beats: of this frame, and that a FIFO may yet hold.
        self._pulse = 0  # The clocks of the last `core_reset`.
        if clocks:  # They did not run in the bench's own reset.
            bench.poke("rst", 1)
            bench.run(_CROSSING)
            bench.poke("rst", 0)
        if export.ports.live and not export.window:
            bench.run(round(_POWER_UP_US * export.clock_mhz))

    def write(self, address: int, values: ArrayLike) -> None:
        super().write(address, values)
        if name := _SIZE_REGISTERS.get(address):
            self.size = self.size._replace(**{name: int(np.ravel(values)[-1]) & 0xFFFF})

    def send(self, beats: Beats) -> None:
        starts = np.flatnonzero(beats.first)
        cuts = starts[starts > 0] if self._export.ports.live else []
        for part in map(Beats, *(np.split(array, cuts) for array in beats)):
            if self._export.ports.live and part.first[0]:
                self._blank()
            self.source.send(self._exported.video.beats_in(part, self.size, self._sent))
        self._sent = len(beats.first) - (starts[-1] if starts.size else -self._sent)
        self._backlog += len(beats.first)

    def flush(self) -> None:
        """Also until any beats that the core drops have left the front end."""
        super().flush()
        config, ports = self._export.core, self._export.ports
        held = FIFO_LINES * config.beats_per_line(config.max_width) * ports.has_fifo
        self.bench.run(_CROSSING + 2 * min(self._backlog, held))
        self._backlog = 0

    def hesitate(self, idle: float, stall: float, delays: Delays | None = None) -> None:
        """A live source would lose pixels to long stalls."""
        if self._export.ports.live:
            idle, stall, delays = 0, min(stall, 0.1), None
        super().hesitate(idle, stall, delays)

    def set_clock(self, side: str, ratio: float) -> None:
        """One of the ports' own, as a multiple of the core's."""
        self.bench.set_clock(side, ratio * self._export.clock_mhz)

    def reset_after(self, cycles: int, clocks: int = 1) -> None:
        """Video with its own clocks is reset too, for long enough that they see it."""
        own = self._export.ports.separate_clocks
        self._pulse = max(clocks, _CROSSING * own)
        self._reset_pin.play(np.repeat([0, 1 + 2 * own, 0], [cycles, self._pulse, 1]))

    def finish_reset(self) -> None:
        """The source is reset as well. Beats that were on their way out may still come."""
        self.bench.run(max(self._reset_pin.pending - 1 - self._pulse, 0))
        self.source.clear()
        stall, self.sink.stall = self.sink.stall, 0
        self.bench.run(self._reset_pin.pending + _CROSSING)
        super().finish_reset()
        self.size, self.sink.stall = self._export.core.size, stall

    @cached_property
    def _reset_pin(self) -> Tape:
        return self.bench.tape("core_reset", "video_reset")

    def _blank(self) -> None:
        """Lets the core finish the frame before, and paces the next as a live source would."""
        config, clocks = self._export.core, self._exported.video.live_clocks_per_beat
        super().flush()
        line = config.beats_per_line(min(self.size.width, config.max_width))
        self.bench.run(_BLANK_CLOCKS + _BLANK_LINES * config.binning * line * clocks)
        self.source.pace(clocks)

    def describe(self) -> dict[str, Any]:
        return self._exported.describe()


def _memory(export: Export) -> AvalonMemory | SdramChip:
    if not export.window:
        return SdramChip(export.chip)
    window = BusWindow(export.window.base, export.core.memory_bytes, export.core.burst_words)
    return (AxiMemory if export.ports.memory == "axi" else AvalonMemory)(window=window)
