"""One SDRAM chip behind two Avalon-MM agents, each with its own half."""

from amaranth.hdl import Cat, Module
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import exact_log2

from ...lib.component import Component
from ...lib.memory_arbiter import MemoryArbiter, connect_host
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
        port = self._controller.port
        m.submodules.arbiter = arbiter = MemoryArbiter(
            port.signature.flip(), hosts=2, pending_reads=PENDING_READS
        )
        wiring.connect(m, arbiter.agent, port)
        for is_model, (agent, host) in enumerate(
            zip((self.cpu, self.model), arbiter.hosts, strict=True)
        ):
            word = agent.address
            quarter = Cat(~word[-1], word[-1] == is_model)  # Plus 1 for `model`, and 3 for `cpu`.
            connect_host(m, agent, host, address=Cat(word[:-1], quarter) << self._byte_bits)
        return m
