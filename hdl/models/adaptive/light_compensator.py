"""Moves a pixel's background the way that the light went: `follow` in golden/adaptive/light.py."""

from typing import Any

from amaranth.hdl import Mux

from ....spec import adaptive as fixed
from ....spec.zones import Action
from ...lib.pipeline import Pipeline, less
from .arithmetic import clamp, minus, saturate, shift_by
from .layouts import quarters


def compensate(p: Pipeline, k: Any, *, in_colour: bool) -> None:
    """Replaces a pixel's `mean` and colour. It also makes up what has not been stored yet."""
    held = p.action == Action.HELD
    p.stage(
        mean=Mux(k.seeds, quarters(p.luma), p.mean),
        deviation=Mux(k.seeds, fixed.SEED_DEVIATION, p.deviation),
        held=held,
        protected=held | Mux(k.sudden, p.streak.any(), p.streak == fixed.STEADY),
    )
    if in_colour:
        _follow_colour(p, k)

    p.branch("mean")
    p.stage(error=minus(quarters(p.luma), p.mean, 11), rounded=p.mean + k.gain_shift)
    p.stage(
        far=~less(p.error, fixed.COVERED_QUARTERS) | less(p.error, 1 - fixed.COVERED_QUARTERS),
        scaled=shift_by(p.rounded, k.gain_shift, range(1, len(k.gain_shift) + 1)),
    )
    p.stage(gain_step=Mux(k.gain_falls, -p.scaled, p.scaled))
    clamp(p, "error", k.least_move, k.most_move)
    against = p.far & ~p.clamped_error.any()
    p.stage(
        covered=p.held | p.masked & (p.protected | against),
        out_of_reach=k.sudden & (p.error_low | p.error_high),
    )
    p.stage(move=Mux(p.covered, p.gain_step, Mux(p.out_of_reach, 0, p.clamped_error)))
    p.stage(moved=(p.mean + p.move)[:11])
    p.let(mean=saturate(p.moved, 10))


def _follow_colour(p: Pipeline, k: Any) -> None:
    p.branch("luma")
    known = p.cb.any()
    p.stage(known=known, **{c: Mux(known, p[c], p[f"cell_{c}"][1:]) for c in ("cb", "cr")})
    for c in ("cb", "cr"):
        p.branch(c)
        p.stage(**{f"{c}_error": minus(p[f"cell_{c}"][1:], p[c], 8)})
        clamp(p, f"{c}_error", k.least_chroma_move, k.most_chroma_move)
        p.stage(**{c: (p[c] + Mux(p.protected, 0, p[f"clamped_{c}_error"]))[:7]})
