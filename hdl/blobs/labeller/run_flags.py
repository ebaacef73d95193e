"""Flags each run that is the first or the last of its component in its line."""

from amaranth.hdl import Cat, Module, Mux
from amaranth.lib.wiring import In, Out

from ...lib.component import Component
from ...lib.pipeline import stage
from ...lib.ram import WriteThroughRam
from .layouts import FETCHED_AT, MERGED_AT, Shapes


class RunFlags(Component):
    """Flag RAMs: whether each run is the first or the last of its component in its line.

    The new line's flags are written and the old line's read, at the cell in which a run ends.

    A run *leads* if its component has no earlier member yet. Only a leader can turn out to be
    first, so only leaders are entered in the second RAM, and each RAM needs one write a step.
    """

    SETTLED = MERGED_AT
    """A step that comes this many clocks after another reads what it wrote."""

    def __init__(self, shapes: Shapes) -> None:
        self._shapes = shapes
        super().__init__(
            {
                # From the serialiser. The other ports' times count from it.
                "step": In(shapes.step),
                "first": Out(1),  # At `FLAGS_AT`: the old run is its component's first,
                "last": Out(1),  # or its last.
                # At `FETCHED_AT`: the new runs of a component that joins the segment.
                "parked": In(shapes.members),
                "fresh": In(1),  # At `FETCHED_AT`: the segment has no new runs of its own yet.
                "members": Out(shapes.members),  # At `MERGED_AT`: the new runs of the two together.
                "closes": In(1),  # At `MERGED_AT`: the component has no more runs in this line.
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.runs = runs = WriteThroughRam(width=2, depth=self._shapes.cells)
        m.submodules.leaders = leaders = WriteThroughRam(width=1, depth=self._shapes.cells)
        led, last = runs.read_data
        m.d.comb += [
            runs.read_address.eq(self.step.cell),
            leaders.read_address.eq(self.step.cell),
            self.first.eq(led & leaders.read_data),
            self.last.eq(last),
        ]

        # Along the line come the parked members, then the segment's own, then this step's run.
        cell = stage(m, self.step.cell, FETCHED_AT)
        is_run = stage(m, self.step.ends.new_run, FETCHED_AT, reset=True)
        parked, own = self.parked, self.members
        has_own = own.exist & ~self.fresh
        own_first = Mux(has_own, own.first, cell)
        leads = ~parked.exist & ~has_own
        m.d.sync += [
            own.exist.eq(~leads | is_run),
            own.first.eq(Mux(parked.exist, parked.first, own_first)),
            own.last.eq(Mux(is_run, cell, Mux(has_own, own.last, parked.last))),
            own.last_led.eq(Mux(is_run, leads, Mux(has_own, own.last_led, parked.last_led))),
        ]
        m.d.comb += [
            runs.write.eq(own.exist),
            runs.write_address.eq(own.last),
            runs.write_data.eq(Cat(own.last_led, self.closes)),
            leaders.write.eq(stage(m, is_run & leads | has_own & parked.exist, reset=True)),
            leaders.write_address.eq(stage(m, own_first)),
            leaders.write_data.eq(stage(m, leads)),
        ]
        return m
