"""A platform of amaranth-boards, as the tables that a board file would have."""

import importlib
import pkgutil
import re
from pathlib import Path
from typing import Any

import amaranth_boards
from amaranth.build import Pins

from ..spec.errors import InputError
from .families import DVI_STANDARD, FAMILIES, family_of
from .toml_file import read_toml

Tables = dict[str, Any]

_ERRATA = Path(__file__).with_name("platform_errata.toml")
# Our key for each of the library's signals.
_KEYS = {
    "sdram": {name: name for name in ("clk", "ba", "a", "dqm", "dq")}
    | {name: f"{name}_n" for name in ("cs", "ras", "cas", "we")}
    | {"clk_en": "cke"},
    "uart": {"rx": "rx", "tx": "tx"},
    "vga": {"r": "r", "g": "g", "b": "b", "hs": "hsync_n", "vs": "vsync_n"},
}
_DVI_KEYS = {"d": "data", "clk": "clk"}
_MOST_LEDS = 8


def with_platform(name: str, own: Tables) -> Tables:
    """The library's tables, under our corrections to them, under the file's `own`."""
    module, platform = _find(name)
    tables = _tables(name, platform)
    for layer in (read_toml(_ERRATA).get(module, {}), own):
        for key, value in layer.items():
            both_tables = isinstance(value, dict) and isinstance(tables.get(key), dict)
            tables[key] = tables[key] | value if both_tables else value
    if isinstance(sdram := tables.get("sdram", {}), dict):
        _check_sdram(name, sdram, own.get("sdram", {}))
    return tables


def _find(name: str) -> tuple[str, Any]:
    """By its module's name or its class's, whatever the case and the punctuation."""

    def plain(text: str) -> str:
        return re.sub(r"[^a-z0-9]|platform$", "", text.lower())

    wanted, found = plain(name), {}
    for module in (each.name for each in pkgutil.iter_modules(amaranth_boards.__path__)):
        if wanted.startswith(plain(module)):
            source = importlib.import_module(f"amaranth_boards.{module}")
            for title, platform in vars(source).items():
                public = title.endswith("Platform") and not title.startswith("_")
                named = wanted in (plain(module), plain(title), plain(module + title))
                if public and named and platform.__module__ == source.__name__:
                    found[f"{module}.{title}"] = module, platform
    if not found:
        raise InputError(
            f'amaranth-boards has no platform {name!r}; name one of its modules, such as "mister"'
        )
    module, platform = next(iter(found.values()))
    if len(found) > 1:
        _device(name, platform)  # If the family is wrong, choosing a variant will not help.
        raise InputError(f"platform {name!r} has variants; name one of {', '.join(found)}")
    return module, platform


def _device(name: str, platform: Any) -> str:
    device, package, speed, suffix, grade = (
        text if isinstance(text := getattr(platform, key, None), str) else ""
        for key in ("device", "package", "speed", "suffix", "grade")
    )
    for part in (f"{device}{package}{speed}{suffix}", f"{device}-{speed}{package}{grade}"):
        if family_of(part):
            return part
    families = ", ".join(family.name for family in FAMILIES)
    raise InputError(
        f"the FPGA of platform {name!r}, {device or platform.__name__}, is not supported; "
        f"bgseg builds for {families} (LFE5U only)"
    )


def _tables(name: str, platform: Any) -> Tables:
    tables: Tables = {"device": _device(name, platform)}
    if tables["device"].startswith("5CS"):
        tables["jtag_position"] = 2  # After the ARM cores.
    headers = dict(pair for connector in platform.connectors for pair in connector)

    def resources(kind: str) -> list[Any]:
        return sorted((r for r in platform.resources if r.name == kind), key=lambda r: r.number)

    def pins(signal: Any) -> list[str]:
        (own,) = signal.ios
        return own.map_names(headers, signal) if isinstance(own, Pins) else []

    def add(table: str, resource: Any, **values: Any) -> None:
        standard = resource.attrs.get("io_standard") or resource.attrs.get("IO_TYPE")
        if standard:
            # Intel's 3.3-V LVCMOS drives only 2 mA. The makers' own projects use LVTTL.
            standard = standard.replace("3.3-V LVCMOS", "3.3-V LVTTL")
            if tables.setdefault("io_standard", standard) != standard:
                values["io_standard"] = standard
        tables[table] = values

    for clock in resources(platform.default_clk)[:1]:
        add("clock", clock, pin=pins(clock), mhz=round(clock.clock.frequency / 1e6, 6))
    for table, keys in _KEYS.items():
        for resource in resources(table)[:1]:
            signals = (s for s in resource.ios if s.name in keys)
            add(table, resource, **{keys[s.name]: pins(s) for s in signals if pins(s)})
    for socket in resources("hdmi")[:1]:
        pairs = {
            _DVI_KEYS[signal.name]: signal.ios[0].p.map_names(headers, signal)
            for signal in socket.ios
            if signal.name in _DVI_KEYS and signal.attrs.get("IO_TYPE") == DVI_STANDARD
        }
        tables |= {"dvi": pairs} if pairs else {}
    for button in resources("button")[:1]:
        add("button", button, pin=pins(button), active_low=button.ios[0].invert)
    lights = (
        [(led, led) for led in resources("led")[:_MOST_LEDS]]
        or [
            (led, signal)  # Green, red and blue, so that a pass is green and a failure red.
            for led in resources("rgb_led")[:1]
            for signal in sorted(led.ios, key=lambda signal: "grb".index(signal.name))
        ]
    )
    for led, first in lights[:1]:
        all_pins = [pin for _, signal in lights for pin in pins(signal)]
        add("leds", led, pins=all_pins, active_low=first.ios[0].invert)
    return tables


def _check_sdram(name: str, sdram: Tables, own: Tables) -> None:
    """Says what is wrong with the board itself, before its pins are counted against a chip's."""
    if "dq" not in sdram:
        raise InputError(
            f"platform {name!r} has no SDR SDRAM in amaranth-boards, and the model needs one; "
            "if the board has one, give its pins in [sdram]"
        )
    if "dq" not in own and len(sdram["dq"]) not in (16, 32):
        raise InputError(
            f"the SDRAM of platform {name!r} is {len(sdram['dq'])} bits wide; it must be 16 or 32"
        )
    if "ba" not in own and len(sdram.get("ba", ())) == 1:
        raise InputError(f"the SDRAM of platform {name!r} has two banks; it must have four")
