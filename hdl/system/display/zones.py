"""The outlines of the user's zones, which are fixed when the system is built."""

from enum import IntEnum
from typing import Any

import numpy as np
from amaranth.hdl import Cat, Module, Shape
from amaranth.lib import memory
from amaranth.lib.wiring import In, Out
from amaranth.utils import ceil_log2

from ....spec.frames import Image
from ....spec.site import Site, Tiles
from ....spec.zones import Action
from ...lib.component import Component
from .timing import scan_signature
from .view import View


class Outline(IntEnum):
    NONE = 0
    WATCHED = 1
    IGNORED = 2


def outlines(site: Site, view: View) -> Image:
    """An `Outline` for each stored pixel. Polygons and masks are the tiles that they became."""
    y, x = (np.arange(n) << view.shrink for n in view.stored.shape)
    picture = np.zeros(view.stored.shape, np.uint8)
    for kind, boxes, tiles in (
        (Outline.WATCHED, site.zones, site.watched),
        (Outline.IGNORED, site.ignore_zones, site.drawn == Action.IGNORED),
    ):
        for box in boxes:
            rows, columns = (y >= box.y0) & (y <= box.y1), (x >= box.x0) & (x <= box.x1)
            picture[_edge(np.outer(rows, columns))] = kind
        if tiles is not None:
            picture[_edge(tiles[np.ix_(y // site.tile.height, x // site.tile.width)])] = kind
    return picture


def _edge(area: Tiles) -> Tiles:
    around = np.pad(area, 1)
    return area & ~(around[:-2, 1:-1] & around[2:, 1:-1] & around[1:-1, :-2] & around[1:-1, 2:])


class ZoneOverlay(Component):
    """A ROM of the outlines. Few of their rows differ, and few of their columns, so it holds each
    once, and two more tables say which is where."""

    LATENCY = 2

    def __init__(self, site: Site, view: View) -> None:
        self._picture = outlines(site, view)
        super().__init__({"scan": In(scan_signature(view)), "outline": Out(Outline)})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        if not self._picture.any():
            return m

        def look_up(name: str, table: Any, bits: int, address: Any) -> Any:
            words = table.ravel().tolist()
            m.submodules[name] = rom = memory.Memory(shape=bits, depth=len(words), init=words)
            port = rom.read_port()
            m.d.comb += port.addr.eq(address)
            return port.data

        cells, places = self._picture, []
        for axis, name in ((1, "column"), (0, "row")):
            cells, which = np.unique(cells, axis=axis, return_inverse=True)
            bits = max(ceil_log2(cells.shape[axis]), 1)
            places.append(look_up(f"{name}s", which, bits, getattr(self.scan, name)))
        cells = np.pad(cells, ((0, 0), (0, (1 << len(places[0])) - cells.shape[1])))
        m.d.comb += self.outline.eq(look_up("cells", cells, Shape.cast(Outline).width, Cat(places)))
        return m
