"""Small pieces of arithmetic, each shallow enough for one stage of the pipeline."""

from collections.abc import Sequence
from typing import Any

from amaranth.hdl import Module, Mux, Signal, Value

from ...lib.pipeline import Pipeline, less, stage


def minus(a: Any, b: Any, bits: int) -> Any:
    """`a - b`, which is known to fit a signed number of `bits`."""
    return (a - b)[:bits].as_signed()


def times(value: Any, constant: int) -> Any:
    """A product as a sum of shifts, so that it takes no multiplier."""
    first, *others = (value << bit for bit in range(constant.bit_length()) if constant >> bit & 1)
    return sum(others, first)


def magnitude(value: Any) -> Any:
    """`abs(value)` in one bit less. The most negative number does not occur."""
    sign, rest = value[-1], value[:-1]
    return ((rest ^ sign.replicate(len(rest))) + sign)[: len(rest)]


def positive(value: Any) -> Any:
    """A signed value, or zero if it is negative."""
    return Mux(value[-1], 0, value[:-1])


def saturate(value: Any, bits: int) -> Any:
    """The nearest unsigned number of `bits`."""
    if value.shape().signed:
        return Mux(value[-1], 0, saturate(value[:-1], bits))
    return value[:bits] | value[bits:].any().replicate(bits)


def shift_by(value: Any, one_hot: Any, shifts: Sequence[int]) -> Any:
    """`value` shifted right by the one of `shifts` that is chosen, or zero if none is."""
    result = 0
    for chosen, shift in zip(one_hot, shifts, strict=True):
        result |= Mux(chosen, value.shift_right(shift), 0)
    return Value.cast(result)


def clamp(p: Pipeline, name: str, low: Any, high: Any) -> None:
    """Adds `clamped_NAME`, two stages after `name`. The limits are steady."""
    p.branch(name)
    p.stage(**{f"{name}_low": less(p[name], low), f"{name}_high": less(high, p[name])})
    limited = Mux(p[f"{name}_low"], low, Mux(p[f"{name}_high"], high, p[name]))
    p.stage(**{f"clamped_{name}": limited[: len(p[name])].as_signed()})


def latest(m: Module, valid: Any, marks: list[Any], values: list[Any], name: str) -> list[Any]:
    """For each lane, two clocks later, the value at the last marked pixel up to it."""
    before = Signal(values[0].shape(), name=f"{name}_before")
    marked, value, results = marks[0], values[0], []
    for mark, own in zip(marks, values, strict=True):
        marked, value = marked | mark, Mux(mark, own, value)
        in_beat = stage(m, value, name=f"{name}_in_beat")
        results.append(Mux(stage(m, marked, name=f"{name}_marked"), in_beat, before))
    with m.If(stage(m, valid, name=f"{name}_valid", reset=True)):
        m.d.sync += before.eq(results[-1])
    return [stage(m, result, name=name) for result in results]
