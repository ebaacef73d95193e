"""What a mismatch leaves behind for whoever must find its cause."""

from contextlib import closing, suppress
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import PIL.Image

from ...sim import SimulationError
from ..links.waveform import Waveform
from ..media.pictures import class_picture
from .case import Case
from .mismatch import MismatchError
from .simulated import check, run_case, simulate
from .stages import Divergence, StageTracer

PICTURE, WAVEFORM = "difference.png", "waveform.vcd"
_CYCLES_BEFORE, _CYCLES_AFTER = 400, 20  # A cause comes before its effect.
_LONGEST_WAIT = 4000  # Between two moments of a waveform. If it is longer, it is left out.
_LAST_STAGES = {
    **dict.fromkeys(("class", "pixel", "beat"), "video_output"),
    "word in memory": "writer",
    **dict.fromkeys(("blobs", "lost_blobs", "tapped blob"), "labeller"),
}
"""By what differs: where that must have gone wrong, if every tap is right."""


class Cause(NamedTuple):
    stage: str | None  # The first that is wrong.
    divergence: Divergence | None
    entry: int | None  # The cycle by which the first of the bad pixels had not yet entered.


def find_cause(case: Case, mismatch: MismatchError) -> Cause:
    """It takes a second run, up to the mismatch. Frames count from the start of `case`."""
    checker = simulate(case, taps=True)
    with closing(checker.link):
        checker.tracer = tracer = StageTracer(checker.link, case.hardware.lanes, mismatch.since)
        again = run_case(checker).mismatch
        with suppress(SimulationError):  # The last words leave the model after the last classes.
            checker.link.bench.run(_CYCLES_BEFORE)
        divergence = tracer.compare()
    pixels = [each for each in (again, divergence) if each and None not in (each.x, each.y)]
    entries = (tracer.entry(each.frame, each.x or 0, each.y or 0) for each in pixels)
    entry = min((cycle for cycle in entries if cycle is not None), default=None)
    last = _LAST_STAGES.get(mismatch.what) if tracer.has_taps else None
    return Cause(divergence.stage if divergence else last, divergence, entry)


def write_waveform(case: Case, mismatch: MismatchError, cause: Cause, path: Path) -> Waveform:
    """From before the bad pixel enters, by way of the first wrong stage, to the mismatch. It takes
    a third run."""
    moments = cause.entry, cause.divergence and cause.divergence.cycle, mismatch.cycle
    cycles = sorted(cycle for cycle in moments if cycle is not None)
    gaps = tuple(
        (earlier + _CYCLES_BEFORE, later - _CYCLES_BEFORE)
        for earlier, later in pairwise(cycles)
        if later - earlier > _LONGEST_WAIT
    )
    waveform = Waveform(path, max(cycles[0] - _CYCLES_BEFORE, 0), cycles[-1] + _CYCLES_AFTER, gaps)
    return waveform._replace(last=min(waveform.last, check(case, waveform).cycles or 0))


def write_picture(expected: Any, actual: Any, path: Path) -> None:
    """Expected, actual, and their differences in red. Words and pixels show their low byte."""
    show = class_picture if expected.dtype == np.uint8 else lambda words: words.astype(np.uint8)
    panels = [np.dstack([show(picture)] * 3) for picture in (expected, actual, expected)]
    panels[2] //= 3
    panels[2][expected != actual] = (255, 0, 0)
    rule = np.full((len(expected), 1, 3), (0, 96, 255), np.uint8)
    picture = PIL.Image.fromarray(np.hstack([panels[0], rule, panels[1], rule, panels[2]]))
    zoom = max(1024 // picture.width, 1)
    size = picture.width * zoom, picture.height * zoom
    picture.resize(size, PIL.Image.Resampling.NEAREST).save(path)
