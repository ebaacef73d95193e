"""What is to be built: a system, on a board, with its clocks."""

from dataclasses import dataclass, replace

from ..hdl.system import SystemConfig
from ..hdl.system.display.dvi import CLOCK_RATIO
from .board import Board, Port
from .pll import Pll


@dataclass(frozen=True)
class Design:
    board: Board
    system: SystemConfig
    pll: Pll
    program: bytes | None = None  # For the RISC-V CPU, if that is the system's.

    def signed(self, signature: int) -> "Design":
        return replace(self, system=replace(self.system, signature=signature))

    @property
    def has_camera(self) -> bool:
        return self.system.has_camera and "camera_pclk" in self.board.ports

    @property
    def ports(self) -> dict[str, Port]:
        """The board's ports that the system uses."""
        unused = {
            "camera": not self.has_camera,
            "vga": not self.system.vga,
            "dvi": not self.system.dvi,
        }
        ports = self.board.ports.items()
        return {name: port for name, port in ports if not unused.get(name.split("_")[0])}

    @property
    def clocks_mhz(self) -> dict[str, float]:
        """The clocks in use, the core's first. The camera's PCLK is at most the video clock."""
        used = {"video": self.system.has_camera or self.system.screen, "camera": self.has_camera}
        clocks = {"core": self.pll.core_mhz} | {n: self.pll.video_mhz for n in used if used[n]}
        clocks |= {"dvi": CLOCK_RATIO * self.pll.video_mhz} if self.system.dvi else {}
        return clocks | ({"cpu": self.pll.cpu_mhz} if self.program else {})
