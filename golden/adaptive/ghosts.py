"""Finds ghosts: places that a part of the background has left."""

from typing import Any

import numpy as np

from ...spec import adaptive as fixed
from ..window import window_sum
from .light import State
from .planes import Picture, Planes, chroma_size, sides
from .score import Distance


def find_suspects(planes: Planes, picture: Picture, distance: Distance, state: State) -> Any:
    """Pixels of the last mask whose outline is in the model, and not in the picture."""
    masked, cells = planes.masked, picture.cells
    starts, ends = (masked & ~beside for beside in sides(masked))
    starts[:, 0], ends[:, -1] = masked[:, 0], masked[:, -1]
    first, last = both = np.array([np.flatnonzero(starts), np.flatnonzero(ends)])

    rows, columns = np.divmod(both, cells.width)
    in_model = abs(distance.model_edge.take(both))
    in_picture = abs(distance.picture_edge.take(both))
    if picture.in_colour:
        in_model += _colour_step(planes.chroma, rows, columns // cells.pixels)
        in_picture += _colour_step(picture.cell_colour, rows, columns // cells.pixels) >> 1
    if state["recovery"]:  # Ghosts are then the likelier, and a run's two ends are judged together.
        is_ghost = (in_model - in_picture).sum(axis=0) > 0
    else:  # Both ends must say so. One at the frame's side leaves it to the other.
        at_side = columns == [[0], [cells.width - 1]]
        stronger = 2 * (in_model - fixed.FAINT_EDGE) > 3 * in_picture
        is_ghost = (stronger | at_side).all(axis=0) & ~at_side.all(axis=0)

    # A run's verdict is known at its right end, and reaches a little way back from there.
    # Further left, a pixel takes up what that reach had to say in the last frame.
    doubted = cells.spread(planes.doubt > 0).ravel()
    suspect = np.concatenate([doubted[fixed.GHOST_REACH :], doubted[: fixed.GHOST_REACH]])
    suspect[np.maximum(first, last - np.arange(fixed.GHOST_REACH)[:, None])] = is_ghost
    suspect = suspect.reshape(masked.shape) & masked

    # Of the masked pixels above and below, more must be suspect than not.
    ballots = 2 * suspect.view(np.int8) - masked.view(np.int8)
    return window_sum(ballots, fixed.RADIUS_Y, 0) > 0


def _colour_step(colour: Any, rows: Any, columns: Any) -> Any:
    """From the left neighbour of each of these cells to its right."""
    left, right = np.maximum(columns - 1, 0), np.minimum(columns + 1, colour.shape[-1] - 1)
    return chroma_size(colour[:, rows, right] - colour[:, rows, left])
