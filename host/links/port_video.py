"""Frames on an exported core's video ports: Avalon-ST or AXI4-Stream."""

import math
from collections.abc import Iterator
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from ...export import Export
from ...export.wiring import wiring_of
from ...golden import framer, video
from ...golden.core import Result
from ...golden.framer import Beats, Frame
from ...spec.beats import beats_per_line, from_lanes
from ...spec.frames import CLASS_GREYS, Image, Size
from .video import CoreVideo, Rows, marks_of, rows_of

_VIDEO, _CONTROL, _PROGRESSIVE = 0x0, 0xF, 0b0011  # Of Intel's Avalon-ST Video.


class PortVideo(CoreVideo):
    """Beats are laid out as `export.wiring` has them."""

    def __init__(self, export: Export) -> None:
        super().__init__(export.core.lanes)
        self._config, self._protocol = export.core, export.ports.protocol
        self._blank = export.core.colours.blank(export.core.pixels)
        wires = wiring_of(export).wires
        self._words = {side: -(-wires[f"{side}__payload"].width // 32) for side in "io"}

    @property
    def live_clocks_per_beat(self) -> int:
        """A pace that the core keeps up with, whatever the picture."""
        config, n = self._config, self._config.binning
        bits = max(map(sum, config.format.passes.values())) * config.lanes / n**2
        return math.ceil(2 * max(bits / config.memory_width, config.lanes / n, 1))

    def delivered(self, beats: Beats, size: Size) -> Beats:
        if self._protocol.axi:
            return video.from_lines(beats.pixels, beats.first, self._tlast(beats, size, 0), size)
        if self._protocol.typed:  # Beats that are in no packet are not even counted.
            in_packet = beats.first[_starts(beats.first | np.roll(beats.last, 1))]
            return Beats._make(array[in_packet] for array in beats)
        return beats

    def frames(self, beats: Beats, size: Size) -> Iterator[Frame | None]:
        beats = self.delivered(beats, size)
        return framer.split(beats, size, self._blank) if len(beats.pixels) else iter(())

    def can_pause(self, sent: int, size: Size) -> bool:
        if self._protocol.axi or size.width % self.lanes == 0:
            return True
        # Lines share beats, and a line's last pixels may wait in the unpacker for the next beat.
        lines, column = divmod(sent, beats_per_line(size.width, self.lanes))
        return lines * size.width % self.lanes == 0 and column > 0

    def for_model(self, pixels: Image) -> Image:
        return video.to_core(pixels, self._config.colours)

    def beats_in(self, beats: Beats, size: Size, sent: int = 0) -> Rows:
        """For the core's kind of beats. Those before any `first` follow `sent` of their frame."""
        return self._encode(beats, size, sent, self._words["i"])

    def beats_out(self, pixels: Image, result: Result) -> Rows:
        config = self._config
        picture = video.output(pixels, result.classes, config.colours, overlay=config.overlay)
        return self._encode(Beats.of(picture, self.lanes), Size.of(picture), 0, self._words["o"])

    def picture(self, beats: Rows, size: Size) -> NDArray[Any]:
        length = self._config.output_pixels.bits // 8
        symbols = beats.view(np.uint8)[self._header(size) :, : self.lanes * length]
        pixels = np.ascontiguousarray(symbols).view(f"{self._order}u{length}").astype(np.uint16)
        if self._protocol.axi:
            return from_lanes(pixels, size)
        return pixels.ravel()[: size.width * size.height].reshape(size.shape)

    def name(self, pixel: int) -> tuple[str, str]:
        if self._config.overlay:
            return "pixel", hex(pixel)
        if pixel in CLASS_GREYS:
            return super().name(CLASS_GREYS.tolist().index(pixel))
        return "class", f"the grey {pixel}"

    def beat_numbers(self, size: Size) -> NDArray[Any]:
        if self._protocol.axi:
            return super().beat_numbers(size)
        pixels = np.arange(size.width * size.height).reshape(size.shape)
        return self._header(size) + pixels // self.lanes

    @property
    def _order(self) -> Literal["<", ">"]:
        return ">" if self._protocol.chroma_first else "<"

    def _header(self, size: Size) -> int:
        """The beats out ahead of a frame's pixels."""
        symbols = self.lanes * self._config.output_pixels.bits // 8
        return len(_preamble(size, symbols, 1 + symbols)) if self._protocol.typed else 0

    def _places(self, beats: Beats, size: Size, sent: int) -> tuple[Any, int]:
        """Each beat's place in its frame, and how many a line has."""
        starts, line = _starts(beats.first), max(beats_per_line(size.width, self.lanes), 1)
        return np.arange(len(starts)) - starts + sent * ~beats.first[starts], line

    def _tlast(self, beats: Beats, size: Size, sent: int) -> Any:
        """At the end of each line, but for the last of a frame that lacks only its `last`."""
        places, line = self._places(beats, size, sent)
        unended = (places == line * size.height - 1) & np.append(beats.first[1:], True)
        return (places % line == line - 1) & ~unended | beats.last

    def _encode(self, beats: Beats, size: Size, sent: int, words: int) -> Rows:
        on_wire = beats.pixels.dtype.newbyteorder(self._order)
        if self._protocol.axi:
            symbols = beats.pixels.astype(on_wire).view(np.uint8)
            if self._protocol.wide and symbols.shape[1] == 1:
                symbols = np.pad(symbols, ((0, 0), (0, 1)))
            return rows_of(symbols, marks_of(beats.first, self._tlast(beats, size, sent)), words)

        # On Avalon, the next line starts in the lanes that a line leaves over.
        places, line = self._places(beats, size, sent)
        live = (places % line)[:, None] * self.lanes + np.arange(self.lanes) < max(size.width, 1)
        starts = np.flatnonzero(beats.first | np.append(True, beats.last[:-1])).tolist()
        rows, length = [], self.lanes * on_wire.itemsize
        for start, stop in zip(starts, [*starts[1:], len(beats.pixels)], strict=True):
            first, last = beats.first[start], beats.last[stop - 1]
            if first and self._protocol.typed:
                rows.append(_preamble(size, length, words))
                first = False
            body = beats.pixels[start:stop][live[start:stop]]
            if not last:  # Only a packet's end can be `empty`, so the core takes every lane.
                body = np.pad(body, (0, -len(body) % self.lanes), constant_values=self._blank)
            body = body.astype(on_wire).view(np.uint8)
            rows.append(_packet(body, length, words, first=first, last=last))
        return np.concatenate(rows)


def _starts(marks: Any) -> Any:
    """For each entry, the index of the last mark up to it, or 0."""
    return np.maximum.accumulate(np.arange(len(marks)) * marks)


def _packet(body: Any, length: int, words: int, *, first: bool, last: bool) -> Rows:
    """Avalon-ST, with `length` symbols to a beat."""
    empty = -len(body) % length
    symbols = np.pad(np.asarray(body, np.uint8), (0, empty)).reshape(-1, length)
    marks = np.zeros(len(symbols), np.uint8)
    marks[0] = first
    marks[-1] |= (2 | empty << 2) * last
    return rows_of(symbols, marks, words)


def _preamble(size: Size, length: int, words: int) -> Rows:
    """A control packet, and the start of a video packet. A type has a beat to itself."""
    nibbles = [*(int(digit, 16) for digit in f"{size.width:04x}{size.height:04x}"), _PROGRESSIVE]
    control, header = ([kind, *[0] * (length - 1)] for kind in (_CONTROL, _VIDEO))
    control += [*nibbles, *[0] * (-len(nibbles) % length)]
    return np.concatenate(
        [
            _packet(control, length, words, first=True, last=True),
            _packet(header, length, words, first=True, last=False),
        ]
    )
