"""From the input's pixels to the model's grid, and back."""

from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..spec.binning import grid_size
from ..spec.blobs import Blob
from ..spec.frames import Image, Size
from .arrays import repeat_columns


def bin_frame(frame: Image, n: int) -> Image:
    """Each block's mean, rounded half up. An even column takes its Cb, and an odd one its Cr."""
    if n == 1:
        return frame
    grid = grid_size(Size.of(frame), n)
    blocks = frame[: grid.height * n, : grid.width * n]
    lines = blocks.reshape(grid.height, n, *blocks.shape[1:]).sum(axis=1, dtype=np.uint16)
    if frame.ndim == 2:
        return _mean(_across(lines, n, range(n)), n * n)
    chroma = lines[..., 1]
    cb, cr = (_across(chroma[:, n * odd :], 2 * n, range(odd, n, 2)) for odd in (0, 1))
    binned = np.empty((*grid.shape, 2), np.uint8)
    binned[..., 0] = _mean(_across(lines[..., 0], n, range(n)), n * n)
    binned[:, 0::2, 1], binned[:, 1::2, 1] = _mean(cb, n * n // 2), _mean(cr, n * n // 2)
    return binned


def _across(lines: NDArray[Any], pitch: int, offsets: range) -> NDArray[Any]:
    """In every `pitch` columns, the sum of those at these offsets."""
    return reduce(np.add, (lines[:, x::pitch] for x in offsets))


def _mean(total: NDArray[Any], count: int) -> Image:
    return ((total + count // 2) // count).astype(np.uint8)


def upscale(image: Image, n: int, size: Size) -> Image:
    """Each pixel becomes a block. Columns and rows that fill no block are zero."""
    if n == 1:
        return image
    blocks = repeat_columns(image, n).repeat(n, axis=0)
    if blocks.shape == size.shape:
        return blocks
    return np.pad(blocks, ((0, size.height % n), (0, size.width % n)))


def enlarge(picture: Image, n: int, size: Size) -> Image:
    """As `upscale`, for a picture in grey or 4:2:2. Its edges repeat where there is no block."""
    rows, columns = np.arange(size.height) // n, np.arange(size.width) // n
    large = picture.take(rows, 0, mode="clip").take(columns, 1, mode="clip")
    if picture.ndim == 3:
        for k in range(2):
            plane = picture[:, k::2, 1].take(rows, 0, mode="clip")
            large[:, k::2, 1] = plane.take(columns[k::2] // 2, 1, mode="clip")
    return large


def scale_blob(blob: Blob, n: int) -> Blob:
    """The same blob, with each pixel a block of n x n."""
    within_blocks = blob.area * n * n * (n - 1) // 2
    return Blob(
        x0=blob.x0 * n,
        y0=blob.y0 * n,
        x1=blob.x1 * n + n - 1,
        y1=blob.y1 * n + n - 1,
        area=blob.area * n * n,
        sum_x=blob.sum_x * n**3 + within_blocks,
        sum_y=blob.sum_y * n**3 + within_blocks,
        edges=blob.edges * n,
    )
