"""A monitor for 640x480 at 60 Hz, with a VGA or a DVI input.

It takes a word for each pixel clock: red, green and blue from the low byte up, and then the levels
of HSYNC and VSYNC. Its figures are VESA's, and not taken from the design.
"""

from collections.abc import Iterator
from functools import cache

import numpy as np
from numpy.typing import NDArray

from ..spec.frames import Image, Size

Words = NDArray[np.uint32]

SIZE, RATE = Size(640, 480), 60
_TOTAL = Size(800, 525)
_SYNC = Size(96, 2)  # In pixels, and in lines.
_BACK_PORCH = Size(48, 33)
_LIGHT, _HSYNC_BIT, _VSYNC_BIT = 0xFFFFFF, 24, 25
_CONTROL_SYMBOLS = (0b1101010100, 0b0010101011, 0b0101010100, 0b1010101011)  # By VSYNC, HSYNC.


class Monitor:
    """Finds the pictures by their sync pulses. Raises `ValueError` if it cannot."""

    def __init__(self) -> None:
        self._words: Words = np.empty(0, np.uint32)

    def feed(self, words: Words) -> Iterator[Image]:
        """The RGB pictures that these words complete."""
        words = np.concatenate([self._words, words])
        starts = _falls(words, _VSYNC_BIT)
        self._words = words[starts[-1] - 1 :] if len(starts) else words
        if len(self._words) > 2 * _TOTAL.width * _TOTAL.height:
            raise ValueError("the monitor gets no VSYNC")
        return (_picture(field) for field in np.split(words, starts)[1:-1])


def _falls(words: Words, bit: int) -> NDArray[np.intp]:
    high = (words >> bit & 1).astype(bool)
    return np.flatnonzero(high[:-1] & ~high[1:]) + 1


def _picture(field: Words) -> Image:
    """From the start of one VSYNC to the start of the next."""
    lines = _falls(field, _HSYNC_BIT)
    low = [np.count_nonzero(~field >> bit & 1) for bit in (_HSYNC_BIT, _VSYNC_BIT)]
    if (
        len(field) != _TOTAL.width * _TOTAL.height
        or set(np.diff(lines)) != {_TOTAL.width}
        or low != [_SYNC.width * _TOTAL.height, _SYNC.height * _TOTAL.width]
    ):
        raise ValueError("the monitor's sync pulses are not those of 640x480 at 60 Hz")
    left = (lines[0] + _SYNC.width + _BACK_PORCH.width) % _TOTAL.width
    rows = np.roll(field, -left).reshape(_TOTAL.shape)[_SYNC.height + _BACK_PORCH.height :]
    picture = rows[: SIZE.height, : SIZE.width]
    if np.count_nonzero(picture & _LIGHT) != np.count_nonzero(field & _LIGHT):
        raise ValueError("the monitor gets light outside the picture")
    return picture[..., None].view(np.uint8)[..., :3].copy()


def decode_tmds(symbols: Words) -> Words:
    """Each word has the ten bits of blue, green and red, from the low end and first bit lowest."""
    blue, green, red = (_tmds_table()[symbols >> 10 * lane & 0x3FF] for lane in range(3))
    return (red & 0xFF | (green & 0xFF) << 8 | blue << 16).astype(np.uint32)


@cache
def _tmds_table() -> Words:
    """A byte for each symbol, and above it the two sync levels."""
    symbol = np.arange(1024, dtype=np.uint32)
    bits = np.where(symbol >> 9, ~symbol, symbol)
    byte = (bits ^ bits << 1 ^ np.where(symbol >> 8 & 1, 0, 0xFE)) & 0xFF
    table = (byte | 0b11 << 8).astype(np.uint32)
    table[list(_CONTROL_SYMBOLS)] = np.arange(4) << 8
    return table
