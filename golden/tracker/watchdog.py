"""Whether the camera can see, from two sums that the core makes of each picture."""

from dataclasses import dataclass
from math import prod

from ...spec.binning import grid_size
from ...spec.site import Site
from ...spec.tracks import Blindness
from .boxes import between, quotient

_BLACK, _WHITE = 12, 240  # Mean levels.


@dataclass
class Watchdog:
    blindness: Blindness = Blindness.NONE
    is_dark: bool = False  # Nothing can be seen in this frame.
    detail: int = 0
    luma_sum: int = 0
    usual_detail: int = 0
    timer: int = 0  # In frames, as are the rest.
    doubt: int = 0  # How long a cause has lasted.
    same: int = 0  # Since the sums changed.
    quiet: int = 0  # For so much more change, the camera is known to have no noise.

    def update(self, site: Site, detail: int, luma_sum: int, area: int, elapsed: int) -> Blindness:
        """`area` is the foreground's."""
        grid, second = grid_size(site.size, site.binning), site.second
        pixels, elapsed = grid.width * grid.height, between(elapsed, 1, second)
        self.usual_detail = self.usual_detail or detail
        is_blank = 8 * detail < self.usual_detail and self.usual_detail > pixels // 128
        cause = Blindness.FLOODED if 2 * area > prod(site.size) else Blindness.NONE
        self.is_dark = is_blank or not _BLACK * pixels <= luma_sum <= _WHITE * pixels
        if self.is_dark:
            cause = Blindness.DAZZLED if luma_sum > _WHITE * pixels else Blindness.COVERED
        self.timer = self.timer + elapsed if self.timer + elapsed < second else 0
        if not self.timer and not cause:
            self.usual_detail += quotient(detail - self.usual_detail, 16)

        if (detail, luma_sum) == (self.detail, self.luma_sum):
            self.same = min(self.same + elapsed, 300 * second)
        else:  # A picture that stood still and went on is live. Change in an empty one is noise.
            quiet = 60 * second if 2 * self.same >= second else self.quiet
            self.quiet, self.same = max(quiet - elapsed * (1 if area else 30), 0), 0
        self.detail, self.luma_sum = detail, luma_sum
        self.doubt = between(self.doubt + (elapsed if cause else -elapsed), 0, 2 * second)
        if not self.doubt:
            is_frozen = self.same >= (300 if self.quiet else 10) * second
            self.blindness = Blindness.FROZEN if is_frozen else Blindness.NONE
        elif self.doubt == 2 * second and (self.is_dark or not self.blindness):
            self.blindness = cause
        return self.blindness
