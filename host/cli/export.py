"""`bgseg export`."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ...golden.errors import InputError
from ...golden.formats.frames import Size
from ...golden.formats.models import DEFAULT_MODEL
from ...golden.parameters import Parameters
from ...golden.parameters.objects import check_zones
from ...hdl.config import VGA, CoreConfig
from ..hardware import Hardware
from ..overrides import overruled
from . import options
from .output import describe, report, warn

if TYPE_CHECKING:
    from ...boards.export import Export
    from ...hdl.memory.chips import Chip

_SMALLEST_WINDOW, _LARGEST_WINDOW = 128 << 10, 2 << 30


def _bytes(text: str) -> int:
    match = re.fullmatch(
        r"(?:0x([0-9a-f]+)|([0-9]+))([kmg]?)", text.strip().lower().replace("_", "")
    )
    if not match:
        raise click.BadParameter(f"write it as 0x2000000 or 32M, not {text!r}.")
    number = int(match[1], 16) if match[1] else int(match[2])
    return number << {"": 0, "k": 10, "m": 20, "g": 30}[match[3]]


@click.command()
@options.output_option(required=True, help="Folder for the components, such as ip/bgseg.")
@click.option("--name", default="bgseg", show_default=True, help="Of the component and modules.")
@click.option(
    "--video",
    type=click.Choice(["vip", "plain"]),
    default="vip",
    show_default=True,
    help="Intel's video protocol, or the University Program's bare packets.",
)
@options.reset_size_option
@options.max_width_option
@options.model_option()
@options.parameter_options
@options.hardware_options
@click.option("--chip", metavar="NAME", help="The SDRAM.  [default: IS42S16320D-7]")
@click.option(
    "--memory-base",
    type=_bytes,
    metavar="ADDRESS",
    help="With --memory avalon: the start of a window that you have set aside for the core.",
)
@click.option(
    "--memory-bytes", type=_bytes, metavar="N", help="Its size.  [default: the least that will do]"
)
@options.json_option
def export(
    output: Path,
    name: str,
    video: str,
    size: Size | None,
    max_width: int | None,
    model: str | None,
    overrides: dict[str, object],
    hardware: Hardware | None,
    chip: str | None,
    memory_base: int | None,
    memory_bytes: int | None,
    as_json: bool,
) -> None:
    """Write the core for a system of your own: Verilog, Platform Designer components, the HAL
    driver, an application, and a self-checking bench."""
    from ...boards import export as parts
    from ...boards.files import write_files
    from ...firmware.sources import sources
    from ...hdl.avalon.shared_sdram import agent_bytes
    from ..result_folder import result_folder
    from ..vectors import golden_vectors

    hardware, sdram = _with_chip(hardware or Hardware(), chip)
    size = size or VGA
    config = hardware.config(
        Parameters(model or DEFAULT_MODEL, overrides),
        size=size,
        max_width=size.width if max_width is None else max_width,
        memory_bytes=_LARGEST_WINDOW,
    )
    check_zones(config.parameters, size)
    if memory_base is not None and hardware.memory == "avalon":
        window = parts.Window(memory_base, reserved=True)
        memory_bytes = _least_window(config) if memory_bytes is None else memory_bytes
    elif (memory_base, memory_bytes) != (None, None):
        raise InputError("a window needs both --memory avalon and --memory-base; give both")
    elif hardware.memory == "avalon":
        window, memory_bytes = parts.Window(), agent_bytes(sdram)
    else:
        window, memory_bytes = None, sdram.bytes
    config = replace(config, memory_bytes=memory_bytes)
    chosen = parts.Export(name, config, video, sdram, hardware.clock_mhz, window)

    files = {
        **parts.bench_files(chosen, golden_vectors(config, video)),
        **parts.firmware_files(name, sources(config.parameters)),
        **parts.sdram_files(chosen),
        **parts.core_files(chosen),
    }
    with result_folder(output, list(files)) as new:
        write_files(new, files)

    warnings = overruled(config.parameters, overrides)
    for warning in warnings:
        warn(warning)
    summary = _summary(chosen, hardware) | {"files": sorted(files), "warnings": warnings}
    report(as_json, summary, _lines(chosen, summary, output))


def _with_chip(hardware: Hardware, name: str | None) -> "tuple[Hardware, Chip]":
    """A chip that is named sets the memory's width, unless that is given too."""
    from ...hdl.memory.chips import CHIPS, DEFAULT_CHIP

    if name is None:
        return hardware, hardware.chip or DEFAULT_CHIP
    if name not in CHIPS:
        raise InputError(f"there is no chip {name!r}; choose one of {', '.join(CHIPS)}")
    chip = CHIPS[name]
    hardware = replace(hardware, memory_width=hardware.memory_width or chip.data_width)
    if hardware.memory == "sdram" and hardware.width != chip.data_width:
        raise InputError(f"{name} is {chip.data_width} bits wide; drop --memory-width")
    return hardware, chip


def _least_window(config: CoreConfig) -> int:
    return max(config.bytes_needed(Size(config.max_width, config.size.height)), _SMALLEST_WINDOW)


def _summary(chosen: "Export", hardware: Hardware) -> dict[str, Any]:
    config, window = chosen.core, chosen.window
    return {
        "name": chosen.name,
        "model": config.parameters.model,
        "hardware": hardware.describe() | {"chip": chosen.chip.name},
        "video": chosen.video,
        **config.size._asdict(),
        "max_width": config.max_width,
        "memory_base": window.base if window else None,
        "memory_bytes": config.memory_bytes,
        "parameters": dict(config.parameters),
    }


def _lines(chosen: "Export", summary: dict[str, Any], folder: Path) -> Iterator[str]:
    name, config, window = chosen.name, chosen.core, chosen.window
    yield (
        f"Wrote {name} to {folder}: the {summary['model']} model, {chosen.video} video, "
        f"{config.size} at reset and up to {config.max_width} wide"
    )
    yield f"  hardware: {describe(summary['hardware'])}"
    if window:
        yield f"  the core overwrites {config.memory_bytes:#x} bytes from {window.base:#x}: " + (
            "keep programs and data out of them"
            if window.reserved
            else f"connect its memory to the model agent of {name}_sdram, at that address"
        )
    yield "  Platform Designer finds it anywhere under your project's ip/ folder"
    yield f"  to check it, in {folder}:"
    yield f"    iverilog -o bench sim/{name}_tb.v hdl/{name}.v && vvp -n bench"
