"""A pixel's surroundings in a raster stream, at any lane count.

Each block takes a frame's beats with gaps of any length, cannot be stalled, and gives one beat out
for each beat in. After the frame's last beat it flushes itself, a beat for each clock that `room`
is high. `latency` bounds the beats that may still come out once beats in and `room` have stopped.
`geometry` is steady, and a frame is out before the next comes in.
"""

from collections.abc import Sequence
from functools import reduce
from operator import or_
from typing import Any

from amaranth.hdl import Cat, Module, Mux, ShapeLike, Signal, Value
from amaranth.lib import data, stream
from amaranth.lib.wiring import In, Out
from amaranth.utils import ceil_log2

from ...spec.frames import MIN_SIZE
from .. import layouts
from ..config import CoreConfig
from .component import Component
from .deep_ram import DeepRam
from .line_scan import LineScan
from .pipeline import flow, stage


def beats(cell: ShapeLike, cells: int) -> stream.Signature:
    """Neighbouring cells of a line, the leftmost first."""
    return flow(data.StructLayout({"tag": layouts.TAG, "cells": data.ArrayLayout(cell, cells)}))


def forward(m: Module, source: Any, sink: Any, cells: Sequence[Any], clocks: int) -> None:
    """Drive `sink` with `cells`, which took `clocks` to work out from the beat on `source`."""
    m.d.comb += [
        sink.valid.eq(stage(m, source.valid, clocks, reset=True)),
        sink.p.tag.eq(stage(m, source.p.tag, clocks)),
        *(port.eq(cell) for port, cell in zip(sink.p.cells, cells, strict=True)),
    ]


def total(m: Module, values: Sequence[Value], most: int) -> Value:
    """The sum of values that are at most `most` each, `ceil_log2(len(values))` clocks later."""
    clocks = ceil_log2(len(values))
    if not clocks:
        return values[0]
    half = 1 << clocks - 1
    first, rest = total(m, values[:half], most), total(m, values[half:], most)
    rest = stage(m, rest, clocks - 1 - ceil_log2(len(values) - half))
    return stage(m, (first + rest)[: (most * len(values)).bit_length()])


class Lagging(Component):
    """Base of the blocks that look ahead, and so lag their input and have to flush."""

    def __init__(
        self, config: CoreConfig, i: stream.Signature, o: stream.Signature, **others: Any
    ) -> None:
        self.config = config
        geometry = In(layouts.geometry(config))
        super().__init__({"i": In(i), "o": Out(o), "room": In(1), "geometry": geometry, **others})

    def adopt(self, m: Module, **blocks: Any) -> None:
        """Adds other lagging blocks as submodules, with this one's `room` and `geometry`."""
        for name, block in blocks.items():
            m.submodules[name] = block
            m.d.comb += [block.room.eq(self.room), block.geometry.eq(self.geometry)]


class LineBuffer(Lagging):
    """Turns each cell's `value` into the `column` of `2 * radius + 1` round it, the top one first.

    The frame's top and bottom rows repeat. A cell's `carry` is only delayed, by `radius` lines.
    """

    latency = LineScan.LATENCY + DeepRam.LATENCY + 1

    def __init__(self, config: CoreConfig, *, bits: int, radius: int, carry_bits: int = 0) -> None:
        self._radius = radius
        cell = data.StructLayout({"value": bits, "carry": carry_bits})
        column = data.StructLayout(
            {"column": data.ArrayLayout(bits, 2 * radius + 1), "carry": carry_bits}
        )
        history = data.StructLayout(
            {
                "values": data.ArrayLayout(bits, 2 * radius),
                "carries": data.ArrayLayout(carry_bits, radius),
            }
        )
        self._word = data.ArrayLayout(history, config.lanes)  # The lines above, the oldest first.
        super().__init__(config, beats(cell, config.lanes), beats(column, config.lanes))

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.scan = scan = LineScan(self.geometry.last_column.shape(), self._radius)
        m.d.comb += [
            scan.beat.eq(self.i.valid),
            scan.last.eq(self.i.p.tag.last),
            scan.room.eq(self.room),
            scan.last_column.eq(self.geometry.last_column),
        ]
        place = stage(m, scan.place, DeepRam.LATENCY)
        m.d.sync += [
            self.o.valid.eq(stage(m, scan.step, DeepRam.LATENCY, reset=True) & place.filled),
            self.o.p.tag.eq(place.tag),
        ]

        new_word: Any = Signal(self._word)
        old_word: Any = self._word(self._exchange(m, scan, Value.cast(new_word)))
        cells = stage(m, self.i.p.cells, LineScan.LATENCY + DeepRam.LATENCY)
        for cell, old, new, out in zip(cells, old_word, new_word, self.o.p.cells, strict=True):
            rows = [Mux(place.top, cell.value, value) for value in old.values]
            rows.append(Mux(place.below, old.values[-1], cell.value))
            m.d.comb += [
                new.values.eq(Cat(rows[1:])),
                new.carries.eq(Cat(*list(old.carries)[1:], cell.carry)),
            ]
            m.d.sync += [out.column.eq(Cat(rows)), out.carry.eq(old.carries[0])]
        return m

    def _exchange(self, m: Module, scan: LineScan, new: Value) -> Value:
        """Reads a column's word, and writes `new` in its place on the clock that it arrives."""
        config = self.config
        depth = config.beats_per_line(config.max_width)
        m.submodules.ram = ram = DeepRam(width=len(new), depth=depth)
        m.d.comb += [
            ram.read_address.eq(scan.column),
            ram.write.eq(stage(m, scan.step, DeepRam.LATENCY, reset=True)),
            ram.write_address.eq(stage(m, scan.column, DeepRam.LATENCY)),
            ram.write_data.eq(new),
        ]
        # A line can be so short that its word is wanted again before it has been written.
        old = ram.read_data
        for gap in range(config.beats_per_line(MIN_SIZE.width), DeepRam.LATENCY + 1):
            same_column = stage(m, scan.column, gap) == scan.column
            is_stale = stage(m, scan.step, gap, reset=True) & same_column
            old = Mux(stage(m, is_stale, DeepRam.LATENCY), stage(m, new, gap), old)
        return old


class Neighbours(Lagging):
    """Widens each beat by `left` and `right` cells, so that lane 0 is cell `left`.

    Past a line's ends, its edge cells repeat if `repeat` is set. Otherwise they are undefined.
    """

    def __init__(
        self, config: CoreConfig, cell: ShapeLike, *, left: int, right: int, repeat: bool = False
    ) -> None:
        lanes = config.lanes
        self._left, self._repeat = left, repeat
        self._behind, self._ahead = -(-left // lanes), -(-right // lanes)
        self._fills = repeat and lanes > 1
        self.latency = 2 + self._fills + repeat
        super().__init__(config, beats(cell, lanes), beats(cell, left + lanes + right))

    def elaborate(self, platform: object) -> Module:
        m = Module()
        # The control is a clock ahead of the beats, so that their enable comes from a register.
        valid = stage(m, self.i.valid, self._fills, reset=True)
        is_last = stage(m, self.i.p.tag.last, self._fills)
        is_real = Signal(1 + self._ahead)  # From the centre on.
        flushing = Signal()
        moves = valid | flushing & self.room
        with m.If(moves):
            m.d.sync += [
                is_real.eq(Cat(is_real[1:], valid)),
                # It is over when this step brings the last beat to the centre.
                flushing.eq(Mux(valid, is_last, is_real[2:3].any())),
            ]
        step = stage(m, moves, reset=True)
        centred = stage(m, step & is_real[0], reset=True)

        # A shift register of beats, the oldest first.
        beat = self._fill_tail(m) if self._fills else stage(m, self.i.p)
        count = self._behind + 1 + self._ahead
        held: list[Any] = [
            Signal(beat.shape(), name=f"beat_{n}", reset_less=True) for n in range(count)
        ]
        with m.If(step):
            m.d.sync += [old.eq(new) for old, new in zip(held, [*held[1:], beat], strict=True)]

        cells = [[Value.cast(cell) for cell in each.cells] for each in held]
        if self._repeat:
            tags = [each.tag for each in held]
            self._repeat_first(m, cells, tags, step)
            self._repeat_last(m, cells, tags, stage(m, moves & is_real[-1], name="real_step"))
        row = [cell for each in cells for cell in each]
        strip = row[self._behind * self.config.lanes - self._left :][: len(self.o.p.cells)]
        m.d["sync" if self._repeat else "comb"] += [
            self.o.valid.eq(centred),
            self.o.p.tag.eq(held[self._behind].tag),
            self.o.p.cells.eq(Cat(strip)),
        ]
        return m

    def _fill_tail(self, m: Module) -> Any:
        """The input two clocks later, with a line's last cell in the lanes that follow it."""
        cells, tail = [Value.cast(cell) for cell in self.i.p.cells], self.geometry.tail
        is_last = stage(m, tail & ~(tail >> 1))
        chosen = (Mux(is_last[lane], cell, 0) for lane, cell in enumerate(cells[:-1]))
        last = stage(m, reduce(or_, chosen))
        is_beyond = stage(m, Mux(self.i.p.tag.line_end, ~tail, 0))
        beat = stage(m, self.i.p, 2)
        for lane in range(1, len(cells)):
            with m.If(is_beyond[lane]):
                m.d.sync += beat.cells[lane].eq(last)
        return beat

    def _repeat_first(
        self, m: Module, cells: list[list[Value]], tags: list[Any], step: Any
    ) -> None:
        """Puts the line's first cell in place of those before it."""
        centre = self._behind
        first = Signal(len(cells[0][0]), reset_less=True)
        with m.If(step & (tags[centre + 1].first | tags[centre].line_end)):
            m.d.sync += first.eq(cells[centre + 1][0])
        outside = 0
        for n in reversed(range(centre)):
            outside |= tags[n + 1].first | tags[n].line_end
            cells[n] = [Mux(outside, first, cell) for cell in cells[n]]

    def _repeat_last(self, m: Module, cells: list[list[Value]], tags: list[Any], step: Any) -> None:
        """Puts its last in place of those after it. Only one line can end in so few beats."""
        assert self._ahead <= self.config.beats_per_line(MIN_SIZE.width)
        last = Signal(len(cells[0][0]), reset_less=True)
        with m.If(step & tags[-1].line_end):
            m.d.sync += last.eq(cells[-1][-1])
        outside = 0
        for n in range(self._behind + 1, len(cells)):
            outside |= tags[n - 1].line_end
            cells[n] = [Mux(outside, last, cell) for cell in cells[n]]
