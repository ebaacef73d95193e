"""The clean-up filter: 3x3 morphology on the foreground."""

from amaranth.hdl import Cat, Module, Mux, Signal
from amaranth.lib import data
from amaranth.lib.wiring import In, Out

from ...spec.frames import PixelClass
from ...spec.parameters.cleanup import CLEANUP, QUORUMS
from .. import layouts
from ..config import CoreConfig
from ..lib.component import Component
from ..lib.pipeline import flow, stage
from ..lib.window import Lagging, LineBuffer, Neighbours, beats, forward, total

_ROUNDS = max(map(len, QUORUMS.values()))
_SUM_CLOCKS = 2
_IGNORED = PixelClass.FOREGROUND  # The one code that the carried class has to spare.


class _Round(Lagging):
    """One 3x3 filter: a cell's `value` is set if at least `quorum` of the nine round it are.

    With a quorum of 0 the cells go straight through, and do not lag.
    """

    quorum: Signal

    def __init__(self, config: CoreConfig, carry_bits: int) -> None:
        self._lines = LineBuffer(config, bits=1, radius=1, carry_bits=carry_bits)
        column = data.StructLayout({"count": 2, "carry": carry_bits})
        self._across = Neighbours(config, column, left=1, right=1, repeat=True)
        self.latency = self._lines.latency + self._across.latency + _SUM_CLOCKS + 1
        cells = beats(data.StructLayout({"value": 1, "carry": carry_bits}), config.lanes)
        super().__init__(config, cells, cells, quorum=In(4))

    def elaborate(self, platform: object) -> Module:
        m = Module()
        lines, across, active = self._lines, self._across, stage(m, self.quorum.any())
        self.adopt(m, lines=lines, across=across)
        m.d.comb += [lines.i.valid.eq(self.i.valid & active), lines.i.p.eq(self.i.p)]

        columns = []
        for cell in lines.o.p.cells:
            above, centre, below = cell.column
            majority = above & centre | above & below | centre & below
            columns.append(Cat(above ^ centre ^ below, majority, cell.carry))
        forward(m, lines.o, across.i, columns, 0)

        filtered = self.o.signature.create()
        strip = list(across.o.p.cells)
        cells = [
            Cat(
                total(m, [column.count for column in strip[lane:][:3]], 3) >= self.quorum,
                stage(m, strip[lane + 1].carry, _SUM_CLOCKS),
            )
            for lane in range(self.config.lanes)
        ]
        forward(m, across.o, filtered, cells, _SUM_CLOCKS)
        m.d.sync += [
            self.o.valid.eq(Mux(active, filtered.valid, self.i.valid)),
            self.o.p.eq(Mux(active, filtered.p, self.i.p)),
        ]
        return m


class Cleanup(Component):
    """Up to two 3x3 filters in a row. Its ports behave as those of `Model`.

    It lags by a line for each round of the filter, so not at all when off. What stops being
    foreground becomes background, and `carry` is only delayed to match. A beat that is `ignored`
    counts as background, and comes out as background.
    """

    def __init__(self, config: CoreConfig, carry_bits: int) -> None:
        # The rounds carry the class that a pixel has unless it is foreground, or `_IGNORED`.
        self._rounds = [_Round(config, 2 + carry_bits) for _ in range(_ROUNDS)]
        self.latency = sum(each.latency for each in self._rounds) + 2
        beat = data.StructLayout(
            {
                "tag": layouts.TAG,
                "classes": layouts.per_lane(2, config.lanes),
                "carry": layouts.per_lane(carry_bits, config.lanes),
            }
        )
        super().__init__(
            {
                "i": In(flow(beat)),
                "o": Out(flow(beat)),
                "ignored": In(1),  # Goes with `i`.
                "room": In(1),
                "start": In(1),
                "done": Out(1),
                "geometry": In(layouts.geometry(config)),
                "mode": In(CLEANUP.settings[0].bits),  # The setting `cleanup`.
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        geometry, room = stage(m, self.geometry), stage(m, self.room, reset=True)
        source, cells = self.i, []
        for class_, carry in zip(self.i.p.classes, self.i.p.carry, strict=True):
            foreground = class_ == PixelClass.FOREGROUND
            other = Mux(self.ignored, _IGNORED, class_ & ~foreground.replicate(2))
            cell = Cat(foreground & ~self.ignored, other, carry)
            cells.append(stage(m, cell))

        for index, each in enumerate(self._rounds):
            m.submodules[f"round_{index}"] = each
            m.d.comb += [each.room.eq(room), each.geometry.eq(geometry)]
            m.d.sync += each.quorum.eq(0)
            for mode, quorums in QUORUMS.items():
                if index < len(quorums):
                    with m.If(self.mode == mode):
                        m.d.sync += each.quorum.eq(quorums[index])
            forward(m, source, each.i, cells, 0 if index else 1)
            source, cells = each.o, list(each.o.p.cells)

        classes = (
            Mux(cell.carry[:2] == _IGNORED, 0, cell.carry[:2] | cell.value.replicate(2))
            for cell in cells
        )
        m.d.sync += [
            self.o.valid.eq(source.valid),
            self.o.p.tag.eq(source.p.tag),
            self.o.p.classes.eq(Cat(classes)),
            self.o.p.carry.eq(Cat(cell.carry[2:] for cell in cells)),
            self.done.eq((self.done | self.o.valid & self.o.p.tag.last) & ~self.start),
        ]
        return m
