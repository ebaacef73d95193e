"""The DMA: a reader and a writer on one memory port."""

from amaranth.hdl import Cat, Module, Mux, ResetInserter, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from .. import layouts
from ..config import CoreConfig
from ..lib.component import Component
from ..lib.pipeline import flow
from .arbiter import Arbiter, memory_port
from .cpu_port import single_access
from .reader import Reader
from .transfer import descriptor_layout
from .writer import Writer


class ModelDma(Component):
    """Streams the model out of one buffer and into the other, once for each frame."""

    LATENCY = Reader.LATENCY

    cancel: Signal  # On any clock: finish the bursts already chosen, and make no more.
    ready: Signal  # Low from the clock after `cancel` until that is over. `start` waits for it.
    done: Signal  # The port has taken its last request and given its last word.
    available: Signal  # This and the next two are the reader's.

    def __init__(self, config: CoreConfig, *, latency: int) -> None:
        self._config, self._latency = config, latency
        words = layouts.words(config)
        super().__init__(
            {
                "port": Out(memory_port(config)),  # The memory port.
                "cpu": In(single_access(config)),  # Single accesses, between frames.
                # Steady from `start` to `finish`, which are pulses.
                "descriptor": In(descriptor_layout(config)),
                **dict.fromkeys(("start", "finish", "cancel", "take", "flush"), In(1)),
                **dict.fromkeys(("ready", "done", "available", "room"), Out(1)),
                "old_words": Out(words),
                "new_words": In(flow(words)),  # This and the next two are the writer's.
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        config, descriptor = self._config, self.descriptor
        self.between_frames = between_frames = Signal(init=1)
        self.cancelled = cancelled = Signal()
        with m.If(self.start | self.finish | (cancelled & self.done)):
            m.d.sync += between_frames.eq(~self.start)
        m.d.sync += cancelled.eq(self.cancel | (cancelled & ~self.done))
        self.buffers = buffers = Signal.like(descriptor.buffers, name="buffers", reset_less=True)
        with m.If(~cancelled):  # After a cancel the descriptor may change at once.
            m.d.sync += buffers.eq(descriptor.buffers)

        self.reader = reader = Reader(config)
        self.writer = writer = Writer(config, latency=self._latency)
        m.submodules.reader = ResetInserter(between_frames)(reader)
        m.submodules.writer = ResetInserter(between_frames)(writer)
        m.submodules.arbiter = self.arbiter = arbiter = Arbiter(config)

        wiring.connect(m, reader.request, arbiter.reader)
        wiring.connect(m, arbiter.replies, reader.data)
        wiring.connect(m, writer.request, arbiter.writer)
        wiring.connect(m, wiring.flipped(self.cpu), arbiter.cpu)
        wiring.connect(m, wiring.flipped(self.new_words), writer.words)
        wiring.connect(m, arbiter.port, wiring.flipped(self.port))
        for client, transfer in ((reader, descriptor.read), (writer, descriptor.write)):
            m.d.comb += [
                client.transfer.eq(transfer),
                client.last_beat.eq(descriptor.last_beat),
                client.stop.eq(cancelled),
            ]
        m.d.comb += [
            self.ready.eq(~cancelled),
            arbiter.buffers.eq(buffers),
            arbiter.stop.eq(cancelled),
            arbiter.data.eq(writer.data),
            writer.take.eq(arbiter.take),
            writer.flush.eq(self.flush),
            self.room.eq(writer.room),
            reader.take.eq(self.take),
            self.available.eq(reader.available),
            self.old_words.eq(reader.words),
        ]

        # `idle` misses a request that is still on its way to the arbiter's FIFO, so it must last.
        quiet = (between_frames | (reader.done & writer.done)) & arbiter.idle & ~self.cancel
        quiet_for = Signal(Arbiter.LATENCY + 2)  # A one for each clock.
        m.d.sync += quiet_for.eq(Mux(quiet, Cat(1, quiet_for), 0))
        m.d.comb += self.done.eq(quiet_for[-1])
        return m
