"""What a saved model keeps of the tracker, so that a restart loses no watched thing."""

import json
from dataclasses import asdict, dataclass
from typing import Any, get_args, get_origin, get_type_hints

from ..golden.tracker.boxes import overhang
from ..golden.tracker.feedback import Claim
from ..golden.tracker.tracker import Tracker
from ..spec.site import Site
from ..spec.tracks import MAX_TRACKS
from ..spec.zones import GRID


@dataclass(frozen=True)
class WatchState:
    tracker: Tracker
    claims: list[Claim]  # For the next frame.
    elapsed: int  # Frames since the tracker saw one.

    def as_json(self) -> dict[str, Any]:
        tracker = {name: value for name, value in vars(self.tracker).items() if name != "site"}
        return json.loads(json.dumps(vars(self) | {"tracker": tracker}, default=asdict))


def parse_watch(fields: dict[str, Any], site: Site) -> WatchState:
    """The reverse of `as_json`. What no tracker could have saved raises an error."""
    state = _parsed(WatchState, fields | {"tracker": fields["tracker"] | {"site": site}})
    tracks, objects, (width, height) = state.tracker.tracks, state.tracker.objects, site.size
    boxes = [box for t in tracks for box in (t.box, t.anchor, t.origin)] + [o.box for o in objects]
    is_sound = (
        len(tracks) <= MAX_TRACKS
        and all(len(track.speed) == 2 for track in tracks)
        and all(0 < box.width <= width and 0 < box.height <= height for box in boxes)
        and all(overhang(box, site.frame) < box.extent for box in boxes)
        and all(
            len(c) == 5 and c[0] < 16 and 0 <= min(c) <= max(c) < GRID.width for c in state.claims
        )
    )
    if not is_sound:
        raise ValueError("its tracks are out of range")
    return state


def _parsed(kind: Any, value: Any) -> Any:
    if isinstance(value, Site):
        return value
    if sequence := get_origin(kind):
        return sequence(_parsed(get_args(kind)[0], each) for each in value)
    if issubclass(kind, int):
        if not isinstance(value, int) or abs(value) >> 32:
            raise ValueError("its tracks are out of range")
        return kind(value)
    members = get_type_hints(kind)
    values = [value[name] for name in members] if isinstance(value, dict) else value
    return kind(*(_parsed(*pair) for pair in zip(members.values(), values, strict=True)))
