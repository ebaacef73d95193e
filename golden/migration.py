"""From a model that version 1 saved to one for a core of any cell and binning.

firmware/bgseg_migrate.c gives the same words. It streams, so only a block's level is the mean of
all its rows: the other fields of a trained model come from its last row.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..spec.binning import grid_size
from ..spec.fields import pack, unpack
from ..spec.frames import Size
from ..spec.memory import Words
from ..spec.paper import ACCUMULATOR, THRESHOLDS
from ..spec.version_1 import ADAPTIVE_WORD, CHROMA_DEVIATION, DEVIATION_EIGHTHS
from .adaptive.planes import Cells, Planes
from .core import Snapshot
from .paper import is_blind


def migrate(old: Snapshot, cell: int, binning: int) -> Snapshot:
    """`old` has a word for each pixel, and zero in the fields of the state that are newer.

    Columns and rows that fill no block are dropped, and means are rounded half up.
    """
    grid = grid_size(old.size, binning)
    words, state = old.words[: grid.height * binning, : grid.width * binning], dict(old.state)
    if old.model == "adaptive":
        words = _adaptive(words, Cells(cell, grid.width), binning)
    else:
        fields = THRESHOLDS if state["trained"] else ACCUMULATOR
        planes = {name: _mean(p, binning, binning) for name, p in unpack(fields, words).items()}
        if state["trained"]:
            last_rows = unpack(fields, words[binning - 1 :: binning])
            planes["reach"] = _mean(last_rows["reach"], 1, binning)
            state["blind_pixels"] = int(is_blind(planes).sum())
        words = pack(fields, planes).astype(np.uint32)
    return Snapshot(old.model, words, state, old.size)


def _adaptive(words: Words, cells: Cells, n: int) -> Words:
    """A pixel takes its block's mean, and is masked if half of its last row was.

    A cell takes the mean deviation of its blocks, scaled, and their greatest counts if any of its
    pixels is masked. Its colour is not known yet.
    """
    old, span = unpack(ADAPTIVE_WORD, words[n - 1 :: n]), n * cells.pixels
    masked = _mean(old["streak"] > 0, 1, n) > 0
    counts = {
        name: _reduce(np.maximum.reduceat, old[name], 1, span) * cells.any(masked)
        for name in ("streak", "age", "doubt")
    }
    deviation = _mean(old["deviation"], 1, span) * DEVIATION_EIGHTHS >> 3
    unknown = np.zeros((2, *deviation.shape), np.int16)
    mean = _mean(unpack(ADAPTIVE_WORD, words)["mean"], n, n)
    noise = np.full_like(deviation, CHROMA_DEVIATION)
    return Planes(mean, masked, unknown, noise, deviation, **counts).words(cells)


def _mean(plane: Any, rows: int, columns: int) -> Any:
    total, count = (
        _reduce(np.add.reduceat, each, rows, columns)
        for each in (plane.astype(np.int32), np.ones(plane.shape, np.int32))
    )
    return (total + count // 2) // count


def _reduce(reduce_at: Callable[..., Any], plane: Any, rows: int, columns: int) -> Any:
    """Over each block. The last of a line may be narrower."""
    width, height = Size.of(plane)
    lines = reduce_at(plane, np.arange(0, height, rows), axis=0)
    return reduce_at(lines, np.arange(0, width, columns), axis=1)
