"""Between RGB and the core's YCbCr 4:2:2, in the full range of BT.601."""

from functools import reduce
from operator import iadd, mul
from typing import Any

import numpy as np
import PIL.Image

from ...golden import arrays
from ...spec.frames import Image, Size
from ...spec.pixels import GREY, NEUTRAL, PixelFormat, luma
from .pictures import scale

Chroma = tuple[Image, Image]
"""A plane of Cb and one of Cr. They cover the whole picture, whatever their size."""

# JPEG's weights of R - G and of B - G, in 65536ths.
_TO_LUMA, _TO_CB, _TO_CR = (19595, 7471), (-11058, 32768), (32768, -5329)
_CHROMA_LIMITS = np.int16(-128 * 256), np.int16(127 * 256)
_BAND_PIXELS = 1 << 17  # A frame goes in bands, whose arrays stay in the cache.
_FROM_YCBCR = tuple(
    factor
    for cb, cr in ((0, 1.402), (-0.344136, -0.714136), (1.772, 0))
    for factor in (1, cb, cr, -NEUTRAL * (cb + cr))
)


def interleave(grey: Image, chroma: Chroma) -> Image:
    """4:2:2. An odd width's last pixel has only its Cb."""
    width, height = Size.of(grey)
    cb, cr = (scale(plane, Size(-(-width // 2), height)) for plane in chroma)
    pairs = arrays.interleave(cb, cr)[:, :width]
    return arrays.interleave(grey, pairs).reshape(height, width, 2)


def to_ycbcr422(pixels: Image, channels: str = "rgb") -> Image:
    """Its luma is that of `pictures.luma`, and its chroma that of each pair's mean."""
    height, width, _ = pixels.shape
    if width % 2:  # The last pixel is a pair by itself.
        even = to_ycbcr422(np.concatenate([pixels, pixels[:, -1:]], axis=1), channels)
        return even[:, :width].copy()
    order, rows = -1 if channels == "bgr" else 1, -(-_BAND_PIXELS // width)
    frame = np.empty((height, width // 2), "<u4")
    for top in range(0, height, rows):
        sides = _sides(pixels[top : top + rows])[:, :3][:, ::order]
        even, odd = (_luma(*side) for side in sides)
        mean, right = sides
        mean += right
        mean += 1
        mean >>= 1
        red, green, blue = mean
        red -= green
        blue -= green
        even |= _chroma(_TO_CB, red, blue)
        odd |= _chroma(_TO_CR, red, blue)
        band = frame[top : top + rows]
        band[:] = odd
        band <<= 16
        band |= even
    return frame.view(np.uint8).reshape(height, width, 2)


def _sides(pixels: Image) -> Any:
    """As int16, by side of the pair, channel, row and pair. Bytes are moved two at once."""
    height, width, depth = pixels.shape
    sides = np.empty((2, depth, height, width // 2), np.uint16)
    if pixels.strides[1] == 1:  # Each channel is a plane already.
        low, high = sides
        high[:] = pixels.transpose(2, 0, 1).view("<u2")
    else:
        low, high = sides.reshape(depth, 2, height, -1).swapaxes(0, 1)
        words = np.ascontiguousarray(pixels).reshape(height, -1, 2 * depth).view("<u2")
        high[:] = words.transpose(2, 0, 1)
    for first, both in zip(low, high, strict=True):
        np.bitwise_and(both, 255, out=first)
        both >>= 8
    return sides.view(np.int16)


def _luma(red: Any, green: Any, blue: Any) -> Any:
    level = _weigh(_TO_LUMA, red - green, blue - green)
    level += 128
    level >>= 8
    level += green
    return level.view(np.uint16)


def _chroma(weights: tuple[int, int], red: Any, blue: Any) -> Any:
    """In the high byte."""
    level = _weigh(weights, red, blue)
    level = level.clip(*_CHROMA_LIMITS, out=level).view(np.uint16)
    level += 256 * NEUTRAL + 128
    level &= 0xFF00
    return level


def _weigh(weights: tuple[int, int], *differences: Any) -> Any:
    """In 256ths of a level, rounded down. Each weight goes in two bytes, so that 16 bits do."""
    high = [weight + 128 >> 8 for weight in weights]
    low = [weight - 256 * part for weight, part in zip(weights, high, strict=True)]
    total = reduce(iadd, (n * each for n, each in zip(low, differences, strict=True) if n))
    total >>= 8
    return reduce(iadd, map(mul, high, differences), total)


def to_rgb(grey: Image, chroma: Chroma) -> Image:
    planes = grey, *(scale(plane, Size.of(grey)) for plane in chroma)
    image = PIL.Image.merge("RGB", [PIL.Image.fromarray(plane) for plane in planes])
    return np.asarray(image.convert("RGB", _FROM_YCBCR))


def chroma_of(frame: Image) -> Chroma:
    """Of a frame in 4:2:2, for each pixel. An odd width's last takes its neighbour's Cr."""
    width = frame.shape[1]
    cb, cr = (frame[:, n::2, 1].take(np.arange(width) // 2, 1, mode="clip") for n in range(2))
    return cb, cr


def in_format(frame: Image, pixels: PixelFormat) -> Image:
    """A frame in grey or 4:2:2, without its chroma or with that of grey as `pixels` needs."""
    if pixels == GREY:
        return np.ascontiguousarray(luma(frame))
    return np.dstack([frame, np.full_like(frame, NEUTRAL)]) if frame.ndim == 2 else frame
