"""From a board and a user's choices to a project, and from there to a bitstream."""

import math
import subprocess
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from ..boards.board import Board
from ..boards.design import Design
from ..boards.flow import ANY_PRODUCT, LOG, PRODUCTS, Flow, Outcome
from ..boards.intel.computer import CPUS, GENERATED, Computer
from ..boards.intel.flow import IntelFlow
from ..boards.lattice.flow import LatticeFlow
from ..boards.pll import plan_pll
from ..boards.sdram_timing import phase_window
from ..export.files import Files, write_files
from ..firmware.riscv import compile_program
from ..firmware.sources import Sources, sources
from ..hdl.config import VGA, CoreConfig
from ..hdl.system import SystemConfig
from ..sim.verilator import require_verilator
from ..spec.errors import InputError
from ..spec.frames import Size
from ..spec.models import DEFAULT_MODEL
from ..spec.parameters import Parameters
from ..spec.pixels import YCBCR422
from ..spec.serial import DEFAULT_BAUD
from ..spec.site import draw_site
from . import simulate
from .frame_rate import checked_max_fps
from .hardware import FPGA_CLOCK_MHZ
from .overrides import overruled
from .self_check import signature
from .support.result_folder import result_folder

_FTDI_CLOCK, _BAUD_TOLERANCE = 3e6, 0.03
_FPS_TOLERANCE = 1.1
PATTERNS = (
    *("top.v", "top.lpf", "top.qpf", "top.qsf", "top.sdc", "computer.tcl", "ip/bgseg/*.tcl"),
    *(f"ip/bgseg/{folder}/*" for folder in ("hdl", "inc", "HAL/inc", "HAL/src", "app")),
    "build.tcl",
)
"""The files of every vendor's project, so that a new build removes all of the old one's."""


@dataclass(frozen=True)
class Choices:
    """The options of `bgseg build`."""

    model: str = DEFAULT_MODEL
    overrides: Mapping[str, object] = field(default_factory=dict)
    size: Size = VGA
    max_width: int | None = None
    lanes: int = 1
    labeller: bool = True
    cpu: str | None = None
    clock_mhz: float = FPGA_CLOCK_MHZ
    sdram_phase_ps: int | None = None
    baud: int | None = None


class Simulation(NamedTuple):
    """The options of `bgseg build --simulate`."""

    clip: str | None  # Without one there is no camera, so the test pattern runs.
    frames: int | None
    progress: Callable[[int], AbstractContextManager[Callable[[], None]]]
    """Takes the number of frames, and gives what to call after each."""


def build_system(
    board: Board,
    choices: Choices,
    folder: Path,
    *,
    quartus: Path | None = None,
    require_bitstream: bool = False,
    program: bool = False,
    simulation: Simulation | None = None,
    tell: Callable[[str], None] = lambda _: None,
    warn: Callable[[str], None] = lambda _: None,
) -> dict[str, Any]:
    """Gives the summary, whose `failure` says why if the simulation failed, or if the tools ran and
    made no bitstream. A simulation takes the place of the tools, unless a bitstream is asked for.

    `warn` gets the summary's warnings before the wait, while the user can still act on them.
    """
    if simulation and choices.cpu in CPUS:
        raise InputError("only Intel has the Verilog of a Nios; simulate with --cpu riscv, or none")
    if simulation:
        require_verilator()
    design = design_for(board, choices)
    flow = flow_for(design, choices.cpu, quartus)
    if flow.missing and (require_bitstream or program):
        raise InputError(flow.missing)
    programmer = flow.programmer() if program else None
    _check_products_are_ours(folder)
    core = design.system.core
    scenario = simulation and simulate.scenario_for(design, simulation.clip, simulation.frames)
    project = flow.project(signature(design.system))
    wants_bitstream = require_bitstream or program or not simulation
    _write_project(project.files, folder, simulation, wants_bitstream)

    warnings = [*overruled(core.parameters, choices.overrides), *_warnings(design)]
    warnings += scenario.warnings if scenario else ()
    for warning in warnings:
        warn(warning)

    outcome, simulated = Outcome(), None
    if simulation and scenario:
        tell(simulate.forecast(design, scenario))
        with simulation.progress(len(scenario.crcs)) as advance:
            top = project.files["top.v"]
            simulated = simulate.simulate(design, top, scenario, folder, advance=advance, tell=tell)
        outcome = Outcome(failure=simulated.pop("failure"))
    if wants_bitstream and not flow.missing and not outcome.failure:
        tell(f"compiling in {folder}, which takes some minutes")
        outcome = _compile(flow, folder, programmer)
    if outcome.caveat:
        warnings.append(outcome.caveat)
        warn(outcome.caveat)

    return {
        "board": board.name,
        "device": board.device,
        "model": core.parameters.model,
        "parameters": core.parameters.effective(),
        "max_fps": design.system.capacity.max_fps,
        "width": core.size.width,
        "height": core.size.height,
        "hardware": _hardware(design, choices.cpu),
        "project": str(folder),
        "bitstream": outcome.bitstream and str(outcome.bitstream),
        "programmed": program and not outcome.failure,
        "seed": outcome.seed,
        "clocks": [
            {"name": name, "target_mhz": round(mhz, 3), "fmax_mhz": outcome.fmax_mhz.get(name)}
            for name, mhz in design.clocks_mhz.items()
        ],
        "resources": project.resources | outcome.resources,
        "simulation": simulated,
        "failure": outcome.failure,
        "missing": flow.missing,
        "next": flow.by_hand if flow.missing else None,
        "warnings": warnings,
    }


def design_for(board: Board, choices: Choices) -> Design:
    """Complete but for the self-check's signature, which can take seconds."""
    chip = board.chip
    chip.cas_latency(choices.clock_mhz)
    phase = choices.sdram_phase_ps
    if phase is None:
        phase = phase_window(board.family, chip, choices.clock_mhz).default_ps
    riscv = choices.cpu == "riscv"
    pll = plan_pll(board.family.pll, board.clock_mhz, choices.clock_mhz, phase, cpu=riscv)
    parameters = Parameters(choices.model, choices.overrides)
    core = CoreConfig(
        parameters,
        size=choices.size,
        max_width=choices.size.width if choices.max_width is None else choices.max_width,
        lanes=choices.lanes,
        memory_width=chip.data_width,
        memory_bytes=chip.bytes,
        labeller=choices.labeller,
        cleanup=not choices.cpu or parameters["cleanup"] != "off",  # A CPU needs its block RAM.
    )
    core = replace(core, zones=draw_site(core.parameters, core.size).zone_map)
    if not choices.cpu and parameters["zones"]:
        raise InputError("zones are for the CPU's tracker; add --cpu, or drop them")
    if choices.cpu and not choices.labeller:
        raise InputError("the CPU tracks the labeller's blobs; drop --cpu or --no-labeller")
    system = SystemConfig(
        core,
        chip,
        signature=0,
        clock_mhz=pll.core_mhz,
        video_mhz=pll.video_mhz,
        vga="vga_r" in board.ports,
        dvi="dvi_clk" in board.ports,
        cpu=choices.cpu is not None,
        baud=_baud(board, choices.baud),
    )
    checked_max_fps(system.capacity, choices.overrides, on_board=True)
    # The alarms count frames, so they must know how fast those come.
    overrides = {"fps": round(system.frame_rate, 2), **choices.overrides}
    core = replace(core, parameters=Parameters(choices.model, overrides))
    program = compile_program(_firmware(core)) if riscv else None
    return Design(board, replace(system, core=core), pll, program)


def _firmware(core: CoreConfig) -> Sources:
    return sources(core.parameters, core.size, on_board=True)


def _baud(board: Board, wanted: int | None) -> int | None:
    if "uart_rx" not in board.ports:
        if wanted is not None:
            raise InputError(f"{board.name} has no serial port; drop --baud, or give it a [uart]")
        return None
    most = board.max_baud or math.inf
    if wanted is not None and wanted > most:
        raise InputError(f"the serial port of {board.name} stops at {most} baud; lower --baud")
    return int(min(DEFAULT_BAUD, most)) if wanted is None else wanted


def _ftdi_can_make(baud: int) -> bool:
    """Its divisor is 1, 1.5, or from 2 up in eighths."""
    exact = _FTDI_CLOCK / baud
    divisors = (1, 1.5, max(2, round(8 * exact) / 8))
    return any(abs(divisor / exact - 1) <= _BAUD_TOLERANCE for divisor in divisors)


def flow_for(design: Design, cpu: str | None, quartus: Path | None = None) -> Flow:
    if design.board.family.vendor == "intel":
        computer = Computer(CPUS[cpu], _firmware(design.system.core)) if cpu in CPUS else None
        return IntelFlow(design, computer, quartus)
    not_intel = f"is for Intel boards, and {design.board.name} is not one"
    if cpu in CPUS:
        raise InputError(f"--cpu {cpu} {not_intel}; use --cpu riscv")
    if quartus:
        raise InputError(f"--quartus {not_intel}")
    return LatticeFlow(design)


def _write_project(
    files: Files, folder: Path, simulation: Simulation | None, wants_bitstream: bool
) -> None:
    """A bitstream and a simulation each take minutes, so neither removes the other without need."""
    is_new = not _holds(folder, files)
    replaced = (*simulate.PATTERNS, *PATTERNS) if is_new or simulation else PATTERNS
    inputs = [Path(simulation.clip)] if simulation and simulation.clip else []
    with result_folder(folder, replaced, inputs) as new:
        write_files(new, files)
        if is_new or wants_bitstream:
            for stale in folder.glob(ANY_PRODUCT):
                stale.unlink()


def _holds(folder: Path, files: Files) -> bool:
    paths = {folder / name: text for name, text in files.items()}
    return all(p.is_file() and p.read_bytes() == text.encode() for p, text in paths.items())


def _check_products_are_ours(folder: Path) -> None:
    """The tools write in place, so `result_folder` cannot guard what they would replace."""
    if not (folder / ".bgseg/files").exists():
        for each in (ANY_PRODUCT, *GENERATED):
            for path in folder.glob(each):
                raise InputError(f"{path} is in the way; move it, or choose another output folder")


def _compile(flow: Flow, folder: Path, programmer: list[str] | None) -> Outcome:
    with result_folder(folder, ()):  # For its lock.
        (folder / PRODUCTS).mkdir(exist_ok=True)
        try:
            outcome = flow.compile(folder)
        except BaseException:  # The tools write in place, and half a bitstream looks like one.
            for product in set(folder.glob(ANY_PRODUCT)) - {folder / LOG}:
                product.unlink()
            raise
        if not (programmer and outcome.bitstream):
            return outcome
        failure = outcome.caveat and "the bitstream is time-limited, so it was not loaded"
        return replace(outcome, failure=failure or _program(programmer, folder))


def _program(command: list[str], folder: Path) -> str | None:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    if not done.returncode:
        return None
    said = (done.stdout + done.stderr).strip().splitlines() or ["it failed"]
    cause = next((line for line in said if "error" in line.lower()), said[-1]).strip()
    return f"the bitstream is made, but was not loaded: {cause}; check the cable and the power"


def _hardware(design: Design, cpu: str | None) -> dict[str, Any]:
    system = design.system
    return {
        "lanes": system.core.lanes,
        "memory": "sdram",
        "memory_width": system.chip.data_width,
        "chip": system.chip.name,
        "clock_mhz": round(system.clock_mhz, 3),
        "sdram_phase_ps": design.pll.sdram_phase_ps,
        "max_width": system.core.max_width,
        "labeller": system.core.labeller,
        "cleanup": system.core.cleanup,
        "camera": design.has_camera,
        "vga": system.vga,
        "dvi": system.dvi,
        "colour": system.core.pixels == YCBCR422,
        "cpu": cpu,
        "baud": system.baud,
    }


def _warnings(design: Design) -> Iterator[str]:
    board, pll, baud = design.board, design.pll, design.system.baud
    window = phase_window(board.family, board.chip, pll.core_mhz)
    phase, (earliest, latest) = pll.sdram_phase_ps, window
    if window.closed:
        yield (
            f"by our estimates of a {board.family.name}'s pin delays, no phase of the SDRAM's "
            f"clock is sure to work at {pll.core_mhz:.5g} MHz; if {phase} ps does not, "
            "lower --clock-mhz"
        )
    elif not earliest <= phase <= latest:
        yield f"the SDRAM's phase is {phase} ps, and we expect only {earliest} to {latest} to work"
    fps, rate = design.system.core.parameters["fps"], design.system.frame_rate
    if fps > _FPS_TOLERANCE * rate:
        yield f"fps is {fps:g}, but this system's own sources give {rate:.4g} frames/s; drop fps"
    if baud and not _ftdi_can_make(baud):
        yield f"an FTDI FT232R or FT231X cannot make {baud} baud; check that your adapter can"
    if design.program and not baud:
        yield f"{board.name} has no serial port, so alarms show only on the LED and the screen"
    if not design.system.has_camera:
        yield (
            f"the camera gives {design.system.sensor.size} at most, so it is left out; "
            "frames come from the test pattern or the serial port"
        )
