"""A script for the register bus, and for all that a CPU can do to the core through it."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, product

from ...golden.framer import Beats
from ...hdl.config import CoreConfig
from ...spec.fields import total_bits
from ...spec.frames import Size
from ...spec.registers import (
    ADDRESS_BITS,
    GEOMETRY,
    PAGE_BYTES,
    REGISTERS,
    STATE_WORDS,
    Access,
    registers_of,
    state_fields,
)
from ..run import frames_of_training
from .case import Case, Random, Step
from .faults import reset
from .invention import noise, size_up_to
from .scripts import hesitant
from .steps import Expect, Refuse, Reserve, Write, retrain

_HALVES = PAGE_BYTES // 2


def registers(case: Case) -> Iterator[Step]:
    """What reads back, and which accesses and frames are refused."""
    random, config = case.random(), replace(case.config, parameters=case.parameters)
    frames = map(case.beats, noise(case.shape(case.size), random))
    training = frames_of_training(case.parameters)

    def send(count: int) -> Iterator[Step]:
        return (hesitant(beats, random) for beats in islice(frames, count))

    yield from send(training + 2)
    yield from _forbidden_accesses()
    yield from (Write({"run": 0}), Refuse(next(frames)), Write({"run": 1}))
    yield Write(case.size._asdict())  # The same size again keeps the model.
    yield from send(1)
    for _ in range(4):
        yield from _read_back(case, random)
        yield reset
    yield from _far_words(config, random)
    yield from _geometries(case, next(frames), random)
    if not case.exported:  # There the front end drives it.
        yield from _size_port(case.size, next(frames))
    yield from (Write({**config.resets, **case.size._asdict()}), retrain)
    yield from send(training + 2)


def _forbidden_accesses() -> Iterator[Step]:
    """The frames that follow show that the model is unharmed."""
    for name in ("model_data", *(f"state_{word}" for word in range(STATE_WORDS))):
        yield from (Write({"events": -1}), Write({name: 0x5A5A5A5A}))
        yield Expect({"events.bad_access": 1, "model_offset": 0})


def _read_back(case: Case, random: Random) -> Iterator[Step]:
    """Random words go to every address that does no more than store them, in a random order."""
    model = case.parameters.model
    record = (1 << total_bits(state_fields(model))) - 1
    kept = dict.fromkeys(range(1 << ADDRESS_BITS), 0)
    for register in registers_of(model):
        if register.access in (Access.STORE, Access.SHARED):
            kept[register.address] = (1 << total_bits(register.fields)) - 1
        else:
            del kept[register.address]
    for word in range(STATE_WORDS):
        kept[REGISTERS[f"state_{word}"].address] &= record >> 32 * word
    for name in ("run", "model_data", "zone_data"):
        del kept[REGISTERS[name].address]

    yield Write({"run": 0})
    geometry = {register.address for register in GEOMETRY}  # A change clears the state.
    values = {
        int(address): int(random.integers(1 << 32)) for address in random.permutation([*kept])
    }
    for _ in range(2):
        yield Write({address: values[address] for address in values if address in geometry})
        yield Write({address: values[address] for address in values if address not in geometry})
        yield Expect({address: value & kept[address] for address, value in values.items()})
        values = {address: ~value for address, value in values.items()}


def _far_words(config: CoreConfig, random: Random) -> Iterator[Step]:
    """Through `model_data`, to offsets that differ in each bit; then past the buffer's end."""
    halves = (1 << config.memory_pages.bit_length() - 2) * _HALVES  # A power of two that fits.
    home = int(random.integers(halves))
    offsets = [home, *(home ^ 1 << bit for bit in range(halves.bit_length() - 1))]
    words = dict(zip(offsets, random.choice(1 << 16, len(offsets), False).tolist(), strict=True))
    yield Write({"run": 0, "events": -1})
    for offset, word in words.items():
        yield Write({"model_offset": offset, "model_data": word})
    for offset, word in words.items():
        yield Write({"model_offset": offset})
        yield Expect({"model_data": word, "model_offset": offset + 1, "events": 0})
    for bit in range(halves.bit_length() - 1):  # Each carry.
        yield Write({"model_offset": (2 << bit) - 1, "model_data": 0})
        yield Expect({"model_offset": 2 << bit})

    for _ in range(12):
        pages = int(random.integers(1, config.memory_pages // 2))
        yield Write({"buffer_pages": pages})
        for offset in (pages * _HALVES, *(1 << random.integers(halves.bit_length(), 31, 2))):
            yield Write({"events": -1, "model_offset": int(offset), "model_data": 0})
            yield Expect({"events.bad_access": 1, "model_offset": int(offset)})
        yield Write({"events": -1, "model_offset": pages * _HALVES - 1, "model_data": 0})
        yield Expect({"events.bad_access": 0})
    yield Write({"run": 1})


def _geometries(case: Case, frame: Beats, random: Random) -> Iterator[Step]:
    """Sizes and windows on both sides of each limit, and with each high bit set."""
    config, least, most = case.config, case.smallest, case.largest
    memory = config.memory_pages

    def trial(size: Size, base: int, pages: int) -> Iterator[Step]:
        legal = all(low <= n <= high for low, n, high in zip(least, size, most, strict=True))
        bad_size = not legal or config.bytes_needed(size) > 2 * pages * PAGE_BYTES
        bad_window = base + 2 * pages > memory
        yield Write({**size._asdict(), "base_page": base, "buffer_pages": pages})
        # The size is not judged against buffers that cannot be.
        yield Expect({"status.bad_window": 1} if bad_window else {"status.bad_size": bad_size})
        yield Refuse(frame) if bad_window or bad_size else Expect({"status.bad_window": 0})

    for name, low, high in zip(Size._fields, least, most, strict=True):
        for n in (0, low - 1, low, high, high + 1, *(low + (1 << bit) for bit in range(5, 16))):
            yield from trial(least._replace(**{name: n}), 0, memory // 2)
    for bit in range(REGISTERS["base_page"].fields["value"]):
        yield from trial(least, 1 << bit, 1)
        yield from trial(least, 0, 1 << bit)
    for _ in range(12):
        size = size_up_to(most, random, least)
        pages = min(config.bytes_needed(size) // PAGE_BYTES // 2, memory // 2)
        top = memory - 2 * pages
        for base, each in ((top, pages), (top + 1, pages), (top, pages - 1)):
            yield from trial(size, base, each)


def _size_port(size: Size, frame: Beats) -> Iterator[Step]:
    """Sizes that differ from the registers in one bit. Each is held until a frame is refused."""
    yield Write({"run": 0, **size._asdict()})
    for name, bit in product(Size._fields, range(16)):
        other = size._replace(**{name: getattr(size, name) ^ 1 << bit})
        for step in Reserve(other, keeps=size), Reserve(other), Reserve(size):
            yield from (step, Refuse(frame))
