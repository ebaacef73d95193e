"""From a user's choices to a folder of components, for a system of their own."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from .. import export as parts
from ..boards import sdram_timing
from ..boards.families import FAMILIES
from ..export import Export, PinTiming, Window
from ..export.bench import beat_files, bench_file
from ..export.description import DESCRIPTION, describe, read_description
from ..export.files import write_files
from ..firmware.sources import sources
from ..hdl.config import MAX_WINDOW, MIN_WINDOW, VGA, CoreConfig
from ..hdl.frontend.avalon.shared_sdram import agent_bytes
from ..hdl.sdram.chips import CHIPS, DEFAULT_CHIP, Chip
from ..spec.colours import NATIVE, Colours
from ..spec.errors import InputError
from ..spec.frames import Size
from ..spec.models import DEFAULT_MODEL
from ..spec.parameters import Parameters
from ..spec.parameters.objects import needs_size
from ..spec.pixels import PIXEL_FORMATS
from ..spec.ports import Ports
from ..spec.site import draw_site
from .frame_rate import checked_max_fps, shortfall
from .hardware import FPGA_CLOCK_MHZ, Hardware
from .overrides import overruled
from .support.result_folder import result_folder
from .vectors import Footage, built_in_vectors


@dataclass(frozen=True)
class Choices:
    """The options of `bgseg export`."""

    name: str = "bgseg"
    video: str = "vip"
    pixels: str = "grey"
    range: str = NATIVE.range
    matrix: str = NATIVE.matrix
    out: str = "classes"
    bus: str = "avalon"
    separate_clocks: bool = False
    live: bool = False
    labeller: bool = True
    model: str = DEFAULT_MODEL
    overrides: Mapping[str, object] = field(default_factory=dict)
    size: Size = VGA
    max_width: int | None = None
    hardware: Hardware = field(default_factory=lambda: Hardware(clock_mhz=FPGA_CLOCK_MHZ))
    chip: str | None = None
    memory_base: int | None = None
    memory_bytes: int | None = None
    vectors: Path | None = None
    frames: int | None = None


def plan_export(choices: Choices) -> Export:
    hardware, chip = _with_chip(choices.hardware, choices.chip)
    config = hardware.config(
        Parameters(choices.model, choices.overrides),
        size=choices.size,
        max_width=choices.size.width if choices.max_width is None else choices.max_width,
        memory_bytes=MAX_WINDOW,
        pixels=PIXEL_FORMATS[choices.pixels],
        colours=Colours(choices.range, choices.matrix),
        overlay=choices.out == "overlay",
        labeller=choices.labeller,
    )
    config = replace(config, zones=draw_site(config.parameters, config.size).zone_map)
    window, memory_bytes = _window(choices, config, chip)
    config = replace(config, memory_bytes=memory_bytes)
    ports = Ports(
        choices.video, choices.bus, hardware.memory, choices.separate_clocks, choices.live
    )
    export = Export(choices.name, config, ports, chip, hardware.clock_mhz, window)
    checked_max_fps(export.capacity, choices.overrides)
    return export


def export_core(choices: Choices, folder: Path) -> dict[str, Any]:
    """Gives the summary."""
    export = plan_export(choices)
    config, timing = export.core, _pin_timing(export)
    app_size = config.size if needs_size(config.parameters) else None
    clip, frames = choices.vectors, choices.frames
    if frames and not clip:
        raise InputError("--frames is for the clip of --vectors; give one, or drop it")
    footage = Footage(export, clip, frames, choices.overrides) if clip else None

    files = {
        **parts.firmware_files(export.name, sources(config.parameters, app_size)),
        **(parts.sdram_files(export, timing) if timing else {}),
        **parts.core_files(export),
        **parts.description_files(export),
    }
    beats = list(beat_files(export).values())
    with result_folder(folder, [*beats, bench_file(export), *files], [clip] if clip else []) as new:
        vectors = footage.vectors(new) if footage else built_in_vectors(export)
        files |= parts.bench_files(export, vectors)
        write_files(new, files)
    warnings = [*overruled(config.parameters, choices.overrides), *_warnings(export, timing)]

    return {
        **describe(export),
        "files": sorted([*files, *(beats if footage else [])]),
        "sdram_phase_ps": timing.phases_ps if timing else {},
        "warnings": warnings + (footage.warnings if footage else []),
    }


def read_export(folder: Path) -> Export:
    """What `export_core` made there."""
    path = folder / DESCRIPTION
    if not path.is_file():
        raise InputError(f"{folder} has no {DESCRIPTION}; give a folder that `bgseg export` wrote")
    try:
        return read_description(path.read_bytes())
    except (InputError, LookupError, TypeError, ValueError) as error:
        raise InputError(f"{path} is damaged ({error}); export again") from error


def _pin_timing(export: Export) -> PinTiming | None:
    """None if our SDRAM controller cannot serve this export."""
    chip, clock_mhz = export.chip, export.clock_mhz
    if export.ports.memory == "axi":
        return None
    try:
        chip.cas_latency(clock_mhz)
    except InputError:  # The memory is the user's own, and faster.
        return None
    windows = {each.name: sdram_timing.phase_window(each, chip, clock_mhz) for each in FAMILIES}
    return PinTiming(
        sdram_timing.input_delays(chip, clock_mhz),
        sdram_timing.output_delays(chip),
        phases_ps={family: window.default_ps for family, window in windows.items()},
        too_slow=[family for family, window in windows.items() if window.closed],
    )


def _warnings(export: Export, timing: PinTiming | None) -> Iterator[str]:
    if export.core.parameters["fps"] > export.capacity.max_fps:
        yield f"fps is at its default, but {shortfall(export.capacity)}"
    if export.uses_our_controller and timing and timing.too_slow:
        yield (
            f"by our estimates, no phase of the SDRAM's clock is sure to work at "
            f"{export.clock_mhz:g} MHz on {' or '.join(timing.too_slow)}; "
            "there, lower --clock-mhz"
        )


def _with_chip(hardware: Hardware, name: str | None) -> tuple[Hardware, Chip]:
    """A chip that is named sets the memory's width, unless that is given too."""
    if name is None:
        return hardware, hardware.chip or DEFAULT_CHIP
    if hardware.memory == "axi":
        raise InputError("our SDRAM controller has no AXI port; drop --chip, or --memory axi")
    if name not in CHIPS:
        raise InputError(f"there is no chip {name!r}; choose one of {', '.join(CHIPS)}")
    chip = CHIPS[name]
    hardware = replace(hardware, memory_width=hardware.memory_width or chip.data_width)
    if hardware.memory == "sdram" and hardware.width != chip.data_width:
        raise InputError(f"{name} is {chip.data_width} bits wide; drop --memory-width")
    return hardware, chip


def _window(choices: Choices, config: CoreConfig, chip: Chip) -> tuple[Window | None, int]:
    """Where the model lives, and in how many bytes."""
    base, size = choices.memory_base, choices.memory_bytes
    memory = choices.hardware.memory
    if base is None and memory == "axi":
        raise InputError(
            "the core overwrites its part of an AXI memory; set one aside, and give its address "
            "as --memory-base"
        )
    if (base, size) == (None, None):
        return (Window(), agent_bytes(chip)) if memory == "avalon" else (None, chip.bytes)
    if base is None or memory == "sdram":
        raise InputError("a window needs --memory avalon or axi, and --memory-base; give both")
    least = config.bytes_needed(Size(config.max_width, config.size.height))
    return Window(base, reserved=True), max(least, MIN_WINDOW) if size is None else size
