"""Plain operations on arrays, in the forms that NumPy does fastest: those without strides."""

from typing import Any

import numpy as np

from ..spec.frames import Image
from ..spec.pixels import pack_pixels

_UNSIGNED = {size: np.dtype(f"<u{size}") for size in (1, 2, 4, 8)}


def components(frame: Image) -> tuple[Image, ...]:
    """Its luma, and its chroma if it has any."""
    return (frame,) if frame.ndim == 2 else deinterleave(pack_pixels(frame).view(np.uint8))


def deinterleave(values: Any) -> tuple[Any, Any]:
    """The even columns and the odd, of which there must be as many."""
    pairs = _joined(values, 2)
    return pairs.astype(values.dtype), (pairs >> 8 * values.itemsize).astype(values.dtype)


def interleave(even: Any, odd: Any) -> Any:
    """The inverse of `deinterleave`, for bytes."""
    pairs = odd.astype(_UNSIGNED[2], order="C")
    pairs <<= 8
    pairs |= even
    return pairs.view(np.uint8)


def any_in_columns(flags: Any, count: int) -> Any:
    """Of each 2, 4 or 8 columns."""
    return _joined(flags, count) != 0


def repeat_columns(values: Any, count: int) -> Any:
    """`values.repeat(count, axis=-1)`, for a count that is a power of two."""
    size = values.itemsize
    if count * size > 8:
        return values.repeat(count, axis=-1)
    # A product copies each value to every part of a wider integer.
    wide = values.view(_UNSIGNED[size]).astype(_UNSIGNED[size * count], order="C")
    wide *= (256 ** (size * count) - 1) // (256**size - 1)
    return wide.view(values.dtype)


def _joined(values: Any, count: int) -> Any:
    """Each `count` columns as one integer."""
    return np.ascontiguousarray(values).view(_UNSIGNED[count * values.itemsize])
