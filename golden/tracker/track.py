"""What the tracker knows of one object, and what can be told from that. Times are in frames."""

from dataclasses import dataclass, field
from typing import NamedTuple

from ...spec.site import Site
from ...spec.tracks import Box, Event
from .boxes import between, is_above, is_short, overhang, quotient, stride, union

ONE = 16  # Speeds and running means are in sixteenths.
NOBODY = -1
LONGEST_STEP = 0xFFFF


class Sighting(NamedTuple):
    """A blob, or the pieces of one object."""

    box: Box
    area: int
    edges: int

    def joined(self, other: "Sighting") -> "Sighting":
        return Sighting(
            union(self.box, other.box), self.area + other.area, self.edges + other.edges
        )


@dataclass(eq=False, slots=True)
class Track:
    box: Box
    anchor: Box  # Where it came to rest,
    origin: Box  # and where it appeared or was last carried.
    area: int
    outline: int  # A running mean of its blobs' `edges`,
    stir: int = 0  # and one of the change in its area.
    speed: list[int] = field(default_factory=lambda: [0, 0])  # Per frame, in x and y.
    id: int = 0  # 0 until it is confirmed.
    stature: int = 0  # Its height as it walks, or that of whoever was there when it appeared.
    owner: int = 0  # The id of the latter; `NOBODY` once that is in doubt.
    walker: bool = False  # It has gone about by itself, with nobody much taller beside it.
    placed: int = 0  # Its area when it was found to be a thing at rest, or 0.
    age: int = 0
    rest: int = 0  # At its anchor.
    unseen: int = 0  # Since it had a blob of its own,
    missing: int = 0  # and since it was last seen or hidden in another.
    alone: int = 0  # Since somebody was near.
    left: int = 0  # Since it was abandoned.
    reported: Event = Event.NONE
    announced: bool = False  # It raised that event itself, and not as a piece of another.

    @property
    def is_solid(self) -> bool:
        """Its outline is more in the picture than in the model. A row has two votes."""
        return self.outline >= 3 * ONE // 8 * self.box.height

    @property
    def is_ghost(self) -> bool:
        return self.outline <= -3 * ONE // 4 * self.box.height

    @property
    def is_somebody(self) -> bool:
        is_thing = self.placed or (not self.walker and is_short(self.box, self.stature))
        return self.stature > 0 and not is_thing

    @property
    def figure(self) -> Box:
        """A walker's legs may be camouflaged."""
        return self.box._replace(y1=max(self.box.y1, self.box.y0 + self.stature * self.walker))

    def is_expected_at(self, box: Box, site: Site) -> bool:
        is_as_tall = self.walker and self.is_solid and 8 * box.height <= 9 * self.stature
        is_live = self.rest < 4 * site.unattended
        return is_as_tall and is_live and overhang(box, self.box) <= site.slack(self.box)

    def is_piece_of(self, thing: "Track", site: Site) -> bool:
        """The two may be one person, though not if they lie quite still for ever."""
        is_stain = self.placed and thing.is_solid and not self.is_solid
        if self.unseen or self.reported or is_stain or self.is_ghost != thing.is_ghost:
            return False
        return min(self.rest, thing.rest) < 4 * site.unattended and is_above(self.box, thing.box)

    def is_faint(self, site: Site) -> bool:
        """Light and leaves make slivers, crumbs and restless shapes, without a clear outline."""
        box = self.box
        is_sliver = box.width > 5 * box.height or overhang(box, site.frame) >= 0
        is_crumb = 8 * (box.extent if self.outline > 0 else box.girth) < self.stature
        is_weak = is_sliver and self.outline < ONE * box.height
        return is_weak or (is_crumb and not self.is_solid) or self.stir > ONE // 8 * self.area

    def is_under(self, blob: Sighting) -> bool:
        return 2 * blob.area > self.area and overhang(self.box, blob.box) <= self.box.girth // 2

    def see(self, blob: Sighting, site: Site) -> None:
        if not self.placed:
            is_alike = 2 * max(blob.area, self.area) <= 3 * min(blob.area, self.area)
            self.move(blob.box, min(self.unseen, LONGEST_STEP) * is_alike, site)
        if not self.placed or self.rest < 3 * site.second:  # Light must not sway it later.
            self.outline += quotient(blob.edges * ONE - self.outline, 4)
        self.stir += quotient(abs(blob.area - self.area) * ONE - self.stir, 16)
        self.box, self.area, self.unseen, self.missing = blob.box, blob.area, 0, 0

    def move(self, box: Box, frames: int, site: Site) -> None:
        """The speed takes up a sixth of the error that its prediction made in `frames`, if any."""
        for axis in (0, 1) if frames else ():
            twice = box[axis] + box[axis + 2] - self.box[axis] - self.box[axis + 2]
            speed = self.speed[axis] + quotient(twice * ONE // 2, 6 * frames)
            self.speed[axis] = between(speed, -64 * ONE, 64 * ONE)
        self.box, slack = box, site.slack(self.anchor)
        has_stepped = stride(self.anchor, box, site.frame) > slack // 2
        if not has_stepped and not self.walker and is_short(box, self.stature):
            slack += self.anchor.extent // 2  # A strap may come and go.
        if max(overhang(box, self.anchor), overhang(self.anchor, box)) <= slack:
            return
        self.anchor, self.rest = box, 0
        if self.walker:
            self.stature += quotient(box.height - self.stature, 4) * has_stepped
        elif self.is_solid and stride(self.origin, box, site.frame) > 2 * site.slack(box):
            self.walker, self.stature = True, box.height
