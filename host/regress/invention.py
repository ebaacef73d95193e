"""Random pictures, parameters and models, which reach states that real footage seldom does."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ...golden.adaptive.planes import Cells, Planes
from ...golden.core import Core, Snapshot
from ...spec import adaptive, paper
from ...spec.errors import InputError
from ...spec.fields import pack, unpack
from ...spec.frames import MIN_SIZE, Image, Size
from ...spec.parameters import Parameters, parameters_of
from ...spec.pixels import NEUTRAL, luma
from ...spec.zones import GRID, ZoneMap
from .case import Random

Shape = tuple[int, ...]  # Of a frame's array, in grey or in colour.

_FAR = np.uint8(0x80)  # With this bit flipped, a pixel is far from its level.


def noise(shape: Shape, random: Random) -> Iterator[Image]:
    """Each pixel has its own level and its own amount of noise, and patches come and go."""
    level = random.integers(-20, 276, shape)
    spread = random.choice([0, 0, 1, 2, 4, 10, 40], shape)
    while True:
        frame = level + random.integers(-spread, spread + 1)
        if random.random() < 0.3:
            (y0, y1), (x0, x1) = (np.sort(random.integers(0, n + 1, 2)) for n in shape[:2])
            frame[y0:y1, x0:x1] += random.integers(-128, 128)
        yield np.clip(frame, 0, 255).astype(np.uint8)


def random_parameters(base: Parameters, random: Random) -> Parameters:
    """Legal ones, often at a limit. Training is kept short, and so, mostly, is the hold."""
    while True:
        values: dict[str, object] = {}
        for name, parameter in parameters_of(base.model).items():
            low, high = parameter.limits
            if name in base.fixed:
                continue
            if parameter.choices:
                values[name] = parameter.choices[random.integers(len(parameter.choices))]
            elif np.isfinite(high):
                kind: Any = type(parameter.default)
                anywhere = kind(random.uniform(low, high))
                values[name] = random.choice([low, high, anywhere, *[parameter.default] * 2]).item()
        decimation = random.integers(1, 4) if values["training_frames"] == 8 else 1
        fps = int(random.choice([1, 1, 1, 50]))  # The last counts the model's times in pairs.
        values |= {"decimation": decimation, "fps": fps, "unattended_seconds": 1 / fps}
        if "hold_frames" in values and random.random() < 0.75:  # Else no pixel would ever age.
            values["hold_frames"] = int(random.integers(2, 4 * adaptive.HOLD_TICKS))
        try:
            return base.replace(**values)
        except InputError:
            continue


def random_zones(random: Random) -> ZoneMap:
    """Any codes, in none, some or all of the tiles."""
    used = random.random(GRID.shape) < random.choice([0, 0.2, 0.6, 1])
    return random.integers(16, size=GRID.shape, dtype=np.uint8) * used


def footage(shape: Shape, random: Random) -> Iterator[Image]:
    """`noise`, with objects that stay and light that changes."""
    thing, light = np.zeros(shape[:2], np.int16), 0
    for frame in noise(shape, random):
        if random.random() < 0.02:
            y, x = random.integers(thing.shape)
            thing[:] = 0
            thing[y : y + shape[0] // 2, x : x + shape[1] // 3] = random.integers(-128, 128)
        if random.random() < 0.02:
            light = int(random.integers(-20, 21))
        yield relit(frame, thing + light)


def size_up_to(largest: Size, random: Random, least: Size = MIN_SIZE) -> Size:
    return Size(*random.integers(least, largest, endpoint=True).tolist())


def background(shape: Shape, random: Random) -> Image:
    """Flat tiles, some of them rough. In colour, each has its own Cb and Cr."""
    level, cb, cr = (_tiles(np.arange(256, dtype=np.uint8), 8, shape, random) for _ in range(3))
    roughness = _tiles(np.array([0, 0, 3, 15, 255], np.uint8), 8, shape, random)
    if shape[2:]:
        level = np.dstack([level, np.where(np.arange(shape[1]) % 2, cr, cb)])
        roughness = roughness[..., None]
    return level ^ random.integers(0, 256, shape, np.uint8) & roughness


def with_things(picture: Image, random: Random) -> Image:
    """Overlapping boxes, from solid to a sprinkling."""
    flips = np.zeros_like(picture)
    for _ in range(max(picture.shape) // 256 + 3):
        ends = (np.sort(random.integers(-n // 4, n + n // 4, 2)).clip(0) for n in flips.shape[:2])
        box = flips[tuple(slice(*each) for each in ends)]
        if box.ndim == 3:  # Only luma, only chroma, or both.
            box = box[..., [slice(1), slice(1, 2), slice(2)][random.integers(3)]]
        filled = random.random(box.shape) < random.choice([1, 1, 0.9, 0.6, 0.45, 0.3, 0])
        box[:] = filled * random.choice([_FAR, _FAR, random.integers(256)])
    return picture ^ flips


def relit(picture: Image, step: Any) -> Image:
    """With `step` added to its luma."""
    result = picture.copy()
    luma(result)[:] = np.clip(luma(picture).astype(int) + step, 0, 255)
    return result


def tangle(size: Size, random: Random) -> Any:
    """A mask that is hard to label: noise that almost joins up, or rings with a few flaws."""
    noise = random.random(size.shape)
    if max(size) > 4 * min(size) or random.random() < 0.6:
        return noise < random.uniform(0.36, 0.48)
    y, x = np.indices(size.shape)
    rings = np.minimum.reduce([y, x, y[::-1], x[:, ::-1]]) % 2 == 0
    return rings ^ (noise < random.choice([0.003, 0.03]))


def arcades(size: Size, random: Random) -> Any:
    """Another: rows of nested arches, each on a broken floor that joins some of its legs."""
    height = int(random.integers(8, size.height + 1))
    y, x = np.indices(size.shape)
    y, x = y % height, x % (2 * height)
    arches = np.minimum.reduce([y, x, 2 * height - 2 - x]) % 2 == 0
    floor = random.random(size.shape) < random.uniform(0.75, 0.95)
    return np.where(y < height - 2, arches, floor & (y == height - 2))


def learnt(
    parameters: Parameters,
    picture: Image,
    frames: int,
    random: Random,
    flicker: Sequence[int] = (0, 0, 1, 7),
) -> Snapshot:
    """After that many samples of a picture on the model's grid, in which each pixel has one of
    these bits flickering."""
    golden = Core(parameters.replace(decimation=1, freeze=False, binning=1), Size.of(picture))
    other = picture ^ random.choice(np.array(flicker, np.uint8), picture.shape)
    for index in range(frames):
        golden.process(other if index % 2 else picture, blobs=False)
    return golden.snapshot()


def scrambled(snapshot: Snapshot, parameters: Parameters, random: Random) -> Snapshot:
    """A trained model with a random state, and each field random in some share of its words."""
    if not snapshot.state["trained"]:
        return snapshot

    def spoil(plane: Any, bits: int) -> None:
        spoilt = random.random(plane.shape) < _tiles([0, 0, 0.1, 0.5, 1], 32, plane.shape, random)
        plane[spoilt] = random.integers(1 << bits, size=np.count_nonzero(spoilt))

    if snapshot.model == "paper":
        fields = unpack(paper.THRESHOLDS, snapshot.words)
        for name, bits in paper.THRESHOLDS.items():
            spoil(fields[name], bits)
        words = pack(paper.THRESHOLDS, fields)
    else:
        planes, cells = _planes(snapshot, parameters)
        fields = vars(planes) | {"cb": planes.chroma[0], "cr": planes.chroma[1]}
        for name, bits in {**adaptive.SHARED, **adaptive.OWN}.items():
            spoil(fields[name], bits)
        words = planes.words(cells)
    state = {
        name: int(random.choice([0, int(random.integers(1 << bits))]))
        for name, bits in parameters.format.state.items()
    }
    state["area_floor"] = int(random.choice([0, 0, int(2 ** random.uniform(0, 16))]))
    if "hold_timer" in state and random.random() < 0.7:  # About to tick.
        state["hold_timer"] = max(parameters.encode()["hold_period"] - int(random.integers(4)), 0)
    return replace(snapshot, words=words, state=snapshot.state | state)


def showing(
    mask: Any, parameters: Parameters, picture: Image, random: Random
) -> tuple[Snapshot, Image]:
    """A trained model of the picture, and a frame whose foreground is the mask.

    For `adaptive`, each cell follows the mask at its first pixel.
    """
    snapshot = learnt(parameters, picture, parameters["training_frames"] + 1, random)
    if snapshot.model == "paper":
        return snapshot, picture ^ (mask[..., None] if picture.ndim == 3 else mask) * _FAR
    # The vote would blur it. So all is foreground, and the rest is hidden as ghosts are.
    planes, cells = _planes(snapshot, parameters)
    planes.age[:] = adaptive.OBJECT_AGE  # It cannot be shadow.
    planes.doubt[~cells.columns(mask)[0]] = adaptive.GHOST_DOUBT
    return replace(snapshot, words=planes.words(cells)), picture ^ _FAR


def shaded(parameters: Parameters, shape: Shape, random: Random) -> tuple[Snapshot, Image]:
    """A trained adaptive model, and a frame full of shadows that are nearly objects.

    Tiles differ in depth, tint and roughness, so that many votes between the two are close. A
    shadow also weakens edges, so that runs of the last mask are nearly ghosts.
    """

    def tiles(choices: Any) -> Any:
        return _tiles(choices, int(random.integers(4, 14)), shape, random)[..., None]

    picture = background(shape, random) // 2 + np.uint8(64)
    luma(picture)[:] //= random.choice([1, 3]).item()
    snapshot = learnt(parameters, picture, parameters["training_frames"], random, flicker=[0])
    planes, cells = _planes(snapshot, parameters)
    planes.deviation[:] = random.integers(random.choice([16, 80]), size=planes.age.shape)
    planes.chroma_deviation[:] = random.integers(16, size=planes.age.shape)
    planes.masked[:] = random.random(shape[:2]) < random.choice([0, 0.6])

    lit = np.atleast_3d(picture)
    black = np.array([0, NEUTRAL][: lit.shape[2]])
    gain = np.linspace(0.4, 0.8, shape[1])[:, None] + tiles([0, 0, 0, -0.1, 0.1])
    grain = random.uniform(-1, 1, lit.shape) * tiles([0, 2, 3, 4, 6, 9, 30])
    frame = np.clip(black + (lit - black) * gain + grain, 0, 255).astype(np.uint8)
    return replace(snapshot, words=planes.words(cells)), frame.reshape(shape)


def _planes(snapshot: Snapshot, parameters: Parameters) -> tuple[Planes, Cells]:
    cells = Cells(parameters["cell"], snapshot.size.width)
    return Planes.of(snapshot.words, cells), cells


def _tiles(choices: Any, side: int, shape: Shape, random: Random) -> Any:
    height, width = shape[:2]
    tiles = random.choice(choices, (-(-height // side), -(-width // side)))
    return tiles.repeat(side, 0).repeat(side, 1)[:height, :width]
