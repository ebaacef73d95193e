"""Sets each pixel against the model."""

from typing import Any, NamedTuple

import numpy as np

from ...spec import adaptive as fixed
from ...spec.parameters.schema import Settings
from ...spec.zones import Sensitivity
from .light import State
from .planes import Cells, Picture, Planes, chroma_size, sides


class Distance(NamedTuple):
    """How far the picture is from the background."""

    background: Any
    model_edge: Any  # The right neighbour less the left.
    picture_edge: Any
    gain: Any  # The share of the background's light that the pixel has: 2, 3 or 4 quarters.
    texture: Any
    luma: Any  # In level and texture together.
    tint: Any  # In colour, for each cell. Zero in grey.


class Score(NamedTuple):
    threshold: Any
    points: Any  # 0 to 4.
    difference: Any
    tone: Any  # Background, shadow or highlight.
    steady: Any
    firm: Any  # Steady, and beyond the threshold without its texture.


def measure(planes: Planes, picture: Picture, state: State) -> Distance:
    x, background = picture.luma, planes.mean >> 2
    (left, right), (picture_left, picture_right) = sides(background), sides(x)
    model_edge, picture_edge = right - left, picture_right - picture_left

    # The model's edge is dimmed as the pixel is, so a shadow leaves the texture alone.
    eighths = x << 3
    gain = (eighths >= 5 * background).view(np.int8) + (eighths >= 7 * background).view(np.int8) + 2
    texture = abs(picture_edge - (gain * model_edge + 2 >> 2))

    # A level that the model has here or a pixel to either side is no change: the camera may shake.
    nearest = np.maximum(x, np.minimum(background, np.minimum(left, right)))
    below = nearest - x
    above = nearest - np.minimum(nearest, np.maximum(background, np.maximum(left, right)))
    tolerant = fixed.TOLERANT_FRAMES["darker" if state["darker"] else "brighter"]
    if state["settling"] > fixed.SETTLING_FRAMES - tolerant:
        above >>= 1
    luma = above + below + (below >> 2) + texture + (texture >> 1)

    tint = chroma_size(picture.cell_colour - 2 * planes.chroma) if picture.in_colour else 0
    return Distance(background, model_edge, picture_edge, gain, texture, luma, tint)


def chroma_slack(state: State) -> int:
    return fixed.SETTLING_SLACK if state["settling"] else 0


def score(
    planes: Planes, picture: Picture, distance: Distance, state: State, settings: Settings
) -> Score:
    spread = picture.cells.spread
    threshold = _threshold(planes, picture, distance, settings)
    difference = picture.luma - distance.background
    total, plain = distance.luma, abs(difference)
    half = threshold >> 1
    tone = (plain > half).view(np.uint8) + (difference > half).view(np.uint8)
    if picture.in_colour:
        excess = _chroma_excess(planes, picture, distance.tint, state)
        total, plain = total + excess, plain + excess

    points = (total > 3 * threshold >> 2).view(np.uint8)
    for limit in (threshold, threshold + half, 3 * threshold):
        points += (total > limit).view(np.uint8)
    points *= spread(~picture.ignored).view(np.uint8)
    steady = planes.masked & spread(planes.streak == fixed.STEADY)
    return Score(threshold, points, difference, tone, steady, steady & (plain > threshold))


def _threshold(planes: Planes, picture: Picture, distance: Distance, settings: Settings) -> Any:
    spread = picture.cells.spread
    darker = picture.luma < distance.background
    limit = fixed.BRIGHTER_LIMIT + np.int16(fixed.DARKER_LIMIT - fixed.BRIGHTER_LIMIT) * darker
    threshold = (np.minimum(distance.background, limit) >> 3) + (abs(distance.model_edge) >> 3)
    slope, offset = fixed.NOISE_EIGHTHS["colour" if picture.in_colour else "grey"]
    noise = slope * planes.deviation + offset >> 5 - settings["noise_weight"]
    threshold += spread(settings["threshold"] + noise)
    if picture.sensitivity.any():
        sensitivity = spread(picture.sensitivity)
        low, high = sensitivity == Sensitivity.LOW.value, sensitivity == Sensitivity.HIGH.value
        threshold += (threshold >> 1) * low - (threshold >> 2) * high
    return threshold - (threshold >> 2) * planes.masked


def _chroma_excess(planes: Planes, picture: Picture, tint: Any, state: State) -> Any:
    """Three times what the colour differs by beyond its noise.

    The cell must differ, or a still edge between colours would score. So must the pair, or
    outlines would be as coarse as cells.
    """
    cells = picture.cells
    noise = planes.chroma_deviation + (fixed.CHROMA_THRESHOLD + chroma_slack(state))
    if cells.pixels > 2:
        pairs = Cells(2, cells.width)
        to_pairs = Cells(cells.pixels // 2, pairs.per_line).spread
        pair_tint = chroma_size(picture.pair_colour - to_pairs(2 * planes.chroma))
        cells, tint, noise = pairs, np.minimum(to_pairs(tint), pair_tint), to_pairs(noise)
    return cells.spread(3 * (tint - noise).clip(0, 511))
