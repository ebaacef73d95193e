"""A model's words in memory, field by field."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from . import adaptive, paper
from .fields import Fields
from .passes import ModelFormat


def word_fields(model: ModelFormat, trained: bool | int) -> Fields:
    """Those of the n-th pixel that shares the word end in `[n]`. Unused bits lie above them all."""
    if model.name == "paper":
        return paper.THRESHOLDS if trained else paper.ACCUMULATOR
    pixels = range(model.trained.pixels_per_word)
    own = {f"{name}[{n}]": bits for n in pixels for name, bits in adaptive.OWN.items()}
    return {**adaptive.SHARED, **own}


def unpack_wide(fields: Fields, entries: Any, offset: int = 0) -> Iterator[tuple[str, Any]]:
    """As `unpack`, from bit `offset` of words whose last axis has 32 bits at a time, low first."""
    for name, bits in fields.items():
        pair = entries[..., offset // 32 :][..., :2].astype(np.uint64)
        word = (pair[..., 0] | pair[..., -1] << np.uint64(32)) >> np.uint64(offset % 32)
        yield name, word.astype(np.int64) & (1 << bits) - 1
        offset += bits
