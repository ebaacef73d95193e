"""Zones, boxes, ids and alarms, drawn on the overlay's YUV planes: far cheaper than through RGB."""

from collections import deque
from functools import lru_cache

import av
import numpy as np
import PIL.Image
import PIL.ImageDraw
import PIL.ImageFont

from ...spec.frames import Image
from ...spec.site import Site, Tiles
from ...spec.tracks import Box, State
from ...spec.zones import Action
from ..media.planes import plane_array
from ..media.timecode import timecode
from .writer import Frame, Target

Colour = tuple[int, int, int]
"""Y, Cb and Cr, at limited range."""

COLOURS: dict[State, Colour] = {
    State.MOVING: (150, 80, 60),  # Green.
    State.STATIC: (200, 40, 150),  # Yellow.
    State.UNATTENDED: (110, 100, 220),  # Red.
    State.REMOVED: (170, 160, 40),  # Cyan.
}
ZONE: Colour = (110, 200, 100)  # Blue.
IGNORE_ZONE: Colour = (110, 190, 180)  # Purple.
_BLACK = 16
_BANNERS, _BANNER_SECONDS = 3, 5


class Annotator:
    """For a picture of two panels, each a frame scaled by `zoom`."""

    def __init__(self, target: Target, zoom: float) -> None:
        self._zoom, self._zones = zoom, _zone_outlines(target.site) if target.site else ()
        self._panel = round(target.size.width * zoom)
        height = round(target.size.height * zoom)
        self._stroke, self._font_size = 1 + height // 400, max(height // 28, 10)
        self._banners: deque[tuple[float, str, Colour]] = deque(maxlen=_BANNERS)

    def draw(self, video: av.VideoFrame, frame: Frame) -> None:
        planes = list(map(plane_array, video.planes))
        for zones, colour in self._zones:
            for zone in zones:
                self._outline(planes, zone, colour)

        now = frame.seconds
        for found in sorted(frame.result.objects, key=lambda each: each.state):  # Alarms on top.
            colour = COLOURS[found.state]
            x, y = self._outline(planes, found.box, colour)
            is_notable = found.state in (State.UNATTENDED, State.REMOVED)
            label = _lettering(
                f"{found.id} {found.state}" if is_notable else f"{found.id}", self._font_size
            )
            _stamp(planes, label, x, y - len(label), colour)
            if found.alarm:
                text = f"{timecode(now)} object {found.id} {found.state}"
                self._banners.append((now, text, colour))

        if frame.result.went_blind:
            text = f"{timecode(now)} blind: {frame.result.blindness}"
            self._banners.append((now, text, COLOURS[State.UNATTENDED]))

        y = 0
        for since, text, colour in self._banners:
            if now - since < _BANNER_SECONDS:
                label = _lettering(text, self._font_size)
                _stamp(planes, label, self._panel, y, colour)
                y += len(label)

    def _outline(self, planes: list[Image], box: Box, colour: Colour) -> tuple[int, int]:
        """On both panels. Gives the top left corner on the first."""
        x0, y0, x1, y1 = (round(n * self._zoom) for n in (box.x0, box.y0, box.x1 + 1, box.y1 + 1))
        for left, right in ((x0, x1), (x0 + self._panel, x1 + self._panel)):
            for y in (y0, y1 - self._stroke):
                _fill(planes, left, y, right - left, self._stroke, colour)
            for x in (left, right - self._stroke):
                _fill(planes, x, y0, self._stroke, y1 - y0, colour)
        return x0, y0


def _zone_outlines(site: Site) -> tuple[tuple[list[Box], Colour], ...]:
    """Polygons and masks are shown as the tiles that they became."""
    watched = [] if site.watched is None else _borders(site.watched, site)
    ignored = _borders(site.drawn == Action.IGNORED, site)
    return ([*site.zones, *watched], ZONE), ([*site.ignore_zones, *ignored], IGNORE_ZONE)


def _borders(tiles: Tiles, site: Site) -> list[Box]:
    """A line wherever a tile differs from the one above it, or from the one to its left."""
    (width, height), right, bottom = site.tile, site.size.width - 1, site.size.height - 1
    lines = []
    for axis in (0, 1):
        for row, column in np.argwhere(
            np.diff(tiles, axis=axis, prepend=tiles.take([0], axis))
        ).tolist():
            x, y = column * width, row * height
            far = (x, min(y + height - 1, bottom)) if axis else (min(x + width - 1, right), y)
            if x <= right and y <= bottom:
                lines.append(Box(x, y, *far))
    return lines


def _fill(planes: list[Image], x: int, y: int, width: int, height: int, colour: Colour) -> None:
    planes[0][y : y + height, x : x + width] = colour[0]
    for plane, level in zip(planes[1:], colour[1:], strict=True):
        plane[y // 2 : (y + height + 1) // 2, x // 2 : (x + width + 1) // 2] = level


def _stamp(planes: list[Image], ink: Image, x: int, y: int, colour: Colour) -> None:
    """Black on the colour, moved into the picture, and cut if it is larger."""
    luma = planes[0]
    ink = ink[: luma.shape[0], : luma.shape[1]]
    height, width = ink.shape
    x, y = min(x, luma.shape[1] - width), max(min(y, luma.shape[0] - height), 0)
    _fill(planes, x, y, width, height, colour)
    luma[y : y + height, x : x + width] = colour[0] - ink * ((colour[0] - _BLACK) / 255)


@lru_cache(256)
def _lettering(text: str, size: int) -> Image:
    font = PIL.ImageFont.load_default(size)
    picture = PIL.Image.new("L", (round(font.getlength(text)) + 4, size + size // 4 + 1))
    PIL.ImageDraw.Draw(picture).text((2, 0), text, 255, font)
    return np.asarray(picture)
