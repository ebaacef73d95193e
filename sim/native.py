"""The compiled harness, through ctypes."""

import ctypes
import hashlib
import weakref
from ctypes import c_bool, c_char_p, c_double, c_uint8, c_uint64, c_void_p
from pathlib import Path
from typing import Any

from ..spec.errors import CheckError

# The result, then the arguments, of each function in harness/harness.cc.
SIGNATURES: dict[str, tuple[Any, ...]] = {
    "bench_create": (c_void_p, c_void_p),
    "bench_destroy": (None, c_void_p),
    "bench_error": (c_char_p, c_void_p),
    "bench_cycle": (c_uint64, c_void_p),
    "bench_one_pass": (c_bool, c_void_p),
    "bench_zero_cycle": (None, c_void_p),
    "bench_settle": (None, c_void_p),
    "bench_port": (c_void_p, c_void_p, c_char_p),
    "bench_run": (c_bool, c_void_p, c_uint64, c_void_p, c_uint64, c_void_p),
    "bench_trace": (None, c_void_p, c_char_p, c_void_p, c_uint64, c_double),
    "probes_attach": (c_void_p, c_void_p, c_uint64),
    "probes_get": (c_void_p, c_void_p, c_uint64, c_void_p, c_void_p),
    "recording_count": (c_uint64, c_void_p),
    "recording_take": (None, c_void_p, c_void_p, c_void_p),
    "clock_add": (c_void_p, c_void_p, c_char_p),
    "clock_set": (None, c_void_p, c_void_p, c_double),
    "tape_attach": (c_void_p, c_void_p, c_void_p, c_char_p),
    "tape_record": (None, c_void_p, c_uint64),
    "serial_attach": (c_void_p, c_void_p, c_char_p, c_double),
    "sccb_attach": (c_void_p, c_void_p, c_char_p, c_double),
    "sccb_answer": (None, c_void_p, c_uint8, c_uint8),
    "pins_pending": (c_uint64, c_void_p),
    "pins_send": (None, c_void_p, c_void_p, c_uint64),
    "pins_count": (c_uint64, c_void_p),
    "pins_receive": (None, c_void_p, c_void_p),
    "stream_hesitate": (None, c_void_p, c_double),
    "stream_set_latency": (None, c_void_p, c_bool),
    "source_attach": (c_void_p, c_void_p, c_char_p, c_uint64),
    "source_send": (None, c_void_p, c_void_p, c_uint64),
    "source_clear": (None, c_void_p),
    "source_record": (c_void_p, c_void_p, c_uint64),
    "source_pending": (c_uint64, c_void_p),
    "source_deepest_backlog": (c_uint64, c_void_p),
    "source_pace": (None, c_void_p, c_double, c_uint64, c_uint64, c_uint64, c_uint64),
    "sink_attach": (c_void_p, c_void_p, c_char_p, c_uint64),
    "sink_recording": (c_void_p, c_void_p),
    "registers_attach": (c_void_p, c_void_p, c_char_p, c_uint64),
    "registers_access": (None, c_void_p, c_void_p, c_bool, c_uint64, c_void_p, c_uint64, c_uint64),
    "avalon_attach": (c_void_p, c_void_p, c_char_p, c_void_p, c_uint64),
    "axi_attach": (c_void_p, c_void_p, c_char_p, c_void_p, c_uint64),
    "axi_fail": (None, c_void_p, c_uint64),
    "memory_delay": (None, c_void_p, c_uint64, c_uint64, c_double),
    "sdram_attach": (c_void_p, c_void_p, c_char_p, c_void_p, c_uint64),
    "sdram_count": (c_uint64, c_void_p, c_uint64),
    "memory_allow": (None, c_void_p, c_void_p, c_uint64),
    "memory_get": (None, c_void_p, c_uint64, c_void_p, c_uint64),
    "memory_set": (None, c_void_p, c_uint64, c_void_p, c_uint64),
}


class SimulationError(CheckError):
    """The design broke a rule, on `cycle`. Its bench can still be inspected, but runs no more."""

    def __init__(self, rule: str, cycle: int) -> None:
        super().__init__(rule, cycle)
        self.rule, self.cycle = rule, cycle

    def __str__(self) -> str:
        return f"cycle {self.cycle}: {self.rule}"


class Native:
    """One running design in the harness."""

    def __init__(self, harness: Path, design: Path, seed: int) -> None:
        self._seed = seed
        self._library = ctypes.CDLL(str(harness))
        for name, (result, *arguments) in SIGNATURES.items():
            function = getattr(self._library, name)
            function.restype, function.argtypes = result, arguments
        create = ctypes.CDLL(str(design)).design_create
        create.restype = c_void_p
        self.bench = self._library.bench_create(create())
        self.close = weakref.finalize(self, self._library.bench_destroy, self.bench)

    @property
    def library(self) -> ctypes.CDLL:
        if not self.close.alive:
            raise ValueError("the bench is closed")
        return self._library

    def call(self, function: str, *arguments: Any) -> Any:
        """A function that takes the bench first, and may find a rule broken."""
        result = getattr(self.library, function)(self.bench, *arguments)
        if rule := self.library.bench_error(self.bench):
            if rule.endswith(b"the waveform file"):  # The disk's fault, and not the design's.
                raise OSError(rule.decode())
            cycle = self.library.bench_cycle(self.bench)
            raise SimulationError(rule.decode(errors="replace"), cycle)
        return result

    def attach(self, function: str, name: str, *arguments: Any) -> int:
        """A peer with random numbers of its own, so that adding one disturbs no other."""
        seed = hashlib.sha256(f"{self._seed} {name}".encode()).digest()[:8]
        return self.call(function, name.encode(), *arguments, int.from_bytes(seed))
