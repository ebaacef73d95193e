"""What becomes of a stream of beats, however malformed."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..spec.beats import beats_per_frame, from_lanes, to_lanes
from ..spec.frames import Image, Size
from ..spec.pixels import format_of, pack_pixels, unpack_pixels


class Beats(NamedTuple):
    pixels: NDArray[Any]  # [beat, lane]: uint8 if grey, and uint16 in colour.
    first: NDArray[np.bool_]
    last: NDArray[np.bool_]

    @classmethod
    def of(cls, frame: Image, lanes: int) -> "Beats":
        pixels = to_lanes(pack_pixels(frame), lanes)
        first, last = np.zeros((2, len(pixels)), bool)
        first[0] = last[-1] = True
        return cls(pixels, first, last)


class Frame(NamedTuple):
    pixels: Image
    damaged: bool


def split(beats: Beats, size: Size, blank: int | None = None) -> Iterator[Frame | None]:
    """Each frame, padded with blank pixels or cut to size; or None for one that has no start.

    A packet ends with `last` or just before `first`. The end of `beats` ends one too.
    """
    lanes = beats.pixels.shape[1]
    length = beats_per_frame(size, lanes)
    if blank is None:
        blank = format_of(unpack_pixels(beats.pixels)).blank
    starts = np.flatnonzero(beats.first | np.append(True, beats.last[:-1]))
    for start, end in zip(starts, [*starts[1:], len(beats.pixels)], strict=True):
        if not beats.first[start]:
            yield None
            continue
        pixels = beats.pixels[start:end][:length]
        pixels = np.pad(pixels, ((0, length - len(pixels)), (0, 0)), constant_values=blank)
        whole = end - start == length and beats.last[end - 1]
        yield Frame(unpack_pixels(from_lanes(pixels, size)), damaged=not whole)
