"""The zone map that the tracker asks of the core: what to keep, and what to forget."""

from collections.abc import Iterator

import numpy as np

from ...spec.site import Site
from ...spec.zones import Action, Sensitivity, ZoneMap, zone_code
from .boxes import moved_within, quotient, union
from .track import ONE, Track
from .tracker import Tracker

_LEAD = 5  # Frames: the map applies two later, and a change of light drops two more.

Claim = tuple[int, ...]  # A code, and the first and last columns and rows of its tiles.


def claims(tracker: Tracker) -> Iterator[Claim]:
    """There are none at first, while the model clears the ghosts of its training."""
    site, rim = tracker.site, 2 * tracker.site.binning
    for track in tracker.tracks if tracker.age >= 2 * site.second else ():
        if code := _code(track, site):
            box = track.anchor if track.placed else track.box
            dx, dy = (quotient(_LEAD * speed, ONE) * track.walker for speed in track.speed)
            x0, y0, x1, y1 = union(box, moved_within(box, dx, dy, site.frame))
            yield code, *site.tile_at(x0 - rim, y0 - rim), *site.tile_at(x1 + rim, y1 + rim)


def painted(base: ZoneMap, wanted: list[Claim]) -> ZoneMap:
    """Holding wins over absorbing, high sensitivity over low, and the user's zones over all."""
    codes = np.zeros_like(base)
    for code, x0, y0, x1, y1 in wanted:
        codes[y0 : y1 + 1, x0 : x1 + 1] |= code
    codes &= ~(codes >> 1 & zone_code(Action.ABSORB, Sensitivity.LOW))
    return base | np.where(base, codes & zone_code(Action.IGNORED), codes)


def _code(track: Track, site: Site) -> int:
    is_false = track.is_ghost or (track.is_faint(site) and not track.is_solid)
    is_done = track.placed and is_false and not track.unseen and track.alone >= 2 * site.second
    if is_done or track.rest > site.hold:
        return Action.ABSORB.value
    if track.missing and not track.placed:
        return Action.FREE
    if not track.stature:  # Scenery must not hide what is left on it.
        wait = site.second // 4 if track.is_ghost else 5 * site.second
        return Action.ABSORB.value if track.rest >= wait else Action.FREE
    if track.is_somebody:  # One with no clear outline may be joined to a ghost, which gets time.
        is_sure = track.is_solid or (track.walker and 2 * track.rest < site.second)
        has_lasted = track.rest >= 8 * site.second and not track.is_ghost
        return Action.HELD.value if is_sure or has_lasted else Action.FREE
    # A faint bag is kept in sight, and the faint ghost that a change of light leaves is let go.
    keenness = Sensitivity.LOW if track.is_ghost and track.rest >= site.second else Sensitivity.HIGH
    return int(zone_code(Action.HELD, keenness))
