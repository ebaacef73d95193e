"""Single pictures: reading them, and turning them into the 8-bit grey that the core takes."""

import struct
from pathlib import Path

import numpy as np
import PIL.Image
import PIL.ImageOps
from PIL.TiffImagePlugin import BITSPERSAMPLE

from ...spec.errors import InputError
from ...spec.frames import Image, Size
from .levels import UNSTATED, full_scale
from .source import Picture

UNREADABLE = (
    *(OSError, EOFError, SyntaxError, ValueError, TypeError, LookupError, struct.error),
    PIL.Image.DecompressionBombError,
)
"""What Pillow raises for a damaged file."""

_MAX_SAMPLE_VALUE = 281  # A TIFF tag.


def luma(pixels: Image, channels: str = "rgb") -> Image:
    """BT.601 at full range. Grey is left as it is, and a fourth channel is dropped."""
    if pixels.ndim == 2:
        return pixels
    layout = channels.upper() + "X" * (pixels.shape[2] - 3)
    image = PIL.Image.frombytes("RGB", Size.of(pixels), np.ascontiguousarray(pixels), "raw", layout)
    return np.asarray(image.convert("L"))


def class_picture(classes: Image) -> Image:
    """`CLASS_GREYS[classes]`, as arithmetic: a table look-up takes longer than the model does."""
    picture = (classes > 1).view(np.uint8)
    picture += classes  # 0, 1, 3, 4
    picture *= 64  # 0, 64, 192, 0
    picture -= (classes == 3).view(np.uint8)
    return picture


def scale(pixels: Image, size: Size) -> Image:
    if Size.of(pixels) == size:
        return pixels
    return np.asarray(PIL.Image.fromarray(pixels).resize(size, PIL.Image.Resampling.BILINEAR))


def read_picture(path: Path) -> Image:
    """Upright, in 8-bit grey."""
    picture = read_samples(path)
    return luma(full_scale(picture.white).apply(picture.samples))


def read_samples(path: Path, colour: bool = False) -> Picture:
    """Grey; or with `colour`, RGB if the file is not grey. Alpha is dropped."""
    try:
        # Given a path, Pillow maps the file into memory, and scrambles a rotated TIFF.
        with path.open("rb") as file, PIL.Image.open(file) as image:
            if not image.mode.startswith("I") and ";16" in str(image.tile) and _is_deep(image):
                from .decoder import read_still  # Pillow keeps only 8 bits of deep colour.

                return read_still(path, colour)
            return Picture(*samples_of(image, colour), str(path))
    except UNREADABLE as error:
        raise InputError(f"cannot read {path} ({cause_of(error)})") from error


def cause_of(error: Exception) -> str:
    return "not a picture" if isinstance(error, PIL.UnidentifiedImageError) else str(error)


def samples_of(image: PIL.Image.Image, colour: bool) -> tuple[np.ndarray, int]:
    """An open picture or page, upright, and its white."""
    tags = getattr(image, "tag_v2", {})
    if image.mode == "F" or max(tags.get(BITSPERSAMPLE, (8,))) > 16:
        raise ValueError("32-bit samples have no known white level")
    white = _stated_white(image) if image.mode.startswith("I") else 255
    upright = PIL.ImageOps.exif_transpose(image)
    if white == 255:
        upright.info.pop("transparency", None)
        grey = not colour or image.mode in ("1", "L", "LA")
        return np.asarray(upright.convert("L" if grey else "RGB")), white
    samples = np.asarray(upright)
    if image.format == "PPM":  # Pillow has scaled these to 16 bits.
        samples = (samples.astype(np.int64) * white + UNSTATED // 2) // UNSTATED
    return samples, white


def _is_deep(image: PIL.Image.Image) -> bool:
    return image.format in ("PNG", "TIFF")  # A BMP's 16 bits are those of a whole pixel.


def _stated_white(image: PIL.Image.Image) -> int:
    """Ask before the picture is loaded, which forgets how it was stored."""
    if tags := getattr(image, "tag_v2", None):
        white = (1 << max(tags[BITSPERSAMPLE])) - 1
        # Some writers put each picture's own maximum here, which is no depth.
        stated = int(np.max(tags.get(_MAX_SAMPLE_VALUE, white)))
        return stated if 255 < stated < white and stated & (stated + 1) == 0 else white
    decoder, _, _, arguments = getattr(image, "tile")[0]  # noqa: B009 (only files have it)
    return arguments[-1] if decoder.startswith("ppm") else UNSTATED
