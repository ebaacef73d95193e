"""A link to a core in the compiled simulator."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...golden.framer import Beats
from ...hdl.core import Core
from ...hdl.sdram_core import SdramCore
from ...sim import AvalonMemory, Bench, SdramChip, SimulationError
from ...sim.pins import Tape
from ...sim.recording import Recording
from ...spec.parameters import Parameters
from ..hardware import Hardware
from .link import Delays, Link, Received
from .video import marks_of, rows_of
from .waveform import Waveform

_POLL_CLOCKS = 64  # Clocks between two looks at the source.


def simulated_core(model: str, hardware: Hardware, **build: Any) -> Core | SdramCore:
    """Size and settings are set through registers, so one build serves many clips."""
    fixed = {name: build.pop(name) for name in Parameters(model).fixed if name in build}
    config, chip = hardware.config(Parameters(model, fixed), **build), hardware.chip
    return SdramCore(config, chip, hardware.clock_mhz) if chip else Core(config)


class BenchLink(Link):
    """To a design with the streams `i` and `o`, and `registers`, `irq` and `core_reset`."""

    patience = 1 << 20  # Clocks without a beat in or out that count as a hang.

    def __init__(
        self, bench: Bench, memory: AvalonMemory | SdramChip, waveform: Waveform | None
    ) -> None:
        self.bench, self.memory = bench, memory
        if waveform:
            bench.trace(*waveform)
        self.source, self.sink = bench.source("i"), bench.sink("o")
        self.recordings: list[Recording] = []  # Of other beats, which a reset makes worthless.
        self.reset_ended = -1  # The first cycle after the last reset.
        self._words, self._cycles = np.empty(0, np.uint32), np.empty(0, np.int64)

    def read(self, address: int, count: int = 1) -> NDArray[np.uint32]:
        return self.bench.read_many(address, count)

    def write(self, address: int, values: ArrayLike) -> None:
        self.bench.write_many(address, values)

    def send(self, beats: Beats) -> None:
        marks = marks_of(beats.first, beats.last)
        self.source.send(rows_of(beats.pixels.view(np.uint8), marks, self.source.words))

    def receive(self, count: int) -> Received:
        self.wait_for(count)
        words, cycles = self.sink.receive()
        words, self._words = np.split(np.append(self._words, words), [count * self.sink.words])
        cycles, self._cycles = np.split(np.append(self._cycles, cycles), [count])
        return Received(words, cycles)

    def wait_for(self, count: int) -> None:
        """Wait until that many beats have come out that `receive` has not yet taken."""
        missing = count - len(self._cycles)
        self._run_until(
            lambda: self.bench.run(self.patience, until_beats=(self.sink, missing)),
            lambda: (self.source.pending, self.sink.count),
        )

    def flush(self) -> None:
        """Wait until the core has taken every beat sent."""

        def taken() -> bool:
            for _ in range(self.patience // _POLL_CLOCKS):
                if not self.source.pending:
                    return True
                self.bench.run(_POLL_CLOCKS)
            return False

        # Beats out are no sign of progress here: a broken core may give them for ever.
        self._run_until(taken, lambda: self.source.pending)

    def hesitate(self, idle: float, stall: float, delays: Delays | None = None) -> None:
        self.source.idle, self.sink.stall = idle, stall
        if isinstance(self.memory, AvalonMemory):
            self.memory.delay(*delays or (AvalonMemory.latency, AvalonMemory.wait))

    def reset_after(self, cycles: int, clocks: int = 1) -> None:
        """Schedules a pulse on `core_reset`, which comes whatever the caller is then doing."""
        self._reset_pin.play(np.repeat([0, 1, 0], [cycles, clocks, 1]))

    def finish_reset(self) -> None:
        """Runs to the end of that pulse, and drops what came out before it."""
        self.bench.run(max(self._reset_pin.pending - 1, 0))
        self.reset_ended = self.cycle
        self.receive(self.unclaimed)
        for recording in self.recordings:
            recording.take()

    @cached_property
    def _reset_pin(self) -> Tape:
        return self.bench.tape("core_reset")

    def _run_until(self, attempt: Callable[[], bool], progress: Callable[[], object]) -> None:
        before = None
        while not attempt():
            if before == (before := progress()):
                rule = f"a hang: no beat moved in {self.patience} cycles"
                raise SimulationError(rule, self.cycle)

    @property
    def unclaimed(self) -> int:
        """Beats that have come out and that `receive` has not yet taken."""
        return len(self._cycles) + self.sink.count

    @property
    def cycle(self) -> int:
        return self.bench.cycle

    def close(self) -> None:
        self.bench.close()


class SimulatedLink(BenchLink):
    """To the core as Amaranth has it."""

    def __init__(
        self,
        model: str,
        hardware: Hardware,
        *,
        seed: int = 0,
        waveform: Waveform | None = None,
        taps: bool = False,
        make_bench: Callable[..., Bench] = Bench,
        **build: Any,
    ) -> None:
        """`build` is for `cell`, `binning`, which is otherwise 1, and fields of `CoreConfig`."""
        self._hardware, chip = hardware, hardware.chip
        memory = SdramChip(chip) if chip else AvalonMemory()
        bench = make_bench(
            simulated_core(model, hardware, **build),
            clock_mhz=hardware.clock_mhz,
            seed=seed,
            memory=memory,
            waveform=taps or waveform is not None,
        )
        super().__init__(bench, memory, waveform)

    def describe(self) -> dict[str, Any]:
        return self._hardware.describe()
