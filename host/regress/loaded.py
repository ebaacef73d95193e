"""Scripts that skip training: they load invented models, into random windows of the memory.

They draw their pictures on the model's grid, and enlarge them for a core that bins.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from ...golden.binning import enlarge
from ...golden.framer import Beats
from ...hdl.config import VGA
from ...spec.adaptive import CONFIRMING_FRAMES, LIGHT_LEVELS, SAMPLE_SPACING
from ...spec.frames import MIN_SIZE, Image, Size
from ...spec.parameters import Parameters
from . import invention
from .case import Case, Random, Step
from .faults import FAULTS, joined
from .invention import random_parameters, random_zones, size_up_to
from .scripts import hesitant
from .steps import Configure, Load, Relocate, Send, SetZones


def medley(case: Case) -> Iterator[Step]:
    """Many small frames, with random sizes, parameters, zones and models, and resets among them."""
    random = case.random()
    for _ in range(40):
        grid, parameters = size_up_to(case.grid, random), random_parameters(case.parameters, random)
        if "hold_frames" in parameters and random.random() < 0.5:
            parameters = parameters.replace(hold_frames=int(10 ** random.uniform(2, 6)))
        picture = invention.background(case.shape(grid), random)
        samples = parameters["training_frames"] + random.choice([-2, 0, 1, 1, 1, 1])
        model = invention.learnt(parameters, picture, samples, random)
        yield from (*_set_up(case, grid, parameters), SetZones(random_zones(random)))
        yield Load(invention.scrambled(model, parameters, random))
        frames = []
        for step in random.choice([0, 0, 1, 2, 4, 8, 16, 60], 4) * random.choice([-1, 1], 4):
            frame = invention.relit(picture, step)
            frame = invention.with_things(frame, random) if random.random() < 0.7 else frame
            frames.append(_beats(case, frame))
        yield hesitant(frames[0], random)
        yield Send(frames[1], stall=0.95 * (random.random() < 0.15), slow_memory=True)
        yield hesitant(joined(*frames[2:]), random)
        if random.random() < 0.4:  # The next round shows whatever the reset leaves behind.
            yield FAULTS["reset"].strike
    yield from _long_decimations(case, random)


def tangles(case: Case) -> Iterator[Step]:
    """Masks that are hard to label. Then specks, from more than the queue of blobs holds to a few,
    which raise the floor on area and lower it again."""
    random = case.random()
    for kind in [invention.tangle] * 16 + [invention.arcades] * 8:
        yield from _show(case, kind(size_up_to(case.grid, random), random), 1, random)
    for density, floor in product((0.15, 0.04, 0.02), (0, 2, 5)):
        yield from _show(case, random.random(case.grid.shape) < density, 1, random, floor)
    y, x = np.indices(case.grid.shape)
    bars = (y % 2 == 0) & (x % 16 < 8)  # Too many again, and large enough for a least area.
    for least, floor in random.integers(1, 9, (12, 2)).tolist():
        yield from _show(case, bars, least * case.parameters["binning"] ** 2, random, floor)


def filters(case: Case) -> Iterator[Step]:
    """Each clean-up filter on a dense mask, down to lines of two beats."""
    random = case.random()
    for cleanup, width in product(
        ("majority", "erode", "dilate", "open", "open"), (16, 24, 32, None)
    ):
        grid = Size(min(width or case.grid.width, case.grid.width), case.grid.height)
        parameters = _with(case, cleanup=cleanup, min_area=1)
        picture = invention.background(case.shape(grid), random)
        mask = random.random(grid.shape) < {"majority": 0.5, "dilate": 0.1}.get(cleanup, 0.88)
        model, frame = invention.showing(mask, parameters, picture, random)
        frame = invention.relit(frame, random.integers(-15, 16, grid.shape))  # For every class.
        yield from (*_set_up(case, grid, parameters), Load(model), Send(_beats(case, frame)))


def shadows(case: Case) -> Iterator[Step]:
    """Close votes between shadow and object, which a few wrong ballots overturn."""
    random, parameters = case.random(), _with(case, follow_light=False)
    yield from _set_up(case, case.grid, parameters)
    for _ in range(8):
        model, frame = invention.shaded(parameters, case.shape(case.grid), random)
        yield from (Load(model), Send(_beats(case, frame)))


def light(case: Case) -> Iterator[Step]:
    """Each step of light, on just enough pixels to count and on one too few. Then a scene change,
    whose first frames are discarded, until it is believed."""
    random, parameters = case.random(), case.parameters
    steps = [sign << level for level in range(LIGHT_LEVELS + 1) for sign in (1, -1)]
    for grid in (size_up_to(case.grid, random) for _ in range(4)):
        picture = np.full(case.shape(grid), 128, np.uint8)
        model = invention.learnt(parameters, picture, _trained(parameters), random, flicker=[0])
        yield from _set_up(case, grid, parameters)
        for step, extra in product(steps, (0, 1)):
            change = np.zeros(grid.shape, int)
            sampled = change[:, ::SAMPLE_SPACING]
            sampled.flat[random.permutation(sampled.size)[: 3 * sampled.size // 8 + extra]] = step
            yield from (Load(model), Send(_beats(case, invention.relit(picture, change))))
        changed = _beats(case, invention.relit(picture, random.choice([-60, -12, 12, 60])))
        yield from (Load(model), Send(changed), Send(_beats(case, picture)))
        yield from [Send(changed), Send(joined(*[changed] * (CONFIRMING_FRAMES + 1)))]


def wide(case: Case) -> Iterator[Step]:
    """Every line buffer is filled, and then lines of many lengths follow."""
    return _at_many_sizes(case)


def tall(case: Case) -> Iterator[Step]:
    """Every row counter reaches its end, and then frames of many heights follow."""
    return _at_many_sizes(case)


def large(case: Case) -> Iterator[Step]:
    """One frame at full speed: two vast blobs round nested arches, so that large sums must wait."""
    random, parameters, (width, height) = case.random(), case.parameters, case.grid
    x, y = np.arange(width), np.arange(height)[:, None]
    side = max(width // 256, 1)  # Of an arch. One nest lies across the middle of the line.
    distance = np.minimum(abs(x - width // 2 - side), abs(x - width * 7 // 8)) // side
    depth = np.minimum((6 - distance).clip(0).astype(np.uint8), (y * 8 // height).astype(np.uint8))
    mask = (depth % 2 == 0) & (x != width * 5 // 8)

    picture = invention.background(case.shape(case.grid), random)
    model, frame = invention.showing(mask, parameters, picture, random)
    # A slow SDRAM spends its time on refresh, and a binned model has rows with nothing to do.
    # An export's rate depends on its ports' clocks.
    promised = mask.size >= VGA.width * VGA.height and case.hardware.clock_mhz >= 100
    yield from (*_set_up(case, case.grid, parameters), Load(model))
    timed = promised and parameters["binning"] == 1 and not case.exported
    yield Send(_beats(case, frame), timed=timed)


def _long_decimations(case: Case, random: Random) -> Iterator[Step]:
    """Resumes a training just before a sample, or long before one."""
    picture = invention.background(case.shape(MIN_SIZE), random)
    model = invention.learnt(case.parameters, picture, 2, random)
    yield from _set_up(case, MIN_SIZE, case.parameters)
    for decimation in random.integers(1, 256, 8).tolist():
        for skips in (0, decimation - 1):
            state = model.state | {"decimation": decimation, "skips": skips}
            yield from (Load(replace(model, state=state)), Send(_beats(case, picture)))


def _at_many_sizes(case: Case) -> Iterator[Step]:
    random = case.random()

    def scrambled(grid: Size, parameters: Parameters, frames: int, *flicker: Any) -> Iterator[Step]:
        picture = invention.background(case.shape(grid), random)
        model = invention.learnt(parameters, picture, frames, random, *flicker)
        yield from (*_set_up(case, grid, parameters), SetZones(random_zones(random)))
        yield Load(invention.scrambled(model, parameters, random))
        yield hesitant(_beats(case, invention.with_things(picture, random)), random)

    # With this least area the queue holds most of the blobs.
    min_area = 200 * case.parameters["binning"] ** 2
    yield from _show(case, invention.tangle(case.grid, random), min_area, random)

    # The first frame after training, with flicker that blinds most of the paper's pixels.
    parameters, flicker = _with(case, cleanup="open"), (0, 7, 0x80, 0xC0, 0xFF)
    yield from scrambled(case.grid, parameters, parameters["training_frames"], flicker)

    for shrinking in np.geomspace(2, 64, 10) * random.uniform(0.8, 1.2, 10):
        grid = Size(*np.maximum(np.array(case.grid) // shrinking, MIN_SIZE).astype(int).tolist())
        parameters = _with(case, cleanup=random.choice(["off", "majority"]).item(), min_area=4)
        yield from scrambled(grid, parameters, _trained(parameters))


def _show(case: Case, mask: Any, min_area: int, random: Random, floor: int = 0) -> Iterator[Step]:
    grid, parameters = Size.of(mask), _with(case, min_area=min_area)
    picture = invention.background(case.shape(grid), random)
    model, frame = invention.showing(mask, parameters, picture, random)
    yield from _set_up(case, grid, parameters)
    yield Load(replace(model, state=model.state | {"area_floor": floor}))
    yield hesitant(_beats(case, frame), random)


def _set_up(case: Case, grid: Size, parameters: Parameters) -> tuple[Step, Step]:
    return Relocate(_input_size(case, grid)), Configure(parameters)


def _input_size(case: Case, grid: Size) -> Size:
    """Of frames that bin to this grid, mostly with columns and rows left over."""
    n = case.parameters["binning"]
    return Size(
        *(min(n * side + side % n, most) for side, most in zip(grid, case.largest, strict=True))
    )


def _beats(case: Case, picture: Image) -> Beats:
    """Of a frame that bins to this picture."""
    size = _input_size(case, Size.of(picture))
    return case.beats(enlarge(picture, case.parameters["binning"], size))


def _with(case: Case, **values: object) -> Parameters:
    """The case's parameters with these values, except any that the user has set."""
    return case.parameters.replace(**{**values, **case.overrides})


def _trained(parameters: Parameters) -> int:
    """Frames after which either model is in its final form."""
    return parameters["training_frames"] + 1
