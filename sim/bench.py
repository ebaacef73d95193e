"""A compiled design with its peers."""

import ctypes
import math
import os
from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, Self

import numpy as np
from amaranth.hdl import Signal
from numpy.typing import ArrayLike, NDArray

from ..hdl.lib.ports import Port, ports_of
from .build import build_design, build_harness
from .clocks import Clocked
from .memories import COMMANDS, AvalonMemory, SdramChip
from .native import Native
from .pins import SccbDevice, SerialPort, Tape
from .recording import Recording
from .streams import Sink, Source

RESET_CLOCKS = 4
CLOCKS_PER_CALL = 1 << 19  # Python notices Ctrl-C only between calls.


@lru_cache(maxsize=1)
def _compiled(top: Any, domains: tuple[str, ...], waveform: bool) -> tuple[Any, Path]:
    """Even finding a design in the cache takes seconds, so the last one is remembered."""
    top = Clocked(top, domains) if domains else top
    return top, build_design(top, waveform=waveform)


class Bench:
    """Runs `top` in the domain `sync`, from a reset that ends at cycle 0.

    Ports go by their flattened names, `a__b`, and `rst` is the domain's reset. The same seed and
    calls give the same run, however it is cut into `run`s, with or without `waveform`.
    A broken rule or a failed `Assert` raises `SimulationError`.

    `clocks` names any other domains, each with its frequency in MHz. Cycles are always `sync`'s,
    and so are the peers, but on a stream or bus that has the name of another domain.
    `library` is a compiled design to run in its place, and `top` then need only have its ports.
    """

    register_timeout = 1_000_000  # Clocks that one register access may wait.

    def __init__(
        self,
        top: Any,
        *,
        clock_mhz: float = 133.0,
        clocks: Mapping[str, float] | None = None,
        seed: int = 0,
        memory: AvalonMemory | SdramChip | None = None,
        waveform: bool = False,
        library: Path | None = None,
    ) -> None:
        if not clock_mhz > 0:
            raise ValueError(f"the clock must be above 0 MHz, not {clock_mhz}")
        top, design = (top, library) if library else _compiled(top, tuple(clocks or ()), waveform)
        self._top, self._clock_mhz, self._waveform = top, clock_mhz, waveform
        self._ports = ports_of(top) | {"rst": Port(Signal(), is_input=True)}
        self._streams: dict[str, Any] = {}
        self._native = Native(build_harness(), design, seed)

        for name, port in self._ports.items():
            if port.is_input:
                self.poke(name, port.signal.init)
        self.poke("rst", 1)
        self.run(RESET_CLOCKS)
        self.poke("rst", 0)
        self._native.call("bench_zero_cycle")

        self._clocks: dict[str, int] = {}
        for name, mhz in (clocks or {}).items():
            self._clocks[name] = self._native.call("clock_add", f"{name}_clk".encode())
            self.set_clock(name, mhz)
        self._memory = memory
        self._memory_handle = memory and memory.attach(self._native, top, clock_mhz)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._native.close()

    # Time

    @property
    def cycle(self) -> int:
        """The clocks run so far, which is also the number of the next."""
        return self._native.library.bench_cycle(self._native.bench)

    @property
    def settles_in_one_pass(self) -> bool:
        """False if a word of logic feeds itself, which makes every clock several times slower."""
        return self._native.library.bench_one_pass(self._native.bench)

    def run(
        self,
        cycles: int,
        *,
        until_beats: tuple[Sink, int] | None = None,
        until_high: str | None = None,
    ) -> bool:
        """Runs for `cycles`, or returns True as soon as the sink has that many beats waiting or
        after the first clock on which the port is high."""
        if cycles < 0:
            raise ValueError(f"cannot run for {cycles} cycles")
        sink, beats = None, 0
        if until_beats:
            sink, beats = until_beats[0].recording.handle, max(until_beats[1], 0)
        watched = None if until_high is None else self._storage(until_high)
        while True:
            step = min(cycles, CLOCKS_PER_CALL)
            met = self._native.call("bench_run", step, sink, beats, watched)
            cycles -= step
            if met or not cycles:
                return met

    def set_clock(self, domain: str, mhz: float) -> None:
        """Changes one of `clocks`. At 0 it stops."""
        if not 0 <= mhz < math.inf:
            raise ValueError(f"a clock cannot run at {mhz} MHz")
        period = self._clock_mhz / mhz if mhz else math.inf
        self._native.call("clock_set", self._clocks[domain], period)

    def trace(
        self,
        path: str | Path,
        first_cycle: int,
        last_cycle: int,
        gaps: Sequence[tuple[int, int]] = (),
    ) -> None:
        """Writes these cycles, both included, to a VCD as they are run. One trace at a time.

        A gap is the cycle before those that it leaves out, and the cycle after.
        """
        if not self._waveform:
            raise ValueError("tracing needs Bench(..., waveform=True)")
        if not self.cycle <= first_cycle <= last_cycle:
            raise ValueError(f"cannot trace {first_cycle} to {last_cycle} from cycle {self.cycle}")
        Path(path).write_bytes(b"")  # A bad path gets Python's error.
        period_ps = 1e6 / self._clock_mhz
        ends = np.array([first_cycle, *np.ravel(gaps).tolist(), last_cycle], np.uint64)
        spans = ends.ctypes.data, len(gaps) + 1
        self._native.call("bench_trace", os.fsencode(path), *spans, period_ps)

    def taps(self, first_cycle: int) -> dict[str, Recording]:
        """From that cycle on, records the design's wires that `hdl.lib.tap` made, by their names.
        Only a bench with `waveform` has any."""
        library, found = self._native.library, {}
        probes = library.probes_attach(self._native.bench, first_cycle)
        name, width = ctypes.c_char_p(), ctypes.c_uint64()
        while handle := library.probes_get(probes, len(found), *map(ctypes.byref, (name, width))):
            found[(name.value or b"").decode()] = Recording(self._native, handle, width.value)
        return found

    # Plain ports

    def poke(self, port: str, value: int) -> None:
        """Holds an input at `value`."""
        width = len(self._port(port, is_input=True).signal)
        if not -(1 << width - 1) <= value < 1 << width:
            raise ValueError(f"{value} does not fit the {width} bits of {port}")
        bits = self._storage(port)
        bits[:] = (int(value) % (1 << width)).to_bytes(len(bits), "little")

    def peek(self, port: str) -> int:
        """A port's value now: after the last edge, and any pokes since."""
        self._native.library.bench_settle(self._native.bench)
        value, shape = (
            int.from_bytes(self._storage(port), "little"),
            self._port(port).signal.shape(),
        )
        return value - (value >> shape.width - 1 << shape.width) if shape.signed else value

    def _port(self, name: str, *, is_input: bool | None = None) -> Port:
        if name not in self._ports:
            raise ValueError(f"the design has no port {name!r}")
        if is_input not in (None, self._ports[name].is_input):
            raise ValueError(f"{name} is not an {'input' if is_input else 'output'}")
        return self._ports[name]

    def _storage(self, name: str) -> Any:
        size = 4 * -(-len(self._port(name).signal) // 32)
        address = self._native.library.bench_port(self._native.bench, name.encode())
        return (ctypes.c_uint8 * size).from_address(address)

    # Pins that move by themselves. Each call adds a peer.

    def tape(self, *ports: str, domain: str = "sync") -> Tape:
        if sum(len(self._port(port).signal) for port in ports) > 32:
            raise ValueError("a tape has at most 32 bits")
        clock = None if domain == "sync" else self._clocks[domain]
        return Tape(self._native, self._native.call("tape_attach", clock, " ".join(ports).encode()))

    def serial_port(self, name: str, baud: float) -> SerialPort:
        handle = self._native.call("serial_attach", name.encode(), self._clock_mhz * 1e6 / baud)
        return SerialPort(self._native, handle)

    def sccb_device(self, name: str) -> SccbDevice:
        handle = self._native.call("sccb_attach", name.encode(), 1000 / self._clock_mhz)
        return SccbDevice(self._native, handle)

    # Streams

    def source(self, name: str) -> Source:
        """The source on an input stream."""
        return self._stream(name, Source, "source_attach", "valid")

    def sink(self, name: str) -> Sink:
        """The sink on an output stream."""
        return self._stream(name, Sink, "sink_attach", "ready")

    def _stream(self, name: str, kind: type[Source | Sink], attach: str, handshake: str) -> Any:
        width = len(self._port(f"{name}__payload", is_input=kind is Source).signal)
        if name not in self._streams:
            handle = self._native.attach(attach, name)
            may_hesitate = f"{name}__{handshake}" in self._ports
            self._streams[name] = kind(self._native, handle, width, may_hesitate=may_hesitate)
        return self._streams[name]

    # Avalon or AXI4-Lite registers, by word address. The other peers run on during an access.

    def read(self, address: int) -> int:
        return int(self.read_many(address, 1)[0])

    def write(self, address: int, value: int) -> None:
        self.write_many(address, [value])

    def read_many(self, address: int, count: int) -> NDArray[np.uint32]:
        """Reads one address `count` times, back to back."""
        values = np.empty(count, np.uint32)
        self._access(address, values, writing=False)
        return values

    def write_many(self, address: int, values: ArrayLike) -> None:
        """Writes each value to the one address, back to back."""
        given = np.ravel(values)
        width = 32 if self._on_axi else len(self._port("registers__writedata").signal)
        if given.size and not 0 <= int(given.min()) <= int(given.max()) < 1 << width:
            raise ValueError(f"a value does not fit a register's {width} bits")
        self._access(address, given.astype(np.uint32), writing=True)

    def _access(self, address: int, values: NDArray[np.uint32], *, writing: bool) -> None:
        port, byte_bits = ("registers__awaddr", 2) if self._on_axi else ("registers__address", 0)
        if not 0 <= address < 1 << len(self._port(port).signal) - byte_bits:
            raise ValueError(f"there is no register at word {address}")
        access = writing, address, values.ctypes.data, len(values), self.register_timeout
        self._native.call("registers_access", self._register_host, *access)

    @property
    def _on_axi(self) -> bool:
        return "registers__awaddr" in self._ports

    @cached_property
    def _register_host(self) -> int:
        return self._native.attach("registers_attach", "registers")

    # The memory's back door, by the byte addresses of the memory port. It takes no clocks.

    def memory_bytes(self, address: int, count: int) -> NDArray[np.uint8]:
        values = np.empty(count, np.uint8)
        self._copy(self._native.library.memory_get, address, values)
        return values

    def set_memory_bytes(self, address: int, values: ArrayLike) -> None:
        self._copy(self._native.library.memory_set, address, np.array(values, np.uint8).ravel())

    def _copy(self, function: Any, address: int, values: NDArray[np.uint8]) -> None:
        if not self._memory or not 0 <= address <= self._memory.size(self._top) - len(values):
            raise ValueError(f"the bench has no memory for {len(values)} bytes at {address:#x}")
        pointer = values.ctypes.data
        for start, length in self._memory.spans(address, len(values)):
            function(self._memory_handle, start, pointer, length)
            pointer += length

    @property
    def sdram_commands(self) -> dict[str, int]:
        """How many of each command the chip has had. A `read` or a `write` moves one word."""
        if not isinstance(self._memory, SdramChip):
            raise ValueError("the bench has no SDRAM")
        count = self._native.library.sdram_count
        return {name: count(self._memory_handle, n) for n, name in enumerate(COMMANDS)}
