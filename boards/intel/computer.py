"""The Platform Designer system called `computer`: a CPU, its RAM and a JTAG UART."""

from dataclasses import dataclass
from pathlib import Path

from ...export import Firmware, bridge_files
from ...spec.errors import InputError
from ..families import Family
from .memory_blocks import Memory, blocks
from .quartus import version_of

GENERATED = ("computer", "computer.qsys", "computer.sopcinfo", "firmware.hex")
"""What build.tcl makes in the project's folder."""
_CPU_BLOCKS = 3  # Two for its registers, and one in hand. It has no debug module.


@dataclass(frozen=True)
class Cpu:
    """A soft CPU, and the versions of Quartus that have it."""

    name: str
    title: str
    oldest_quartus: tuple[int, int]
    newest_quartus: tuple[int, int] | None = None

    @property
    def needs(self) -> str:
        oldest = "{}.{}".format(*self.oldest_quartus)
        newest = "to {}.{}".format(*self.newest_quartus) if self.newest_quartus else "or later"
        return f"{self.title} needs Quartus {oldest} {newest}"

    def check_supported(self, shell: Path) -> None:
        version = version_of(shell)
        if not self.oldest_quartus <= version <= (self.newest_quartus or version):
            raise InputError(
                f"{self.needs}, and this is {version[0]}.{version[1]}; "
                "choose another --cpu, or name another Quartus with --quartus"
            )


CPUS = {
    cpu.name: cpu
    for cpu in (
        Cpu("nios2", "Nios II", oldest_quartus=(16, 1), newest_quartus=(23, 1)),
        Cpu("niosv", "Nios V", oldest_quartus=(23, 1)),
    )
}


@dataclass(frozen=True)
class Computer:
    """The CPU subsystem of a build, with the firmware that goes in its RAM."""

    cpu: Cpu
    firmware: Firmware

    ram_bytes = 32 << 10

    def memory_blocks(self, family: Family) -> int:
        """The JTAG UART's FIFOs are in registers."""
        return blocks(Memory(self.ram_bytes // 4, 32), family) + _CPU_BLOCKS

    def component(self) -> dict[str, str]:
        """The core's registers as Platform Designer sees them. BSP tools look only under ip/."""
        files = bridge_files("bgseg", self.firmware)
        return {f"ip/bgseg/{name}": text for name, text in files.items()}
