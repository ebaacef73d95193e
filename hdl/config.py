"""Build parameters: what is fixed when the hardware is generated."""

from dataclasses import dataclass, field, replace
from functools import cached_property

from ..spec.adaptive import RADIUS_Y
from ..spec.beats import beats_per_line
from ..spec.binning import check_binned_size, grid_size
from ..spec.colours import NATIVE, Colours
from ..spec.errors import InputError
from ..spec.frames import MAX_SIZE, MIN_SIZE, Size
from ..spec.parameters import Parameters
from ..spec.parameters.cleanup import QUORUMS
from ..spec.passes import ModelFormat
from ..spec.pixels import GREY, PixelFormat
from ..spec.registers import PAGE_BYTES
from ..spec.zones import ZoneMap, free_zones

VGA = Size(640, 480)
LANES = (1, 2, 4, 8)
MEMORY_WIDTHS = (16, 32, 64, 128, 256, 512, 1024)
MIN_WINDOW, MAX_WINDOW = 128 << 10, 2 << 30  # In bytes.
# Bounds on how far classes lag along a line of the grid, and on the registers of the pipeline.
_LAG_COLUMNS, _LAG_CLOCKS = 64, 256


@dataclass(frozen=True)
class CoreConfig:
    """What a `Core` is built with. A value that it cannot have raises `InputError`."""

    parameters: Parameters  # The model and its values at reset. "auto" follows `size`.
    size: Size = VGA  # At reset.
    max_width: int = MAX_SIZE.width  # The widest frame, which sets the depth of the line buffers.
    lanes: int = 1  # Pixels in a beat.
    memory_width: int = 16  # Data bits of the memory port.
    memory_bytes: int = 64 << 20  # The window that the core may address, from zero.
    labeller: bool = True  # Build the blob finder.
    cleanup: bool = True  # Build the clean-up filter.
    pixels: PixelFormat = GREY  # On the input.
    zones: ZoneMap = field(default_factory=free_zones, compare=False, repr=False)  # At reset.
    colours: Colours = NATIVE  # The input's range and matrix.
    overlay: bool = False  # The output also has the input's pixels, tinted.
    # The rest is for a front end.
    line_ends: bool = False  # `last` on the input ends each line, not the frame.
    posted_writes: bool = False  # There is a `responses` port.
    lossy: bool = False  # There is a `losses` port.

    def __post_init__(self) -> None:
        object.__setattr__(self, "parameters", self.parameters.for_size(self.size))
        if self.lanes not in LANES:
            raise InputError(f"lanes must be one of {LANES}, not {self.lanes}")
        if self.memory_width not in MEMORY_WIDTHS:
            raise InputError(
                f"the memory width must be one of {MEMORY_WIDTHS}, not {self.memory_width}"
            )
        if not MIN_SIZE.width <= self.max_width <= MAX_SIZE.width:
            raise InputError(
                f"the largest width must be {MIN_SIZE.width} to {MAX_SIZE.width}, "
                f"not {self.max_width}"
            )
        if self.memory_bytes % PAGE_BYTES or not MIN_WINDOW <= self.memory_bytes <= MAX_WINDOW:
            raise InputError(
                f"the memory must be whole pages of 4 KiB, from 128 KiB to 2 GiB, "
                f"not {self.memory_bytes} bytes"
            )
        if self.parameters["cleanup"] != "off" and not self.cleanup:
            raise InputError("cleanup is set, but the filter is left out; drop one of the two")
        if self.pixels == GREY and self.colours.matrix != NATIVE.matrix:
            raise InputError(
                f"grey pixels have no chroma to convert from {self.colours.matrix}; "
                "drop --matrix, or add --pixels ycbcr422"
            )
        self.check_fits(self.size)

    @property
    def format(self) -> ModelFormat:
        return self.parameters.format

    @property
    def binning(self) -> int:
        return self.parameters["binning"]

    @cached_property
    def intake(self) -> "CoreConfig":
        """For the binner. The paper's model has no use for chroma."""
        if self.parameters.model == "paper":
            return replace(self, pixels=GREY, colours=NATIVE)
        return self

    @cached_property
    def grid(self) -> "CoreConfig":
        """For the blocks between the binner and the upscaler: the core that they would be in."""
        return replace(
            self.intake,
            parameters=self.parameters.replace(binning=1),
            size=grid_size(self.size, self.binning),
            max_width=self.max_width // self.binning,
        )

    @property
    def output_pixels(self) -> PixelFormat:
        """On a front end's output, where classes are greys."""
        return self.pixels if self.overlay else GREY

    @property
    def lag_lines(self) -> int:
        """The input's whole lines by which results follow pixels, at reset."""
        return self._lag_lines(len(QUORUMS[self.resets["cleanup"]]))

    def _lag_lines(self, rounds: int) -> int:
        """With so many rounds of clean-up.

        The upscaler waits for a whole line of the grid, whose end comes as the next one begins.
        """
        lines = RADIUS_Y * (self.parameters.model == "adaptive") + rounds
        return lines if self.binning == 1 else (lines + 2) * self.binning - 1

    @property
    def queues_binned_line(self) -> bool:
        """A line of the grid comes during one line of the input. With several lanes that is faster
        than a memory goes, so it is queued. An overlay has no room for the later results."""
        return self.binning > 1 and self.lanes > 1 and not self.overlay

    @property
    def overlay_beats(self) -> int:
        """The most that are on their way through the core, which the overlay must hold."""
        lines = self._lag_lines(max(map(len, QUORUMS.values())) * self.cleanup)
        along = self.binning**2 * self.beats_per_line(_LAG_COLUMNS) + _LAG_CLOCKS
        return lines * self.beats_per_line(self.max_width) + along

    @property
    def resets(self) -> dict[str, int]:
        """The registers that say how to run, by name, as reset leaves them."""
        window = {"base_page": 0, "buffer_pages": self.memory_pages // 2}
        return {"run": 1, **self.size._asdict(), **window, **self.parameters.encode()}

    @property
    def burst_words(self) -> int:
        """Long enough that turning an SDRAM's bus round costs about 1%."""
        return max(4096 // self.memory_width, 16)

    @property
    def burst_bytes(self) -> int:
        return self.burst_words * self.memory_width // 8

    @property
    def memory_pages(self) -> int:
        return self.memory_bytes // PAGE_BYTES

    @property
    def most_beats(self) -> int:
        return self.beats_per_line(self.max_width) * MAX_SIZE.height

    @property
    def beat_bits(self) -> int:
        """Of the full-width words that the DMA moves on a clock."""
        return self.format.training.beat_bits(self.lanes)

    @property
    def most_word_beats(self) -> int:
        width = self.max_width // self.binning
        return self.format.training.beats_per_line(width, self.lanes) * MAX_SIZE.height

    @property
    def beats_per_word(self) -> int:
        """Beats of pixels that share a beat of words."""
        return max(self.format.training.pixels_per_word // self.lanes, 1)

    def beats_per_line(self, width: int) -> int:
        return beats_per_line(width, self.lanes)

    def bytes_needed(self, size: Size) -> int:
        """Both buffers. Each holds whole beats and fills whole pages."""
        model_bytes = self.format.training.frame_bytes(grid_size(size, self.binning), self.lanes)
        return 2 * PAGE_BYTES * -(-model_bytes // PAGE_BYTES)

    def check_fits(self, size: Size) -> None:
        check_binned_size(size, self.binning)
        if size.width > self.max_width:
            raise InputError(f"frames of {size} are wider than this core's {self.max_width}")
        if self.bytes_needed(size) > self.memory_bytes:
            raise InputError(
                f"frames of {size} need {self.bytes_needed(size)} bytes of memory and there are "
                f"{self.memory_bytes}; use a smaller --size or a larger memory"
            )
