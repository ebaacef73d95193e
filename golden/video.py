"""What the video ports do to a frame: lines, range and matrix on the way in, and the overlay."""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..spec.beats import beats_per_frame, beats_per_line
from ..spec.colours import FRACTION, NATIVE, TINTS, Colours
from ..spec.frames import CLASS_GREYS, Image, PixelClass, Size
from ..spec.pixels import NEUTRAL, luma
from .framer import Beats


def from_lines(pixels: NDArray[Any], user: NDArray[Any], last: NDArray[Any], size: Size) -> Beats:
    """The core's beats, for those of AXI4-Stream: `pixels` is [beat, lane].

    The first misplaced end of a line spoils its frame, and the rest of that frame is dropped.
    """
    lanes, first, line_end = pixels.shape[1], user.astype(bool), last.astype(bool)
    columns, length = beats_per_line(size.width, lanes), beats_per_frame(size, lanes)
    kept, frame_end = np.ones(len(pixels), bool), np.zeros(len(pixels), bool)
    bounds = [*np.flatnonzero(first), len(pixels)]
    for start, end in pairwise(bounds):
        ends = line_end[start:end][:length]
        wrong = np.flatnonzero(ends != (np.arange(1, len(ends) + 1) % columns == 0))
        if wrong.size:
            frame_end[start + wrong[0]] = wrong[0] != length - 1
            kept[start + wrong[0] + 1 : end] = False
        elif len(ends) == length:
            frame_end[start + length - 1] = True
    return Beats(pixels[kept], first[kept], frame_end[kept])


def to_core(frame: Image, colours: Colours) -> Image:
    """A whole frame of a port, as the model gets it."""
    return frame if colours == NATIVE else _transform(frame, colours.conversion / (1 << FRACTION))


def from_core(frame: Image, colours: Colours) -> Image:
    """Video for a port, which `to_core` takes back to within a level or two of `frame`."""
    if colours == NATIVE:
        return frame
    forward = np.vstack([colours.conversion / (1 << FRACTION), (0, 0, 0, 1)])
    centres = np.eye(4)
    centres[:3, 3] = 0.5
    return _transform(frame, (centres @ np.linalg.inv(forward) @ centres)[:3])


def output(frame: Image, classes: Image, colours: Colours = NATIVE, *, overlay: bool) -> Image:
    """The picture on the output port, for a whole frame of the input port."""
    if not overlay:
        return CLASS_GREYS[classes]
    tinted = frame.copy()
    if frame.ndim == 3:
        for class_, tint in TINTS.items():
            chroma = np.resize(np.array(tint, np.uint8), frame.shape[1])
            np.copyto(tinted[..., 1], chroma, where=classes == class_)
    else:
        black, white, _ = colours.levels
        for class_, level in ((PixelClass.FOREGROUND, white), (PixelClass.SHADOW, black)):
            np.copyto(tinted, frame // 2 + level // 2, where=classes == class_)
    return tinted


def _transform(frame: Image, rows: NDArray[Any]) -> Image:
    """Both pixels of a pair use its Cb and Cr. An odd width's last pixel has a neutral Cr."""
    height, width = frame.shape[:2]
    chroma = np.full((height, width + width % 2), NEUTRAL, np.uint8)
    if frame.ndim == 3:
        chroma[:, :width] = frame[..., 1]
    cb, cr = (chroma[:, n::2].repeat(2, axis=1)[:, :width] for n in range(2))
    y, cb, cr = (
        np.clip(a * luma(frame) + b * cb + c * cr + offset, 0, 255).astype(np.uint8)
        for a, b, c, offset in rows
    )
    return np.dstack([y, np.where(np.arange(width) % 2, cr, cb)]) if frame.ndim == 3 else y
