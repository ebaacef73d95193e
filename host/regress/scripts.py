"""Scripts that train a model as a user would, and then exercise it."""

from collections.abc import Iterator
from functools import partial
from itertools import islice

import numpy as np

from ...golden.framer import Beats
from ...spec.adaptive import HOLD_TICKS
from ...spec.frames import Size
from ...spec.pixels import GREY, luma
from ..demo.scene import Scene
from ..run import frames_of_training
from .case import Case, Random, Step
from .faults import FAULTS, hesitate
from .invention import noise, random_parameters, random_zones, relit
from .steps import Configure, Relocate, Resize, Send, SetZones, reload, retrain

_LINGER = 2 * HOLD_TICKS + 6  # Frames: longer than a hold with two frames to a tick.


def scene(case: Case) -> Iterator[Step]:
    """The demo's story, in which the lights go down near the end."""
    random, training = case.random(), frames_of_training(case.parameters)
    story = Scene(case.size, training + 40, case.seed, training, colour=case.pixels != GREY)
    for index, frame in enumerate(story):
        dimmed = (
            relit(frame, -(luma(frame) // 3).astype(int)) if index >= story.frames - 8 else frame
        )
        yield hesitant(case.beats(dimmed), random)


def extremes(case: Case) -> Iterator[Step]:
    """Random parameters, on pixels that range from constant to pure noise."""
    random = case.random()
    for _ in range(3):
        parameters = random_parameters(case.parameters, random)
        yield from (Configure(parameters), retrain)
        frames = noise(case.shape(case.size), random)
        for frame in islice(frames, frames_of_training(parameters) + 6):
            yield hesitant(case.beats(frame), random)


def lingering(case: Case) -> Iterator[Step]:
    """One object leaves, and another comes and stays until the model has absorbed it."""
    random, size = case.random(), case.size
    training = frames_of_training(case.parameters)
    width, height = size.width // 5, size.height // 2  # Much more would be a change of light.
    for index in range(training + (_LINGER if "hold_frames" in case.parameters else 4)):
        frame = random.integers(100, 104, case.shape(size), np.uint8)
        left = 2 if index < training else size.width - 2 - width
        frame[4 : 4 + height, left : left + width] += 90
        if index == training + _LINGER // 2:
            yield reload
        yield hesitant(case.beats(frame), random)


def faults(case: Case) -> Iterator[Step]:
    """Every quick fault, once in each pass, on the smallest frames and with zones."""
    yield from (Relocate(case.smallest), SetZones(random_zones(case.random())))
    for fault in FAULTS.values():
        if fault.suits(case) and not fault.slow:
            yield from (hesitate, partial(fault.sweep, sample=1))


def control(case: Case) -> Iterator[Step]:
    """Between frames: retraining, freezing, saving, loading, and new parameters, zones and size."""
    random, parameters, size = case.random(), case.parameters, case.size
    training = frames_of_training(parameters)
    other_size = case.fitted(Size(size.height, size.width)) if size.width <= 2160 else case.smallest
    frames = noise(case.shape(size), random)

    def send(count: int) -> Iterator[Step]:
        for frame in islice(frames, count):
            yield hesitant(case.beats(frame), random)

    for step, count in (
        (reload, 3),
        (retrain, 3),
        (reload, training - 3),
        (reload, 3),
        (Configure(parameters.replace(freeze=True)), 2),
        (Configure(random_parameters(parameters, random)), 2),
        (reload, 2),
        (Configure(parameters), 1),
        (SetZones(random_zones(random)), 2),
        (SetZones(random_zones(random)), 2),
    ):
        yield step
        yield from send(count)
    yield Resize(other_size)
    frames = noise(case.shape(other_size), random)
    yield from send(training + 2)


def hesitant(beats: Beats, random: Random) -> Send:
    """Sends the beats with random pauses at the source and the sink."""
    idle, stall = random.choice([0, 0, 0.1, 0.7], 2).tolist()
    return Send(beats, idle, stall)
