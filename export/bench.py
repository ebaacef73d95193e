"""The self-checking Verilog bench."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..spec.registers import REGISTERS
from .export import Export
from .files import Files
from .render import render
from .wiring import SIDES, wiring_of

_PERIODS = {"i": 1.13, "o": 0.83, "registers": 1.7}  # Of the ports' own clocks, in the core's.
_ROW = 16  # Beats on a line of the bench.
_DIGITS = np.frombuffer(b"0123456789abcdef", np.uint8)


class Call(NamedTuple):
    """Of one of the bench's tasks."""

    task: str
    arguments: tuple[int, ...] = ()
    comment: str = ""


@dataclass
class Vectors:
    """What the bench does and expects. Each `dict` has an entry for each stream, `i` and `o`."""

    buffer_bytes: int = 0  # The most of each buffer that is used.
    live_clocks_per_beat: int = 0  # Or 0, if the source can wait.
    calls: list[Call] = field(default_factory=list)
    counts: dict[str, int] = field(default_factory=lambda: {"i": 0, "o": 0})
    beats: dict[str, list[str]] | None = None  # As `hex_lines`; None if they are in `beat_files`.


def bench_file(export: Export) -> str:
    return f"sim/{export.name}_tb.v"


def beat_files(export: Export) -> dict[str, str]:
    return {"i": f"sim/{export.name}_in.hex", "o": f"sim/{export.name}_out.hex"}


def hex_lines(beats: NDArray[np.uint32], bits: int) -> bytes:
    """A line for each beat, whose words are low first."""
    octets = beats.astype("<u4").view(np.uint8)
    nibbles = np.dstack([octets & 15, octets >> 4]).reshape(len(beats), -1)[:, : -(-bits // 4)]
    return np.pad(_DIGITS[nibbles[:, ::-1]], ((0, 0), (0, 1)), constant_values=ord("\n")).tobytes()


def bench_files(export: Export, vectors: Vectors) -> Files:
    own = _PERIODS if export.ports.separate_clocks else {}
    periods = {"clk": 1} | {f"{side}_clk": period for side, period in own.items()}
    text = render(
        "bench.v",
        export=export,
        wiring=wiring_of(export),
        clocks={side: f"{side}_clk" if own else "clk" for side in SIDES},
        half_periods={name: 500 * period / export.clock_mhz for name, period in periods.items()},
        registers=REGISTERS,
        vectors=vectors,
        files=beat_files(export),
        row=_ROW,
        rows={side: _rows(beats) for side, beats in (vectors.beats or {}).items()},
    )
    return {bench_file(export): text}


def _rows(beats: list[str]) -> list[str]:
    """The first beat of each is lowest."""
    return ["_".join(beats[n : n + _ROW][::-1]) for n in range(0, len(beats), _ROW)]
