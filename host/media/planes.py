"""A decoded frame of any pixel format, as upright grey, YCbCr or RGB at full range."""

from fractions import Fraction
from typing import cast

import av
import numpy as np
from av.video.plane import VideoPlane
from av.video.reformatter import ColorRange, Interpolation, VideoReformatter

from .levels import UNSTATED
from .pictures import luma
from .source import Picture

_BT601_MATRICES = (2, 5, 6)  # In H.273's numbering: unspecified, BT.470 BG, SMPTE 170M.
_EXACT = Interpolation.POINT | Interpolation.ACCURATE_RND | Interpolation.FULL_CHR_H_INT


def upright_picture(
    frame: av.VideoFrame, reformatter: VideoReformatter, colour: bool, aspect: Fraction
) -> Picture:
    """Turned and mirrored as a player does. The matrix takes (x, y) to (ax + cy, bx + dy)."""
    samples, white, chroma = _samples(frame, reformatter, colour)
    planes = [samples, *chroma]
    if (matrix := frame.side_data.get("DISPLAYMATRIX")) is not None:
        a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
        if abs(b) > abs(a):
            planes, a, d, aspect = [plane.swapaxes(0, 1) for plane in planes], c, b, 1 / aspect
        planes = [plane[:: -1 if d < 0 else 1, :: -1 if a < 0 else 1] for plane in planes]
    samples, *chroma = planes
    pair = (chroma[0], chroma[1]) if chroma else None
    return Picture(samples, white, "", aspect=aspect, chroma=pair)


def plane_array(plane: VideoPlane) -> np.ndarray:
    """A view of an 8-bit plane."""
    lines = np.frombuffer(cast(memoryview, plane), np.uint8).reshape(-1, plane.line_size)
    return lines[:, : plane.width]


def _samples(
    frame: av.VideoFrame, reformatter: VideoReformatter, colour: bool
) -> tuple[np.ndarray, int, list[np.ndarray]]:
    """Luma is the same with `colour` as without: where the frame has its own, chroma is apart."""

    def reformat(to: str, by: VideoReformatter, flags: int = _EXACT) -> av.VideoFrame:
        return by.reformat(
            frame,
            format=to,
            interpolation=flags,
            src_color_range=frame.color_range,
            dst_color_range=ColorRange.JPEG,
            threads=1,
        )

    def convert(to: str) -> np.ndarray:
        return reformat(to, reformatter).to_ndarray()

    def planes(to: str, by: VideoReformatter, flags: int = _EXACT) -> list[np.ndarray]:
        return list(map(plane_array, reformat(to, by, flags).planes))

    layout = frame.format
    is_grey = layout.name.startswith(("gray", "ya", "mono"))
    is_yuv = not (is_grey or layout.is_rgb or layout.has_palette or layout.is_bayer)
    luma_will_do = is_grey or (is_yuv and frame.colorspace in _BT601_MATRICES)
    bits = layout.bits_per_pixel if layout.is_bayer else layout.components[0].bits
    planar = "yuv422p" if layout.chroma_width(2) == 1 else "yuv444p"
    if is_yuv and not luma_will_do:  # On to 16-bit RGB, white would fall short.
        if not colour:
            return luma(convert("rgb24")), 255, []
        green, blue, red = planes("gbrp", reformatter)  # Twice as fast as rgb24.
        return np.stack([red, green, blue]).transpose(1, 2, 0), 255, []
    if is_yuv and bits == 8:  # Only the range changes, which FFmpeg's fast code does exactly.
        grey, *chroma = planes(planar, reformatter, Interpolation.POINT)
        return grey, 255, chroma if colour else []
    if bits <= 8:
        if is_grey:
            return convert("gray"), 255, []
        return convert("rgb24") if colour else luma(convert("rgb24")), 255, []
    chroma = planes(planar, VideoReformatter())[1:] if colour and is_yuv else []
    # FFmpeg would dither on the way down, so go up to 16 bits and round from there.
    white = (1 << min(bits, 16)) - 1
    deep = convert("gray16le" if luma_will_do else "rgb48le").astype(np.uint32)
    return ((deep * white + UNSTATED // 2) // UNSTATED).astype(np.uint16), white, chroma
