"""What is chosen when the core is exported."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ..hdl.capacity import Capacity
from ..hdl.config import CoreConfig
from ..hdl.frontend.top import ADDRESS_SPACE, FrontEnd
from ..hdl.sdram.chips import Chip
from ..spec.errors import InputError
from ..spec.ports import Ports
from ..spec.registers import PAGE_BYTES
from .names import check_name

_CPU_SHARE = 0.05  # Of our shared controller's clocks, if the CPU reads without pause.


@dataclass(frozen=True)
class Window:
    """Where an Avalon or AXI memory has the core's memory window."""

    base: int = 0
    reserved: bool = False  # By the user, with --memory-base. Else it is our `model` agent.


@dataclass(frozen=True)
class PinTiming:
    """What the SDC says of the SDRAM's pins. Delays are the least and the most, in ns."""

    input_delays: tuple[float, float]
    output_delays: tuple[float, float]
    phases_ps: Mapping[str, int]  # The shift of the chip's clock, for each FPGA family.
    too_slow: Sequence[str]  # Families for which no shift is sure to work.


@dataclass(frozen=True)
class Export:
    """The settings of one exported core."""

    name: str
    core: CoreConfig
    ports: Ports
    chip: Chip  # On the core's own pins, and behind the SDRAM component.
    clock_mhz: float
    window: Window | None = None  # None gives the core SDRAM pins of its own.

    def __post_init__(self) -> None:
        check_name(self.name)
        if self.uses_our_controller:
            self.chip.cas_latency(self.clock_mhz)
        base, size = self.window.base if self.window else 0, self.core.memory_bytes
        if base % PAGE_BYTES or not 0 <= base <= ADDRESS_SPACE - size:
            raise InputError(
                f"a window of {size:#x} bytes cannot start at {base:#x}; "
                "it must start on a page of 4 KiB and end within 32 address bits"
            )

    @property
    def video(self) -> str:
        return self.ports.video

    @property
    def uses_our_controller(self) -> bool:
        return not (self.window and self.window.reserved)

    @property
    def capacity(self) -> Capacity:
        if not self.uses_our_controller:
            return Capacity(self.core, self.clock_mhz, duplex=self.ports.memory == "axi")
        cpu_mhz = _CPU_SHARE * self.clock_mhz if self.window else 0
        return Capacity(self.core, self.clock_mhz, self.chip, others_mhz=cpu_mhz)

    def design(self) -> FrontEnd:
        if self.window:
            return FrontEnd(self.core, self.ports, base=self.window.base)
        return FrontEnd(self.core, self.ports, sdram=(self.chip, self.clock_mhz))
