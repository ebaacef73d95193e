"""The standard ports that a front end can put round the core."""

from dataclasses import dataclass
from typing import NamedTuple

from .errors import InputError

FIFO_LINES = 4
"""Of the FIFO behind a source that cannot wait."""


class Protocol(NamedTuple):
    """A convention for video on a stream."""

    axi: bool  # AXI4-Stream, with a packet for each line. Else Avalon-ST, with one for each frame.
    chroma_first: bool  # Chroma is a pixel's low byte.
    ready_latency: int = 0
    typed: bool = False  # A packet's first beat is its type, and control packets give the size.
    wide: bool = False  # `tdata` has at least 16 bits, and `tuser` one for each of its bytes.


PROTOCOLS = {
    "vip": Protocol(axi=False, chroma_first=True, ready_latency=1, typed=True),  # Intel 683416.
    "plain": Protocol(axi=False, chroma_first=False),  # Intel's University Program.
    "axis": Protocol(axi=True, chroma_first=False),  # AMD UG934.
    "vvp": Protocol(axi=True, chroma_first=True, wide=True),  # Intel 683397, the lite variant.
}
BUSES = ("avalon", "axi")
MEMORIES = ("sdram", "avalon", "axi")


@dataclass(frozen=True)
class Ports:
    video: str = "vip"
    bus: str = "avalon"  # Of the registers.
    memory: str = "sdram"
    separate_clocks: bool = False  # Video in, video out and the registers each have their own.
    live: bool = False  # The source cannot wait.

    def __post_init__(self) -> None:
        for name, known in (("video", PROTOCOLS), ("bus", BUSES), ("memory", MEMORIES)):
            if (chosen := getattr(self, name)) not in known:
                raise InputError(f"the {name} must be one of {', '.join(known)}, not {chosen!r}")

    @property
    def protocol(self) -> Protocol:
        return PROTOCOLS[self.video]

    @property
    def has_fifo(self) -> bool:
        """Of `FIFO_LINES`, on the video input."""
        return self.live or self.separate_clocks
