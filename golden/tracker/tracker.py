"""Follows blobs from frame to frame, and finds what was left or taken."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import reduce
from math import prod

from ...spec.blobs import Blob
from ...spec.site import Site
from ...spec.tracks import MAX_TRACKS, Blindness, Box, Event, State, TrackedObject, Wait
from .boxes import between, gap, is_above, is_short, moved_within, overhang, quotient, union
from .track import LONGEST_STEP, NOBODY, ONE, Sighting, Track
from .watchdog import Watchdog

_FOREVER = 1 << 29
_RECOVERY = 12  # Frames, for the model to follow a step of light under held tiles.


@dataclass
class Tracker:
    site: Site  # It may be replaced between frames, by one of the same size.
    tracks: list[Track] = field(default_factory=list)
    watchdog: Watchdog = field(default_factory=Watchdog)
    last_id: int = 0
    age: int = 0
    elapsed: int = 0  # Since the tracks last moved on.
    recovery: int = 0  # For so many more frames, a swollen foreground is the light's doing.
    objects: tuple[TrackedObject, ...] = ()
    untracked_blobs: int = 0  # In the last frame, for want of room.
    foreground: int = 0  # In the last frame. All of a scene change counts.

    def update(self, blobs: Sequence[Blob], scene_change: bool = False, elapsed: int = 1) -> None:
        """The frame comes `elapsed` frames after the last. In a scene change only time passes."""
        site, free = self.site, [Sighting(Box(*b[:4]), b.area, b.edges) for b in blobs]
        free = [blob for blob in free if not blob.box.is_centred_in(site.ignore_zones)]
        self.foreground = _FOREVER if scene_change else sum(blob.area for blob in free)
        self.elapsed = min(self.elapsed + max(elapsed, 1), LONGEST_STEP)
        self.untracked_blobs = 0
        self.recovery = _RECOVERY if scene_change and self.tracks else max(self.recovery - 1, 0)
        usual = 3 * sum(t.area for t in self.tracks if not t.missing) + prod(site.size) // 64
        if scene_change or (self.recovery and 2 * self.foreground > usual):
            self.objects = tuple(each._replace(event=Event.NONE) for each in self.objects)
            return
        self.tracks = [t for t in self.tracks if t.missing <= self._patience(t)]
        for track in self.tracks:
            self._predict(track, free)
        for track in self.tracks:
            free = self._gather(track, free) if track.placed else free
        self.untracked_blobs = max(len(free) - MAX_TRACKS, 0)
        self._match(self._stacked(sorted(free, key=lambda blob: -blob.area)[:MAX_TRACKS]))
        for track in self.tracks:
            if not track.unseen and not track.placed:
                self._classify(track)
        judged = [(track, self._judge(track)) for track in self.tracks]
        self.objects = tuple(o for t, o in judged if t.id and (not t.missing or o.event))
        self.age, self.elapsed = self._later(self.age), 0

    def check_view(self, detail: int, luma_sum: int, elapsed: int = 1) -> Blindness:
        """Of the frame that `update` was last given."""
        return self.watchdog.update(self.site, detail, luma_sum, self.foreground, elapsed)

    def _later(self, frames: int) -> int:
        return min(frames + self.elapsed, _FOREVER)

    def _patience(self, track: Track) -> int:
        """How long it may be missing. A thing that vanishes by itself has probably only faded."""
        moment = 2 * self.site.second
        if track.placed:
            return moment if track.alone < moment else 5 * moment
        return min(track.age - track.missing, moment)

    def _predict(self, track: Track, blobs: list[Sighting]) -> None:
        """People and things at rest keep their places under cover. The rest keep their courses."""
        since, site = min(track.unseen, LONGEST_STEP), self.site
        track.age, track.rest = self._later(track.age), self._later(track.rest)
        track.unseen, track.missing = self._later(track.unseen), self._later(track.missing)
        if not track.placed and (not track.stature or track.rest - track.unseen < site.second):
            until = since + self.elapsed
            dx, dy = (quotient(v * until, ONE) - quotient(v * since, ONE) for v in track.speed)
            track.box = moved_within(track.box, dx, dy, site.frame)
        elif self.watchdog.is_dark or any(map(track.is_under, blobs)):
            track.missing = 0

    def _gather(self, thing: Track, free: list[Sighting]) -> list[Sighting]:
        """A thing is the blobs in its outline, which may stretch. Gives the other blobs."""

        def is_inside(blob: Sighting) -> bool:
            excess = overhang(blob.box, thing.anchor) - self.site.slack(thing.anchor)
            is_alike = 2 * blob.area <= 3 * thing.placed and is_short(blob.box, thing.stature)
            return excess <= thing.anchor.extent // 2 * (is_alike and thing.is_under(blob))

        inside = list(filter(is_inside, free))
        if not inside or 3 * (whole := reduce(Sighting.joined, inside)).area < thing.placed:
            return free
        if thing.reported is Event.REMOVED and whole.edges >= whole.box.height:
            thing.missing = _FOREVER  # Something new is there.
            return free
        thing.see(whole, self.site)
        return [blob for blob in free if blob not in inside]

    def _stacked(self, pieces: list[Sighting]) -> list[Sighting]:
        """Joins pieces that lie one above the other, as those of a camouflaged person do."""
        wholes: list[Sighting] = []
        for piece in pieces:
            if other := next((each for each in wholes if self._is_split(each, piece)), None):
                wholes[wholes.index(other)] = other.joined(piece)
            else:
                wholes.append(piece)
        return wholes

    def _is_split(self, a: Sighting, b: Sighting) -> bool:
        """They are close and clear, or together they fit where a walker is expected."""
        (box, area, _), apart = a.joined(b), gap(a.box, b.box)
        if 4 * apart > box.height or not is_above(a.box, b.box):
            return False
        is_close = 8 * apart <= box.height <= 4 * area // box.width and min(a.edges, b.edges) > 0
        return is_close or any(track.is_expected_at(box, self.site) for track in self.tracks)

    def _match(self, blobs: list[Sighting]) -> None:
        """Each track picks a blob. Walkers who share one keep their sizes and courses inside it."""
        suitors: list[list[Track]] = [[] for _ in blobs]
        for t in self.tracks:
            near = [b for b in blobs if _may_become(t, b) or (t.walker and t.is_under(b))]
            if near and not t.placed:
                suitors[blobs.index(min(near, key=lambda blob: _cost(t, blob)))].append(t)
        born = []
        for blob, tracks in zip(blobs, suitors, strict=True):
            if len(group := [t for t in tracks if _is_member(t, blob)]) > 1:
                for track in group:
                    track.move(moved_within(track.box, 0, 0, blob.box), 1, self.site)
                    track.missing = 0
            elif heirs := [t for t in tracks if _may_become(t, blob)]:
                min(heirs, key=lambda track: _cost(track, blob)).see(blob, self.site)
            else:
                born.append(blob)
        for blob in born:
            self._admit(*blob)

    def _admit(self, box: Box, area: int, edges: int) -> None:
        """In a full table the smallest track makes way, unless it may be luggage."""
        track = Track(box, box, box, area, edges * ONE)
        if not self.site.needs_carrier:
            track.stature = 2 * box.height
        if len(self.tracks) < MAX_TRACKS:
            self.tracks.append(track)
            return
        self.untracked_blobs += 1
        if spare := [t for t in self.tracks if t.area < area and (not t.placed or t.is_ghost)]:
            self.tracks[self.tracks.index(min(spare, key=lambda t: t.area))] = track

    def _classify(self, track: Track) -> None:
        """Until it settles it takes the stature of whoever is near, or of a thing that it was."""
        box, second = track.box, self.site.second
        if not track.id and 4 * track.age >= second:
            self.last_id = track.id = self.last_id % _FOREVER + 1
        if track.rest >= second:
            if track.stature and not track.is_somebody:
                track.placed, track.anchor = track.area, box
            return
        for other in self.tracks:
            stature = other.stature - max(other.box.y1 - box.y1, 0) // 2  # Lower feet are nearer.
            reach = stature // (4 if track.walker else 2) if other.is_somebody else 0
            is_related = other is not track and stature > 0 and (other.is_somebody or not track.age)
            if not is_related or gap(other.box, box) > reach:
                continue
            if other.is_somebody and other.id:
                track.owner = other.id if track.owner in (0, other.id) else NOBODY
            is_taller = other.box.height > box.height and is_short(box, max(stature, track.stature))
            if not other.is_somebody or (is_taller and not other.missing):
                track.walker, track.origin = False, box
            if not track.walker and box.height <= 2 * stature:
                track.stature = max(track.stature, stature, box.height)

    def _judge(self, track: Track) -> TrackedObject:
        state, event, wait = State.STATIC, Event.NONE, Wait.NOTHING
        if track.placed:
            self._keep_company(track)
            if not (wait := self._wait(track)) and not track.reported:
                track.reported = Event.REMOVED if track.is_ghost else Event.UNATTENDED
                track.announced = not any(self._are_one(track, other) for other in self.tracks)
                event = track.reported if track.announced else Event.NONE
            if not wait:
                state = State.REMOVED if track.reported is Event.REMOVED else State.UNATTENDED
            has_gone = track.missing > self._patience(track) and track.rest <= self.site.hold
            if has_gone and track.announced and track.reported is Event.UNATTENDED:
                event = Event.RECLAIMED
        elif 2 * track.rest < self.site.second:
            state = State.MOVING
        else:
            wait = Wait.SIZE if track.is_somebody else Wait.TIME if track.stature else Wait.CARRIER
        return TrackedObject(track.id, track.box, track.area, state, track.rest, event, wait)

    def _keep_company(self, thing: Track) -> None:
        """Ids only refine this: an owner who is beyond doubt starts `left` early, or stops it."""
        second, whole = self.site.second, thing.box
        is_attended = is_owned = is_deserted = False
        for other in self.tracks:
            if other is thing or not other.stature or 2 * other.missing > second:
                continue
            apart = 2 * max(gap(other.figure, thing.box), 0)
            if apart <= thing.stature and other.is_piece_of(thing, self.site):
                whole = union(whole, other.box)
            apart += between(other.box.y1 - thing.box.y1, 0, other.stature // 2)  # It is in front.
            is_near = other.is_somebody and apart <= other.stature
            is_attended = is_attended or (is_near and 2 * other.area >= thing.area)
            if other.is_somebody and other.id == thing.owner != 0:
                is_owned, is_deserted = is_near, 2 * apart > 3 * other.stature
                is_leaving = not is_near and overhang(other.box, self.site.frame) >= 0
                if is_leaving or other.unseen > other.missing or 2 * other.unseen > second:
                    thing.owner = NOBODY
        is_part = whole != thing.box and not is_short(whole, thing.stature)
        if is_attended or is_part or not thing.unseen:
            thing.alone = 0 if is_attended or is_part else self._later(thing.alone)
        if is_owned or thing.left or thing.alone >= second or (is_deserted and not is_part):
            thing.left = 0 if is_owned else self._later(thing.left)

    def _wait(self, thing: Track) -> Wait:
        """Once it is abandoned, company and cover can delay the alarm but not cancel it."""
        site = self.site
        if not site.watches(thing.box):
            return Wait.ZONE
        if thing.is_faint(site):
            return Wait.OUTLINE
        can_wait = thing.left < 2 * site.unattended or thing.missing or thing.reported
        if (can_wait or thing.is_ghost) and (thing.unseen or 2 * thing.alone < site.second):
            return Wait.VIEW if thing.unseen else Wait.SOLITUDE
        due = 2 * site.second if thing.is_ghost else site.unattended
        return Wait.TIME if thing.rest < due else Wait.NOTHING

    def _are_one(self, thing: Track, other: Track) -> bool:
        """Pieces share an alarm if they overlap, or came at one time and lie close together."""
        apart, both = gap(other.anchor, thing.anchor), union(other.anchor, thing.anchor)
        is_close = 4 * apart <= both.extent + 8 * self.site.binning
        is_piece = apart < 0 or (is_close and abs(other.rest - thing.rest) < 3 * self.site.second)
        return is_piece and other.announced and other.reported is thing.reported


def _may_become(track: Track, blob: Sighting) -> bool:
    """A leap in height is a split or a merger."""
    low, high = sorted((track.box.height, blob.box.height))
    return 4 * high <= 7 * low and 4 * gap(track.box, blob.box) <= track.box.extent


def _is_member(track: Track, blob: Sighting) -> bool:
    """Of a group. The blob is more than this walker, who is more than a scrap of it."""
    is_share = 8 * blob.area > 9 * track.area and 5 * track.box.height >= 2 * blob.box.height
    return is_share and track.walker and track.id > 0 and track.is_under(blob)


def _cost(track: Track, blob: Sighting) -> int:
    unlikeness = sum(abs(a - b) for a, b in zip(track.box, blob.box, strict=True))
    return unlikeness + (0 if track.id else blob.box.extent)
