"""The labeller's control loop, which decides what merges with what."""

from amaranth.hdl import Module, Mux, Signal
from amaranth.lib import data
from amaranth.lib.wiring import In, Out

from ...lib.component import Component
from ...lib.pipeline import stage
from ...lib.ram import Ram
from .layouts import ACTION_AT, FLAGS_AT, Shapes

ACTION = data.StructLayout({"load": 1, "unpark": 1, "park": 1, "close": 1})
"""A step may *load* a component from the line above, or *unpark* the one parked last. At its end a
segment is *parked* if it has old runs still to come, and else *closed*."""


class MergeStack(Component):
    """Merge control: a stack of bits in place of union-find.

    Components cannot cross, so in the line above they nest: a component is *open* from its first
    run to its last, and the one opened last ends first. The state is whether the segment is joined
    to the innermost open component, and a stack of that bit as it was when each one opened.

    No output is registered.
    """

    def __init__(self, shapes: Shapes) -> None:
        self._depths = shapes.deepest_nesting + 1
        super().__init__(
            {
                # From the serialiser. The other ports' times count from it.
                "step": In(shapes.step),
                "first": In(1),  # At `FLAGS_AT`: the old run is its component's first,
                "last": In(1),  # or its last.
                "pushes": Out(1),  # At `FLAGS_AT`: a component of several old runs begins,
                "pops": Out(1),  # or ends.
                "action": Out(ACTION),  # At `ACTION_AT`.
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        is_run = stage(m, self.step.ends.old_run, FLAGS_AT, reset=True)
        m.d.comb += [
            self.pushes.eq(is_run & self.first & ~self.last),
            self.pops.eq(is_run & ~self.first & self.last),
        ]
        depth = Signal(range(self._depths))
        with m.If(self.pushes | self.pops):
            m.d.sync += depth.eq(depth + Mux(self.last, -1, 1))

        push = stage(m, self.pushes, Ram.LATENCY, reset=True)
        pop = stage(m, self.pops, Ram.LATENCY, reset=True)
        continues = stage(m, is_run & ~self.first, Ram.LATENCY, reset=True)
        ends = stage(m, self.step.ends.segment, ACTION_AT, reset=True)
        joined = Signal()

        m.submodules.stack = stack = Ram(width=1, depth=self._depths)
        just_pushed = Signal()
        top = Signal()  # `top` bypasses the RAM after a push.
        m.d.comb += [
            stack.read_address.eq(depth),
            stack.write.eq(push),
            stack.write_address.eq(stage(m, depth)),
            stack.write_data.eq(joined),
        ]
        with m.If(push | pop):
            m.d.sync += [just_pushed.eq(push), top.eq(joined)]

        stays = Mux(pop, Mux(just_pushed, top, stack.read_data), joined | push | continues)
        m.d.sync += joined.eq(stays & ~ends)
        m.d.comb += [
            self.action.load.eq(stage(m, is_run & self.first, Ram.LATENCY, reset=True)),
            self.action.unpark.eq(continues & ~joined),
            self.action.park.eq(ends & stays),
            self.action.close.eq(ends & ~stays),
        ]
        return m
