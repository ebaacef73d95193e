"""The test pattern that a bare board runs, and what the core should make of it."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache

import numpy as np

from ..spec import pattern
from ..spec.frames import Image, Size
from ..spec.parameters import Parameters
from ..spec.pixels import NEUTRAL
from ..spec.site import draw_site
from .core import Core, Result
from .output import crc


@cache
def _noise() -> Image:
    """One period."""
    states = [pattern.LFSR_SEED]
    for _ in range(2**pattern.LFSR_BITS - 2):
        states.append(states[-1] >> 1 ^ pattern.LFSR_TAPS * (states[-1] & 1))
    return (np.array(states) % 2**pattern.NOISE_BITS).astype(np.uint8)


def frame(size: Size, index: int, step: int) -> Image:
    """In colour. `index` counts every frame, and moves the noise on. `step` moves the mover."""
    script, texture = pattern.Script.of(size), 2**pattern.TEXTURE_BITS
    x, y = ((np.arange(n) % texture).astype(np.uint8) for n in size)
    pixels = pattern.FLOOR + (x ^ y[:, None])
    chroma = pattern.CHROMA_FLOOR + np.where(x % 2, x, y[:, None])
    front = step * script.speed
    back = max(front - script.mover_width, 0)
    parcel = script.parcel_columns
    for rows, columns, level in (
        (script.parcel_rows, slice(parcel.start, min(parcel.stop, back)), pattern.PARCEL),
        (script.mover_rows, slice(back, front), pattern.MOVER),
    ):
        pixels[rows, columns], chroma[rows, columns] = level, NEUTRAL
    pixels[script.fringe_rows, back:front] += x[back:front] - texture // 2
    pixels += np.resize(np.roll(_noise(), -index * pixels.size), size.shape)
    return np.dstack([pixels, chroma])


def frames(size: Size, steps: int, is_trained: Callable[[], int]) -> Iterator[Image]:
    """From the start of training to the end of that many steps. Process each before the next."""
    index = step = 0
    while step < steps:
        yield frame(size, index, step)
        index, step = index + 1, step + is_trained()


def results(
    parameters: Parameters, size: Size, steps: int, *, blobs: bool = False
) -> Iterator[Result]:
    """Of each of those frames."""
    core = Core(parameters, size)
    core.zones = draw_site(parameters.for_size(size), size).zone_map  # As a build has at reset.
    for each in frames(size, steps, lambda: core.state["trained"]):
        yield core.process(each, blobs=blobs)


def signature(parameters: Parameters, size: Size) -> int:
    """Of the checked frames, if there is no CPU."""
    return fold(result.classes for result in results(parameters, size, pattern.CHECKED_STEPS))


def fold(classes: Iterable[Image]) -> int:
    """The frames' CRCs in one word, by rotating left and adding without carry."""
    folded = 0
    for each in classes:
        folded = (folded << 1 | folded >> 31) & 0xFFFFFFFF ^ crc(each, 1)
    return folded
