"""The model's next words: in training, outside the mask, and inside it."""

from dataclasses import replace
from typing import Any

import numpy as np

from ...spec import adaptive as fixed
from ...spec.parameters.schema import Settings
from .light import State, is_catching_up
from .planes import Picture, Planes, quarters
from .score import Distance, Score


def ticks(state: State, settings: Settings) -> bool:
    """The hold timer runs out on this frame."""
    return state["hold_timer"] + 1 >= settings["hold_period"]


def pace(state: State, settings: Settings) -> int:
    """What a count of frames that stands for a time advances by."""
    return state["frame"] & 1 if settings["fast_video"] else 1


def train(planes: Planes, picture: Picture, distance: Distance, sample: int) -> Planes:
    """Means whose slew is limited, so that passers-by leave little trace."""
    slew = fixed.EARLY_SLEW if sample < fixed.EARLY_SAMPLES else fixed.LATE_SLEW
    step = quarters(picture.luma) - planes.mean + 2 >> fixed.FAST_SHIFT
    stride = 1 + (planes.deviation >> 4)
    exceeded = _deviation_error(planes, picture, distance) > 0
    zeros = np.zeros_like(planes.age)
    trained = Planes(
        mean=planes.mean + step.clip(-8 * slew, 8 * slew),
        masked=np.zeros_like(planes.masked),
        chroma=planes.chroma,
        chroma_deviation=planes.chroma_deviation,
        deviation=(planes.deviation + 3 * stride * exceeded - stride).clip(0, 255),
        streak=zeros,
        age=zeros,
        doubt=zeros,
    )
    if picture.in_colour:
        rounding = 5 if sample & 1 else 2
        step = picture.cell_colour - 2 * planes.chroma + rounding >> fixed.FAST_SHIFT + 1
        trained.chroma = planes.chroma + step.clip(-slew, slew)
        exceeded = 2 * distance.tint > planes.chroma_deviation
        trained.chroma_deviation = planes.chroma_deviation + np.int16(2) * exceeded - 1
    return trained


def learn(
    planes: Planes,
    picture: Picture,
    distance: Distance,
    scored: Score,
    found: Any,
    state: State,
    settings: Settings,
) -> Planes:
    """A pixel learns outside the mask, and a cell when all of its pixels are outside."""
    dither = int(f"{state['frame']:07b}"[::-1], 2)

    def share(error: Any, shift: int) -> Any:
        """`error >> shift`. The dither makes steps of less than one add up over the frames."""
        return error + (dither << shift >> 7) >> shift

    slow = fixed.SLOW_SHIFTS[settings["learning_frames"]]
    shift, free = fixed.FAST_SHIFT if state["settling"] else slow, ~picture.cells.any(found)
    error = quarters(picture.luma) - planes.mean
    move = share(error, shift)
    learns = ~found
    if state["settling"]:
        held = picture.cells.spread(picture.held)
        move += (share(error, slow) - move) * held  # A fast rate would learn somebody's shadow.
        if not is_catching_up(state):  # The mask's rim shows the background, and its new light.
            learns |= scored.steady & (scored.tone == 0) & ~held
    error = _deviation_error(planes, picture, distance)
    step = share(error, fixed.DEVIATION_SHIFT + picture.cells.pixels.bit_length() - 1)
    learnt = replace(
        planes,
        mean=planes.mean + learns * move,
        deviation=(planes.deviation + free * step).clip(0, 255),
    )
    if picture.in_colour:
        error = picture.cell_colour - 2 * planes.chroma
        learnt.chroma = planes.chroma + free * share(error, shift + 1)
        error = 2 * distance.tint.clip(0, 31) - planes.chroma_deviation
        step = share(error, fixed.CHROMA_DEVIATION_SHIFT)
        learnt.chroma_deviation = planes.chroma_deviation + free * step
    return learnt


def absorb(
    planes: Planes,
    picture: Picture,
    found: Any,
    suspect: Any,
    sure: Any,
    state: State,
    settings: Settings,
) -> Planes:
    """A cell ages while any of its pixels is `found`, and doubts while all those are `suspect`.

    Once either count is full, those pixels become the background.
    """
    cells, held, step = picture.cells, picture.held, pace(state, settings)
    busy = cells.any(found)
    released = picture.released & (planes.streak == fixed.STEADY)
    tick = ticks(state, settings)
    expired = (
        (planes.age + tick > fixed.HOLD_TICKS) | (planes.doubt == fixed.GHOST_DOUBT) | released
    )
    absorbed = busy & expired & ~held
    kept = busy & ~absorbed

    age = planes.age + ~(held & (planes.age >= fixed.HELD_AGE)) if tick else planes.age
    # What was surely an object stays one, so that a flat one is not hollowed out into shadow.
    age = np.maximum(age, np.int16(fixed.OBJECT_AGE) * cells.any(sure))
    doubts = kept & ~(held | cells.any(found & ~suspect))
    aged = replace(
        planes,
        masked=found,
        streak=(planes.streak + step).clip(1, fixed.STEADY) * kept,
        age=age * kept,
        doubt=(planes.doubt + step).clip(1, fixed.GHOST_DOUBT) * doubts,
    )
    if absorbed.any():
        taken = found & cells.spread(absorbed)
        aged.mean = planes.mean + taken * (quarters(picture.luma) - planes.mean)
        aged.masked = found & ~taken
        if picture.in_colour:
            aged.chroma = planes.chroma + absorbed * ((picture.cell_colour >> 1) - planes.chroma)
    return aged


def _deviation_error(planes: Planes, picture: Picture, distance: Distance) -> Any:
    cells = picture.cells
    return cells.sum(2 * distance.luma.clip(0, 255) - cells.spread(planes.deviation))
