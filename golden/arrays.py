"""Plain operations on arrays, in the forms that NumPy does fastest: those without strides."""

from typing import Any

import numpy as np

from ..spec.frames import Image
from ..spec.pixels import pack_pixels


def components(frame: Image) -> tuple[Image, ...]:
    """Its luma, and its chroma if it has any."""
    if frame.ndim == 2:
        return (frame,)
    words = pack_pixels(frame)
    return words.astype(np.uint8), (words >> 8).astype(np.uint8)


def repeat_columns(values: Any, count: int) -> Any:
    """`values.repeat(count, axis=-1)`, for a count that is a power of two."""
    size = values.itemsize
    if count * size > 8:
        return values.repeat(count, axis=-1)
    # A product copies each value to every part of a wider integer.
    wide = values.view(f"u{size}").astype(f"u{size * count}", order="C")
    wide *= sum(1 << 8 * size * n for n in range(count))
    return wide.view(values.dtype)
