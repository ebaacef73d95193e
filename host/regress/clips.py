"""A user's footage as a case, whole or in pieces that can run anywhere and in any order.

The golden model is hundreds of times faster than the simulator, so it goes through the clip once,
ahead, and each piece starts from the state that it has reached.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, islice

import numpy as np

from ...golden.core import Core, Snapshot
from ...golden.video import from_core, to_core
from ...spec.errors import InputError
from ...spec.frames import Image
from ...spec.pixels import GREY
from ...spec.zones import free_zones
from ..media.colour import in_format
from ..media.video import Clip, open_clip
from .case import Case, Step
from .scripts import hesitant
from .steps import Load, Send, SetZones

PIECE_PIXELS = 1 << 21  # Some seconds of simulation.
PIECE_FRAMES = 4, 256  # The fewest go twice round the two buffers.


def play(case: Case) -> Iterator[Step]:
    """The script of a whole clip. It begins as its first piece does, clock for clock."""
    golden, frames = _skip_ahead(case)
    yield from _steps(golden.snapshot(), frames, None, case)


def pieces(case: Case) -> Iterator[Case]:
    """Each carries its own pixels. Where the cuts fall depends on the size of a frame alone."""
    length = int(np.clip(PIECE_PIXELS // (case.size.width * case.size.height), *PIECE_FRAMES))
    golden, frames = _skip_ahead(case)
    first = case.first_frame
    while True:
        batch, damage = [], None
        try:
            for frame in islice(frames, length):
                batch.append(frame)
        except InputError as error:  # It must wait its turn: a mismatch may come before it.
            damage = error
        if not (batch or damage):
            return
        script = partial(_steps, golden.snapshot(), batch, damage)
        yield replace(case, script=script, source=None, first_frame=first, frames=None)
        for frame in batch:
            golden.process(to_core(frame, case.config.colours), blobs=False)
        first += length


def _skip_ahead(case: Case) -> tuple[Core, Iterator[Image]]:
    """The golden model as it is before the case's first frame, and the frames from there on,
    in the range and matrix of the core's input."""
    assert case.source
    colour = case.pixels != GREY and not case.neutral and "ycbcr422"
    frames = _undamaged(open_clip(case.source, case.size, case.frames, colour=colour))
    config = case.config
    frames = (from_core(in_format(frame, case.pixels), config.colours) for frame in frames)
    golden = Core(case.parameters, case.size, labeller=config.labeller)
    golden.zones, number = config.zones, 0
    for number, frame in enumerate(frames, 1):
        if number == case.first_frame:
            return golden, chain([frame], frames)
        golden.process(to_core(frame, config.colours), blobs=False)
    raise InputError(f"{case.source} ends at frame {number}; choose an earlier --first-frame")


def _undamaged(clip: Clip) -> Iterator[Image]:
    """Its frames, then an error if any were unreadable: a pass must cover the whole clip."""
    yield from clip
    if cause := clip.losses.first_cause:
        raise InputError(f"part of {clip.name} cannot be read: {cause}; repair or trim it")


def _steps(
    start: Snapshot, frames: Iterable[Image], damage: InputError | None, case: Case
) -> Iterator[Step]:
    """Pauses cost cycles, so only one frame in eight has them."""
    random = np.random.default_rng([case.seed, case.first_frame])
    if not np.array_equal(case.config.zones, free_zones()):  # The driver has cleared them.
        yield SetZones(case.config.zones)
    if start.state["samples"]:
        yield Load(start)
    for frame in frames:
        beats = case.beats(frame)
        yield hesitant(beats, random) if random.random() < 1 / 8 else Send(beats)
    if damage:
        raise damage
