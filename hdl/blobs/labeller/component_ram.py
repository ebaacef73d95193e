"""Where components wait: for the next line, or for the rest of this one."""

from amaranth.hdl import Module, Mux, Signal
from amaranth.lib.wiring import In, Out

from ...lib.component import Component
from ...lib.deep_ram import DeepRam
from ...lib.pipeline import stage
from .features import nothing
from .layouts import ACTION_AT, FLAGS_AT, MERGED_AT, Shapes
from .merge_stack import ACTION


class ComponentRam(Component):
    """The RAM of unfinished components, with its bypass paths.

    A closed component waits for the next line at the cell of its first run. Parked ones wait for
    the rest of this line, in a stack above those.

    A word can be read back five steps after the one that wrote it. An earlier unpark wants either
    what the step before merged, which then stays in the merge register, or the last word written,
    which is kept in `latest`. `Serialiser` stretches the one exception: park, park, any step,
    unpark, unpark.
    """

    def __init__(self, shapes: Shapes) -> None:
        self._shapes = shapes
        super().__init__(
            {
                # From the serialiser. The other ports' times count from it.
                "step": In(shapes.step),
                "first": In(1),  # At `FLAGS_AT`, from `RunFlags`.
                "pushes": In(1),  # At `FLAGS_AT`, from `MergeStack`.
                "pops": In(1),  # The same.
                "action": In(ACTION),  # At `ACTION_AT`: what to do with the segment's component.
                # At `FETCHED_AT`: what the step loads or unparks, or else an empty component.
                "fetched": Out(shapes.component),
                # At `MERGED_AT`: the component so far, to be stored.
                "merged": In(shapes.component),
                "fresh": Out(1),  # At `MERGED_AT`: the next step starts a new component.
                "clear": In(1),  # Forces `fresh`, to drop whatever a reset left in the pipeline.
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        shapes, action, members = self._shapes, self.action, self.merged.members
        m.submodules.ram = ram = DeepRam(
            width=shapes.component.size, depth=shapes.cells + shapes.deepest_nesting, bank_bits=10
        )
        closed = stage(m, action.close, reset=True)
        parks = stage(m, action.park, MERGED_AT - ACTION_AT, reset=True)
        closes = stage(m, closed, reset=True)
        top = Signal(len(ram.read_address), init=shapes.cells - 1)
        with m.If(self.pushes | self.pops):
            m.d.sync += top.eq(top + Mux(self.first, 1, -1))
        m.d.comb += [
            ram.read_address.eq(Mux(self.first, stage(m, self.step.cell, FLAGS_AT), top)),
            ram.write.eq(parks | closes & members.exist),
            ram.write_address.eq(Mux(parks, stage(m, top, DeepRam.LATENCY), members.first)),
            ram.write_data.eq(self.merged),
        ]

        latest = Signal(shapes.component, reset_less=True)
        is_latest = Signal()
        busy = stage(m, self.step.valid, ACTION_AT, reset=True)
        held = Signal()  # Parked, but still in the merge register.
        evicts, recalls = held & busy & ~action.unpark, action.unpark & ~held
        m.d.sync += [
            held.eq(action.park | held & ~busy),
            is_latest.eq(evicts | is_latest & ~recalls),
            self.fresh.eq(evicts | closed | self.clear),
        ]
        with m.If(stage(m, evicts, reset=True)):
            m.d.sync += latest.eq(self.merged)

        from_latest = stage(m, recalls & is_latest, reset=True)
        from_ram = stage(m, recalls & ~is_latest | action.load, reset=True)
        with m.If(from_latest):
            m.d.comb += self.fetched.eq(latest)
        with m.Elif(from_ram):
            m.d.comb += self.fetched.eq(ram.read_data)
        with m.Else():
            m.d.comb += self.fetched.features.eq(nothing(shapes.features))
        with m.If(stage(m, action.load, reset=True)):  # Its members are of the line above.
            m.d.comb += self.fetched.members.exist.eq(0)
        return m
