"""The core with our SDRAM controller on its memory port."""

from amaranth.hdl import Module
from amaranth.lib import wiring

from .config import CoreConfig
from .core import Core
from .lib.component import Component
from .sdram.chips import Chip
from .sdram.controller import SdramController


def controller_for(
    config: CoreConfig, chip: Chip, clock_mhz: float, cas_latency: int | None = None
) -> SdramController:
    return SdramController(
        chip, clock_mhz, max_burst=config.burst_words, cas_latency=cas_latency, aligned=True
    )


class SdramCore(Component):
    """`Core` with SDRAM pins in place of `memory`. `core_reset` does not reset the controller."""

    def __init__(
        self, config: CoreConfig, chip: Chip, clock_mhz: float, *, cas_latency: int | None = None
    ) -> None:
        self._core = Core(config)
        self._controller = controller_for(config, chip, clock_mhz, cas_latency)
        shared = {n: m for n, m in self._core.signature.members.items() if n != "memory"}
        super().__init__({**shared, "sdram": self._controller.signature.members["sdram"]})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.core = core = self._core
        m.submodules.controller = controller = self._controller
        wiring.connect(m, core.memory, controller.port)
        wiring.connect(m, controller.sdram, wiring.flipped(self.sdram))
        for name in ("i", "o", "blobs", "size", "registers", *["losses"] * core.config.lossy):
            wiring.connect(m, getattr(core, name), wiring.flipped(getattr(self, name)))
        m.d.comb += [core.core_reset.eq(self.core_reset), self.irq.eq(core.irq)]
        return m
