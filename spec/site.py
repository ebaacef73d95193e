"""The user's zones on frames of one size, as the core and the tracker take them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .binning import grid_size
from .frames import Size
from .parameters import Parameters
from .parameters import objects as declared
from .parameters.objects import Polygon, check_zones, unattended_frames
from .tracks import Box
from .zones import GRID, Action, Sensitivity, ZoneMap, free_zones, tile_size, zone_code

_SAMPLES = 8  # Each way, in a tile.
_HOLD_SECONDS = 1800
_LONGEST = 1 << 28

Tiles = NDArray[np.bool_]


class Site(NamedTuple):
    """What the tracker is set up with. Times are in frames."""

    size: Size
    binning: int
    second: int  # At least 4, so that its parts are whole frames.
    unattended: int
    hold: int  # How long anything is kept from being absorbed.
    needs_carrier: bool
    zones: tuple[Box, ...]
    ignore_zones: tuple[Box, ...]
    watched: Tiles | None  # Those that the polygons of `zones` touch, if there are any.
    drawn: ZoneMap  # All but the boxes of `ignore_zones`.

    @property
    def frame(self) -> Box:
        return Box(0, 0, self.size.width - 1, self.size.height - 1)

    def slack(self, box: Box) -> int:
        """How far an edge may wander while the object stays put."""
        return box.girth // 8 + 2 * self.binning

    def watches(self, box: Box) -> bool:
        if self.watched is None:
            return not self.zones or box.is_centred_in(self.zones)
        column, row = self.tile_at(*box.centre)
        return bool(self.watched[row, column]) or box.is_centred_in(self.zones)

    def tile_at(self, x: int, y: int) -> tuple[int, int]:
        """The column and row of the tile that is nearest this pixel."""
        (width, height), (across, down) = self.tile, grid_size(self.size, self.binning)
        x, y = min(x, across * self.binning - 1), min(y, down * self.binning - 1)
        return max(x, 0) // width, max(y, 0) // height

    @property
    def tile(self) -> Size:
        """In the input's pixels."""
        return Size(*(n * self.binning for n in tile_size(grid_size(self.size, self.binning))))

    @property
    def zone_map(self) -> ZoneMap:
        """With the tiles that lie wholly in a box to ignore. The frame's edge may cut a tile."""
        codes, (width, height) = self.drawn.copy(), self.tile
        for x0, y0, x1, y1 in self.ignore_zones:
            right = (x1 + (width if x1 == self.size.width - 1 else 1)) // width
            bottom = (y1 + (height if y1 == self.size.height - 1 else 1)) // height
            codes[-(-y0 // height) : bottom, -(-x0 // width) : right] |= zone_code(Action.IGNORED)
        return codes


def draw_site(parameters: Parameters, size: Size) -> Site:
    check_zones(parameters, size)
    due, fps = min(unattended_frames(parameters), _LONGEST), parameters["fps"]
    site = Site(
        size,
        parameters.for_size(size)["binning"],
        second=max(round(fps), 4),
        unattended=due,
        hold=min(round(_HOLD_SECONDS * fps), _LONGEST) + due,
        needs_carrier=parameters["needs_carrier"],
        zones=scaled_boxes(parameters, "zones", size),
        ignore_zones=scaled_boxes(parameters, "ignore_zones", size),
        watched=None,
        drawn=free_zones(),
    )
    # Points spread over each tile, as shares of the frame.
    x, y = (
        np.minimum((np.arange(count * _SAMPLES) + 0.5) * step / _SAMPLES, side - 0.5) / side
        for count, step, side in zip(GRID, site.tile, size, strict=True)
    )
    width, height = parameters["zone_size"] or size

    def share(zones: list[Box | Polygon], mark: str = "") -> NDArray[np.floating]:
        """Of each tile, in those zones or under that mark of the mask."""
        inside = np.zeros((len(y), len(x)), bool)
        for zone in zones:
            inside |= _contains(corners(zone), x * width, y[:, None] * height)
        if mark and parameters["mask"]:
            marked = np.array(list(map(list, parameters["mask"]))) == mark
            rows, columns = marked.shape
            inside |= marked[np.ix_((y * rows).astype(int), (x * columns).astype(int))]
        return inside.reshape(GRID.height, _SAMPLES, GRID.width, _SAMPLES).mean((1, 3))

    def polygons(name: str) -> list[Box | Polygon]:
        return [zone for zone in parameters[name] if not isinstance(zone, Box)]

    for name, mark, sensitivity in (
        ("low_sensitivity_zones", declared.MASK_LOW, Sensitivity.LOW),
        ("high_sensitivity_zones", declared.MASK_HIGH, Sensitivity.HIGH),
    ):
        site.drawn[share(parameters[name], mark) >= 0.5] = zone_code(Action.FREE, sensitivity)
    ignored = share(polygons("ignore_zones"), declared.MASK_IGNORED) > 0.5
    site.drawn[ignored] = zone_code(Action.IGNORED)
    return site._replace(watched=share(polygons("zones")) > 0) if polygons("zones") else site


def scaled_boxes(parameters: Parameters, name: str, size: Size) -> tuple[Box, ...]:
    """Rounded outwards, so that none vanishes."""
    (width, height), (w, h) = size, parameters["zone_size"] or size
    boxes = (zone for zone in parameters[name] if isinstance(zone, Box))
    return tuple(
        Box(
            x0 * width // w,
            y0 * height // h,
            (x1 * width + width - 1) // w,
            (y1 * height + height - 1) // h,
        )
        for x0, y0, x1, y1 in boxes
    )


def corners(zone: Box | Polygon) -> Polygon:
    if not isinstance(zone, Box):
        return zone
    x0, y0, x1, y1 = zone.x0, zone.y0, zone.x1 + 1, zone.y1 + 1
    return (x0, y0), (x1, y0), (x1, y1), (x0, y1)


def _contains(polygon: Polygon, x: NDArray[np.floating], y: NDArray[np.floating]) -> Tiles:
    """By the even-odd rule."""
    inside = np.zeros(np.broadcast_shapes(x.shape, y.shape), bool)
    for (x0, y0), (x1, y1) in zip(polygon, (*polygon[1:], polygon[0]), strict=True):
        if y0 != y1:
            inside ^= ((y < y0) != (y < y1)) & (x < x0 + (y - y0) * (x1 - x0) / (y1 - y0))
    return inside
