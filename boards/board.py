"""A board, and the file that describes it.

Whatever a file gives that reaches a script or a command is first held to a strict pattern here.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from amaranth.utils import exact_log2

from ..hdl.sdram.chips import Chip
from ..spec.errors import InputError
from .chip_table import read_chip
from .families import DVI_STANDARD, FAMILIES, Family, family_of
from .platforms import with_platform
from .toml_file import Table, read_toml

CATALOG = {path.stem: path for path in sorted(Path(__file__).with_name("catalog").glob("*.toml"))}


class _Role(NamedTuple):
    """What a key's pins are for."""

    direction: str
    counts: range = range(1, 2)  # How many pins it may have.
    optional: bool = False
    pull_up: bool = False


def _exactly(count: int) -> range:
    return range(count, count + 1)


def _roles(chip: Chip) -> dict[str, dict[str, _Role]]:
    """The keys that hold pins, by table."""
    into, out, spare = _Role("i"), _Role("o"), _Role("o", optional=True)
    return {
        "clock": {"pin": into},
        "sdram": {
            **dict.fromkeys(("clk", "ras_n", "cas_n", "we_n"), out),
            **dict.fromkeys(("cke", "cs_n"), spare),
            "ba": _Role("o", _exactly(exact_log2(chip.banks))),
            "a": _Role("o", _exactly(exact_log2(chip.rows))),
            # The core masks bytes only to write half of a 32-bit word.
            "dqm": _Role("o", _exactly(chip.data_width // 8), optional=chip.data_width == 16),
            "dq": _Role("io", _exactly(chip.data_width)),
        },
        "camera": {
            **dict.fromkeys(("pclk", "vsync", "href"), into),
            **dict.fromkeys(("xclk", "sioc"), out),
            **dict.fromkeys(("reset_n", "pwdn"), spare),
            "siod": _Role("io", pull_up=True),
            "data": _Role("i", _exactly(8)),
        },
        "uart": {"rx": _Role("i", pull_up=True), "tx": out},
        "button": {"pin": into},
        "leds": {"pins": _Role("o", range(1, 9))},
        "vga": {
            **dict.fromkeys(("r", "g", "b"), _Role("o", range(1, 9))),
            **dict.fromkeys(("hsync_n", "vsync_n"), out),
            **dict.fromkeys(("blank_n", "clk"), spare),
        },
        "dvi": {"data": _Role("o", _exactly(3)), "clk": out},  # Each pair's positive pin.
        "tied": dict.fromkeys(("low", "high"), _Role("o", range(1, 65), optional=True)),
    }


_OPTIONAL_TABLES = ("camera", "uart", "button", "vga", "dvi", "tied")
_PIN = re.compile(r"(?:PIN_)?([A-Z]{0,2}[1-9][0-9]{0,2})")
_WORD = re.compile(r"[A-Za-z0-9]\w*", re.A)
_STANDARDS = {"intel": re.compile(r"[A-Za-z0-9][A-Za-z0-9 .-]*"), "lattice": _WORD}


@dataclass(frozen=True)
class Port:
    """A port of the top module, and its pins."""

    name: str  # In the Verilog: the table's name, and then the key's unless that is `pin(s)`.
    direction: str
    pins: tuple[str, ...]  # From bit 0 up.
    io_standard: str
    pull_up: bool
    active_low: bool

    @property
    def bits(self) -> dict[str, str]:
        """Each bit's name, and its pin."""
        if len(self.pins) == 1:
            return {self.name: self.pins[0]}
        return {f"{self.name}[{n}]": pin for n, pin in enumerate(self.pins)}


@dataclass(frozen=True)
class Board:
    name: str  # For messages only: it comes from a file's name, and may be any text.
    family: Family
    device: str
    memory_blocks: int
    clock_mhz: float
    chip: Chip
    ports: Mapping[str, Port]
    max_baud: int | None  # Of a serial adapter that is on the board.
    jtag_position: int  # Intel: the FPGA's place in the chain, from 1.
    loader: str  # Lattice: openFPGALoader's name for the board, if it has one.


def load_board(name: str) -> Board:
    """From the catalogue, or else from the file of that name."""
    path = CATALOG.get(name.lower().replace("_", "-"), Path(name))
    if not path.is_file():
        raise InputError(
            f"there is no board or file called {name}; name one of {', '.join(CATALOG)}, "
            "or your own .toml file"
        )
    tables = read_toml(path)
    try:
        if platform := Table(tables).get("platform", 'a name such as "mister"', str, default=""):
            tables = with_platform(platform, tables)
        return _board(path.stem, Table(tables))
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def _board(name: str, top: Table) -> Board:
    top.has("platform")  # It has been read already.
    devices = "a part such as " + ", ".join(f"{f.example} ({f.name})" for f in FAMILIES)
    device = top.get("device", devices, str).upper()
    family = family_of(device)
    if not family:
        raise top.wrong("device", devices)
    intel = family.vendor == "intel"

    tables = {"sdram": top.table("sdram")}
    chip = read_chip(tables["sdram"])

    standard, ports = _io_standard(top, family), []
    for group, roles in _roles(chip).items():
        read = top.optional_table if group in _OPTIONAL_TABLES else top.table
        if table := tables.get(group) or read(group):
            tables[group] = table
            usual = DVI_STANDARD if group == "dvi" else standard
            ports += _ports(group, table, roles, _io_standard(table, family, usual))
    if intel and "dvi" in tables:
        raise InputError(f"DVI is only for an ECP5, and this is a {family.name}; drop [dvi]")
    uart = tables.get("uart", Table({}))
    board = Board(
        name=name,
        family=family,
        device=device,
        memory_blocks=top.number("memory_blocks", 1, 10_000, default=family.memory_blocks(device)),
        clock_mhz=tables["clock"].number("mhz", 10, 200, float),
        chip=chip,
        ports={port.name: port for port in ports},
        max_baud=uart.number("max_baud", 300, 50_000_000) if uart.has("max_baud") else None,
        jtag_position=top.number("jtag_position", 1, 16, default=1) if intel else 1,
        loader="" if intel else top.text("loader", "a name such as ulx3s", _WORD, ""),
    )
    for table in (top, *tables.values()):
        table.refuse_the_rest()
    _check_pins_differ(ports)
    return board


def _io_standard(table: Table, family: Family, default: str | None = None) -> str:
    what = 'a name such as "3.3-V LVTTL" (Intel) or "LVCMOS33" (Lattice)'
    return table.text("io_standard", what, _STANDARDS[family.vendor], default)


def _ports(group: str, table: Table, roles: dict[str, _Role], standard: str) -> Iterator[Port]:
    either_way = group in ("button", "leds")
    active_low = either_way and table.get("active_low", "true or false", bool, default=False)
    for key, role in roles.items():
        if table.has(key) or not role.optional:
            name = group if key in ("pin", "pins") else f"{group}_{key}"
            pins = _pins(table, key, role.counts)
            yield Port(name, role.direction, pins, standard, role.pull_up, active_low)


def _pins(table: Table, key: str, counts: range) -> tuple[str, ...]:
    count = f"{counts[0]} to {counts[-1]}" if len(counts) > 1 else str(counts[0])
    what = 'one pin, such as "A8"' if count == "1" else f'{count} pins, such as "A8 B9 ..."'
    given = table.get(key, what, str, int, list)
    text = " ".join(map(str, given)) if isinstance(given, list) else str(given)
    pins = [_PIN.fullmatch(word) for word in text.upper().replace(",", " ").split()]
    if len(pins) not in counts or not all(pins):
        raise table.wrong(key, what)
    return tuple(pin[1] for pin in pins if pin)


def _check_pins_differ(ports: list[Port]) -> None:
    users: dict[str, str] = {}
    for port in ports:
        for bit, pin in port.bits.items():
            if users.setdefault(pin, bit) != bit:
                raise InputError(f"{users[pin]} and {bit} are both on pin {pin}; move one")
