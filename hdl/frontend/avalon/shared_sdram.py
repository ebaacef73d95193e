"""One SDRAM chip behind two Avalon-MM agents, each with its own half."""

from itertools import pairwise
from typing import Any

from amaranth.hdl import Cat, Module, Mux, Signal
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import exact_log2

from ...lib.component import Component
from ...lib.stream import SkidBuffer
from ...sdram.chips import Chip
from ...sdram.controller import SdramController

PENDING_READS = 4
_BURST_BITS = 4096  # As long as the core's.


def agent_bytes(chip: Chip) -> int:
    return chip.bytes // 2


class SharedSdram(Component):
    """An SDRAM controller with two Avalon-MM agents, one for a CPU and one for the core.

    `cpu` and `model` have no byte in common, so a linker that is given all of the one cannot
    put anything where the core writes. `model` is the middle of the chip, so that the core's two
    buffers share no bank. `cpu` starts above it and wraps round, as the controller's bursts do.

    Addresses count words. When both agents have a request, they take turns, a burst each.
    """

    def __init__(self, chip: Chip, clock_mhz: float) -> None:
        self._controller = SdramController(
            chip, clock_mhz, max_burst=_BURST_BITS // chip.data_width
        )
        self._byte_bits = exact_log2(chip.data_width // 8)
        words = range(agent_bytes(chip) >> self._byte_bits)
        members = self._controller.port.signature.flip().members
        agent = In(wiring.Signature({**members, "address": Out(words)}))
        pins = self._controller.signature.members["sdram"]
        super().__init__({"cpu": agent, "model": agent, "sdram": pins})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.controller = self._controller
        wiring.connect(m, self._controller.sdram, wiring.flipped(self.sdram))
        requests, reads = self._queue_requests(m), self._route_read_data(m)
        cpu, model = self.cpu, self.model

        serving = Signal()
        turn = Signal()  # 1 for `model`.
        words_left = Signal.like(cpu.burstcount)
        last_word = Signal()
        wants = [agent.read | agent.write for agent in (cpu, model)]

        def of(chosen: Any, name: str) -> Any:
            return Mux(chosen, getattr(model, name), getattr(cpu, name))

        address = of(turn, "address")
        quarter = Cat(~address[-1], address[-1] == turn)  # Plus 1 for `model`, and 3 for `cpu`.
        m.d.comb += [
            cpu.waitrequest.eq(~(serving & ~turn & requests.ready)),
            model.waitrequest.eq(~(serving & turn & requests.ready)),
            requests.valid.eq(serving & Mux(turn, wants[1], wants[0])),
            *(requests.p[name].eq(of(turn, name)) for name, _ in requests.p.shape()),
            requests.p.address.eq(Cat(address[:-1], quarter)),
            reads.valid.eq(serving & requests.ready & of(turn, "read")),
            reads.p.turn.eq(turn),
            reads.p.words.eq(requests.p.burstcount),
        ]
        with m.If(~serving):
            chosen = wants[1] & ~(wants[0] & turn)
            single = [agent.read | (agent.burstcount == 1) for agent in (cpu, model)]
            m.d.sync += [
                words_left.eq(of(chosen, "burstcount")),
                last_word.eq(Mux(chosen, single[1], single[0])),
            ]
            with m.If((wants[0] | wants[1]) & reads.ready):
                m.d.sync += [serving.eq(1), turn.eq(chosen)]
        with m.Elif(requests.valid & requests.ready):
            m.d.sync += [
                serving.eq(~last_word),
                words_left.eq(words_left - 1),
                last_word.eq(words_left == 2),
            ]
        return m

    def _queue_requests(self, m: Module) -> stream.Interface:
        """Takes read bursts, and the words of write bursts, to the controller."""
        port = self._controller.port
        names = ("write", "burstcount", "writedata", "byteenable")
        fields = {name: len(getattr(port, name)) for name in names}
        layout = data.StructLayout({**fields, "address": len(port.address) - self._byte_bits})
        m.submodules.requests = requests = SkidBuffer(layout)
        request = requests.o
        m.d.comb += [
            port.read.eq(request.valid & ~request.p.write),
            port.write.eq(request.valid & request.p.write),
            port.address.eq(request.p.address << self._byte_bits),
            *(getattr(port, name).eq(request.p[name]) for name in names[1:]),
            request.ready.eq(~port.waitrequest),
        ]
        return requests.i

    def _route_read_data(self, m: Module) -> stream.Interface:
        """Records each read, to give its words to the agent that asked."""
        port = self._controller.port
        layout = data.StructLayout({"turn": 1, "words": len(port.burstcount)})
        queue = [SkidBuffer(layout) for _ in range(PENDING_READS // 2)]
        for index, buffer in enumerate(queue):
            m.submodules[f"pending_reads{index}"] = buffer
        for earlier, later in pairwise(queue):
            wiring.connect(m, earlier.o, later.i)
        oldest = queue[-1].o

        word = Signal.like(port.burstcount, init=1)
        m.d.comb += oldest.ready.eq(port.readdatavalid & (word == oldest.p.words))
        with m.If(port.readdatavalid):
            m.d.sync += word.eq(Mux(oldest.ready, 1, word + 1))
        for turn, agent in enumerate((self.cpu, self.model)):
            m.d.comb += [
                agent.readdata.eq(port.readdata),
                agent.readdatavalid.eq(port.readdatavalid & (oldest.p.turn == turn)),
            ]
        return queue[0].i
