"""Changes of light: how they are measured on one frame, and followed on the next."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ...spec import adaptive as fixed
from .planes import Picture, Planes, quarters

State = Mapping[str, int]


def is_moving(state: State) -> bool:
    return bool(state["light"] or state["jumped"])


def is_scene_change(state: State) -> bool:
    return bool(state["jumped"] or state["light"] >= fixed.SCENE_CHANGE_LEVEL)


def is_catching_up(state: State) -> bool:
    """The background under objects is still far behind the light, and may match them by chance."""
    return is_scene_change(state) or 0 < state["gain_shift"] < fixed.GAIN_SHIFTS[-1]


def follow(planes: Planes, picture: Picture, state: State) -> Planes:
    """Moves the background that is in view towards the picture, and scales what objects cover."""
    if not (is_moving(state) or state["gain_shift"]):
        return planes
    step, sudden = 1 << state["light"] >> 1, is_scene_change(state)
    spread, mean = picture.cells.spread, planes.mean

    error = move = quarters(picture.luma) - mean
    if not state["jumped"]:
        reach = fixed.FOLLOW_QUARTERS * step
        move = error.clip(-reach, 0) if state["darker"] else error.clip(0, reach)
    # A young mask may be the light's own doing, if the light moves gently and in its direction.
    # A held tile may hide an object that the mask has missed.
    held = picture.held
    protected = held | (planes.streak >= (1 if sudden else fixed.STEADY))
    against = (move == 0) & (abs(error) >= fixed.COVERED_QUARTERS)
    covered = spread(held) | planes.masked & (spread(protected) | against)
    if sudden:  # What is beyond the light's reach is an object that the mask has yet to find.
        move = move * (move == error)
    mean = mean + move * ~covered
    if shift := state["gain_shift"]:
        scaled = (mean + (1 << shift - 1) >> shift) * covered
        mean = mean - scaled if state["gain_falls"] else (mean + scaled).clip(0, 1023)

    chroma = planes.chroma
    if picture.in_colour:
        reach = 127 if state["jumped"] else step + 1 >> 1
        chroma = chroma + ((picture.cell_colour >> 1) - chroma).clip(-reach, reach) * ~protected
    return replace(planes, mean=mean, chroma=chroma)


class Sample(NamedTuple):
    """What a frame says of the light, in every `SAMPLE_SPACING`th column."""

    ignored: Any
    held: Any
    masked: Any  # In the last frame.
    steady: Any
    difference: Any
    score: Any
    before: Any  # The background's `mean` as it was read,
    after: Any  # and as it is written.


def estimate_step(sample: Sample, state: State) -> dict[str, int]:
    """A step of light or a jump needs 3/8 of the sample. Objects have no say."""
    # While the light is changing, a young mask is more likely light than an object.
    voters = ~(sample.ignored | (sample.steady if is_moving(state) else sample.masked))
    needed = 3 * np.count_nonzero(~sample.ignored) // 8 + 1
    difference = sample.difference * voters
    jumped = np.count_nonzero((sample.score >= 2) & voters) >= needed
    outcome = {"light": 0, "darker": state["darker"], "jumped": int(jumped)}
    for level in range(1, fixed.LIGHT_LEVELS + 1):
        step = 1 << level - 1
        up, down = np.count_nonzero(difference >= step), np.count_nonzero(difference <= -step)
        if max(up, down) < needed:
            break  # A larger step has fewer votes still.
        if abs(up - down) >= needed:
            outcome.update(light=level, darker=int(down > up))
    return outcome


def estimate_gain(sample: Sample, state: State, *, any_covered: bool) -> dict[str, int]:
    """The next step that keeps covered background in proportion with the background in view.

    `reference` is what the latter would sum to in the former's light. Beyond a factor of four
    the camera is more likely covered or dazzled, and a step could not be undone.
    """
    in_view, sign = ~(sample.ignored | sample.held | sample.masked), 1 << fixed.STATE["drift"] - 1
    before, total = (int(((mean >> 2) * in_view).sum()) for mean in (sample.before, sample.after))
    reference = before - ((state["drift"] ^ sign) - sign)
    drift = total - reference if any_covered else 0
    shift, falls = 0, drift < 0
    if total >= reference >> 2 and reference >= total >> 2:
        shift = next((n for n in fixed.GAIN_SHIFTS if abs(drift) > reference >> n), 0)
    if shift:
        drift += reference >> shift if falls else -(reference >> shift)
    return {"gain_shift": shift, "gain_falls": int(falls), "drift": drift % (2 * sign)}
