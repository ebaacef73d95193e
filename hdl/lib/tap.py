"""Named wires on the way through the core, by which `regress` finds the stage that went wrong."""

from collections.abc import Iterable
from typing import Any

from amaranth.hdl import Cat, Module, Signal

PREFIX = "tap_"


def tap_name(stage: str, value: str) -> str:
    return f"{PREFIX}{stage}_{value}"


def tap(m: Module, stage: str, valid: Any, **values: Iterable[Any]) -> None:
    """For each value, a wire with `valid` and then its lanes. golden/stages.py has what they must
    be. Nothing reads them, so they cost nothing, and may show only what other logic uses."""
    for name, lanes in values.items():
        bits = Cat(valid, *lanes)
        m.d.comb += Signal(len(bits), name=tap_name(stage, name)).eq(bits)


def tap_fields(m: Module, stage: str, valid: Any, lanes: Any, *names: str) -> None:
    """Of a struct for each lane: these fields, or else all."""
    chosen = names or [name for name, _ in lanes[0].shape()]
    tap(m, stage, valid, **{name: [lane[name] for lane in lanes] for name in chosen})
