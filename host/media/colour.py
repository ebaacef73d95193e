"""Between RGB and the core's YCbCr 4:2:2, in the full range of BT.601."""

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
        left, right = (side[:3][::order] for side in _pairs(pixels[top : top + rows]))
        even, odd = (g + (_weigh(_TO_LUMA, r - g, b - g) + 128 >> 8) for r, g, b in (left, right))
        for total, other in zip(left, right, strict=True):  # `left` becomes the mean.
            total += other
            total += 1
            total >>= 1
        r, g, b = left
        r -= g
        b -= g
        for word, weights in ((even, _TO_CB), (odd, _TO_CR)):
            chroma = _weigh(weights, r, b).clip(*_CHROMA_LIMITS).view(np.uint16)
            chroma += 256 * NEUTRAL + 128
            chroma &= 0xFF00
            word |= chroma.view(np.int16)
        band = frame[top : top + rows]
        band[:] = odd.view(np.uint16)
        band <<= 16
        band |= even.view(np.uint16)
    return frame.view(np.uint8).reshape(height, width, 2)


def _pairs(pixels: Image) -> tuple[list[Any], list[Any]]:
    """Each channel of the even columns, and of the odd, as int16. Bytes are moved two at once."""
    height, _, depth = pixels.shape
    if pixels.strides[1] == 1:  # Each channel is a plane already.
        words = np.moveaxis(pixels, 2, 0).view("<u2")
        return list((words & 255).view(np.int16)), list((words >> 8).view(np.int16))
    words = np.ascontiguousarray(pixels).reshape(height, -1, 2 * depth).view("<u2")
    planes = np.moveaxis(words, 2, 0).copy()
    samples = [half.view(np.int16) for plane in planes for half in (plane & 255, plane >> 8)]
    return samples[:depth], samples[depth:]


def _weigh(weights: tuple[int, int], red: Any, blue: Any) -> Any:
    """In 256ths of a level, rounded down. It goes in two halves, so that 16 bits are enough."""
    high = [weight + 128 >> 8 for weight in weights]
    low = [weight - 256 * part for weight, part in zip(weights, high, strict=True)]
    total = low[0] * red
    total += low[1] * blue
    total >>= 8
    total += high[0] * red
    total += high[1] * blue
    return total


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
