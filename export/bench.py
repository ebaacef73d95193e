"""The self-checking Verilog bench."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ..spec.registers import REGISTERS
from .components import core_interfaces
from .export import Export
from .files import Files
from .render import render


@dataclass(frozen=True)
class Vectors:
    """The bench's stimulus and expected results: registers by name, and packets as bytes."""

    writes: Mapping[str, int]  # Before the video.
    din: Sequence[bytes]
    dout: Sequence[bytes]
    reads: Mapping[str, int]  # After it, when the interrupt must be high.


def bench_files(export: Export, vectors: Vectors) -> Files:
    lanes = export.core.lanes
    text = render(
        "bench.v",
        export=export,
        interfaces=core_interfaces(export),
        ready_latency=export.ports.protocol.ready_latency,
        registers=REGISTERS,
        vectors=vectors,
        din=_beats(vectors.din, lanes),
        dout=_beats(vectors.dout, lanes),
    )
    return {f"sim/{export.name}_tb.v": text}


def _beats(packets: Sequence[bytes], lanes: int) -> list[str]:
    """In hexadecimal: a digit for `empty`, one for start and end of packet, and the data."""
    beats = []
    for packet in packets:
        for start in range(0, len(packet), lanes):
            symbols = packet[start : start + lanes]
            marks = 2 * (start == 0) + (start + lanes >= len(packet))
            data = symbols.ljust(lanes, b"\0")[::-1].hex()
            beats.append(f"{lanes - len(symbols)}{marks}{data}")
    return beats
