"""Each frame's true time, from stamps that may be missing, wrong or restarted."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from statistics import median

import numpy as np

from .losses import Losses
from .source import Item, Loss, Picture, Remark, Source
from .timecode import timecode

SLOWEST_FPS, FASTEST_FPS = 0.001, 1000

_BLOCK = 64  # Frames over which a rate is measured.
_JITTER_SECONDS = 1.5  # A stamp that lags by less is late, and not a new start.
_LONGEST_DROPOUT = 60  # Seconds. In a transport stream, a longer jump is a join.
_BEFORE_GAP, _AFTER_GAP = 8, 3  # Steady frames that show a gap to be no change of rate.


def rate_of(stamps: Sequence[float], stated: Iterable[Fraction | None] = ()) -> Fraction | None:
    """The highest rate that the stamps keep up, so that a time in frames is never too short.
    A stated rate is exact, and is preferred if the stamps bear it out."""
    claims = [rate for rate in stated if rate and rate <= FASTEST_FPS]
    if len(stamps) < 2:
        return claims[0] if claims else None
    intervals = np.diff(stamps)
    steps = map(_usual_step, np.array_split(intervals, max(len(intervals) // _BLOCK, 1)))
    step = min((step for step in steps if step * FASTEST_FPS > 0.99), default=None)
    if step is None:
        return None
    if close := [claim for claim in claims if abs(claim * step - 1) < 0.05]:
        return min(close, key=lambda claim: round(abs(claim * step - 1), 3))
    return Fraction(f"{max(1 / step, SLOWEST_FPS):.4g}")


def _usual_step(intervals: np.ndarray) -> float:
    """The mean, without jumps. If most intervals are alike, the mean of those."""
    middle = np.median(intervals)
    alike = intervals[abs(intervals - middle) <= middle / 4]
    if len(alike) < 0.75 * len(intervals) or middle <= 0:
        alike = intervals[abs(intervals) <= max(_JITTER_SECONDS, 8 * middle)]
        alike = alike[alike >= -4 * middle]
    return float(alike.mean()) if len(alike) else 0


class Timeline:
    """Seconds from the first frame, always rising, through one source after another."""

    def __init__(self, fps: Fraction, losses: Losses, *, use_stamps: bool) -> None:
        self._fps, self._losses, self._use_stamps = fps, losses, use_stamps
        self._number = 0
        self._last = -1.0
        self._due = 0.0  # The next frame's time, unless its stamp says otherwise.
        self._offset: float | None = None  # From a stamp to a time.
        self._recent: deque[float] = deque(maxlen=_BEFORE_GAP + _AFTER_GAP + 2)
        self._explained = 0  # Frames counted as lost, whose gap has yet to be seen.

    def follow(self, source: Source) -> Iterator[tuple[int, float, Picture]]:
        """Each picture, after its number and its time."""
        step = float(1 / (source.rate if source.rate and self._use_stamps else self._fps))
        if not source.segment:
            self._offset = None
        for item in _without_wild_stamps(source.read()):
            if isinstance(item, Remark):
                self._losses.remark(item.text)
            elif isinstance(item, Loss):
                self._losses.add(self._due, item.frames, item.cause)
                self._number += item.frames * item.numbered
                self._due += item.frames * item.skipped * step
                self._explained += item.frames * item.skipped
            else:
                self._last = self._time_of(item.stamp, step, source)
                self._number, self._due = self._number + 1, self._last + step
                if source.gaps_are_losses:
                    self._look_for_gap()
                yield self._number, self._last, item

    def _time_of(self, stamp: float | None, step: float, source: Source) -> float:
        if stamp is None or not self._use_stamps:
            return self._due
        if self._offset is not None:
            ahead = stamp + self._offset - self._last
            if source.segment and ahead > max(_LONGEST_DROPOUT, 8 * step):
                self._losses.remark(
                    f"the time stamps leap ahead at {timecode(self._due)}; "
                    "that is taken for a join, with no time lost"
                )
            elif ahead > 1e-6:
                return stamp + self._offset
            elif -ahead < max(_JITTER_SECONDS, 4 * step):
                return self._due
        self._offset = self._due - stamp
        return self._due

    def _look_for_gap(self) -> None:
        """Frames that never arrived show only as a hole in an otherwise steady rate."""
        times = self._recent
        times.append(self._last)
        if len(times) != times.maxlen:
            return
        steps = [times[n + 1] - times[n] for n in range(len(times) - 1)]
        gap = steps.pop(_BEFORE_GAP)
        usual = median(steps)
        uneven = sum(step > 1.25 * usual for step in steps)
        if gap > 1.75 * usual and min(steps) > 0.75 * usual and uneven <= 1:
            missing = round(gap / usual) - 1
            if missing > self._explained:
                self._losses.add(times[_BEFORE_GAP] + usual, missing - self._explained)
            self._explained = max(self._explained - missing, 0)


def _without_wild_stamps(items: Iterable[Item]) -> Iterator[Item]:
    """A stamp that leaps is believed only if the next one does not come back."""
    last, interval, held = None, 0.0, None
    for item in items:
        if not isinstance(item, Picture):
            yield item
            continue
        if held and held.stamp is not None and last is not None:
            after = item.stamp
            if after is not None and last <= after and not last <= held.stamp <= after:
                held = held._replace(stamp=None)
            else:
                last, interval = held.stamp, held.stamp - last
            yield held
            held = None
        if item.stamp is not None:
            if last is not None and abs(item.stamp - last) > max(1, 4 * interval):
                held = item
                continue
            last, interval = item.stamp, 0 if last is None else item.stamp - last
        yield item
    if held:
        yield held
