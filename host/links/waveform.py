"""A request for a waveform."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from ...spec.errors import CheckError, InputError
from ..support.whole_file import whole_file


class Waveform(NamedTuple):
    path: Path
    first: int  # Cycles, both included.
    last: int
    gaps: tuple[tuple[int, int], ...] = ()  # The cycles on either side of each stretch left out.

    @property
    def spans(self) -> list[tuple[int, int]]:
        ends = [self.first, *chain.from_iterable(self.gaps), self.last]
        return list(zip(ends[::2], ends[1::2], strict=True))

    def check_reached(self, cycles: int) -> None:
        if cycles <= self.first:
            raise InputError(
                f"the run ended after {cycles} cycles, and --cycles starts at {self.first}; "
                "choose earlier ones"
            )


@contextmanager
def drafted(waveform: Waveform | None) -> Iterator[Waveform | None]:
    """The same request, for a draft that replaces the file if any cycle gets into it."""
    if waveform is None:
        yield None
        return
    path = waveform.path
    if path.is_dir() or not path.parent.is_dir():
        raise InputError(f"cannot write a waveform to {path}; name a file in a folder that exists")
    failure = None
    with whole_file(path) as draft:
        try:
            yield waveform._replace(path=draft)
        except CheckError as error:  # The waveform of hardware that failed is wanted most.
            failure = error
        if draft.exists() and not draft.stat().st_size:
            draft.unlink()
    if failure:
        raise failure
