"""Between RGB and the core's YCbCr 4:2:2, in the full range of BT.601."""

from typing import Any

import numpy as np
import PIL.Image
from numpy.typing import NDArray

from ...spec.frames import Image, Size
from ...spec.pixels import GREY, NEUTRAL, PixelFormat, luma, unpack_pixels
from .pictures import scale

Chroma = tuple[Image, Image]
"""A plane of Cb and one of Cr. They cover the whole picture, whatever their size."""

# JPEG's weights of R, G and B, in 65536ths. Their sums fit a float32, so nothing is rounded early.
_TO_LUMA = np.array([19595, 38470, 7471], np.float32) / 65536
_TO_CHROMA = np.array([[-11058, -21710, 32768], [32768, -27439, -5329]], np.float32) / 65536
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
    return unpack_pixels(_join_bytes(grey, _join_bytes(cb, cr).view(np.uint8)[:, :width]))


def _join_bytes(low: Image, high: NDArray[Any]) -> NDArray[np.uint16]:
    """Several times faster than writing every other byte."""
    words = high.astype("<u2", order="C")
    words *= 256
    words |= low
    return words


def to_ycbcr422(pixels: Image, channels: str = "rgb") -> Image:
    """Its luma is that of `pictures.luma`, and its chroma that of each pair's mean."""
    height, width, depth = pixels.shape
    if width % 2:  # The last pixel is a pair by itself.
        even = to_ycbcr422(np.concatenate([pixels, pixels[:, -1:]], axis=1), channels)
        return even[:, :width].copy()
    order = np.s_[::-1] if channels == "bgr" else np.s_[:]
    to_luma, to_chroma = _TO_LUMA[order], _TO_CHROMA[:, order]
    pairs, step = pixels.reshape(-1, 2, depth)[..., :3], _BAND_PIXELS // 2
    frame = np.empty((len(pairs), 2, 2), np.uint8)
    for start in range(0, len(pairs), step):
        band = np.s_[start : start + step]
        planes = pairs[band].transpose(1, 2, 0).copy()  # By pixel of the pair, channel, and pair.
        left, right = planes
        mean = (left | right) - ((left ^ right) >> 1)  # Rounded up, within 8 bits.
        greys = np.einsum("c,pcn->pn", to_luma, planes.astype(np.float32))
        greys += 0.5
        chroma = np.einsum("pc,cn->pn", to_chroma, mean.astype(np.float32))
        chroma += NEUTRAL + 0.5
        words = _join_bytes(greys.astype(np.uint8), chroma.clip(0, 255, chroma))
        for n in range(2):
            frame.view("<u2")[band, n, 0] = words[n]
    return frame.reshape(height, width, 2)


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
