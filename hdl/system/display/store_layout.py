"""Where the frame store lies in the SDRAM."""

from dataclasses import dataclass
from typing import Any

from amaranth.hdl import Cat, Const, Value
from amaranth.utils import ceil_log2, exact_log2

from ....spec.pixels import YCBCR422
from ....spec.registers import PAGE_BYTES
from ...lib.memory_port import MemoryPort
from ...sdram.chips import Chip
from .view import View

WORD_BITS = YCBCR422.bits  # A wider chip has this much in each of its words.
CLASS_BITS = 2
SLOT_BITS = 2


@dataclass(frozen=True)
class StoreLayout:
    """A frame's place is a slot. Each of its rows holds the classes and then the pixels, so that
    one burst fetches both. Rows and slots are padded to powers of two."""

    view: View
    chip: Chip
    core_burst: int  # In words.

    @property
    def class_words(self) -> int:
        """Two at least, since the reader sees the last one coming a word ahead."""
        return max(-(-self.view.stored.width * CLASS_BITS // WORD_BITS), 2)

    @property
    def row_words(self) -> int:
        return self.class_words + self.view.stored.width

    @property
    def column_bits(self) -> int:
        return ceil_log2(self.row_words)

    @property
    def row_bits(self) -> int:
        return ceil_log2(self.view.stored.height)

    @property
    def bytes(self) -> int:
        """Whole pages at each end of the chip."""
        words = 1 << self.column_bits + self.row_bits + SLOT_BITS
        return max(words * self.chip.data_width // 8, 2 * PAGE_BYTES)

    @property
    def port(self) -> MemoryPort:
        """The whole chip, for the core's bursts and the store's."""
        chip, longest = self.chip, max(self.row_words, self.core_burst)
        return MemoryPort(data_width=chip.data_width, memory_bytes=chip.bytes, max_burst=longest)

    def address(self, slot: Any, row: Any, column: Any) -> Value:
        """A signed byte address: the first two slots start the chip, and the others end it."""
        in_word = Const(0, exact_log2(self.chip.data_width // 8))
        assert (len(column), len(row), len(slot)) == (self.column_bits, self.row_bits, SLOT_BITS)
        return Cat(in_word, column, row, slot).as_signed()
