"""The bench's ends of a design's streams. A beat is a row of uint32, low word first."""

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .native import Native
from .recording import Recording


class _StreamEnd:
    def __init__(self, native: Native, handle: int, width: int, *, may_hesitate: bool) -> None:
        self._native, self.handle, self._may_hesitate = native, handle, may_hesitate
        self.width, self.words = width, -(-width // 32)
        self._hesitation = 0.0

    def set_ready_latency(self, clocks: int) -> None:
        """As Avalon-ST has it: 0, or 1 if `ready` allows a beat on the next clock."""
        if clocks not in (0, 1):
            raise ValueError(f"the ready latency must be 0 or 1, not {clocks}")
        self._native.library.stream_set_latency(self.handle, clocks)

    def _hesitate(self, probability: float) -> None:
        if not 0 <= probability <= 1:
            raise ValueError(f"a probability must be 0 to 1, not {probability}")
        if probability and not self._may_hesitate:
            raise ValueError("this end of the stream has no handshake, so it cannot wait")
        self._native.library.stream_hesitate(self.handle, probability)
        self._hesitation = probability


class Source(_StreamEnd):
    """Offers queued beats in order, and drives garbage between them."""

    def send(self, beats: ArrayLike) -> None:
        """Queues an array [n, words], or [n] if the payload is one word."""
        given = np.asarray(beats)
        if given.ndim == 1 and self.words == 1:
            given = given[:, None]
        if given.shape[1:] != (self.words,):
            raise ValueError(f"beats must have the shape [n, {self.words}], not {given.shape}")
        words = np.ascontiguousarray(given, np.uint32)
        top_bits = self.width - 32 * (self.words - 1)
        if int(words[:, -1].max(initial=0)) >> top_bits or not np.array_equal(words, given):
            raise ValueError(f"a beat does not fit the payload's {self.width} bits")
        self._native.library.source_send(self.handle, words.ctypes.data, len(words))

    def clear(self) -> None:
        """Drops every queued beat, as a reset of the source would."""
        self._native.library.source_clear(self.handle)

    def record(self, first_cycle: int) -> Recording:
        """Of when each beat is taken. Its beats have no bits."""
        handle = self._native.library.source_record(self.handle, first_cycle)
        return Recording(self._native, handle, 0)

    @property
    def pending(self) -> int:
        """Beats that the design has not yet taken."""
        return self._native.library.source_pending(self.handle)

    @property
    def idle(self) -> float:
        """The chance, on each clock, of not offering the next beat."""
        return self._hesitation

    @idle.setter
    def idle(self, probability: float) -> None:
        self._hesitate(probability)

    def pace(
        self,
        clocks_per_beat: float,
        *,
        line_beats: int = 0,
        line_blank: int = 0,
        frame_lines: int = 0,
        frame_blank: int = 0,
    ) -> None:
        """From now on beats fall due like a camera's, whether or not the design takes them.

        Blanking is in clocks, and follows each line and each frame. The schedule waits while
        nothing is queued. `pace(0)` ends pacing.
        """
        if min(clocks_per_beat, line_beats, line_blank, frame_lines, frame_blank) < 0:
            raise ValueError("a pace cannot be negative")
        frame_beats = line_beats * frame_lines
        self._native.library.source_pace(
            self.handle, clocks_per_beat, line_beats, line_blank, frame_beats, frame_blank
        )

    @property
    def deepest_backlog(self) -> int:
        """The most beats left waiting since `pace`: the FIFO that a camera would have needed."""
        return self._native.library.source_deepest_backlog(self.handle)


class Sink(_StreamEnd):
    """Collects beats, and checks on every clock that a stalled beat is held."""

    @cached_property
    def recording(self) -> Recording:
        return Recording(self._native, self._native.library.sink_recording(self.handle), self.width)

    def receive(self) -> tuple[NDArray[np.uint32], NDArray[np.int64]]:
        """Takes all the waiting beats [n, words], and the cycle on which each arrived [n]."""
        return self.recording.take()

    @property
    def count(self) -> int:
        """Beats waiting for `receive`."""
        return self.recording.count

    @property
    def stall(self) -> float:
        """The chance, on each clock, of not being ready."""
        return self._hesitation

    @stall.setter
    def stall(self, probability: float) -> None:
        self._hesitate(probability)
