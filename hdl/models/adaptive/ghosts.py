"""Judges each horizontal run of the last mask, object or ghost: golden/adaptive/ghosts.py."""

from typing import Any

from amaranth.hdl import Cat, Module, Mux, Signal
from amaranth.lib import data

from ....spec.adaptive import FAINT_EDGE, GHOST_REACH
from ...config import CoreConfig
from ...lib.pipeline import Pipeline, less, stage
from ...lib.window import Lagging, Neighbours, beats, forward
from .arithmetic import magnitude, minus
from .layouts import BALLOT
from .scorer import colour_distance

JUDGED = data.StructLayout(
    {
        "ballot": BALLOT,  # Without its `ghost`.
        "masked": 1,
        "doubted": 1,  # Its cell looked like a ghost in the last frame.
        "ghost_end": 1,  # The last pixel of a run, by the verdict.
        "object_end": 1,
    }
)


def examine_outline(p: Pipeline, k: Any, *, in_colour: bool) -> None:
    """Adds `solidity`, which is negative if the edge here is clearly stronger in the model."""
    p.branch("picture_edge")
    p.stage(picture_edge_size=magnitude(p.picture_edge))
    for side in ("picture", "model"):
        size = f"{side}_edge_size"
        if in_colour:
            colours = (f"{hand}_{side}_{c}" for hand in ("right", "left") for c in ("cb", "cr"))
            colour_distance(p, f"{side}_colour_edge", *colours)
            p.stage(**{f"in_{side}": p[size] + p[f"{side}_colour_edge"][1:]})
        else:
            p.let(**{f"in_{side}": p[size]})
    p.stage(
        for_object=p.in_picture + Mux(k.lenient, 0, p.in_picture << 1),
        for_ghost=Mux(k.lenient, p.in_model, (p.in_model - FAINT_EDGE) << 1),
    )
    p.stage(solidity=minus(p.for_object, p.for_ghost, 12))


class GhostSpreader(Lagging):
    """Completes each ballot. A run's verdict is known at its right end, and spreads left."""

    def __init__(self, config: CoreConfig) -> None:
        super().__init__(config, beats(JUDGED, config.lanes), beats(BALLOT, config.lanes))
        self._m = m = Module()
        self.adopt(m, ahead=(ahead := Neighbours(config, JUDGED, left=0, right=GHOST_REACH)))
        forward(m, self.i, ahead.i, list(self.i.p.cells), 0)

        strip, ballots = list(ahead.o.p.cells), []
        for lane in range(config.lanes):
            here, *others = window = strip[lane:][: GHOST_REACH + 1]
            # A priority encoder for the nearest end, built as a comparison with that end on top.
            nearest_last = window[-2::-1]
            ghosts = Cat(others[-1].doubted, *(pixel.ghost_end for pixel in nearest_last))
            objects = Cat(0, *(pixel.object_end for pixel in nearest_last))
            suspect = stage(m, less(objects, ghosts), name=f"suspect_{lane}")
            pixel = stage(m, here, name=f"judged_{lane}")
            ballot: Any = Signal(BALLOT, name=f"ballot_{lane}", reset_less=True)
            m.d.sync += [
                ballot.eq(pixel.ballot),
                ballot.ghost.eq(Cat(~pixel.masked, pixel.masked & suspect)),
            ]
            ballots.append(ballot)
        forward(m, ahead.o, self.o, ballots, 2)
        self.latency = ahead.latency + 2

    def elaborate(self, platform: object) -> Module:
        return self._m
