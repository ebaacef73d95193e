"""`bgseg build`."""

from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import click

from ...spec.errors import InputError
from . import CHECK_FAILED, options
from .output import describe, model_name, progress, report, warn

_NO_CLIP = "\0"  # No path can be this.


@click.command()
@click.argument("name", metavar="BOARD")
@options.output_option(required=True, help="Folder for the project and the bitstream.")
@options.model_option()
@options.parameter_options
@options.reset_size_option
@options.max_width_option
@click.option("--labeller/--no-labeller", default=True, help="Find blobs.  [default: yes]")
@click.option(
    "--cpu", type=click.Choice(["nios2", "niosv", "riscv"]), help="Add a CPU that raises alarms."
)
@click.option("--clock-mhz", type=float, metavar="F", help="Core and SDRAM clock.  [default: 100]")
@click.option(
    "--sdram-phase-ps",
    type=int,
    metavar="PS",
    help="The SDRAM clock's shift; below 0 is early.  [default: by the FPGA and the chip]",
)
@click.option("--baud", type=int, metavar="B", help="Of the serial port.  [default: 921600]")
@click.option("--lanes", type=int, metavar="N", help="A board has 1.")
@click.option("--memory", metavar="sdram", help="A board has SDRAM.")
@click.option("--memory-width", type=int, metavar="BITS", help="The board's file decides it.")
@click.option("--quartus", type=options.PATH, metavar="DIR", help="Where Quartus is installed.")
@click.option("--require-bitstream", is_flag=True, help="Fail if the tools are missing.")
@click.option("--program", is_flag=True, help="Load the bitstream into the board.")
@click.option(
    "--simulate",
    is_flag=False,
    flag_value=_NO_CLIP,
    metavar="[CLIP]",
    help="Simulate the whole system, and show its camera this clip.  [default: the test pattern]",
)
@options.frames_option
@options.json_option
def build(
    name: str,
    output: Path,
    memory: str | None,
    memory_width: int | None,
    quartus: Path | None,
    require_bitstream: bool,
    program: bool,
    simulate: str | None,
    frames: int | None,
    as_json: bool,
    **chosen: Any,
) -> int:
    """Build a camera system for a board: a bitstream, or without the tools a whole project.

    BOARD is de10-lite, de0-cv, de0-nano, de2-115, de1-soc, mister, ulx3s, or a .toml file of
    your own.
    """
    from ...boards.board import load_board
    from ..build import Choices, Simulation, build_system

    board = load_board(name)
    if memory not in (None, "sdram") or memory_width not in (None, board.chip.data_width):
        raise InputError(
            f"{board.name} has {board.chip.data_width}-bit SDRAM; drop --memory and --memory-width"
        )
    simulation = None
    if simulate is not None:
        clip = None if simulate == _NO_CLIP else simulate
        simulation = Simulation(clip, frames, partial(progress, "Simulating", compiles=True))
    elif frames:
        raise InputError("--frames is for a simulation; add --simulate, or drop it")
    summary = build_system(
        board,
        Choices(**options.only_given(chosen)),
        output,
        quartus=quartus,
        require_bitstream=require_bitstream,
        program=program,
        simulation=simulation,
        tell=lambda news: click.echo(f"bgseg: {news}", err=True),
        warn=warn,
    )
    report(as_json, summary, _summary_lines(summary))
    if summary["failure"]:
        click.echo(f"bgseg: {summary['failure']}", err=True)
        return CHECK_FAILED
    return 0


def _summary_lines(summary: Mapping[str, Any]) -> Iterator[str]:
    model = model_name(summary["model"], summary["parameters"])
    yield "{board} ({device}): {0}, {width}x{height}".format(model, **summary)
    yield f"  hardware: {describe(summary['hardware'])}"
    yield f"  max_fps: {summary['max_fps']:g}"
    for clock in summary["clocks"]:
        reached = f"reaches {clock['fmax_mhz']:.1f}" if clock["fmax_mhz"] else "not timed"
        yield f"  {clock['name']} clock: {clock['target_mhz']:.5g} MHz, {reached}"
    if summary["resources"]:
        estimated = " (estimated)" if summary["missing"] else ""
        yield f"  resources{estimated}: {describe(summary['resources'])}"
    yield f"  project: {summary['project']}"
    if simulated := summary["simulation"]:
        yield from _simulation_lines(simulated)
    loaded = ", loaded into the board" if summary["programmed"] else ""
    yield f"  bitstream: {summary['bitstream'] or 'none'}{loaded}"
    if summary["missing"]:
        yield f"  {summary['missing']}"
        yield f"  then {summary['next']}"


def _simulation_lines(simulated: Mapping[str, Any]) -> Iterator[str]:
    verdict = "as golden" if simulated["passed"] else "FAILED"
    yield "  simulated {input} to frame {frames}, {seconds:.2f} s: {0}".format(verdict, **simulated)
    yield f"    LEDs lit: {', '.join(simulated['leds']) or 'none'}"
    yield from (f"    serial: {line}" for line in simulated["serial"])
    yield from (
        f"    {simulated[file]}" for file in ("video", "picture", "text") if simulated[file]
    )
