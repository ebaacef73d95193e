"""The memories that a bench can give a design. All start full of garbage."""

import struct
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, ClassVar, NamedTuple

from ..hdl.sdram.chips import Chip
from .native import Native

# In the order of `SdramChip::Command` in harness/sdram_chip.h.
COMMANDS = ("nop", "terminate", "read", "write", "activate", "precharge", "refresh", "load_mode")


class _Memory(ABC):
    _native: Native
    _handle: int

    def allow(self, *ranges: range) -> None:
        """From now on the bench fails on an access to any byte of the port but these."""
        spans = [span for each in ranges for span in self.spans(each.start, len(each))]
        packed = b"".join(struct.pack("2Q", *span) for span in spans)
        self._native.library.memory_allow(self._handle, packed, len(spans))

    @abstractmethod
    def spans(self, address: int, count: int) -> Iterator[tuple[int, int]]:
        """Where in the model's storage these bytes of the port lie: each a start and a length."""


class BusWindow(NamedTuple):
    """The part of a bus that a memory serves. The back door counts addresses from its start."""

    base: int
    memory_bytes: int
    max_burst: int


@dataclass
class AvalonMemory(_Memory):
    """Serves the top's `memory`, a `MemoryPort`, and fails on any Avalon rule that it breaks."""

    latency: tuple[int, int] = (8, 40)  # From a read to its first word: fewest and most clocks.
    wait: float = 0.02  # The chance of `waitrequest` on each clock.
    allowed: range | None = None  # The byte addresses that may be read or written; all, if None.
    window: BusWindow | None = None  # If None, all that the port can address.

    _ATTACH: ClassVar = "avalon_attach"

    def __post_init__(self) -> None:
        if not 1 <= self.latency[0] <= self.latency[1] < 1 << 31:
            raise ValueError(f"latency must be (fewest, most), from 1 up, not {self.latency}")
        if not 0 <= self.wait <= 1:
            raise ValueError(f"a probability must be 0 to 1, not {self.wait}")

    def size(self, top: Any) -> int:
        return self._window(top).memory_bytes

    def _window(self, top: Any) -> BusWindow:
        if self.window:
            return self.window
        return BusWindow(0, top.memory.signature.memory_bytes, top.memory.signature.max_burst)

    def attach(self, native: Native, top: Any, clock_mhz: float) -> int:
        base, size, max_burst = self._window(top)
        allowed = range(size) if self.allowed is None else self.allowed
        limits = allowed.start, min(allowed.stop, size), max_burst
        settings = struct.pack("7Qd", base, size, *limits, *self.latency, self.wait)
        self._native, self._handle = native, native.attach(self._ATTACH, "memory", settings)
        return self._handle

    def delay(self, latency: tuple[int, int], wait: float) -> None:
        """Changes these two while the bench runs."""
        replace(self, latency=latency, wait=wait)  # It checks them.
        self.latency, self.wait = latency, wait
        self._native.library.memory_delay(self._handle, *latency, wait)

    def spans(self, address: int, count: int) -> Iterator[tuple[int, int]]:
        yield address, count


def datasheet(chip: Chip, clock_mhz: float) -> bytes:
    """A `Datasheet` of harness/sdram_chip.h."""
    t = chip.timings
    return struct.pack(
        "14d6Q",
        *(1000 / clock_mhz, t.tCK2, t.tCK3, t.tRCD, t.tRP, t.tRAS, t.tRAS_max, t.tRC, t.tRFC),
        *(t.tRRD, t.tWR, t.tMRD, t.tREF, t.power_up, t.power_up_refreshes, chip.refreshes),
        *(chip.banks, chip.rows, chip.columns, chip.data_width),
    )


class AxiMemory(AvalonMemory):
    """The same on AXI4. `wait` is the chance of a pause on each channel, and a write takes effect
    only when it is answered, `latency` after its last word."""

    _ATTACH = "axi_attach"

    def fail(self, after_bursts: int) -> None:
        """One burst, after so many more, gets an error response."""
        self._native.library.axi_fail(self._handle, after_bursts)


@dataclass
class SdramChip(_Memory):
    """A chip on the top's `sdram` pins, behind one pin register each way, that fails on any breach
    of its datasheet."""

    chip: Chip

    def size(self, top: Any) -> int:
        return self.chip.bytes

    def attach(self, native: Native, top: Any, clock_mhz: float) -> int:
        sheet = datasheet(self.chip, clock_mhz)
        self._native, self._handle = native, native.attach("sdram_attach", "sdram", sheet)
        return self._handle

    def spans(self, address: int, count: int) -> Iterator[tuple[int, int]]:
        """The model keeps its bytes in order of bank, row and column."""
        chip, stop = self.chip, address + count
        layout, row_bytes = chip.address_layout, chip.columns * chip.data_width // 8
        while address < stop:
            page, offset = layout.from_bits(address).page, address % row_bytes
            bank = 2 * page.bank_pair + page.bank_in_pair
            length = min(row_bytes - offset, stop - address)
            yield (bank * chip.rows + page.row) * row_bytes + offset, length
            address += length
