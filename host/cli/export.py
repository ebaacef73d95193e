"""`bgseg export`."""

import re
import shlex
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any

import click

from ...spec.colours import MATRICES, RANGES
from ...spec.pixels import PIXEL_FORMATS
from ...spec.ports import BUSES, FIFO_LINES, MEMORIES, PROTOCOLS
from ..hardware import FPGA_CLOCK_MHZ, Hardware
from . import options
from .output import describe, model_name, report, warn


def _bytes(text: str) -> int:
    match = re.fullmatch(
        r"(?:0x([0-9a-f]+)|([0-9]+))([kmg]?)", text.strip().lower().replace("_", "")
    )
    if not match:
        raise click.BadParameter(f"write it as 0x2000000 or 32M, not {text!r}.")
    number = int(match[1], 16) if match[1] else int(match[2])
    return number << {"": 0, "k": 10, "m": 20, "g": 30}[match[3]]


def _choice(name: str, choices: Iterable[str], meaning: str) -> Any:
    """The first is the default."""
    first, *rest = choices
    kind = click.Choice([first, *rest])
    return click.option(name, type=kind, default=first, show_default=True, help=meaning)


@click.command()
@options.output_option(required=True, help="Folder for the components, such as ip/bgseg.")
@click.option("--name", default="bgseg", show_default=True, help="Of the component and modules.")
@_choice(
    "--video",
    PROTOCOLS,
    "Avalon-ST: Intel's VIP protocol, or the University Program's bare packets. "
    "AXI4-Stream: AMD's convention, or that of Intel's VVP suite.",
)
@_choice("--pixels", PIXEL_FORMATS, "On the video input.")
@_choice("--range", RANGES, "Of the input: limited has black at 16 and white at 235.")
@_choice("--matrix", MATRICES, "Of colour input. HD video is usually bt709 and limited.")
@_choice("--out", ("classes", "overlay"), "The classes as greys, or the input tinted.")
@_choice("--bus", BUSES, "For the registers: Avalon-MM or AXI4-Lite.")
@click.option(
    "--separate-clocks", is_flag=True, help="Video in, video out and the registers each have one."
)
@click.option(
    "--live",
    is_flag=True,
    help=f"The source cannot wait: it gets a FIFO of {FIFO_LINES} lines, and is never stalled.",
)
@click.option("--no-labeller", is_flag=True, help="No blobs, so no alarms.")
@options.reset_size_option
@options.max_width_option
@options.model_option()
@options.parameter_options
@click.option("--lanes", type=int, default=1, metavar="N", help="Pixels in a beat: 1, 2, 4 or 8.")
@_choice("--memory", MEMORIES, "SDRAM pins of the core's own, an Avalon-MM host or an AXI4 one.")
@click.option("--memory-width", type=int, metavar="BITS", help="Width of the memory's data bus.")
@click.option(
    "--clock-mhz",
    type=float,
    default=FPGA_CLOCK_MHZ,
    metavar="F",
    help=f"Core and memory clock.  [default: {FPGA_CLOCK_MHZ:g}]",
)
@click.option("--chip", metavar="NAME", help="The SDRAM.  [default: IS42S16320D-7]")
@click.option(
    "--memory-base",
    type=_bytes,
    metavar="ADDRESS",
    help="With --memory avalon or axi: the start of a window that you have set aside for it.",
)
@click.option(
    "--memory-bytes", type=_bytes, metavar="N", help="Its size.  [default: the least that will do]"
)
@click.option(
    "--vectors",
    type=options.PATH,
    metavar="CLIP",
    help="The bench plays this clip, in place of its own frames.",
)
@options.frames_option
@options.json_option
def export(output: Path, as_json: bool, no_labeller: bool, **chosen: Any) -> None:
    """Write the core for a system of your own: Verilog, Platform Designer components, the HAL
    driver, an application, and a self-checking bench."""
    from ..export import Choices, export_core

    hardware = Hardware(**{each.name: chosen.pop(each.name) for each in fields(Hardware)})
    choices = Choices(hardware=hardware, labeller=not no_labeller, **options.only_given(chosen))
    summary = export_core(choices, output)
    for warning in summary["warnings"]:
        warn(warning)
    report(as_json, summary, _lines(summary, output, reserved=choices.memory_base is not None))


def _lines(summary: Mapping[str, Any], folder: Path, *, reserved: bool) -> Iterator[str]:
    name, model = summary["name"], model_name(summary["model"], summary["parameters"])
    yield (
        "Wrote {name} to {folder}: the {0}, {video} video, "
        "{width}x{height} at reset and up to {max_width} wide".format(
            model, folder=folder, **summary
        )
    )
    yield "  in: {pixels}, {range} range, {matrix}; out: {out}, {lag_lines} lines later".format_map(
        summary
    )
    yield f"  hardware: {describe(summary['hardware'])}"
    yield f"  max_fps: {summary['max_fps']:g}, from a live source behind {FIFO_LINES} lines of FIFO"
    if summary["memory_base"] is not None:
        window = "{memory_bytes:#x} bytes from {memory_base:#x}".format_map(summary)
        yield f"  the core overwrites {window}: " + (
            "keep programs and data out of them"
            if reserved
            else f"connect its memory to the model agent of {name}_sdram, at that address"
        )
    yield "  Platform Designer finds it anywhere under your project's ip/ folder"
    yield f"  to check it: bgseg regress --verilog {shlex.quote(str(folder))}"
    yield f"  or with any simulator, in {folder}:"
    yield f"    iverilog -o bench sim/{name}_tb.v hdl/{name}.v && vvp -n bench"
