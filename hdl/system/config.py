"""What is fixed when a system is generated, and the rates that follow from it."""

import math
from dataclasses import dataclass, replace

from ...spec.errors import InputError
from ...spec.frames import Size
from ...spec.parameters.objects import unattended_frames
from ...spec.pattern import CHECKED_STEPS, crossing_steps
from ...spec.pixels import GREY, YCBCR422
from ...spec.serial import DEFAULT_BAUD
from ..capacity import Capacity
from ..config import MIN_WINDOW, CoreConfig
from ..sdram.chips import Chip
from .display.store_layout import StoreLayout
from .display.timing import TOTAL
from .display.view import View

_USABLE_CLOCKS = 0.9  # The share that is left after refresh and the bus's turns, with a margin.
_BURST_CLOCKS = 16  # To close a row, open another and turn the bus round.
_BAUD_TOLERANCE = 0.02
_FEWEST_CLOCKS_PER_BIT = 8


@dataclass(frozen=True)
class Sensor:
    """The frames that the camera sends: an OV7670's, unless a simulation wants smaller ones."""

    size: Size = Size(640, 480)  # noqa: RUF009 (a tuple)
    total: Size = Size(784, 510)  # noqa: RUF009 (with blanking; a pixel takes two PCLKs)
    settling_frames: int = 60  # For automatic exposure, before it is locked.


@dataclass(frozen=True)
class SystemConfig:
    core: CoreConfig  # One lane, and the chip's width. Its pixels and its window are set here.
    chip: Chip
    signature: int  # For the self-check: see `host.self_check`.
    clock_mhz: float = 100.0
    video_mhz: float = 25.0  # Within 2% of VGA's 25.175.
    vga: bool = True
    dvi: bool = False
    cpu: bool = False
    baud: int | None = DEFAULT_BAUD  # None leaves the serial port out.
    sensor: Sensor = Sensor()
    long_press_seconds: float = 1.0

    def __post_init__(self) -> None:
        core, chip = self.core, self.chip
        if core.lanes != 1:
            raise InputError(f"a board's system has one lane, not {core.lanes}; drop --lanes")
        if core.memory_width != chip.data_width:
            raise InputError(f"the core's memory must have the width of the {chip.name}")
        _ = chip.cas_latency(self.clock_mhz)  # Refuses a clock that the chip cannot do.
        if self.baud is not None:
            self._check_baud(self.baud)
        if self.screen:
            self._check_screen()
        window = chip.bytes - self.screen * self.store.bytes
        pixels = GREY if core.parameters.model == "paper" else YCBCR422
        object.__setattr__(self, "core", replace(core, memory_bytes=window, pixels=pixels))

    def _check_screen(self) -> None:
        if self.chip.bytes - self.store.bytes < MIN_WINDOW:
            raise InputError(f"the screen's frames would fill the {self.chip.name}; lower --size")
        # A row must come within a line's time, though two of the core's bursts are ahead of it.
        clocks = self.store.row_words + 2 * self.core.burst_words + 3 * _BURST_CLOCKS
        least = math.ceil(clocks / _USABLE_CLOCKS * self.video_mhz / TOTAL.width)
        if self.clock_mhz < least:
            raise InputError(
                f"the screen needs a clock of {least} MHz to show frames of {self.core.size}; "
                "raise --clock-mhz, or lower --size"
            )

    def _check_baud(self, baud: int) -> None:
        exact = self.clock_mhz * 1e6 / baud if baud > 0 else 0
        if exact < _FEWEST_CLOCKS_PER_BIT or abs(round(exact) / exact - 1) > _BAUD_TOLERANCE:
            raise InputError(
                f"a clock of {self.clock_mhz:g} MHz cannot make {baud} baud; try 115200"
            )

    @property
    def screen(self) -> bool:
        return self.vga or self.dvi

    @property
    def store(self) -> StoreLayout:
        """The frame store, if there is a screen."""
        return StoreLayout(View(self.core.size), self.chip, self.core.burst_words)

    @property
    def long_press_clocks(self) -> int:
        return round(self.long_press_seconds * self.clock_mhz * 1e6)

    @property
    def clocks_per_bit(self) -> int:
        assert self.baud, "there is no serial port"
        return round(self.clock_mhz * 1e6 / self.baud)

    @property
    def has_camera(self) -> bool:
        """Frames larger than the sensor's come from the pattern or the serial port alone."""
        return all(n <= most for n, most in zip(self.core.size, self.sensor.size, strict=True))

    @property
    def pixel_rate(self) -> float:
        """The pixels a second that the core can be relied on to take, in its heaviest pass.

        With binning that is in the last line of each row of blocks, when the model runs.
        """
        core = self.core
        bits = max(sum(traffic) for traffic in core.format.passes.values())
        clocks, usable = bits / core.memory_width / core.binning, _USABLE_CLOCKS * self.clock_mhz
        if self.screen:  # A row is written in two parts, and read in one.
            row = self.store.row_words + 2 * _BURST_CLOCKS
            clocks += row / core.size.width
            usable -= row * self.video_mhz / (TOTAL.width << self.store.view.zoom)
        return usable * 1e6 / max(clocks, 1)

    @property
    def capacity(self) -> Capacity:
        """The core's, beside the frame store, which writes each row that it keeps in two parts."""
        alone = Capacity(self.core, self.clock_mhz, self.chip)
        if not self.screen:
            return alone
        view, words = self.store.view, self.store.row_words
        reads = (words + _BURST_CLOCKS) * self.video_mhz / (TOTAL.width << view.zoom)
        writes = (words + 2 * _BURST_CLOCKS) / (1 << view.shrink)
        return replace(alone, others_mhz=reads, others_per_line=writes)

    @property
    def camera_divider(self) -> int:
        """XCLK over PCLK: the least with which the core takes each line before the next comes."""
        lines = self.video_mhz * 1e6 / (2 * self.sensor.total.width)
        width = min(self.core.size.width, self.sensor.size.width)
        return math.ceil(lines * width / self.pixel_rate)

    @property
    def frame_rate(self) -> float:
        """Frames a second, of camera and pattern alike: what a tracker should be told."""
        camera = self.video_mhz * 1e6 / (2 * self.camera_divider * math.prod(self.sensor.total))
        return min(camera, self.pixel_rate / math.prod(self.core.size))

    @property
    def pattern_steps(self) -> int:
        """Frames before the test pattern repeats: for its moving object to leave, then an alarm."""
        crossing = crossing_steps(self.core.size)
        return max(crossing, CHECKED_STEPS) + 2 * unattended_frames(self.core.parameters)
