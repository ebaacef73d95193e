"""The ordinary steps of a script. Each acts on the core and on the golden model alike."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...golden.core import Snapshot
from ...golden.framer import Beats
from ...spec.errors import CheckError
from ...spec.fields import pack, unpack
from ...spec.frames import Size
from ...spec.parameters import Parameters
from ...spec.registers import PAGE_BYTES, REGISTERS
from ...spec.zones import ZoneMap
from . import checks
from .checker import Checker
from .mismatch import same

_NAMES = {register.address: name for name, register in REGISTERS.items()}


def wait(condition: Callable[[], object], what: str) -> None:
    if not any(condition() for _ in range(1000)):
        raise CheckError(f"a hang: no {what}")


@dataclass(frozen=True)
class Send:
    """Beats, well formed or not, whose last ends a packet."""

    beats: Beats
    idle: float = 0  # The source's chance of pausing on each clock,
    stall: float = 0  # and the sink's.
    slow_memory: bool = False  # An Avalon memory answers late, and mostly waits.
    timed: bool = False  # The frame must come out at the promised rate.

    def __call__(self, c: Checker) -> None:
        c.link.hesitate(self.idle, self.stall, ((1, 400), 0.8) if self.slow_memory else None)
        c.link.send(self.beats)
        c.collect(self.beats)
        if self.timed:
            checks.rate(c, c.unsettled[-1])
        c.settle()


@dataclass(frozen=True)
class Refuse:
    """A good frame, which the core must drop and count."""

    beats: Beats

    def __call__(self, c: Checker) -> None:
        c.driver.write("events", refused_frame=1)
        c.link.send(self.beats)
        c.link.flush()
        c.count("refused_frames")
        c.do(Expect({"events.refused_frame": 1}), checks.drained)


@dataclass(frozen=True)
class Configure:
    parameters: Parameters

    def __call__(self, c: Checker) -> None:
        c.driver.configure(self.parameters)
        c.expect_parameters(self.parameters)


@dataclass(frozen=True)
class SetZones:
    zones: ZoneMap

    def __call__(self, c: Checker) -> None:
        c.driver.set_zones(self.zones)
        c.golden.zones = self.zones
        checks.zone_map(c, self.zones)


@dataclass(frozen=True)
class Resize:
    size: Size

    def __call__(self, c: Checker) -> None:
        c.driver.resize(self.size)
        if self.size != c.golden.size:
            c.expect_size(self.size)


@dataclass(frozen=True)
class Reserve:
    """Asks the size port for the next frame's size, as a front end does. Golden is not told."""

    wanted: Size
    keeps: Size | None = None  # If given, there is no override, and the registers hold this.

    def __call__(self, c: Checker) -> None:
        bench, fields = c.link.bench, dict.fromkeys(Size._fields, 16)
        bench.poke("size__wanted", pack(fields, self.wanted._asdict()))
        bench.poke("size__override", not self.keeps)
        bench.poke("size__request", 1)
        wait(lambda: bench.peek("size__grant") or bench.run(1), "size is granted")
        bench.poke("size__request", 0)
        expected = (self.keeps or self.wanted)._asdict()
        same(expected, unpack(fields, bench.peek("size__latched")))
        c.compare_registers(expected)


@dataclass(frozen=True)
class Relocate:
    """Starts a new model in a random window of the memory, outside which any access fails."""

    size: Size

    def __call__(self, c: Checker) -> None:
        self.request(c)
        self.adopt(c)

    def request(self, c: Checker) -> None:
        """The buffers are often just large enough, and often at one end of the memory."""
        random, pages = c.random, c.config.memory_pages
        least = c.config.bytes_needed(self.size) // 2 // PAGE_BYTES
        each = int(random.choice([least, int(random.integers(least, pages // 2 + 1))]))
        top = pages - 2 * each
        base = int(random.choice([min(1, top), top, int(random.integers(top + 1))]))
        c.window = {**self.size._asdict(), "base_page": base, "buffer_pages": each}
        c.write_registers(c.window)

    def adopt(self, c: Checker) -> None:
        c.expect_size(self.size)
        c.fence(c.window)
        c.driver.retrain()  # The same size and window again would not start a training.


def retrain(c: Checker) -> None:
    c.driver.retrain()
    c.golden.retrain()


def reload(c: Checker) -> None:
    """Saves the model through the registers, spoils it, and loads it again."""
    saved = c.driver.snapshot()
    c.compare_model("saved word", saved.words)
    c.driver.retrain()
    c.link.bench.set_memory_bytes(c.model_address(), np.zeros(PAGE_BYTES))
    c.driver.restore(saved)
    if saved.state["trained"]:
        c.events.add("trained")


@dataclass(frozen=True)
class Load:
    """Carries on from a state of the golden model.

    The words go straight into the simulated memory: `model_data` would take many frames' time.
    """

    snapshot: Snapshot

    def __call__(self, c: Checker) -> None:
        c.link.bench.set_memory_bytes(c.model_address(), c.model_bytes(self.snapshot))
        c.driver.restore(replace(self.snapshot, words=self.snapshot.words[:0]))  # Only the state.
        if self.snapshot.state["trained"] > c.golden.state["trained"]:
            c.events.add("trained")
        c.golden.restore(self.snapshot)


@dataclass(frozen=True)
class Write:
    """Registers, by name or address. Golden is not told, and any events are taken on trust."""

    values: Mapping[Any, int]

    def __call__(self, c: Checker) -> None:
        c.write_registers(self.values)
        c.driver.wait_until_idle()
        c.events = {name for name, bit in c.driver.fields("events").items() if bit}


@dataclass(frozen=True)
class Expect:
    """What these must read, by address, by name or as `register.field`."""

    values: Mapping[Any, int]

    def __call__(self, c: Checker) -> None:
        for key, value in self.values.items():
            if isinstance(key, int):
                name, found = _NAMES.get(key, f"address {key}"), int(c.link.read(key)[0])
            else:
                name, (register, _, field) = key, key.partition(".")
                found = c.driver.fields(register)[field] if field else c.driver.read(register)
            same({name: int(value)}, {name: found})
