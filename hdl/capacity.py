"""How many frames a second a core takes from a source that cannot wait."""

import math
from dataclasses import dataclass

from ..spec.binning import grid_size
from ..spec.blanking import with_blanking
from ..spec.ports import FIFO_LINES
from .config import CoreConfig
from .dma.gearbox import ENTRIES
from .sdram.chips import Chip, clocks_at_least

# In clocks, each a little more than simulation shows.
_START = 100  # From a frame's first pixel until the model's first words are there.
_FINISH = 300  # From its last result to the commit, but for the memory's last bursts.
_UPSCALER_PAUSE = 4  # On each line.
_LABELLER_PAUSE = 8  # On each line, with several lanes. A mask full of noise takes longer.
_BUS_TURN = 3.5  # For each burst.
_REFRESH_EXTRA = 5  # Beside the chip's own times.

OTHER_MEMORY = 0.9
"""The share of clocks on which a memory that is not ours is taken to move a word."""


@dataclass(frozen=True)
class Capacity:
    """A core on its clock, with its model in `chip`, or else in the user's own memory."""

    config: CoreConfig
    clock_mhz: float
    chip: Chip | None = None
    duplex: bool = False  # The user's memory reads and writes at once, as on AXI.
    # What other hosts of the memory take, in millions of its clocks a second, and for each line.
    others_mhz: float = 0.0
    others_per_line: float = 0.0

    @property
    def max_fps(self) -> float:
        """With standard blanking, in every pass, behind a FIFO of `FIFO_LINES`."""
        config, size = self.config, self.config.size
        total, line = with_blanking(size), self._line_clocks()
        tail = config.lag_lines * line + _FINISH + 2 * self._memory_clocks(config.burst_bytes * 8)
        tail += config.queues_binned_line * self._grid_line_clocks()
        active = size.height - 1 + size.width / total.width  # Until the last pixel, in lines.
        period = max(  # Of the source's lines. It must be long enough that:
            # the core has time for each frame,
            (_START + size.height * line + tail) / total.height,
            # the FIFO holds what a slower core leaves of one,
            (_START + (size.height - FIFO_LINES) * line) / active,
            # and it holds what comes while the last lines of the frame before go out.
            (_START + tail) / (total.height - active + FIFO_LINES),
        )
        return math.floor(100 * self.clock_mhz * 1e6 / (period * total.height)) / 100

    def _line_clocks(self) -> float:
        """For each line of the input, in the pass with the most traffic."""
        config, n = self.config, self.config.binning
        beats, moved = config.beats_per_line(config.size.width), self._grid_line_clocks()
        others = self.others_per_line / self._usable
        if n == 1:
            labelling = _LABELLER_PAUSE * (config.labeller and config.lanes > 1)
            return max(beats + labelling, moved + others)
        # Unless the binner queues its line, the model runs only during the last of n. The DMA's
        # FIFOs carry part of its traffic over to the others.
        entry_bits = max(config.memory_width, config.beat_bits)
        carried = self._memory_clocks(1.5 * ENTRIES * entry_bits - config.burst_bytes * 8)
        in_turn = 0 if config.queues_binned_line else (n - 1) * beats + moved + others - carried
        return max(in_turn, moved + n * others, n * (beats + _UPSCALER_PAUSE)) / n

    def _grid_line_clocks(self) -> float:
        """The memory's, to read and write each word of one of the model's lines."""
        config = self.config
        width = grid_size(config.size, config.binning).width
        return self._memory_clocks(2 * 8 * config.format.training.line_bytes(width, config.lanes))

    def _memory_clocks(self, bits: float) -> float:
        """For so many bits, of which half are read and half written."""
        chip, width = self.chip, self.config.memory_width
        if not chip:
            return bits / width / (1 + self.duplex) / self._usable
        turns = bits / (8 * self.config.burst_bytes)
        return (bits / min(width, chip.data_width) + turns * _BUS_TURN) / self._usable

    @property
    def _usable(self) -> float:
        """The share of the memory's clocks that refresh and other hosts leave."""
        chip, mhz, left = self.chip, self.clock_mhz, OTHER_MEMORY
        if chip:
            t = chip.timings
            refresh = sum(clocks_at_least(ns, mhz) for ns in (t.tRP, t.tRFC, t.tRCD))
            left = 1 - (refresh + _REFRESH_EXTRA) / (t.tREF / chip.refreshes * mhz / 1000)
        return left - self.others_mhz / mhz
