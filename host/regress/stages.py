"""Compares the inside of a simulated core with the golden model, stage by stage."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ...golden.core import Core
from ...golden.stages import Packed, Stages, stages_of
from ...hdl.lib.tap import tap_name
from ...sim.recording import Recording
from ...spec.frames import Image, Size
from ...spec.words import unpack_wide
from ..links.simulated import BenchLink
from .mismatch import first_of


class Divergence(NamedTuple):
    """The first wrong value of the first stage that has one. x and y are the input's."""

    stage: str
    value: str
    frame: int
    x: int
    y: int
    cycle: int
    expected: int
    actual: int


class _Frame(NamedTuple):
    number: int
    size: Size
    beats_before: int  # At least so many were sent ahead of it.
    stages: Stages


class StageTracer:
    """From the cycle `since`, on which the core is at rest. It needs a link with a waveform."""

    def __init__(self, link: BenchLink, lanes: int, since: int) -> None:
        self._link, self._lanes, self._since = link, lanes, since
        self._taps, self._entries = link.bench.taps(since), link.source.record(since)
        self._frames: list[_Frame] = []
        self._beats = 0
        self.has_taps = bool(self._taps)  # Edited Verilog may have lost them.
        link.recordings.append(self._entries)

    def expect(self, number: int, golden: Core, pixels: Image, *, damaged: bool) -> None:
        """Golden is about to take this frame."""
        if self._link.cycle < self._since:
            return
        self._binning, self._cell = golden.binning, golden.format.training.pixels_per_word
        self._frames.append(_Frame(number, golden.size, self._beats, stages_of(golden, pixels)))
        self._beats += 0 if damaged else pixels.shape[0] * pixels.shape[1] // self._lanes

    def compare(self) -> Divergence | None:
        """All the frames expected since the last call, as far as each stage has got with them."""
        self._compared, self._frames, self._beats = self._frames, [], 0
        self._entered = self._entries.take()[1]
        self._seen = {name: self._since_reset(tap) for name, tap in self._taps.items()}
        for frame in self._compared:
            for stage in frame.stages:
                if found := list(self._differences(frame, stage)):
                    return min(found, key=lambda each: (each.y, each.x))
        return None

    def entry(self, number: int, x: int, y: int) -> int | None:
        """Of the frames compared: a cycle no later than that on which this pixel's block began to
        enter, and as close as can be told."""
        for frame in self._compared:
            if frame.number == number and len(self._entered):
                x, y = (each - each % self._binning for each in (x, y))
                beat = frame.beats_before + (y * frame.size.width + x) // self._lanes
                return int(self._entered[min(beat, len(self._entered) - 1)])
        return None

    def _since_reset(self, tap: Recording) -> tuple[Any, Any, int]:
        """Its beats, their cycles and their width. A register that has no reset of its own still
        shows an old beat on the first cycle after one."""
        beats, cycles = tap.take()
        fresh = cycles > self._link.reset_ended
        return beats[fresh], cycles[fresh], tap.width

    def _differences(self, frame: _Frame, stage: str) -> Iterator[Divergence]:
        for value, plane in frame.stages[stage].items():
            if (name := tap_name(stage, value)) not in self._seen:  # This build has no such thing.
                continue
            height, columns = (plane.entries if isinstance(plane, Packed) else plane).shape[:2]
            step = 1 if columns == frame.size.width else self._binning
            per_word = columns < frame.size.width // step
            lanes = max(self._lanes // self._cell, 1) if per_word else self._lanes
            line = -(-columns // lanes)

            beats, cycles, width = self._seen[name]
            self._seen[name] = beats[height * line :], cycles[height * line :], width
            bits, beats = (width - 1) // lanes, beats[: height * line]
            fields = plane.fields if isinstance(plane, Packed) else {value: bits}
            expected = unpack_wide(fields, plane.entries) if isinstance(plane, Packed) else None
            actual = (unpack_wide(fields, beats, 1 + lane * bits) for lane in range(lanes))
            for (field, wanted), *parts in zip(expected or [(value, plane)], *actual, strict=True):
                found = np.stack([part for _, part in parts], axis=1).ravel()
                if wrong := _first_wrong(wanted, found, line * lanes, fields[field]):
                    y, x, *values = wrong
                    place = x * step * (self._cell if per_word else 1), y * step
                    cycle = int(cycles[y * line + x // lanes])
                    yield Divergence(stage, field, frame.number, *place, cycle, *values)


def _first_wrong(wanted: Any, found: Any, pitch: int, bits: int) -> tuple[int, ...] | None:
    """y, x and both values. `found` is flat, has lines of `pitch`, and may stop short."""
    actual = np.full((len(wanted), pitch), -1)
    actual.flat[: len(found)] = found
    actual = actual[:, : wanted.shape[1]]
    wrong = (actual >= 0) & (actual != wanted.astype(np.int64) % (1 << bits))
    if not wrong.any():
        return None
    y, x = first_of(wrong)
    sign = int(wanted.min() < 0) << bits - 1
    return y, x, int(wanted[y, x]), (int(actual[y, x]) ^ sign) - sign
