"""The tracker beside a core, as the firmware runs it: its clock, and its zone map."""

from ..golden.core import Result
from ..golden.tracker.feedback import Claim, claims, painted
from ..golden.tracker.tracker import Tracker
from ..spec.passes import Pass
from ..spec.site import Site
from ..spec.tracks import Blindness, Event
from ..spec.zones import ZoneMap
from .observation import Observation
from .watch_state import WatchState


class Watch:
    """For each frame call `next_zones`, then `count`, and `observe` if it is to be tracked."""

    def __init__(self, site: Site, fps: float, saved: WatchState | None = None) -> None:
        self._tracker = saved.tracker if saved else None
        self._claims = saved.claims if saved else []  # From the frame before the last.
        self._elapsed: float = saved.elapsed if saved else 0  # Since the tracker last saw a frame,
        self._scene_change = False  # and whether there has been one since.
        self._time: float | None = None  # The last that was given,
        self._since_time = 0  # and the frames since.
        self.configure(site, fps)

    @property
    def state(self) -> WatchState | None:
        return self._tracker and WatchState(self._tracker, self._claims, round(self._elapsed))

    @property
    def _blindness(self) -> Blindness:
        return self._tracker.watchdog.blindness if self._tracker else Blindness.NONE

    def configure(self, site: Site, fps: float) -> None:
        self._site, self._fps, self._base = site, fps, site.zone_map
        self._written: list[Claim] | None = None
        if self._tracker:
            self._tracker.site = site

    def next_zones(self) -> ZoneMap | None:
        """The map for the coming frame, if it has changed. It lags the tracker by a frame."""
        is_tracking = self._elapsed <= 2 * self._site.second  # Or the model looks after itself.
        due, self._claims = self._claims, list(claims(self._tracker)) if self._tracker else []
        if (due := due if is_tracking else []) == self._written:
            return None
        self._written = due
        return painted(self._base, due)

    def count(self, result: Result) -> None:
        if result.pass_ is Pass.SEED:
            self._tracker, self._scene_change = None, False
        self._elapsed += 1
        self._since_time += 1
        self._scene_change |= result.scene_change

    def observe(self, result: Result, time: float | None = None) -> Observation:
        if time is not None:
            if self._time is not None and time >= self._time:
                self._elapsed += (time - self._time) * self._fps - self._since_time
            self._time, self._since_time = float(time), 0
        if result.damaged or not result.pass_.classifies:
            return Observation(**vars(result), blindness=self._blindness)
        if not self._tracker:
            self._tracker, self._elapsed = Tracker(self._site), 1
        tracker, steps, before = self._tracker, round(self._elapsed), self._blindness
        if steps < 1:  # Frames are coming faster than `fps`. The tracker waits for a later one.
            objects = tuple(each._replace(event=Event.NONE) for each in tracker.objects)
            return Observation(**vars(result), objects=objects, blindness=before)
        tracker.update(result.blobs, self._scene_change, steps)
        tracker.check_view(result.detail, result.luma_sum, steps)
        self._elapsed, self._scene_change = self._elapsed - steps, False
        return Observation(
            **vars(result),
            objects=tracker.objects,
            untracked_blobs=tracker.untracked_blobs,
            blindness=self._blindness,
            went_blind=self._blindness not in (Blindness.NONE, before),
        )
