"""Which bugs to plant."""

import hashlib
import heapq
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .netlist import Cell

_CLOCKS = ("CLK",)


class Mutant(NamedTuple):
    """One bit of a cell's port is inverted (`inv`), stuck (`const0`, `const1`), or inverted while
    the port's bit `other` is 0 or 1 (`cnot0`, `cnot1`)."""

    cell: Cell
    port: str
    bit: int
    mode: str
    other: int | None = None

    @property
    def name(self) -> str:
        other = "" if self.other is None else f"[{self.other}]"
        return f"{self.cell.name}.{self.port}[{self.bit}]:{self.mode}{other}"

    @property
    def arguments(self) -> str:
        """For Yosys's `mutate`."""
        place = f"-module bench -cell {self.cell.yosys_name} -port {self.port} -portbit {self.bit}"
        return f"-mode {self.mode} {place}" + f" -ctrlbit {self.other}" * (self.other is not None)


def draw(cells: Sequence[Cell], count: int, seed: str) -> list[Mutant]:
    """Every possible mutant is equally likely.

    Each has a lot that depends only on its name and the seed, and the lowest lots win. So an edit
    of one module keeps the mutants of the others, which `mutate -list` would draw anew.
    """
    possible = (mutant for cell in cells for mutant in _mutants_of(cell, seed))
    drawn = heapq.nsmallest(count, possible, key=lambda mutant: _lot(seed, mutant.name))
    return sorted(drawn, key=lambda mutant: mutant.name)


def _mutants_of(cell: Cell, seed: str) -> Iterator[Mutant]:
    for port, bits in cell.ports.items():
        if port in _CLOCKS:
            continue
        for index, bit in enumerate(bits):
            if bit == "x" or (cell.yosys_name, port, index) not in cell.live:
                continue
            for mode in ("inv", "const0", "const1"):
                if mode != f"const{bit}":  # That would change nothing.
                    yield Mutant(cell, port, index, mode)
            other = _lot(seed, f"{cell.name}.{port}[{index}]") % len(bits)
            if other != index and isinstance(bits[other], int):
                yield from (Mutant(cell, port, index, mode, other) for mode in ("cnot0", "cnot1"))


def _lot(seed: str, name: str) -> int:
    return int.from_bytes(hashlib.sha256(f"{seed} {name}".encode()).digest())
