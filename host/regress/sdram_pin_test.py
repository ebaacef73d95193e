"""Tests a board's SDRAM a word at a time, and says what is most likely wrong with it.

A bad pin spoils the same few bits, or makes two addresses one. A wrong clock phase spoils most
bits, or a few of them now and then, or only the words of a burst.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ...spec.errors import CheckError
from ...spec.registers import PAGE_BYTES, REGISTERS
from ..driver import Driver

PHASE = (
    "the SDRAM's clock phase is most likely wrong; "
    "build with another --sdram-phase-ps, or with --clock-mhz 50"
)

_DATA = REGISTERS["model_data"].address
_PAGE_HALVES = PAGE_BYTES // 2
_BANKS = 4
_MOST_BAD_PINS = 4
_FLOATING_SHARE = 0.25  # A loose pin is wrong about half the time.


def check_wiring(driver: Driver, sdram: Mapping[str, int], random: np.random.Generator) -> None:
    """Raises `CheckError` with the cause and the cure. It spoils the model."""
    pages = driver.read("buffer_pages")
    driver.write("run", 0)
    driver.write("buffer_pages", 1)
    memory = _Memory(driver, sdram)
    if fault := _data_fault(memory, sdram["data_width"], random) or _address_fault(memory, sdram):
        raise CheckError(fault)
    driver.write("base_page", 0)
    driver.write("buffer_pages", pages)
    driver.write("run", 1)


class _Memory:
    """The SDRAM, 16 bits at a time, through a model buffer of one page.

    The core's window is the middle of the chip: the screen's frames, if any, have both ends.
    """

    def __init__(self, driver: Driver, sdram: Mapping[str, int]) -> None:
        self._driver, self._page = driver, -1
        self._buffer = driver.fields("status")["buffer"]
        halves = _BANKS * sdram["data_width"] // 16 << sdram["row_bits"] + sdram["column_bits"]
        self._first_page = (halves // _PAGE_HALVES - driver.read("memory_pages")) // 2
        margin = (self._first_page + 1) * _PAGE_HALVES  # A page more, for the other buffer.
        self.reach = range(margin, halves - margin)
        # With any one bit flipped, this stays over a sixteenth of the chip from either end.
        self.home = 5 * halves // 16 + 3 * _PAGE_HALVES

    def write(self, address: int, halves: Any) -> None:
        self._seek(address)
        self._driver.link.write(_DATA, halves)

    def read(self, address: int, count: int) -> Any:
        self._seek(address)
        return self._driver.link.read(_DATA, count).astype("<u2")

    def _seek(self, address: int) -> None:
        page, offset = divmod(address, _PAGE_HALVES)
        if page != self._page:
            self._page = page
            self._driver.write("base_page", page - self._first_page - self._buffer)
            self._driver.wait_until_idle()
        self._driver.write("model_offset", offset)


def _data_fault(memory: _Memory, width: int, random: np.random.Generator) -> str | None:
    """Each word goes with its opposite, so that a floating bus cannot remember it. The two lie at
    columns 255 and 256, which no single bad address pin can confuse."""
    word, halves = np.dtype(f"<u{width // 8}"), width // 16
    patterns = np.array([*(1 << np.arange(width)), *random.integers(1 << width, size=16)], word)
    wanted = np.stack([patterns, ~patterns], axis=1)
    address, readings = memory.home + 255 * halves, []
    for pair in wanted:
        memory.write(address, pair.view("<u2"))
        readings.append([memory.read(address, 2 * halves).view(word) for _ in range(2)])
    first, second = np.swapaxes(readings, 0, 1)

    def shares(words: Any) -> Any:
        return (np.ravel(words)[:, None] >> np.arange(width) & 1).mean(axis=0)

    wrong, unsteady = shares([first ^ wanted, second ^ wanted]), shares(first ^ second)
    pins = np.flatnonzero(wrong).tolist()
    if not pins:
        return None
    if len(np.unique(readings)) == 1:
        return "the SDRAM does not answer; check its clock, CKE, CS, RAS, CAS and WE pins"
    if len(pins) == 8 and pins[0] // 8 == pins[-1] // 8 and wrong[pins].min() > _FLOATING_SHARE:
        return _bad_pins([f"DQM{pins[0] // 8}"])
    broken = all(not unsteady[pin] or wrong[pin] > _FLOATING_SHARE for pin in pins)
    if broken and len(pins) <= _MOST_BAD_PINS:
        return _bad_pins([f"DQ{pin}" for pin in pins])
    how = "reads differ from one to the next" if unsteady.any() else "reads are wrong"
    return f"{how} on {len(pins)} of {width} data pins: {PHASE}"


def _address_fault(memory: _Memory, sdram: Mapping[str, int]) -> str | None:
    pins = [  # That each bit of an address goes out on, as `Chip.address_layout` has it.
        *["DQM"] * (sdram["data_width"] // 32),
        *(f"A{bit}" for bit in range(sdram["column_bits"])),
        "BA0",
        *(f"A{bit}" for bit in range(sdram["row_bits"])),
        "BA1",
    ]
    flips = [(pin, memory.home ^ 1 << bit, 0x0101 * (bit + 1)) for bit, pin in enumerate(pins)]
    flips = [(pin, address, mark) for pin, address, mark in flips if address in memory.reach]
    for _, address, mark in flips:
        memory.write(address, [mark])
    memory.write(memory.home, [0])
    bad = dict.fromkeys(pin for pin, address, mark in flips if memory.read(address, 1)[0] != mark)
    return _bad_pins(list(bad)) if bad else None


def _bad_pins(names: list[str]) -> str:
    return f"bad SDRAM pin {', '.join(names)}; check its place in the board's file, and its joint"
