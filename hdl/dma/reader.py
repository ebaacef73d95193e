"""Fetches the model ahead of the pixels."""

from typing import Any

from amaranth.hdl import Cat, Module, Mux, Signal, signed
from amaranth.lib import stream
from amaranth.lib.wiring import In, Out
from amaranth.utils import exact_log2

from .. import layouts
from ..config import CoreConfig
from ..lib.pipeline import flow, stage
from .gearbox import ENTRIES, Gearbox
from .transfer import Transfer, beat_widths


class Reader(Transfer):
    """The DMA's read channel. It asks for a burst only when its FIFO has room for all of it, as
    read data cannot be stalled.
    """

    LATENCY = Gearbox.LATENCY + 1

    data: stream.Interface  # From memory.
    available: Signal  # There is a beat of words. Always high in a pass that reads nothing.
    take: Signal  # Moves on to the next beat. Only while `available`.
    words: Any  # The present beat, `LATENCY` clocks later.

    def __init__(self, config: CoreConfig) -> None:
        super().__init__(
            config,
            {
                "data": In(flow(config.memory_width)),
                "available": Out(1),
                "take": In(1),
                "words": Out(layouts.words(config)),
            },
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        config, narrow = self.config, self.transfer.narrow
        widths = beat_widths(config)
        m.submodules.gearbox = self.gearbox = gearbox = Gearbox(
            into=[config.memory_width], out=widths
        )
        m.d.comb += [
            gearbox.narrow.eq(narrow),
            gearbox.put.eq(self.data.valid),
            gearbox.into.eq(self.data.payload),
            gearbox.take.eq(self.take),
        ]
        for index, out in enumerate(self.words):
            word, half = gearbox.out.word_select(index, len(out)), len(out) // 2
            low = Mux(narrow, gearbox.out.word_select(index, half), word[:half])
            m.d.comb += out.eq(stage(m, Cat(low, word[half:]), name=f"word{index}"))

        # Beats in the FIFO less one, so that the sign bit means empty. For speed, a new entry's
        # beats are added a clock late, and `take`, which comes last, chooses between two sums.
        most = gearbox.entry_bits // widths[-1]
        self.beats = beats = Signal(signed(exact_log2(ENTRIES * most) + 1), init=-1)
        per_entry = Mux(narrow, most, gearbox.entry_bits // widths[0])
        self.gain = gain = Signal(range(most + 1))
        gain_less_one = Signal(range(-1, most), init=-1)
        m.d.sync += [
            gain.eq(Mux(gearbox.stored, per_entry, 0)),
            gain_less_one.eq(Mux(gearbox.stored, per_entry - 1, -1)),
            beats.eq(Mux(self.take, beats + gain_less_one, beats + gain)),
        ]
        with m.If(~self.transfer.active):
            m.d.sync += beats[-1].eq(0)
        m.d.comb += self.available.eq(~beats[-1])

        shift = exact_log2(config.burst_bytes * 8 // gearbox.entry_bits)
        arrived, used = gearbox.filled[shift:], gearbox.emptied[shift:]
        self.asked = asked = self.request.burst[: len(used)]
        all_granted = self._request_bursts(m, possible=~(asked - used)[len(used) - 1])
        m.d.sync += self.done.eq(all_granted & (arrived == asked))
        return m
