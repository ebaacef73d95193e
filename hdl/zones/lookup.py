"""Finds each beat's tile in the zone map."""

from typing import Any

from amaranth.hdl import Cat, Module, Mux, Signal
from amaranth.lib.wiring import In, Out
from amaranth.utils import exact_log2

from ...spec.zones import GRID, LEAST_TILE, TILES_PER_WORD, ZONE, ZONE_WORDS
from .. import layouts
from ..config import CoreConfig
from ..lib.component import Component
from ..lib.pipeline import stage
from ..lib.ram import Ram
from .zone_ram import ZONE_UPDATE


class ZoneLookup(Component):
    """Follows a frame's beats, with a copy of the map that changes only as a frame starts."""

    LATENCY = Ram.LATENCY

    def __init__(self, config: CoreConfig) -> None:
        self._lanes = config.lanes
        super().__init__(
            {
                "update": In(ZONE_UPDATE),
                "geometry": In(layouts.geometry(config)),
                "step": In(1),  # A beat passes.
                "tag": In(layouts.TAG),  # That beat's.
                # Its tile's code, `LATENCY` clocks later. It is not registered.
                "zone": Out(layouts.struct(ZONE)),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m, lanes, tag = Module(), self._lanes, self.tag
        last_column = self.geometry.last_column
        last_row = stage(m, (self.geometry.rows - 1)[: len(self.geometry.rows)])
        column = _count_tiles(
            m, self.step, tag.line_end, last_column, GRID.width, LEAST_TILE // lanes
        )
        row = _count_tiles(m, self.step & tag.line_end, tag.last, last_row, GRID.height, LEAST_TILE)

        m.submodules.ram = ram = Ram(width=32, depth=ZONE_WORDS)
        in_word = exact_log2(TILES_PER_WORD)
        place = stage(m, column[:in_word], Ram.LATENCY)
        m.d.comb += [
            ram.write.eq(self.update.valid),
            ram.write_address.eq(self.update.p.index),
            ram.write_data.eq(self.update.p.word),
            ram.read_address.eq(Cat(column[in_word:], row)),
            self.zone.eq(ram.read_data.word_select(place, self.zone.shape().size)),
        ]
        return m


def _count_tiles(m: Module, step: Any, restart: Any, last: Any, tiles: int, least: int) -> Signal:
    """The tile of the next step along one axis, whose steps are numbered from 0 to `last`.

    A tile is the least power of two of steps, from `least` on, with which `tiles` cover the axis.
    """
    fixed, scaled = exact_log2(least), last[exact_log2(tiles * least) :]
    mask = Cat(*[1] * fixed, stage(m, Cat(scaled[bit:].any() for bit in range(len(scaled)))))
    tile = Signal(range(tiles))
    within = Signal(len(mask))
    ends_tile = (within | ~mask).all()
    with m.If(step):
        m.d.sync += [
            within.eq(Mux(restart, 0, within + 1)),
            tile.eq(Mux(restart, 0, Mux(ends_tile, tile + 1, tile))),
        ]
    return tile
