"""The hardware that a user chooses to simulate. Amaranth is loaded only when it is built."""

from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

from ..hdl.config import LANES, MEMORY_WIDTHS, CoreConfig
from ..spec.binning import smallest_frame
from ..spec.errors import InputError
from ..spec.frames import MIN_SIZE
from ..spec.parameters import Parameters

if TYPE_CHECKING:
    from ..hdl.sdram.chips import Chip

FPGA_CLOCK_MHZ = 100.0  # The default of `build` and `export`: every family's pins can meet it.
AVALON_BYTES = 128 << 20  # Enough for the largest frame.
_WIDTHS = {"sdram": (16, 32), "avalon": MEMORY_WIDTHS, "axi": MEMORY_WIDTHS}


@dataclass(frozen=True)
class Hardware:
    """`memory_width` defaults to one 16-bit SDRAM, or to a bus that never limits speed."""

    lanes: int = 1
    memory: str = "sdram"
    memory_width: int | None = None
    clock_mhz: float = 133.0

    def __post_init__(self) -> None:
        if self.lanes not in LANES:
            raise InputError(f"lanes must be one of {_listed(LANES)}, not {self.lanes}")
        if self.memory not in _WIDTHS:
            raise InputError(f"the memory must be sdram, avalon or axi, not {self.memory!r}")
        if self.width not in _WIDTHS[self.memory]:
            raise InputError(
                f"the width of {self.memory} memory must be one of "
                f"{_listed(_WIDTHS[self.memory])} bits, not {self.width}"
            )
        if not 1 <= self.clock_mhz <= 1000:
            raise InputError(f"the clock must be from 1 to 1000 MHz, not {self.clock_mhz:g}")

    @property
    def width(self) -> int:
        if self.memory_width is not None:
            return self.memory_width
        return 16 if self.memory == "sdram" else 64 * self.lanes

    @property
    def chip(self) -> "Chip | None":
        from ..hdl.sdram.chips import CHIPS

        names = {16: "IS42S16320D-7", 32: "2xIS42S16320D-7"}
        return CHIPS[names[self.width]] if self.memory == "sdram" else None

    def config(self, parameters: Parameters, **build: Any) -> CoreConfig:
        """`build` is for the other fields of `CoreConfig`."""
        chip = self.chip
        if chip:
            chip.cas_latency(self.clock_mhz)  # It refuses a clock that the chip cannot do.
        size = smallest_frame(parameters.for_size(MIN_SIZE)["binning"])
        defaults = {"size": size, "memory_bytes": chip.bytes if chip else AVALON_BYTES}
        return CoreConfig(parameters, lanes=self.lanes, memory_width=self.width, **defaults | build)

    def describe(self) -> dict[str, Any]:
        chip = {"chip": self.chip.name} if self.chip else {}
        return asdict(self) | {"memory_width": self.width} | chip

    def options(self) -> list[str]:
        """The command-line options that choose this hardware."""
        return [
            *("--lanes", str(self.lanes), "--memory", self.memory),
            *("--memory-width", str(self.width), "--clock-mhz", f"{self.clock_mhz:.10g}"),
        ]


def _listed(numbers: tuple[int, ...]) -> str:
    return ", ".join(map(str, numbers))
