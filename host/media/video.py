"""Clips: any input, as a stream of 8-bit frames of one size, each with its time."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import chain, islice
from numbers import Integral, Real
from pathlib import Path
from threading import Event
from typing import Any, Literal, NamedTuple

import numpy as np

from ...spec.errors import InputError
from ...spec.frames import Image, Size, check_size
from .colour import Chroma, interleave, to_rgb, to_ycbcr422
from .inputs import Inputs, name_of
from .levels import UNSTATED, Levels, fitted_levels, full_scale
from .losses import Losses
from .pictures import luma, scale
from .source import DEFAULT_FPS, Picture
from .timeline import FASTEST_FPS, Timeline

_FITTED_FRAMES = 8  # The first frames, from which levels are fitted: the shortest training.
_FAINT_GREYS = 16


class TimedFrame(NamedTuple):
    number: int  # From 1.
    seconds: float  # From the first frame.
    pixels: Image


@dataclass(frozen=True)
class Clip:
    """Frames of one size. Each iteration reads them afresh; a live clip's goes on instead."""

    name: str
    size: Size
    fps: Fraction  # The highest rate that it keeps up.
    count: int | None  # The most frames that it can give, if that is known.
    read: Callable[[], Iterator[TimedFrame]]
    fps_guessed: bool = False
    aspect: Fraction = Fraction(1)  # A pixel's width over its height.
    levels: Levels = full_scale(255)  # noqa: RUF009 (a tuple)
    live: bool = False
    notes: tuple[str, ...] = ()  # The warnings that are known before it is read.
    losses: Losses = field(default_factory=Losses)  # Of the latest reading.
    stop: Event = field(default_factory=Event)  # Set it, from any thread, to end a live clip.

    def __iter__(self) -> Iterator[Image]:
        return (frame.pixels for frame in self.read())

    def timed(self) -> Iterator[tuple[float, Image]]:
        """Each frame, after its time in seconds."""
        return ((frame.seconds, frame.pixels) for frame in self.read())

    @property
    def warnings(self) -> tuple[str, ...]:
        return (*self.notes, *self.losses.warnings())


def open_clip(
    path: Path | str | Sequence[Path | str],
    size: tuple[int, int] | None = None,
    frames: int | None = None,
    fps: float | Fraction | None = None,
    *,
    stream: int | None = None,
    levels: tuple[int, int] | Levels | None = None,
    default_fps: float | None = None,
    colour: bool | Literal["ycbcr422"] = False,
) -> Clip:
    """The first `frames` frames, scaled to `size`, in grey.

    Frames that have colour come as RGB with `colour=True`, or as the core takes them with
    `colour="ycbcr422"`, whose luma is exactly the grey.
    `fps` overrules the input's own times, and `default_fps` is for an input that has none.
    Another clip's `Levels` apply only if this one is of the same depth; a plain pair always does.
    """
    given = _checked_paths(path)
    if size is not None:
        check_size(size := Size(*_whole_pair("size", size, "(320, 240)")))
    frames, stream = _checked_count("frames", frames, 1), _checked_count("stream", stream, 0)
    forced = _checked_rate("--fps", fps, 0.01, FASTEST_FPS)
    fallback = _checked_rate("default_fps", default_fps, 0.001, 100_000) or DEFAULT_FPS
    if levels is not None and not isinstance(levels, Levels):
        levels = _checked_levels(levels)
    if colour not in (False, True, "ycbcr422"):
        raise InputError(f"colour must be False, True or 'ycbcr422', not {colour!r}")

    inputs = Inputs(stream, bool(colour), frames)
    try:
        sources = inputs.open(given)
    except OSError as error:
        raise InputError(f"cannot read {error.filename} ({error.strerror}); check it") from error
    name = name_of(given[0]) + (f" and {len(given) - 1} more" if given[1:] else "")
    live, losses = sources[0].live, Losses()
    rate = forced or max((each.rate for each in sources if each.rate), default=fallback)
    unrated = [each for each in sources if not (each.rate or forced or default_fps)]
    notes = [*inputs.warnings, *dict.fromkeys(w for each in sources for w in each.warnings)]
    if not all(each.sequence for each in unrated):
        notes.append(
            f"{name} states no frame rate, so {float(rate):g} frames/s is a guess, "
            "and so is the time of each alarm; give the true rate with --fps"
        )

    def pictures() -> Iterator[tuple[int, float, Picture]]:
        losses.clear()
        timeline = Timeline(rate, losses, use_stamps=not forced)
        return chain.from_iterable(map(timeline.follow, sources))

    opening = pictures()
    head = list(islice(opening, 1))
    if not head:
        cause = losses.first_cause or "".join(losses.warnings()[-1:]) or "it is empty"
        raise InputError(f"{name} has no frame that can be read: {cause}; name another")
    first = head[0][2]
    native = Size.of(first.samples)
    check_size(size or native)
    if isinstance(levels, Levels) and levels.white != first.white:
        levels = None
    if levels is not None:
        mapping = Levels(levels[0], levels[1], first.white)
    elif first.white == UNSTATED:
        head += islice(opening, _FITTED_FRAMES - 1)
        mapping = fitted_levels([picture.samples for *_, picture in head])
    else:
        mapping = full_scale(first.white)
        if first.white > 255 and np.ptp(mapping.apply(first.samples)) < _FAINT_GREYS:
            notes.append(
                f"the first frame uses only {first.samples.min()} to {first.samples.max()} of its "
                f"{first.white} levels, so little will be found; stretch it with --levels LO:HI"
            )
    if not live:
        losses.clear()
    rest = chain(head, opening) if live else None

    def read() -> Iterator[TimedFrame]:
        for number, seconds, picture in islice(rest or pictures(), frames):
            if size is None and Size.of(picture.samples) != native:
                raise InputError(
                    f"{picture.label} is {Size.of(picture.samples)}, but the first frame is "
                    f"{native}; scale them all to one size with --size"
                )
            pixels = _eight_bits(picture, mapping, losses)
            pixels = _as_asked(pixels, picture.chroma, colour, size or native)
            yield TimedFrame(number, seconds, pixels)

    counts = [each.count for each in sources if each.count is not None]
    count = min(sum(counts), frames or sum(counts)) if len(counts) == len(sources) else None
    clip = Clip(name, size or native, rate, count, read, bool(unrated), first.aspect, mapping)
    if first.aspect != 1:  # Scaling must not change the shape in which it is shown.
        clip = replace(clip, aspect=first.aspect * Fraction(*native) / Fraction(*clip.size))
    return replace(clip, live=live, notes=tuple(notes), losses=losses, stop=inputs.stop)


def _eight_bits(picture: Picture, mapping: Levels, losses: Losses) -> Image:
    if picture.white != mapping.white:
        mapping = full_scale(picture.white)
    elif mapping != full_scale(picture.white) and mapping.clipped_share(picture.samples) > 0.5:
        losses.remark(
            f"some frames lie mostly outside the levels {mapping.low}:{mapping.high}, "
            "where nothing can be seen; widen them with --levels LO:HI"
        )
    return mapping.apply(picture.samples)


def _as_asked(pixels: Image, chroma: Chroma | None, colour: bool | str, size: Size) -> Image:
    if not colour or (pixels.ndim == 2 and not chroma):
        return scale(np.ascontiguousarray(luma(pixels)), size)
    if colour != "ycbcr422":
        return scale(to_rgb(pixels, chroma) if chroma else _packed(pixels), size)
    if chroma:
        return interleave(scale(pixels, size), chroma)
    frame = to_ycbcr422(pixels)
    if Size.of(frame) == size:
        return frame
    return interleave(scale(frame[..., 0], size), (frame[:, 0::2, 1], frame[:, 1::2, 1]))


def _packed(rgb: Image) -> Image:
    """As `np.ascontiguousarray`, which is slow along so short an axis."""
    if rgb.flags.c_contiguous:
        return rgb
    return np.stack(list(np.moveaxis(rgb, 2, 0)), 2, np.empty(rgb.shape, np.uint8))


def _checked_paths(given: Any) -> list[str | Path]:
    """Text stays text, as only text can be `-` or an address."""
    paths = list(given) if isinstance(given, list | tuple) else [given]
    if not paths or not all(isinstance(each, str | bytes | os.PathLike) for each in paths):
        raise InputError(f"a clip is a path, an address or a list of paths, not {type(given)}")
    names = list(map(os.fsdecode, paths))
    if not all(names) or any("\0" in name for name in names):
        raise InputError("the name of a clip is empty, or has a NUL in it; check it")
    return [
        each if isinstance(each, str) else Path(name)
        for each, name in zip(paths, names, strict=True)
    ]


def _is_number(given: Any) -> bool:
    return isinstance(given, Real) and not isinstance(given, bool)


def _is_whole(given: Any) -> bool:
    return _is_number(given) and (isinstance(given, Integral) or float(given).is_integer())


def _whole_pair(name: str, given: Any, example: str) -> tuple[int, int]:
    pair = given.tolist() if isinstance(given, np.ndarray) else given
    if not isinstance(pair, list | tuple) or len(pair) != 2 or not all(map(_is_whole, pair)):
        raise InputError(f"{name} must be two whole numbers, as {example}, not {given!r}")
    return int(pair[0]), int(pair[1])


def _checked_count(name: str, given: Any, least: int) -> int | None:
    if given is not None and not (_is_whole(given) and given >= least):
        raise InputError(f"{name} must be a whole number, {least} or more, not {given!r}")
    return None if given is None else min(int(given), 1 << 60)


def _checked_rate(name: str, given: Any, low: float, high: float) -> Fraction | None:
    if given is None:
        return None
    if not _is_number(given) or not low <= given <= high:
        raise InputError(f"{name} must be from {low} to {high}, not {given!r}")
    return Fraction(float(given)).limit_denominator(1001)


def _checked_levels(given: Any) -> tuple[int, int]:
    low, high = _whole_pair("levels", given, "(0, 4095)")
    if not -UNSTATED <= low < high <= UNSTATED:
        raise InputError(f"--levels must rise, and stay within 16 bits, not {low}:{high}")
    return low, high
