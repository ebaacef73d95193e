"""Gathers the model's new words into bursts."""

from amaranth.hdl import Cat, Module, Mux, Signal
from amaranth.lib import stream
from amaranth.lib.wiring import In, Out
from amaranth.utils import exact_log2

from .. import layouts
from ..config import CoreConfig
from ..lib.pipeline import flow, stage
from .gearbox import ENTRIES, Gearbox
from .transfer import Transfer, beat_widths

_OWN_LATENCY = 6  # From a beat to `room`, and a little to spare.


class Writer(Transfer):
    """The DMA's write channel. It asks for a burst only when its FIFO holds all of it, so that it
    never keeps the port waiting.
    """

    LATENCY = Gearbox.LATENCY

    words: stream.Interface  # They may come while `room` is high, and `latency` more afterwards.
    room: Signal
    flush: Signal  # The last has come: pad the last burst.
    take: Signal  # From the arbiter.
    data: Signal  # A memory word, `LATENCY` clocks after `take`.

    def __init__(self, config: CoreConfig, *, latency: int) -> None:
        self._limit = ENTRIES - latency - _OWN_LATENCY
        if self._limit <= ENTRIES // 2:
            raise ValueError(f"a latency of {latency} leaves no room to gather a burst")
        super().__init__(
            config,
            {
                "words": In(flow(layouts.words(config))),
                "room": Out(1),
                "flush": In(1),
                "take": In(1),
                "data": Out(config.memory_width),
            },
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        config, narrow = self.config, self.transfer.narrow
        m.submodules.gearbox = self.gearbox = gearbox = Gearbox(
            into=beat_widths(config), out=[config.memory_width]
        )
        wide = self.words.payload.as_value()
        halves = Cat(word[: len(word) // 2] for word in self.words.payload)
        beat = Cat(Mux(narrow, halves, wide[: len(halves)]), wide[len(halves) :])
        arriving = self.words.valid | (self.flush & self.room)
        m.d.comb += [
            gearbox.narrow.eq(narrow),
            gearbox.put.eq(stage(m, arriving & self.transfer.active, reset=True)),
            gearbox.into.eq(stage(m, Mux(self.words.valid, beat, 0))),
            gearbox.take.eq(self.take),
            self.data.eq(gearbox.out),
        ]
        level = Signal.like(gearbox.filled)
        m.d.sync += [
            level.eq(gearbox.filled - gearbox.emptied),
            self.room.eq(level < self._limit),
        ]

        gathered = gearbox.filled[exact_log2(config.burst_bytes * 8 // gearbox.entry_bits) :]
        all_granted = self._request_bursts(
            m, possible=gathered != self.request.burst[: len(gathered)]
        )
        m.d.comb += self.done.eq(all_granted)
        return m
