"""A regression case: a seeded script of things done to the core."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ...golden.framer import Beats
from ...hdl.config import CoreConfig
from ...spec.binning import grid_size, smallest_frame
from ...spec.frames import MAX_SIZE, Image, Size
from ...spec.parameters import Parameters
from ...spec.pixels import GREY, PixelFormat
from ..hardware import Hardware

if TYPE_CHECKING:
    from ..links.exported import Exported

Random = np.random.Generator
Step = Callable[[Any], object]
"""Something done to a `Checker`. steps.py and faults.py have most of them."""


@dataclass(frozen=True)
class Case:
    """The same case always gives the same run, clock for clock. Workers get it pickled."""

    name: str
    script: Callable[["Case"], Iterator[Step]]
    parameters: Parameters
    size: Size
    hardware: Hardware = field(default_factory=Hardware)
    seed: int = 0
    frames: int | None = None  # Stop after this many.
    length: int | None = None  # In frames, if known: for a progress bar.
    source: Path | None = None  # The clip, if it plays one.
    first_frame: int = 1  # Of the clip. The golden model alone takes those before.
    overrides: Mapping[str, object] = field(default_factory=dict)  # What the user set.
    warnings: tuple[str, ...] = ()  # The clip's.
    pixels: PixelFormat = GREY
    neutral: bool = False  # The clip is read in grey, even if the core is in colour.
    exported: "Exported | None" = None  # The Verilog to run, in place of the core as it is now.

    def __post_init__(self) -> None:
        object.__setattr__(self, "parameters", self.parameters.for_size(self.size))

    @property
    def build(self) -> dict[str, Any]:
        """What a simulated core is built with, beside its model and `hardware`."""
        return self.parameters.fixed | {"pixels": self.pixels}

    @property
    def config(self) -> CoreConfig:
        """That core's, or the export's."""
        if self.exported:
            return self.exported.export.core
        at_reset = Parameters(self.parameters.model, self.parameters.fixed)
        return self.hardware.config(at_reset, pixels=self.pixels)

    @property
    def grid(self) -> Size:
        return grid_size(self.size, self.parameters["binning"])

    @property
    def smallest(self) -> Size:
        return smallest_frame(self.parameters["binning"])

    @property
    def largest(self) -> Size:
        """The limit of each side. The memory may not hold both at once."""
        return Size(self.config.max_width, MAX_SIZE.height)

    def fitted(self, size: Size) -> Size:
        """Cut to the core's line memories, and then to the rows that its memory holds."""
        config, (width, height) = self.config, map(min, size, self.largest)
        while config.bytes_needed(Size(width, height)) > config.memory_bytes:
            height -= 1
        return Size(width, height)

    def shape(self, size: Size) -> tuple[int, ...]:
        """Of a frame's array."""
        return size.shape if self.pixels == GREY else (*size.shape, 2)

    def beats(self, frame: Image) -> Beats:
        return Beats.of(frame, self.hardware.lanes)

    def random(self) -> Random:
        return np.random.default_rng(self.seed)
