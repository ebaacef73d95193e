"""Refuses hardware that cannot keep up with the frame rate asked for, and says what would."""

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import combinations, product
from typing import Any

from ..hdl.capacity import Capacity
from ..hdl.config import LANES, MAX_WINDOW, MEMORY_WIDTHS
from ..hdl.sdram.chips import CHIPS
from ..spec.binning import BINNINGS
from ..spec.errors import InputError

FASTEST_MHZ = 133  # That the core has been routed for.
_WIDE_CHIP = "2xIS42S16320D-7"

Changes = dict[str, Callable[[Capacity], Capacity]]
"""The steps of one option, smallest first, by what the user would type."""


def checked_max_fps(
    capacity: Capacity, overrides: Mapping[str, object], *, on_board: bool = False
) -> float:
    """`overrides` are the parameters that the user gave. A board's lanes and memory are fixed."""
    most, fps = capacity.max_fps, capacity.config.parameters["fps"]
    if "fps" in overrides and fps > most:
        raise InputError(shortfall(capacity, on_board=on_board))
    return most


def shortfall(capacity: Capacity, *, on_board: bool = False) -> str:
    """For hardware that is slower than its `fps`."""
    config = capacity.config
    fps = config.parameters["fps"]
    cures = _cures(_with(capacity, memory_bytes=MAX_WINDOW), fps, on_board)
    return (
        f"this hardware keeps up with {capacity.max_fps:g} frames/s of {config.size} (max_fps), "
        f"not {fps:g}; use {', or '.join(cures) or 'a smaller --size'}, or a lower fps"
    )


def _cures(capacity: Capacity, fps: float, on_board: bool) -> list[str]:
    """Those that change the fewest options."""
    options = list(_options(capacity, on_board))
    for count in range(1, len(options) + 1):
        found = (_least(capacity, fps, chosen) for chosen in combinations(options, count))
        if cures := list(filter(None, found)):
            return cures
    return []


def _least(capacity: Capacity, fps: float, options: tuple[Changes, ...]) -> str | None:
    for steps in product(*(option.items() for option in options)):
        with suppress(InputError):  # Such as binning that leaves too small a frame.
            changed = capacity
            for _, change in steps:
                changed = change(changed)
            if changed.max_fps >= fps:
                return " ".join(words for words, _ in steps)
    return None


def _options(capacity: Capacity, on_board: bool) -> Iterator[Changes]:
    config, chip = capacity.config, capacity.chip
    if not on_board:
        more = (n for n in LANES if n > config.lanes)
        yield {f"--lanes {n}": lambda c, n=n: _with(c, lanes=n) for n in more}
    clocks = (mhz for mhz in (50, 75, 100, 125, FASTEST_MHZ) if mhz > math.ceil(capacity.clock_mhz))
    yield {f"--clock-mhz {mhz}": lambda c, mhz=mhz: _at(c, mhz) for mhz in clocks}
    more = (n for n in BINNINGS if n > config.binning)
    yield {f"--set binning={n}": lambda c, n=n: _set(c, binning=n) for n in more}
    if config.parameters.get("cell", 8) != 8:
        yield {"--set cell=8": lambda c: _set(c, cell=8)}
    if on_board:
        return
    memories: Changes = {}
    if chip and chip.data_width < 32:
        wide = f"--chip {_WIDE_CHIP} --memory-width 32"
        memories[wide] = lambda c: replace(_with(c, memory_width=32), chip=CHIPS[_WIDE_CHIP])
    own = "--memory axi --memory-base ADDRESS " * bool(chip)
    for bits in MEMORY_WIDTHS:
        memories[f"{own}--memory-width {bits}"] = lambda c, bits=bits: Capacity(
            replace(c.config, memory_width=bits), c.clock_mhz, duplex=c.duplex or bool(c.chip)
        )
    yield memories


def _with(capacity: Capacity, **fields: Any) -> Capacity:
    return replace(capacity, config=replace(capacity.config, **fields))


def _set(capacity: Capacity, **values: int) -> Capacity:
    return _with(capacity, parameters=capacity.config.parameters.replace(**values))


def _at(capacity: Capacity, clock_mhz: float) -> Capacity:
    if capacity.chip:
        capacity.chip.cas_latency(clock_mhz)  # It refuses a clock that the chip cannot do.
    return replace(capacity, clock_mhz=clock_mhz)
