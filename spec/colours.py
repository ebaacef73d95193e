"""What the levels of a video port mean, and how an overlay is tinted.

The models work in the full range of BT.601, to which the PC's decoders also convert.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .errors import InputError
from .frames import PixelClass
from .pixels import NEUTRAL, PixelFormat

FRACTION = 13
"""Bits after the point. With fewer, some levels would differ from FFmpeg's."""

TINTS = {PixelClass.FOREGROUND: (184, 208), PixelClass.SHADOW: (192, 96)}
"""Cb and Cr: magenta, and blue. Luma is kept, so that an object can still be made out."""


class Range(NamedTuple):
    black: int
    white: int
    chroma_span: int


RANGES = {"full": Range(0, 255, 255), "limited": Range(16, 235, 224)}
MATRICES = {"bt601": (0.299, 0.114), "bt709": (0.2126, 0.0722)}  # Red's and blue's share of luma.


@dataclass(frozen=True)
class Colours:
    """A port's range and matrix. The default is the models' own."""

    range: str = "full"
    matrix: str = "bt601"

    def __post_init__(self) -> None:
        for name, known in (("range", RANGES), ("matrix", MATRICES)):
            if (chosen := getattr(self, name)) not in known:
                raise InputError(f"the {name} must be {' or '.join(known)}, not {chosen!r}")

    @property
    def levels(self) -> Range:
        return RANGES[self.range]

    def blank(self, pixels: PixelFormat) -> int:
        """The black pixel that pads a short frame."""
        return pixels.blank | self.levels.black

    @cached_property
    def conversion(self) -> NDArray[np.int64]:
        """Rows that give the models' Y, Cb and Cr from this port's (Y, Cb, Cr, 1), to be shifted
        right by `FRACTION` and clipped."""
        black, white, span = self.levels
        stretch = np.diag([255 / (white - black), 255 / span, 255 / span])
        exact = _from_rgb("bt601") @ np.linalg.inv(_from_rgb(self.matrix)) @ stretch
        factors = np.round(exact * (1 << FRACTION)).astype(np.int64)
        chroma_rounding = 0 if self.matrix == "bt601" else 0.5  # There, FFmpeg rounds down.
        origin = np.array([0.5, NEUTRAL + chroma_rounding, NEUTRAL + chroma_rounding])
        offsets = (origin * (1 << FRACTION)).astype(np.int64) - factors @ (black, NEUTRAL, NEUTRAL)
        return np.column_stack([factors, offsets])


NATIVE = Colours()


def _from_rgb(matrix: str) -> NDArray[Any]:
    red, blue = MATRICES[matrix]
    luma = np.array([red, 1 - red - blue, blue])
    return np.array([luma, ((0, 0, 1) - luma) / (2 - 2 * blue), ((1, 0, 0) - luma) / (2 - 2 * red)])
