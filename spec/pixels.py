"""What a pixel is on the core's input.

A grey frame is indexed [y, x]. A colour frame is indexed [y, x, component], with luma and then
chroma, which is Cb at even x and Cr at odd x: YUYV, in the full range of BT.601.
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .fields import Fields, total_bits
from .frames import Image


@dataclass(frozen=True)
class PixelFormat:
    fields: Fields = field(hash=False)  # The components that each lane of a beat carries.
    blank: int  # The pixel that pads a short frame.

    @property
    def bits(self) -> int:
        return total_bits(self.fields)


NEUTRAL = 128
"""The Cb and Cr of grey."""

GREY = PixelFormat({"luma": 8}, blank=0)
YCBCR422 = PixelFormat({"luma": 8, "chroma": 8}, blank=NEUTRAL << 8)
PIXEL_FORMATS = {"grey": GREY, "ycbcr422": YCBCR422}


def format_of(frame: Image) -> PixelFormat:
    return YCBCR422 if frame.ndim == 3 else GREY


def luma(frame: Image) -> Image:
    return frame[..., 0] if frame.ndim == 3 else frame


def pack_pixels(frame: Image) -> NDArray[Any]:
    """A number for each pixel, as a lane carries it: uint8 if grey, and uint16 in colour."""
    return np.ascontiguousarray(frame).view("<u2")[..., 0] if frame.ndim == 3 else frame


def unpack_pixels(pixels: NDArray[Any]) -> Image:
    return pixels if pixels.itemsize == 1 else pixels[..., None].view(np.uint8)
