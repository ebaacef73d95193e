"""Takes turns on the memory port."""

from typing import Any

from amaranth.hdl import Cat, Const, Module, Mux, Signal, signed
from amaranth.lib import data
from amaranth.lib.wiring import In, Out
from amaranth.utils import exact_log2

from ...spec.registers import PAGE_BYTES
from ..config import CoreConfig
from ..lib.component import Component
from ..lib.memory_port import MemoryPort
from ..lib.pipeline import flow, stage
from ..lib.stream import AlmostFullFifo
from .cpu_port import single_access
from .transfer import buffers_layout, burst_request
from .writer import Writer


def memory_port(config: CoreConfig) -> MemoryPort:
    return MemoryPort(
        data_width=config.memory_width,
        memory_bytes=config.memory_bytes,
        max_burst=config.burst_words,
    )


class Arbiter(Component):
    """Shares the memory port: the reader and the writer alternate, and the CPU comes last.

    Requests are made ahead into a FIFO, so the port sees no gap between them. `idle` says that no
    write burst is under way, that the CPU has its answer, and that the port has taken all that
    were granted over `LATENCY` clocks ago.
    """

    LATENCY = Writer.LATENCY + 1

    def __init__(self, config: CoreConfig) -> None:
        self._config = config
        self._request = data.StructLayout(
            {
                "write": 1,
                "single": 1,
                "address": range(config.memory_bytes // 2),  # In halves of 16 bits.
                "data": config.memory_width,
            }
        )
        super().__init__(
            {
                "port": Out(memory_port(config)),
                "buffers": In(buffers_layout(config)),  # Where they are.
                "reader": In(burst_request(config)),  # This and the next two are requests.
                "writer": In(burst_request(config)),
                "cpu": In(single_access(config)),
                "replies": Out(flow(config.memory_width)),  # Read data.
                "take": Out(1),  # Takes a word of `data` from the writer.
                "data": In(config.memory_width),
                "stop": In(1),  # Grant no more.
                "idle": Out(1),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.requests = self.requests = requests = AlmostFullFifo(
            self._request, latency=self.LATENCY + 1
        )
        self.writing = writing = self._choose(m, requests.room)
        asking = self.reader.grant | self.cpu.grant | self.take
        self.cpu_waits = cpu_waits = Signal()
        with m.If(self.cpu.grant | self.replies.valid):
            m.d.sync += cpu_waits.eq(self.cpu.grant & ~self.cpu.writes)
        m.d.comb += [
            requests.i.valid.eq(stage(m, asking, self.LATENCY, reset=True)),
            requests.i.payload.eq(self._compose(m, writing)),
            self.idle.eq(requests.empty & ~writing & ~cpu_waits),
            self.replies.valid.eq(stage(m, self.port.readdatavalid, reset=True)),
            self.replies.payload.eq(stage(m, self.port.readdata)),
            self.cpu.arrived.eq(self.replies.valid),
            self.cpu.word.eq(self.replies.payload),
        ]
        self._drive_port(m, requests.o)
        return m

    def _choose(self, m: Module, room: Signal) -> Signal:
        """Returns whether a write burst is under way."""
        burst_words = self._config.burst_words
        reading, cpu_access = self.reader.grant, self.cpu.grant
        writing = Signal()
        wrote_last = Signal()
        # Less two, so that the sign bit marks the last word.
        self.words_left = words_left = Signal(
            signed(exact_log2(burst_words) + 1), init=burst_words - 2
        )
        m.d.sync += [reading.eq(0), cpu_access.eq(0)]
        with m.If(writing):
            with m.If(room):
                m.d.sync += [words_left.eq(words_left - 1), writing.eq(~words_left[-1])]
        with m.Else():
            m.d.sync += words_left.eq(words_left.init)
            with m.If(room & ~reading & ~cpu_access & ~self.stop):
                with m.If(self.reader.valid & (wrote_last | ~self.writer.valid)):
                    m.d.sync += [reading.eq(1), wrote_last.eq(0)]
                with m.Elif(self.writer.valid):
                    m.d.sync += [writing.eq(1), wrote_last.eq(1)]
                with m.Elif(self.cpu.valid):
                    m.d.sync += cpu_access.eq(1)
        m.d.comb += [
            self.take.eq(writing & room),
            self.writer.grant.eq(self.take & words_left[-1]),
        ]
        return writing

    def _compose(self, m: Module, writing: Signal) -> Any:
        """The next entry of the FIFO. The address takes as long as the writer's data do."""
        config, cpu, buffers = self._config, self.cpu, self.buffers
        in_burst, in_page = exact_log2(config.burst_bytes // 2), exact_log2(PAGE_BYTES // 2)

        def only_if(chosen: Any, value: Any, name: str) -> Any:  # A flip-flop clears for free.
            return stage(m, Mux(chosen, value, 0), name=name)

        burst = only_if(writing, self.writer.burst, "write_burst")
        burst |= only_if(self.reader.grant, self.reader.burst, "read_burst")
        cpu_offset = only_if(cpu.grant, cpu.offset, "cpu_offset")
        self.offset = offset = stage(m, cpu_offset | Cat(Const(0, in_burst), burst))
        buffer_start = only_if(buffers.current ^ writing, buffers.size_pages, "buffer_start")
        self.page = page = stage(m, buffers.base_page + buffer_start)
        single = stage(m, cpu.grant, Writer.LATENCY)
        halves = cpu.value.replicate(config.memory_width // 16)

        request = Signal(self._request, reset_less=True)
        m.d.sync += [
            request.write.eq(stage(m, writing | (cpu.grant & cpu.writes), Writer.LATENCY)),
            request.single.eq(single),
            request.address.eq(Cat(offset[:in_page], page + offset[in_page:])),
            request.data.eq(Mux(single, halves, self.data)),
        ]
        return request

    def _drive_port(self, m: Module, requests: Any) -> None:
        config, port, request = self._config, self.port, requests.payload
        in_word = exact_log2(config.memory_width // 16)
        one_half = Const(0b11) << Cat(0, request.address[:in_word])
        m.d.comb += [
            port.read.eq(requests.valid & ~request.write),
            port.write.eq(requests.valid & request.write),
            port.address.eq(request.address[in_word:] << (in_word + 1)),
            port.burstcount.eq(Mux(request.single, 1, config.burst_words)),
            port.writedata.eq(request.data),
            port.byteenable.eq(Mux(request.single & request.write, one_half, -1)),
            requests.ready.eq(~port.waitrequest),
        ]
