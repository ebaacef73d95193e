"""Sets a pixel against the model: golden/adaptive/score.py.

Each function adds a branch to one lane's pipeline, which starts with the pixel's fields and its
neighbours' levels.
"""

from typing import Any

from amaranth.hdl import Cat, Mux

from ....spec import adaptive as fixed
from ....spec.zones import Action, Sensitivity
from ...lib.pipeline import Pipeline, less
from .arithmetic import magnitude, minus, positive, saturate, times
from .layouts import Layouts


def score(p: Pipeline, k: Any, shapes: Layouts) -> None:
    """Adds `points`, `tone`, `firm` and `deviation_error`, and the values on the way to them."""
    _texture(p)
    _level(p, k)
    p.branch("level", "texture")
    p.stage(rough=(p.level + (p.texture >> 1))[:10])
    p.stage(distance=(p.rough + p.texture)[:11])
    p.stage(deviation_error=minus(saturate(p.distance, 8) << 1, p.deviation, 10))

    _threshold(p, k, shapes)
    if shapes.in_colour:
        _chroma_excess(p, k, shapes)
        p.branch("distance", "excess")
        p.stage(total=(p.distance + p.excess)[:12], plain=(p.size + p.excess)[:11])
    else:
        p.branch("distance")
        p.let(total=p.distance, plain=p.size)

    p.branch("threshold")
    p.stage(and_a_half=(p.threshold + (p.threshold >> 1))[:11])
    p.branch("total", "and_a_half")
    limits = (p.and_a_half >> 1, p.threshold, p.and_a_half, Cat(p.threshold[0], p.and_a_half))
    p.stage(
        above=Cat(less(limit, p.total) for limit in limits),
        toned=less(p.threshold >> 1, p.size),
        beyond=less(p.threshold, p.plain),
        steady=p.masked & (p.streak == fixed.STEADY),
        heeded=p.action != Action.IGNORED,
    )
    above = p.above  # Each limit that is passed implies those before it.
    p.stage(
        points=Mux(p.heeded, Cat(above.xor(), above[1] & ~above[3], above[3]), 0),
        scores=p.heeded & above[0],
        tone=Cat(p.toned & p.darker, p.toned & ~p.darker),
        firm=Mux(k.catching_up, p.masked, p.beyond & p.steady),
    )


def _texture(p: Pipeline) -> None:
    p.branch("luma")
    b = p.background
    p.stage(
        picture_edge=minus(p.right_luma, p.left_luma, 9),
        model_edge=minus(p.right_background, p.left_background, 9),
        difference=minus(p.luma, b, 9),
        five_backgrounds=b + (b << 2)[:10],
        seven_backgrounds=((b << 3) - b)[:11],
    )
    p.stage(
        over_half=~less(p.luma << 3, p.five_backgrounds),
        undimmed=~less(p.luma << 3, p.seven_backgrounds),
        three_quarters_edge=((p.model_edge << 1) + Cat(p.model_edge).as_signed())[:11].as_signed(),
        model_edge_size=magnitude(p.model_edge),
        size=magnitude(p.difference),
        darker=p.difference[-1],
    )
    p.stage(dimmed_edge=dim(p, p.model_edge, p.three_quarters_edge))
    # Its two low bits are quarters, and the higher of them rounds.
    p.stage(edge_error=minus(Cat(0, p.picture_edge).as_signed(), p.dimmed_edge >> 1, 11) >> 1)
    p.stage(texture=magnitude(p.edge_error[:10].as_signed()))


def dim(p: Pipeline, value: Any, tripled: Any) -> Any:
    """`value` times the pixel's gain, in quarters."""
    return Mux(p.undimmed, value << 2, Mux(p.over_half, tripled, value << 1))[:11].as_signed()


def _level(p: Pipeline, k: Any) -> None:
    """How far the pixel is from the nearest level that the model has here, or to either side."""
    p.branch("luma")
    left, right = p.left_background, p.right_background
    p.stage(left_is_lower=less(left, right))
    left, right = p.left_background, p.right_background
    p.stage(lower=Mux(p.left_is_lower, left, right), higher=Mux(p.left_is_lower, right, left))
    p.stage(below_sides=minus(p.lower, p.luma, 9), above_sides=minus(p.luma, p.higher, 9))
    # Only the side that the pixel lies on can count.
    p.stage(past_sides=positive(Mux(p.darker, p.below_sides, p.above_sides)))
    p.stage(sides_are_nearer=less(p.past_sides, p.size))
    p.stage(gap=Mux(p.sides_are_nearer, p.past_sides, p.size))
    brighter = Mux(k.just_moved, p.gap >> 1, p.gap)
    p.stage(level=Mux(p.darker, p.gap + (p.gap >> 2), brighter))


def _threshold(p: Pipeline, k: Any, shapes: Layouts) -> None:
    p.branch("luma")
    brightness = p.background[3:]
    most = {"if_darker": fixed.DARKER_LIMIT >> 3, "if_brighter": fixed.BRIGHTER_LIMIT >> 3}
    slope, offset = fixed.NOISE_EIGHTHS["colour" if shapes.in_colour else "grey"]
    p.stage(
        **{name: Mux(brightness > limit, limit, brightness) for name, limit in most.items()},
        weighted_deviation=(times(p.deviation, slope) + offset)[:11],
    )
    p.stage(
        floor=Mux(p.difference[-1], p.if_darker, p.if_brighter) + k.threshold,
        noise=p.weighted_deviation[2:] >> ~k.noise_weight,
    )
    p.stage(still=(p.floor + p.noise)[:9])
    p.stage(usual=(p.still + (p.model_edge_size >> 3))[:9])
    low, high = (p.sensitivity == code for code in (Sensitivity.LOW, Sensitivity.HIGH))
    p.stage(raised=Mux(low, p.usual >> 1, Mux(high, -(p.usual >> 2), 0)))
    p.stage(zoned=(p.usual + p.raised)[:10])
    p.stage(threshold=(p.zoned - Mux(p.masked, p.zoned >> 2, 0))[:10])


def _chroma_excess(p: Pipeline, k: Any, shapes: Layouts) -> None:
    """Three times what both the cell and the pair differ by in colour, beyond the noise."""
    colour_distance(p, "tint", "cell_cb", "cell_cr", "model_cb", "model_cr")
    p.let(least_tint=p.tint)
    if shapes.cell > 2:
        colour_distance(p, "pair_tint", "pair_cb", "pair_cr", "model_cb", "model_cr")
        p.stage(pair_is_nearer=less(p.pair_tint, p.tint))
        p.stage(least_tint=Mux(p.pair_is_nearer, p.pair_tint, p.tint))
    p.stage(chroma_noise=p.chroma_deviation + k.chroma_threshold)
    p.stage(past_noise=minus(p.least_tint, p.chroma_noise, 10))
    p.stage(counted=positive(p.past_noise))
    p.stage(excess=p.counted + (p.counted << 1))


def colour_distance(p: Pipeline, name: str, cb: str, cr: str, other_cb: str, other_cr: str) -> None:
    """Adds `name`: |Cb - Cb'| + |Cr - Cr'|, of the values with those names."""
    p.branch(cb, cr, other_cb, other_cr)
    pairs = {f"{name}_cb": (cb, other_cb), f"{name}_cr": (cr, other_cr)}
    p.stage(**{part: minus(p[a], p[b], 9) for part, (a, b) in pairs.items()})
    p.stage(**{f"{part}_size": magnitude(p[part]) for part in pairs})
    p.stage(**{name: p[f"{name}_cb_size"] + p[f"{name}_cr_size"]})
