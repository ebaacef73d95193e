"""The hardware that is measured. Each is both routed and simulated, exactly as it stands here."""

from dataclasses import dataclass
from typing import Any

from bgseg.host.hardware import Hardware
from bgseg.host.links.simulated import simulated_core
from bgseg.spec.frames import Size
from bgseg.spec.models import DEFAULT_CELL
from bgseg.spec.parameters import Parameters
from bgseg.spec.passes import Pass
from bgseg.spec.pixels import GREY, YCBCR422, PixelFormat

HD, FULL_HD, UHD = Size(1280, 720), Size(1920, 1080), Size(3840, 2160)


@dataclass(frozen=True)
class Configuration:
    model: str
    size: Size
    hardware: Hardware
    labeller: bool
    pixels: PixelFormat = GREY
    binning: int = 1
    cell: int = DEFAULT_CELL  # Only `adaptive` has cells.

    @property
    def name(self) -> str:
        hardware = self.hardware
        lanes = f"{hardware.lanes} lane{'s' * (hardware.lanes > 1)}"
        memory = f"{hardware.width}-bit {'SDRAM' if hardware.chip else 'Avalon'}"
        options = {
            "colour": self.pixels != GREY,
            f"binning {self.binning}": self.binning > 1,
            f"cell {self.cell}": self.cell != DEFAULT_CELL,
            "labeller": self.labeller,
        }
        chosen = [option for option, has in options.items() if has]
        return ", ".join([f"`{self.model}`", lanes, memory, str(self.size), *chosen])

    @property
    def parameters(self) -> Parameters:
        fixed = Parameters(self.model).fixed
        return Parameters(self.model, {name: getattr(self, name) for name in fixed})

    @property
    def build(self) -> dict[str, Any]:
        """As `simulated_core` takes it."""
        sizes = {"size": self.size, "max_width": self.size.width}
        parts = {"labeller": self.labeller, "cleanup": False, "pixels": self.pixels}
        return sizes | parts | self.parameters.fixed

    @property
    def top(self) -> Any:
        return simulated_core(self.model, self.hardware, **self.build)

    def bits_moved(self, pass_: Pass) -> float:
        """To and from memory, for each pixel of the frame."""
        return sum(self.parameters.format.passes[pass_]) / self.binning**2


WITH_SDRAM = (
    Configuration("paper", FULL_HD, Hardware(), labeller=True),
    Configuration("adaptive", HD, Hardware(), True, YCBCR422),
    Configuration("adaptive", HD, Hardware(), True, YCBCR422, cell=8),
    Configuration("adaptive", FULL_HD, Hardware(), True, YCBCR422, binning=4),
    Configuration("adaptive", UHD, Hardware(2), True, YCBCR422, binning=4),
)
WIDE = (
    Configuration("paper", UHD, Hardware(8, "avalon", 256), labeller=False),
    Configuration("adaptive", UHD, Hardware(8, "avalon"), False, YCBCR422),
)
SMALL_PAPER = Configuration("paper", Size(320, 240), Hardware(), labeller=False)
SMALL_ADAPTIVE = Configuration("adaptive", Size(640, 480), Hardware(), True, YCBCR422, binning=2)
