"""What a simulated board will see, and what golden says that it must make of it."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from ...boards.design import Design
from ...golden import pattern
from ...golden.output import crc
from ...hdl.system import SystemConfig
from ...spec.errors import InputError
from ...spec.frames import Image
from ...spec.parameters.objects import unattended_frames
from ...spec.pattern import CHECKED_STEPS
from ...spec.tracks import Blindness
from ..media.colour import in_format
from ..media.video import Clip, open_clip
from ..observation import Observation
from ..run import check_length, frames_of_training
from ..segmenter import Segmenter

_LONGEST_WAIT = 100  # Frames, from the parcel's coming to rest to its alarm.
_RATE_TOLERANCE = 0.1


@dataclass
class Scenario:
    clip: Clip | None  # Of the core's size. Without one there is no camera.
    crcs: list[int] = field(default_factory=list)  # Of each frame's classes.
    events: list[str] = field(default_factory=list)  # As the firmware prints them.
    warnings: list[str] = field(default_factory=list)


def scenario_for(design: Design, path: str | None, frames: int | None) -> Scenario:
    system, parameters = design.system, design.system.core.parameters
    scenario = Scenario(_open(design, path, frames) if path is not None else None)
    blindness = Blindness.NONE
    with Segmenter(parameters.model, **parameters.effective()) as golden:
        pictures = scenario.clip or _pattern(system, golden, frames, scenario)
        for number, picture in enumerate(pictures, 1):
            pixels = in_format(picture, system.core.pixels)
            result = golden.track(pixels) if system.cpu else golden.process(pixels)
            scenario.crcs.append(crc(result.classes, lanes=1))
            if isinstance(result, Observation):
                scenario.events += event_lines(number, result, blindness)
                blindness = result.blindness
    if scenario.clip and len(scenario.crcs) != frames:  # Else the user has asked for so few.
        check_length(scenario.clip.name, len(scenario.crcs), parameters)
    scenario.warnings += _warnings(system, scenario)
    return scenario


def _warnings(system: SystemConfig, scenario: Scenario) -> Iterator[str]:
    parameters, clip = system.core.parameters, scenario.clip
    if clip:
        yield from clip.warnings
    if len(scenario.crcs) <= (training := frames_of_training(parameters)):
        yield f"training takes {training} frames, so none will be classified; raise --frames"
        return
    if not system.cpu:
        return
    if clip and abs(clip.fps / parameters["fps"] - 1) > _RATE_TOLERANCE:
        yield (
            f"the alarms count {parameters['fps']:g} frames to a second, and the clip has "
            f"{float(clip.fps):g}; to keep its time, add --set fps={float(clip.fps):g}"
        )
    wait = unattended_frames(parameters)
    if not scenario.events and wait >= len(scenario.crcs) - training:
        yield (
            f"an alarm takes {wait} frames, so the simulation will end before any; "
            "to see one, lower unattended_seconds or give it more frames"
        )


def event_lines(number: int, seen: Observation, was_blind: Blindness) -> Iterator[str]:
    """What the firmware prints for that frame."""
    for each in seen.objects:
        if each.event:
            what = f"ALARM: {each.event}" if each.alarm else each.event
            yield f"frame {number}: {what} object {each.id} at {list(each.box)}"
    if seen.blindness != was_blind:
        yield f"frame {number}: {f'blind: {seen.blindness}' if seen.blindness else 'seeing again'}"


def _open(design: Design, path: str, frames: int | None) -> Clip:
    if not design.has_camera:
        raise InputError(
            "this build has no camera to show a clip to; "
            "give --simulate alone, and it runs the test pattern"
        )
    size, fps = design.system.core.size, design.system.core.parameters["fps"]
    clip = open_clip(path, size, frames, default_fps=fps, colour="ycbcr422")
    if clip.live:
        raise InputError(f"the simulation is too slow for {clip.name}, which is live; record it")
    return clip


def _pattern(
    system: SystemConfig, golden: Segmenter, frames: int | None, scenario: Scenario
) -> Iterator[Image]:
    """Up to the self-check's verdict, or the first event if that is soon, and never so far that
    the pattern starts again. `golden` takes each frame before the next is asked for."""
    awaits_alarm = system.cpu and unattended_frames(system.core.parameters) <= _LONGEST_WAIT
    least = frames or frames_of_training(system.core.parameters) + CHECKED_STEPS
    every = pattern.frames(
        system.core.size, system.pattern_steps, lambda: golden.state()["trained"]
    )
    for number, picture in enumerate(every, 1):
        yield picture
        if number >= least and (frames or scenario.events or not awaits_alarm):
            return
