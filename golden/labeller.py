"""Connected components, computed on horizontal runs of foreground."""

import numpy as np
from numpy.typing import NDArray

from ..spec.blobs import EDGE_LAG, Blob, Edge
from ..spec.frames import Image

Indices = NDArray[np.intp]

_VOTES = np.zeros(4, np.intp)
_VOTES[[Edge.IN_PICTURE, Edge.IN_MODEL]] = 1, -1


def label(foreground: NDArray[np.bool_], evidence: Image, min_area: int) -> list[Blob]:
    """The 8-connected blobs of at least `min_area` pixels, in raster order of their last pixels."""
    height, width = foreground.shape
    pitch = width + 1  # A blank column before each line keeps the lines' runs apart.
    flat = np.zeros(height * pitch + 1, np.bool_)
    flat[:-1].reshape(height, pitch)[:, 1:] = foreground
    changes = np.flatnonzero(flat[1:] != flat[:-1])
    starts, stops = changes[::2], changes[1::2]
    roots = _last_runs(starts, stops, pitch)

    lengths = stops - starts
    areas = np.bincount(roots, lengths)
    is_kept = areas >= max(min_area, 1)
    runs = np.flatnonzero(is_kept[roots])
    runs = runs[np.argsort(roots[runs], kind="stable")]
    firsts = np.flatnonzero(np.diff(roots[runs], prepend=-1))

    y, x0 = np.divmod(starts[runs], pitch)
    lengths = lengths[runs]
    x1 = x0 + lengths - 1
    votes = _votes(evidence, y, x0) + _votes(evidence, y, x1 + 1)
    box = (np.minimum, x0), (np.minimum, y), (np.maximum, x1), (np.maximum, y)
    sums = lengths, (x0 + x1) * lengths // 2, y * lengths, votes
    columns = [combine.reduceat(values, firsts) for combine, values in box]
    columns += [np.add.reduceat(values, firsts) for values in sums]
    return list(map(Blob._make, np.transpose(columns).tolist()))


def most_blobs(foreground: NDArray[np.bool_]) -> int:
    """A quick bound: a blob's first pixel has none of it above or to the left."""
    corners = foreground.copy()
    corners[1:] &= ~foreground[:-1]
    corners[1:, :-1] &= ~foreground[:-1, 1:]
    corners[:, 1:] &= ~foreground[:, :-1]
    return int(np.count_nonzero(corners))


def _votes(evidence: Image, y: Indices, x: Indices) -> Indices:
    """For outlines just left of these pixels."""
    x = x + EDGE_LAG
    last = evidence.shape[1] - 1
    return _VOTES[evidence[y, np.minimum(x, last)]] * (x <= last)


def _last_runs(starts: Indices, stops: Indices, pitch: int) -> Indices:
    """For each run, the last run of its component."""
    # Of two runs that touch, one is always the other's leftmost neighbour on that side.
    runs = np.arange(len(starts))
    ahead = np.append(starts, np.iinfo(np.intp).max)
    below = np.searchsorted(stops, starts + pitch)
    above = np.searchsorted(stops, starts - pitch)
    roots = np.where(ahead[below] <= stops + pitch, below, runs)
    touches = ahead[above] <= stops - pitch
    a, b = runs[touches], above[touches]
    while True:
        while not np.array_equal(further := roots[roots], roots):
            roots = further
        a, b = roots[a], roots[b]
        apart = a != b
        if not apart.any():
            return roots
        a, b = a[apart], b[apart]
        np.maximum.at(roots, np.minimum(a, b), np.maximum(a, b))
