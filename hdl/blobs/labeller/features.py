"""The arithmetic of blobs: a step's own features, and the union of two sets of them."""

from typing import Any

from amaranth.hdl import Cat, Module, Mux, Signal
from amaranth.lib import data
from amaranth.lib.wiring import In, Out
from amaranth.utils import ceil_log2, exact_log2

from ...lib.component import Component
from ...lib.pipeline import stage
from .layouts import FETCHED_AT, Shapes

_LEAST = ("x0", "y0")
_GREATEST = ("x1",)


def nothing(layout: data.StructLayout) -> Any:
    """The features of no pixels, which change no union."""
    return layout.const({name: (1 << layout[name].width) - 1 for name in _LEAST})


def union(a: Any, b: Any) -> Any:
    def combine(name: str) -> Any:
        if name in _LEAST:
            return Mux(a[name] < b[name], a[name], b[name])
        if name in _GREATEST:
            return Mux(a[name] < b[name], b[name], a[name])
        return (a[name] + b[name])[: len(a[name])]

    return data.View(a.shape(), Cat(combine(name) for name, _ in a.shape()))


class RunFeatures(Component):
    """Arithmetic pipeline: the box, area, sums and edge votes of each step's new pixels."""

    LATENCY = FETCHED_AT

    def __init__(self, shapes: Shapes) -> None:
        self._shapes = shapes
        super().__init__(
            {
                "step": In(shapes.step),  # From the serialiser.
                "features": Out(shapes.features),  # `LATENCY` clocks later.
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        lanes, out = self._shapes.lanes, self.features
        lane_bits = exact_log2(lanes)
        levels = ceil_log2(lane_bits + 1)  # Of the adder trees.
        # After this come the run's ends, its area, the products' terms, and the adder trees.
        step = stage(m, self.step, self.LATENCY - 3 - levels)

        first = Signal(range(lanes))
        last = Signal(range(lanes))
        for register, order in ((first, reversed(range(lanes))), (last, range(lanes))):
            m.d.sync += register.eq(0)
            for lane in order:
                with m.If(step.new[lane]):
                    m.d.sync += register.eq(lane)
        occupied, column = stage(m, step.new.any()), stage(m, step.cell[lane_bits - 1 :])

        area = stage(m, Mux(occupied, last - first + 1, 0)[: lane_bits + 1])
        x0, x1 = stage(m, Cat(first, column)), stage(m, Cat(last, column))
        y = Signal.like(out.y0, name="y")
        line_end = stage(m, self.step.line_end, self.LATENCY - 1 - levels, reset=True)
        frame_end = stage(m, step.last, 2)
        with m.If(line_end):
            m.d.sync += y.eq(Mux(frame_end, 0, y + 1))

        def times_area(value: Any) -> list[Any]:
            """Partial products. The area's top bit is never set with another, so two share."""
            terms = [Mux(bit, value << n, 0) for n, bit in enumerate(area)]
            return [terms[0] | terms[-1], *terms[1:-1]]

        def total(name: str, terms: list[Any]) -> Any:
            terms = [stage(m, term, name=f"{name}_term_{n}") for n, term in enumerate(terms)]
            for level in range(levels):
                pairs = (terms[n : n + 2] for n in range(0, len(terms), 2))
                sums = enumerate(sum(rest, start=term) for term, *rest in pairs)
                terms = [stage(m, value, name=f"{name}_{level}_{n}") for n, value in sums]
            return terms[0]

        triangle = Signal(range(lanes * lanes // 2))  # 0 + 1 + ... + (area - 1).
        with m.Switch(area):
            for n in range(lanes + 1):
                with m.Case(n):
                    m.d.comb += triangle.eq(sum(range(n)))

        outline = stage(m, step.outline, levels + 1)
        left = stage(m, outline.left[0] - outline.left[1])
        right = stage(m, outline.right[0] - outline.right[1])
        empty, none = stage(m, ~occupied), nothing(out.shape())
        m.d.comb += [
            out[name].eq(stage(m, Mux(empty, none[name], value), levels + 1, name=name))
            for name, value in (("x0", x0), ("y0", y), ("x1", x1))
        ]
        m.d.comb += [
            out.area.eq(stage(m, area, levels + 1)),
            out.sum_x.eq(total("sum_x", [*times_area(x0), triangle])),
            out.sum_y.eq(total("sum_y", times_area(y))),
            out.edges.eq(stage(m, left + right)),
        ]
        return m
