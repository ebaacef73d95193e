"""What the tracker takes and gives. firmware/tracker.h declares the same."""

from collections.abc import Iterable
from enum import IntEnum
from typing import NamedTuple

MAX_TRACKS = 32
MAX_ZONES = 8


class Box(NamedTuple):
    """Inclusive."""

    x0: int
    y0: int
    x1: int
    y1: int

    @property
    def width(self) -> int:
        return self.x1 - self.x0 + 1

    @property
    def height(self) -> int:
        return self.y1 - self.y0 + 1

    @property
    def extent(self) -> int:
        return max(self.width, self.height)

    @property
    def girth(self) -> int:
        return min(self.width, self.height)

    @property
    def centre(self) -> tuple[int, int]:
        return (self.x0 + self.x1) // 2, (self.y0 + self.y1) // 2

    def is_centred_in(self, boxes: Iterable["Box"]) -> bool:
        x, y = self.centre
        return any(x0 <= x <= x1 and y0 <= y <= y1 for x0, y0, x1, y1 in boxes)


class _Word(IntEnum):
    def __str__(self) -> str:
        return self.name.lower()


class State(_Word):
    MOVING = 0
    STATIC = 1
    UNATTENDED = 2
    REMOVED = 3


class Event(_Word):
    NONE = 0
    UNATTENDED = 1
    REMOVED = 2
    RECLAIMED = 3


class Wait(_Word):
    """What keeps an object at rest from raising an alarm: the first of these that holds."""

    NOTHING = 0
    CARRIER = 1  # Nobody was seen to bring it.
    SIZE = 2  # It is taken for somebody.
    ZONE = 3
    OUTLINE = 4  # It is too faint or restless to be a thing.
    VIEW = 5  # It is hidden.
    SOLITUDE = 6  # Somebody is near.
    TIME = 7


class Blindness(_Word):
    NONE = 0
    COVERED = 1  # The picture is black, or has lost its detail.
    DAZZLED = 2
    FROZEN = 3
    FLOODED = 4  # Most of the frame is foreground, or the scene never stops changing.


class TrackedObject(NamedTuple):
    id: int  # From 1, in order of appearance.
    box: Box
    area: int
    state: State
    rest_frames: int  # Since it last moved.
    event: Event = Event.NONE
    waiting_for: Wait = Wait.NOTHING

    @property
    def alarm(self) -> bool:
        """True in the one frame that first finds it unattended, or removed."""
        return self.event in (Event.UNATTENDED, Event.REMOVED)
