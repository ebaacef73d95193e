"""The first difference between the hardware and the golden model, and ways to find it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...spec.fields import Fields, total_bits, unpack
from ...spec.memory import MemoryLayout, Words


@dataclass
class MismatchError(Exception):
    """Frames count from 1, and x and y from 0."""

    what: str
    expected: Any = None
    actual: Any = None
    x: int | None = None
    y: int | None = None
    cycle: int | None = None
    frame: int = 0
    count: int = 1  # Differences of this kind in this frame.
    pictures: tuple[Any, Any] | None = None  # All that was expected and found, [y, x].
    fields: dict[str, dict[str, int]] | None = None  # Of a word: each one's expected and actual.
    since: int = 0  # The last cycle on which the core was at rest, and equal to golden.

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), tuple(vars(self).values())


def first_of(wrong: Any) -> tuple[int, int]:
    """The y and x of the first true entry."""
    return divmod(int(np.argmax(wrong)), wrong.shape[1])


def difference(
    expected: Any, actual: Any, name: Callable[[int], tuple[str, str]]
) -> MismatchError | None:
    """Between two pictures. `name` says what an entry is, and gives its value for people."""
    if not (wrong := expected != actual).any():
        return None
    y, x = first_of(wrong)
    (what, wanted), (_, found) = name(int(expected[y, x])), name(int(actual[y, x]))
    count = int(np.count_nonzero(wrong))
    return MismatchError(what, wanted, found, x, y, count=count, pictures=(expected, actual))


def same_words(what: str, expected: Any, actual: Any) -> None:
    if error := difference(expected, actual, lambda word: (what, hex(word))):
        raise error


def same_model(
    what: str, expected: Words, actual: Words, layout: MemoryLayout, fields: Fields, binning: int
) -> None:
    """A difference is given as a whole word, at the first of the input's pixels that it serves."""
    if not (error := difference(expected, actual, lambda _: (what, ""))):
        return
    assert error.x is not None and error.y is not None
    entries = -(-layout.word_bits // 32)
    column = error.x // entries
    words = [
        int.from_bytes(each[error.y, column * entries :][:entries].tobytes(), "little")
        for each in (expected, actual)
    ]
    spare = layout.word_bits - total_bits(fields)
    wanted, found = (unpack({**fields, **({"unused": spare} if spare else {})}, w) for w in words)
    error.expected, error.actual = map(hex, words)
    error.fields = {name: {"expected": wanted[name], "actual": found[name]} for name in wanted}
    error.x, error.y = column * layout.pixels_per_word * binning, error.y * binning
    raise error


def same(expected: Mapping[str, Any], actual: Mapping[str, Any]) -> None:
    for name, value in expected.items():
        if actual[name] != value:
            raise MismatchError(name, repr(value), repr(actual[name]))
