"""Which cases to run."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ...spec.errors import InputError
from ...spec.frames import MAX_SIZE, MIN_SIZE, Size
from ...spec.parameters import Parameters
from ...spec.pixels import GREY, YCBCR422, format_of
from ..hardware import Hardware
from ..media.video import Clip, open_clip
from ..overrides import adopted
from . import bus, clips, loaded, scripts
from .case import Case

if TYPE_CHECKING:
    from ..links.exported import Exported

HARDWARE = (
    Hardware(),
    Hardware(lanes=2, memory_width=32, clock_mhz=142),  # This clock needs CAS latency 3.
    Hardware(lanes=4, memory="avalon", memory_width=32),
    Hardware(lanes=8, memory="avalon"),
)
"""Every lane count; memory narrower than a beat, as wide, and wider."""

_BUILDS = {
    ("adaptive", 1): (YCBCR422, {}),
    ("adaptive", 2): (GREY, {"cell": 8, "binning": 2}),
    ("adaptive", 4): (YCBCR422, {"cell": 8}),
    ("paper", 4): (GREY, {"binning": 4}),
}
"""By model and lanes: the pixels and fixed parameters. The rest are grey, at the defaults."""

_SHORT_TRAINING = {"training_frames": 8}
_SHORT_HOLD = {"unattended_seconds": 1, "hold_frames": 100}
_SCRIPTS = (
    (scripts.scene, Size(64, 48), {}),
    (scripts.extremes, Size(37, 19), {}),
    (scripts.faults, Size(40, 24), _SHORT_TRAINING | {"min_area": 2}),
    (scripts.control, Size(51, 17), _SHORT_TRAINING),
    (scripts.lingering, Size(40, 24), _SHORT_TRAINING | _SHORT_HOLD),
    (bus.registers, Size(24, 17), _SHORT_TRAINING),
    (loaded.medley, Size(48, 24), {}),
    (loaded.tangles, Size(96, 48), _SHORT_TRAINING),
    (loaded.filters, Size(45, 24), _SHORT_TRAINING),
    (loaded.light, Size(24, 20), _SHORT_TRAINING),
    (loaded.wide, Size(4096, 16), _SHORT_TRAINING),
    (loaded.tall, Size(16, 2160), _SHORT_TRAINING),
)
_OWN_SCRIPTS = {  # The two large frames take about as many clocks.
    "adaptive": (
        (loaded.shadows, Size(64, 32), _SHORT_TRAINING),
        (loaded.large, Size(4096, 136), _SHORT_TRAINING),
    ),
    "paper": ((loaded.large, Size(4096, 544), _SHORT_TRAINING),),
}


def cases_of(
    model: str,
    sources: Sequence[Path] = (),
    overrides: Mapping[str, object] | None = None,
    hardware: Hardware | None = None,
    size: Size | None = None,
    seed: int = 0,
    frames: int | None = None,
    grey: bool = False,
) -> Iterator[Case]:
    """One for each clip; with none, the built-in suite. What is given replaces a case's own."""
    overrides = overrides or {}
    base = Case(
        name=model,
        script=clips.play,
        parameters=Parameters(model, overrides),
        size=MIN_SIZE,
        hardware=hardware or Hardware(),
        seed=seed,
        frames=frames,
        overrides=overrides,
    )
    for source in sources:
        in_colour = model != "paper" and not grey
        clip = _open(source, size, frames, in_colour=in_colour)
        yield replace(
            base,
            name=f"{model}/{clip.name}",
            # The hold time depends on the rate, and must be the one that `run` gives this clip.
            parameters=Parameters(model, {"fps": float(clip.fps), **overrides}),
            size=clip.size,
            length=clip.count,
            source=source,
            warnings=clip.warnings,
            pixels=format_of(next(iter(clip))) if in_colour else GREY,
        )
    if sources:
        return
    for each in [hardware] if hardware else HARDWARE:
        pixels, fixed = _BUILDS.get((model, each.lanes), (GREY, {}))
        if size:  # It chooses its own binning.
            fixed = {name: value for name, value in fixed.items() if name != "binning"}
        name = f"{model}/{each.lanes}x-{each.memory}{each.width}"
        like = replace(base, name=name, pixels=GREY if grey else pixels, hardware=each)
        yield from _scripted(like, fixed, size)


def cases_of_export(
    exported: "Exported",
    sources: Sequence[Path] = (),
    overrides: Mapping[str, object] | None = None,
    size: Size | None = None,
    seed: int = 0,
    frames: int | None = None,
    grey: bool = False,
) -> Iterator[Case]:
    """The same for exported Verilog. A clip has the export's parameters, and its full width."""
    config = exported.export.core
    fixed = config.parameters.fixed
    given = adopted(config.parameters.model, overrides or {}, fixed, "the export")
    base = Case(
        name=exported.export.name,
        script=clips.play,
        parameters=config.parameters.replace(**given),
        size=config.size,
        hardware=exported.hardware,
        seed=seed,
        frames=frames,
        overrides={name: value for name, value in given.items() if name not in fixed},
        pixels=config.pixels,
        neutral=grey,
        exported=exported,
    )
    full = base.fitted(Size(config.max_width, config.size.height))
    for source in sources:
        clip = _open(source, size or full, frames, in_colour=False)
        name = f"{base.name}/{clip.name}"
        about = {"length": clip.count, "source": source, "warnings": clip.warnings}
        yield replace(base, name=name, size=clip.size, **about)
    if sources:
        return
    for case in _scripted(base, fixed, size):
        own = full if case.script is loaded.large else base.fitted(case.size)
        yield replace(case, size=size or own)


def _open(source: Path, size: Size | None, frames: int | None, *, in_colour: bool) -> Clip:
    if source.is_fifo() or source.is_char_device():
        raise InputError(f"regress reads a clip more than once; save {source} to a file first")
    return open_clip(source, size, frames, colour=in_colour and "ycbcr422")


def _scripted(like: Case, fixed: Mapping[str, object], size: Size | None) -> Iterator[Case]:
    """The built-in suite, for one build."""
    model = like.parameters.model
    for script, grid, usual in (*_SCRIPTS, *_OWN_SCRIPTS[model]):
        own = {name: value for name, value in usual.items() if name in like.parameters}
        parameters = Parameters(model, {**own, **fixed, **like.overrides})
        n = parameters.for_size(MIN_SIZE)["binning"]
        scaled = np.multiply(grid, 1 if script is loaded.large else n) + n - 1
        yield replace(
            like,
            name=f"{like.name}/{script.__name__}",
            script=script,
            parameters=parameters,
            size=size or Size(*np.minimum(scaled, MAX_SIZE).tolist()),
        )
