"""Beats that the harness has recorded."""

import numpy as np
from numpy.typing import NDArray

from .native import Native


class Recording:
    """A beat is `width` bits, in a row of uint32, low word first."""

    def __init__(self, native: Native, handle: int, width: int) -> None:
        self._native, self.handle, self.width = native, handle, width

    @property
    def count(self) -> int:
        """Beats waiting for `take`."""
        return self._native.library.recording_count(self.handle)

    def take(self) -> tuple[NDArray[np.uint32], NDArray[np.int64]]:
        """All the waiting beats [n, words], and the cycle on which each came [n]."""
        beats = np.empty((self.count, -(-self.width // 32)), np.uint32)
        cycles = np.empty(len(beats), np.int64)
        self._native.library.recording_take(self.handle, beats.ctypes.data, cycles.ctypes.data)
        return beats, cycles
