"""How frames cross the video ports of whatever is being checked."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...golden import framer, output
from ...golden.core import Result
from ...golden.framer import Beats, Frame
from ...spec.beats import beats_per_line, unpack_classes
from ...spec.frames import Image, PixelClass, Size

Rows = NDArray[np.uint32]
"""Beats, as the bench's streams take and give them: [beat, word]."""


def rows_of(symbols: NDArray[np.uint8], marks: Any, words: int) -> Rows:
    """Each beat's bytes, with a byte of `marks` above them."""
    count, length = symbols.shape
    payload = np.zeros((count, 4 * words), np.uint8)
    payload[:, :length], payload[:, length] = symbols, marks
    return payload.view("<u4")


def marks_of(first: Any, last: Any) -> NDArray[np.uint8]:
    return first.view(np.uint8) | last.view(np.uint8) << 1


@dataclass(frozen=True)
class CoreVideo:
    """The core's own streams. A front end's are described as changes to these."""

    lanes: int

    def delivered(self, beats: Beats, size: Size) -> Beats:
        """What the core's framer gets, if these are sent."""
        return beats

    def frames(self, beats: Beats, size: Size) -> Iterator[Frame | None]:
        """What that makes of them."""
        return framer.split(self.delivered(beats, size), size)

    def can_pause(self, sent: int, size: Size) -> bool:
        """Whether a frame's first `sent` beats can reach the core with no more following."""
        return True

    def for_model(self, pixels: Image) -> Image:
        return pixels

    def beats_out(self, pixels: Image, result: Result) -> Rows:
        """All that comes out for a frame."""
        return output.result_beats(result, self.lanes)[:, None]

    def picture(self, beats: Rows, size: Size) -> NDArray[Any]:
        """What those beats show: a number for each pixel."""
        return unpack_classes(beats[:, 0], size, self.lanes)

    def name(self, pixel: int) -> tuple[str, str]:
        """What kind of thing such a number is, and its value for people."""
        return "class", PixelClass(pixel).name.lower()

    def beat_numbers(self, size: Size) -> NDArray[Any]:
        """For each pixel, the beat that brings it out."""
        y, x = np.ogrid[: size.height, : size.width]
        return y * beats_per_line(size.width, self.lanes) + x // self.lanes
