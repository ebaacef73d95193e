"""What each stage of the core should make of one frame.

This serves only to trace a mismatch, so it works the frame out again and `Core` keeps nothing.
"""

import copy
from typing import Any, NamedTuple

import numpy as np

from ..spec import adaptive as fixed
from ..spec.fields import Fields, unpack
from ..spec.frames import Image
from ..spec.parameters.schema import Settings
from ..spec.passes import Pass
from ..spec.pixels import luma, pack_pixels
from ..spec.words import word_fields
from ..spec.zones import ZONE, tile_size
from .adaptive import light
from .adaptive.ghosts import find_suspects
from .adaptive.model import AT_REST, with_colour
from .adaptive.planes import Cells, Picture, Planes, quarters
from .adaptive.score import measure, score
from .adaptive.shadows import object_votes
from .binning import bin_frame
from .core import Core
from .window import window_sum

Stages = dict[str, dict[str, Any]]
"""In order, each stage's values, named as its taps are in hdl/. A value is `Packed`, or an array
indexed [y, x], where x counts pixels or the words of memory that they share."""


class Packed(NamedTuple):
    entries: Any  # Such an array, with one more axis for a word's 32-bit entries.
    fields: Fields  # Empty, if the frame leaves the value undefined.


def stages_of(core: Core, pixels: Image) -> Stages:
    """For the frame that `core` is about to take. The core is left as it is."""
    after, before, n = copy.deepcopy(core), core.snapshot(), core.binning
    result = after.process(pixels, blobs=False)
    pass_, is_paper = result.pass_, core.format.name == "paper"
    settings = {name: after.state.get(name, value) for name, value in core.settings.items()}
    pixels = luma(pixels) if is_paper else pixels
    grid = bin_frame(pixels, n)

    cell, stored = core.format.training.pixels_per_word, after.snapshot()
    shape = core.grid.height, -(-core.grid.width // cell), -1
    read = before.words.reshape(shape).repeat(cell, axis=1)[:, : core.grid.width]
    reads = core.format.passes[pass_].read
    writes = not np.array_equal(before.words, stored.words)  # A frame may be discarded.
    old, new = (word_fields(core.format, each.state["trained"]) for each in (before, stored))
    cleaned = result.classes[::n, ::n][: core.grid.height, : core.grid.width]
    classes = Packed(cleaned[..., None], {})
    if pass_.classifies:
        model = copy.deepcopy(core.model)
        classes = model.step(pass_, before.state["samples"], grid, settings, core.zones).classes
    return {
        "video_input": {"pixels": pack_pixels(pixels)},
        "binner": {"pixels": pack_pixels(grid)},
        "reader": {"words": Packed(read, old if reads else {})},
        **({} if is_paper else _adaptive(core, grid, pass_, settings)),
        "classifier": {"classes": classes},
        "learner": {"words": Packed(stored.words.reshape(shape), new if writes else {})},
        "cleanup": {"classes": cleaned},
        "output_stage": {"classes": result.classes},
    }


def _adaptive(core: Core, pixels: Image, pass_: Pass, settings: Settings) -> Stages:
    cells, tile = Cells(core.format.training.pixels_per_word, core.grid.width), tile_size(core.grid)
    y, x = np.ogrid[: core.grid.height, : core.grid.width : cells.pixels]
    codes = core.zones[y // tile.height, x // tile.width]
    picture, zone, spread = Picture.of(pixels, cells, codes), unpack(ZONE, codes), cells.spread
    state = core.model.state if pass_ is Pass.CLASSIFY else AT_REST

    seeds = pass_ in (Pass.SEED, Pass.SKIP)  # Neither has any words to read.
    stored = planes = Planes.of(core.snapshot().words * (not seeds), cells)
    if seeds:
        planes = copy.deepcopy(stored)
        planes.mean, planes.deviation[:] = quarters(picture.luma), fixed.SEED_DEVIATION
    planes = light.follow(with_colour(planes, picture), picture, state)
    distance = measure(planes, picture, state)
    scored = score(planes, picture, distance, state, settings)
    errors = 2 * distance.luma.clip(0, 255) - spread(planes.deviation)

    stages = {
        "unpacker": {
            "luma": picture.luma,
            **_per_pixel(stored, cells),
            **{name: spread(codes) for name, codes in zone.items()},
        },
        "compensator": {"luma": picture.luma, **_per_pixel(planes, cells)},
        "scorer": {
            "texture": distance.texture,
            "distance": distance.luma,
            "threshold": scored.threshold,
            "points": scored.points,
            "tone": scored.tone,
            "firm": planes.masked if light.is_catching_up(state) else scored.firm,
            "deviation_error": cells.sum(errors),
            # What it only passes on to the learner.
            **{"luma": picture.luma, "mean": planes.mean, "masked": planes.masked},
            **_per_cell(planes),
            "action": zone["action"],
        },
        "voter": {"votes": window_sum(scored.points, fixed.RADIUS_Y, fixed.RADIUS_X)},
        "shadow_test": {"object_votes": object_votes(planes, picture, distance, scored, state)},
        "ghost_test": {"suspect": find_suspects(planes, picture, distance, state)},
    }
    if picture.in_colour:
        colour = dict(zip(("cell_cb", "cell_cr"), picture.cell_colour, strict=True))
        chroma = {"chroma": pixels[..., 1]}
        stages["unpacker"] |= chroma | {name: spread(plane) for name, plane in colour.items()}
        stages["scorer"] |= chroma | colour | {"tint": np.minimum(distance.tint, 31)}
        stages["scorer"]["known"] = stored.chroma[0] > 0
    return stages


def _per_cell(planes: Planes) -> dict[str, Any]:
    named = {**vars(planes), "cb": planes.chroma[0], "cr": planes.chroma[1]}
    return {name: named[name] for name in fixed.SHARED}


def _per_pixel(planes: Planes, cells: Cells) -> dict[str, Any]:
    shared = {name: cells.spread(plane) for name, plane in _per_cell(planes).items()}
    return {"mean": planes.mean, "masked": planes.masked, **shared}
