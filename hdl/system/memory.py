"""The SDRAM, as the core and the display share it."""

from amaranth.hdl import Module
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ..dma.arbiter import memory_port
from ..lib.component import Component
from ..lib.memory_arbiter import MemoryArbiter, connect_host
from ..sdram.controller import SdramController
from ..sdram.pins import SdramPins
from ..sdram_core import controller_for
from .config import SystemConfig
from .display.frame_store import STORE_HOSTS


class Memory(Component):
    """The SDRAM controller and, if there is a screen, an arbiter that puts the frame store first.

    The store takes both ends of the chip, and the core's window is the middle. So the core's two
    buffers still share no bank.
    """

    def __init__(self, config: SystemConfig) -> None:
        self._config = config
        super().__init__(
            {
                "core": In(memory_port(config.core)),
                **({"store": In(config.store.port).array(STORE_HOSTS)} if config.screen else {}),
                "sdram": Out(SdramPins(config.chip)),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m, config = Module(), self._config
        if config.screen:
            longest = config.store.port.max_burst
            controller = SdramController(config.chip, config.clock_mhz, max_burst=longest)
            wiring.connect(m, self._share(m), controller.port)
        else:
            controller = controller_for(config.core, config.chip, config.clock_mhz)
            wiring.connect(m, wiring.flipped(self.core), controller.port)
        m.submodules.controller = controller
        wiring.connect(m, controller.sdram, wiring.flipped(self.sdram))
        return m

    def _share(self, m: Module) -> wiring.PureInterface:
        store = self._config.store
        m.submodules.arbiter = arbiter = MemoryArbiter(store.port, hosts=STORE_HOSTS + 1)
        *for_store, for_core = arbiter.hosts
        for outer, inner in zip(self.store, for_store, strict=True):
            wiring.connect(m, wiring.flipped(outer), inner)
        connect_host(m, self.core, for_core, address=self.core.address + store.bytes // 2)
        return arbiter.agent
