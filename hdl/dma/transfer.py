"""What the reader and the writer share: a pass over one buffer, burst by burst."""

from typing import Any

from amaranth.hdl import Module, Mux, Signal
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import exact_log2

from ..config import CoreConfig
from ..lib.component import Component
from ..lib.pipeline import stage

TRANSFER = data.StructLayout({"active": 1, "narrow": 1})
"""Whether a pass reads (or writes) at all, and whether its words are of half width."""


def buffers_layout(config: CoreConfig) -> data.StructLayout:
    """Reads go to the `current` buffer, which holds the model, and writes to the other."""
    page = range(config.memory_pages)
    return data.StructLayout({"base_page": page, "size_pages": page, "current": 1})


def descriptor_layout(config: CoreConfig) -> data.StructLayout:
    """What the DMA is to do for one frame."""
    return data.StructLayout(
        {
            "read": TRANSFER,
            "write": TRANSFER,
            "last_beat": range(config.most_word_beats),
            "buffers": buffers_layout(config),
        }
    )


def burst_request(config: CoreConfig) -> wiring.Signature:
    """To the arbiter: which burst of the buffer is next. `grant` pulses as it has been issued."""
    most_bytes = min(config.memory_bytes // 2, config.beat_bits // 8 * config.most_word_beats)
    bursts = -(-most_bytes // config.burst_bytes)
    return wiring.Signature({"valid": Out(1), "burst": Out(range(bursts)), "grant": In(1)})


def beat_widths(config: CoreConfig) -> list[int]:
    """Bits of words in a beat: wide, then narrow if any pass is."""
    layouts = dict.fromkeys((config.format.training, config.format.trained))
    return [layout.beat_bits(config.lanes) for layout in layouts]


class Transfer(Component):
    """Base of the reader and the writer. Both are held in reset between frames."""

    def __init__(self, config: CoreConfig, members: dict[str, Any]) -> None:
        self.config = config
        super().__init__(
            {
                "transfer": In(TRANSFER),
                # Beats of words in the frame, less 1.
                "last_beat": In(range(config.most_word_beats)),
                "stop": In(1),  # End the pass after the burst that has been chosen, if any.
                "request": Out(burst_request(config)),  # To the arbiter.
                "done": Out(1),
                **members,
            }
        )

    def _request_bursts(self, m: Module, *, possible: Any) -> Any:
        """Requests each burst once it is `possible`. Returns whether all are granted."""
        request = self.request
        shift = exact_log2(self.config.burst_bytes * 8 // self.config.beat_bits)
        wide, narrow = self.last_beat[shift:], self.last_beat[shift + 1 :]
        mismatch = stage(m, request.burst ^ Mux(self.transfer.narrow, narrow, wide))
        at_last = stage(m, mismatch == 0)
        self.finished = finished = Signal()
        with m.If(request.grant):
            m.d.sync += request.burst.eq(request.burst + 1)
        with m.If((request.grant & at_last) | ~self.transfer.active | self.stop):
            m.d.sync += finished.eq(1)
        stale = request.grant | stage(m, request.grant, reset=True)
        m.d.sync += request.valid.eq(stage(m, possible, reset=True) & ~finished & ~stale)
        return finished
