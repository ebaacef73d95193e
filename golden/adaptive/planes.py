"""The model and a frame as arrays, some with an entry for each pixel and some for each cell."""

from dataclasses import dataclass, fields
from typing import Any, NamedTuple

import numpy as np

from ...spec.adaptive import OWN, SHARED, adaptive_format
from ...spec.fields import pack, total_bits, unpack
from ...spec.frames import Image
from ...spec.memory import Words
from ...spec.pixels import NEUTRAL
from ...spec.zones import ZONE, Action
from ..arrays import any_in_columns, components, deinterleave, repeat_columns


class Cells(NamedTuple):
    """Goes between pixels and cells along the last axis. A line's last cell may be partial."""

    pixels: int
    width: int

    @property
    def per_line(self) -> int:
        return -(-self.width // self.pixels)

    def spread(self, values: Any) -> Any:
        """Each cell's value, at each of its pixels."""
        return repeat_columns(values, self.pixels)[..., : self.width]

    def columns(self, values: Any) -> list[Any]:
        """Each cell's first pixel, each cell's second, and so on."""
        filled = self.filled(values)
        return [filled[:, n :: self.pixels] for n in range(self.pixels)]

    def filled(self, values: Any, fill: int = 0) -> Any:
        """With the last cell made whole."""
        spare = -self.width % self.pixels
        return np.pad(values, ((0, 0), (0, spare)), constant_values=fill) if spare else values

    def sum(self, values: Any) -> Any:
        return _sum_columns(self.filled(values), self.pixels)

    def any(self, flags: Any) -> Any:
        return any_in_columns(self.filled(flags), self.pixels)


def _sum_columns(values: Any, count: int) -> Any:
    """Of each `count` columns, by halving."""
    return values if count == 1 else _sum_columns(np.add(*deinterleave(values)), count // 2)


@dataclass
class Planes:
    """The fields of `spec.adaptive`, as int16. `masked` is boolean, and `chroma` is [Cb, Cr]."""

    mean: Any
    masked: Any
    chroma: Any
    chroma_deviation: Any
    deviation: Any
    streak: Any
    age: Any
    doubt: Any

    @classmethod
    def of(cls, words: Words, cells: Cells) -> "Planes":
        entries = words.reshape(len(words), cells.per_line, -1).astype(np.uint64)

        def field(offset: int, bits: int) -> Any:
            pair = entries[..., offset // 32 :][..., :2]
            return (pair[..., 0] | pair[..., -1] << 32) >> offset % 32 & (1 << bits) - 1

        shared = {n: v.astype(np.int16) for n, v in unpack(SHARED, field(0, _SHARED_BITS)).items()}
        pixels = np.stack([field(offset, _OWN_BITS) for offset in _offsets(cells)], axis=-1)
        own = unpack(OWN, pixels.reshape(len(words), -1)[:, : cells.width].astype(np.int16))
        chroma = np.stack([shared.pop("cb"), shared.pop("cr")])
        return cls(own["mean"], own["masked"] > 0, chroma, **shared)

    def words(self, cells: Cells) -> Words:
        named = {**vars(self), "cb": self.chroma[0], "cr": self.chroma[1]}
        shared, own = (
            pack(part, {name: named[name].astype(np.uint64) for name in part})
            for part in (SHARED, OWN)
        )
        halves = adaptive_format(cells.pixels).trained.word_bits // 64
        word = np.zeros((*shared.shape, halves), "<u8")
        word[..., 0] = shared
        for offset, pixel in zip(_offsets(cells), cells.columns(own), strict=True):
            word[..., offset // 64] |= pixel << offset % 64
            if offset % 64 + _OWN_BITS > 64:
                word[..., offset // 64 + 1] |= pixel >> -offset % 64
        return word.view("<u4").reshape(len(word), -1)

    def rows(self, rows: slice) -> "Planes":
        return Planes(*(plane[..., rows, :] for plane in vars(self).values()))

    @classmethod
    def stacked(cls, bands: list["Planes"]) -> "Planes":
        if len(bands) == 1:
            return bands[0]
        return cls(*(np.concatenate([vars(b)[f.name] for b in bands], -2) for f in fields(cls)))


_SHARED_BITS, _OWN_BITS = total_bits(SHARED), total_bits(OWN)


def _offsets(cells: Cells) -> list[int]:
    return [_SHARED_BITS + n * _OWN_BITS for n in range(cells.pixels)]


class Picture(NamedTuple):
    """A frame, as int16. Colours are [Cb, Cr], and None in grey."""

    cells: Cells
    luma: Any
    pair_colour: Any  # Of each two pixels.
    cell_colour: Any
    released: Any  # The cell's tile has the action ABSORB,
    held: Any  # or HELD,
    ignored: Any  # or IGNORED.
    sensitivity: Any  # Of the cell's tile.

    @classmethod
    def of(cls, pixels: Image, cells: Cells, zone_codes: Any) -> "Picture":
        action, sensitivity = unpack(ZONE, zone_codes).values()
        released, held, ignored = (
            action == each.value for each in (Action.ABSORB, Action.HELD, Action.IGNORED)
        )
        luma, *chroma = components(pixels)
        pairs = colour = None
        if chroma:
            pairs = np.array(deinterleave(cells.filled(chroma[0], NEUTRAL)), np.int16)
            count = cells.pixels // 2
            colour = pairs if count == 1 else (_sum_columns(pairs, count) + count // 2) // count
            pairs = pairs[..., : Cells(2, cells.width).per_line]
        luma = luma.astype(np.int16, order="C")
        return cls(cells, luma, pairs, colour, released, held, ignored, sensitivity)

    @property
    def in_colour(self) -> bool:
        return self.cell_colour is not None


def quarters(levels: Any) -> Any:
    """Grey levels as a `mean`."""
    return 4 * levels + 2


def chroma_size(difference: Any) -> Any:
    """|Cb| + |Cr|."""
    sizes = abs(difference)
    return sizes[0] + sizes[1]


def sides(values: Any) -> tuple[Any, Any]:
    """Each entry's left neighbour, and its right. Those at the ends of a line repeat."""
    left = np.concatenate([values[..., :1], values[..., :-1]], axis=-1)
    right = np.concatenate([values[..., 1:], values[..., -1:]], axis=-1)
    return left, right
