"""The cases that a real board runs, and how they are checked there."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from ...golden import output, pattern
from ...golden.framer import Beats
from ...spec.errors import CheckError, InputError
from ...spec.frames import Size
from ...spec.parameters import Parameters
from ...spec.pattern import CHECKED_STEPS, crossing_steps
from ..links.serial import SerialLink
from . import checks
from .case import Case
from .checker import Checker, MismatchError, Outcome, same
from .sdram_pin_test import PHASE, check_wiring
from .steps import Send

_PATTERN_PIXELS = 60_000_000  # Past this the golden model would keep the user waiting.
_PATTERN_BATCH = 8  # Frames that run back to back.
_BURSTS = Size(16, 32)


def plan(link: SerialLink, cases: Sequence[Case]) -> tuple[list[Case], dict[str, str]]:
    """What this board does in place of `cases`: the clips that it can take, or its own two.
    Then the reason for each case that it skips."""
    chosen, skipped = [], {}
    for case in cases:
        size = case.size if case.source else link.size
        asked = Parameters(case.parameters.model, case.overrides)
        if objection := link.objection(asked, size, blobs=bool(case.source)):
            skipped[case.name] = objection
        elif case.source:
            parameters = case.parameters.replace(**link.fixed)
            neutral = case.pixels != link.pixels
            chosen.append(replace(case, parameters=parameters, pixels=link.pixels, neutral=neutral))
        else:
            skipped[case.name] = "it needs the simulator"
            chosen = chosen or _own_cases(link, case)
    if not chosen:
        nearest = max(cases, key=lambda case: case.parameters.model == link.model)
        raise InputError(skipped[nearest.name])
    return chosen, skipped


def check_on_board(link: SerialLink, case: Case, on_frame: Callable[[], None]) -> Outcome:
    link.restart()
    checker = Checker(link, case, [checks.last_frame], on_frame)
    last = [checks.saved_model] if case.source else []
    return checker.attempt(Checker.start, Checker.run_script, *last)


def _own_cases(link: SerialLink, like: Case) -> list[Case]:
    brief = Parameters(link.model, {"training_frames": 8, **link.fixed})
    given = Parameters(link.model, {**like.overrides, **link.fixed})
    size = Size(*(side * link.fixed["binning"] for side in _BURSTS))
    like = replace(like, pixels=link.pixels)
    sdram = replace(like, name=f"{link.model}/sdram", parameters=brief, size=size, frames=None)
    crcs = replace(like, name=f"{link.model}/pattern", parameters=given, size=link.size)
    return [
        replace(sdram, script=lambda _: iter([_test_sdram])),
        replace(crcs, script=lambda _: iter([_test_pattern])),
    ]


def _test_sdram(c: Checker) -> None:
    """Single words try the pins. Then small frames try bursts, whose timing is tighter."""
    random, shape = c.case.random(), c.case.shape(c.case.size)
    check_wiring(c.driver, c.link.sdram, random)
    c.driver.retrain()
    levels = random.integers(0, 248, shape, np.uint8)
    try:
        for _ in range(c.parameters["training_frames"] + 2):
            c.do(Send(Beats.of(levels + random.integers(0, 8, shape, np.uint8), 1)))
        checks.saved_model(c)
    except MismatchError as error:
        raise CheckError(f"single words are right, and bursts are not: {PHASE}") from error


def _test_pattern(c: Checker) -> None:
    """The board makes the frames itself, so only their CRCs cross the cable."""
    size = c.case.size
    affordable = _PATTERN_PIXELS // (size.width * size.height)
    steps = max(min(crossing_steps(size), affordable), CHECKED_STEPS)
    results = islice(pattern.results(c.parameters, size, steps), c.case.frames)
    while batch := list(islice(results, _PATTERN_BATCH)):
        for result, crc in zip(batch, c.link.pattern_crcs(len(batch)), strict=True):
            c.outcome.frames += 1
            c.outcome.classified_frames += result.pass_.classifies
            same({"last_frame_crc": output.crc(result.classes, 1)}, {"last_frame_crc": crc})
            c.on_frame()
