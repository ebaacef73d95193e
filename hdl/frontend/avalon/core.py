"""The core behind Avalon interfaces. Wiring only."""

from itertools import pairwise
from typing import Any

from amaranth.hdl import Module, ResetInserter
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ....spec.errors import InputError
from ....spec.pixels import GREY
from ...config import CoreConfig
from ...core import Core
from ...lib.component import Component
from ...lib.memory_port import MemoryPort
from ...lib.register_bank import REGISTER_BUS
from ...sdram_core import SdramCore
from ..packer import Packer
from ..packets import Sink, Source, avalon_stream
from ..unpacker import Unpacker
from .vip import Decoder, Encoder

READY_LATENCY = {"vip": 1, "plain": 0}
"""Of each video convention. A plain packet is a frame's pixels and nothing else."""
ADDRESS_SPACE = 1 << 32


def host_port(config: CoreConfig) -> MemoryPort:
    return MemoryPort(
        data_width=config.memory_width, memory_bytes=ADDRESS_SPACE, max_burst=config.burst_words
    )


class AvalonCore(Component):
    """`core` with Avalon-ST video ports. Its other ports are as in `Core` and `SdramCore`."""

    memory: Any  # Of a `Core`, whose window starts at `base` here.
    sdram: Any  # Of an `SdramCore`.

    def __init__(
        self, core: Core | SdramCore, config: CoreConfig, *, video: str, base: int = 0
    ) -> None:
        if config.pixels != GREY:
            raise InputError("the Avalon video ports carry grey pixels only")
        self._core, self._config, self._video, self._base = core, config, video, base
        members = {
            "core_reset": In(1),
            "registers": In(REGISTER_BUS),
            "irq": Out(1),
            "din": In(avalon_stream(config.lanes)),  # Pixels.
            "dout": Out(avalon_stream(config.lanes)),  # Classes, as grey levels.
        }
        if isinstance(core, SdramCore):
            members["sdram"] = core.signature.members["sdram"]
        else:
            members["memory"] = Out(host_port(config))
        super().__init__(members)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        lanes, latency = self._config.lanes, READY_LATENCY[self._video]
        m.submodules.core = core = self._core
        m.d.comb += core.core_reset.eq(self.core_reset)
        resettable: Any = ResetInserter(self.core_reset)
        m.submodules.sink = sink = resettable(Sink(lanes, ready_latency=latency))
        m.submodules.unpacker = unpacker = resettable(Unpacker(self._config))
        m.submodules.packer = packer = resettable(Packer(lanes))
        m.submodules.source = source = resettable(Source(lanes, ready_latency=latency))

        chain: list[Any] = [sink, unpacker, core, packer, source]
        if self._video == "vip":
            m.submodules.decoder = decoder = resettable(Decoder(lanes))
            m.submodules.encoder = encoder = resettable(Encoder(lanes))
            chain = [sink, decoder, unpacker, core, packer, encoder, source]
            m.d.comb += [
                core.size.wanted.eq(decoder.size),
                core.size.override.eq(decoder.sized),
                decoder.granted.eq(core.size.grant),
                encoder.size.eq(core.size.latched),
            ]
        wiring.connect(m, wiring.flipped(self.din), sink.avalon)
        for earlier, later in pairwise(chain):
            wiring.connect(m, earlier.o, later.i)
        wiring.connect(m, source.avalon, wiring.flipped(self.dout))

        wiring.connect(m, wiring.flipped(self.registers), core.registers)
        m.d.comb += [
            self.irq.eq(core.irq),
            core.size.request.eq(unpacker.request),
            unpacker.grant.eq(core.size.grant),
            unpacker.width.eq(core.size.latched.width),
            packer.width.eq(core.size.latched.width),
        ]

        if isinstance(core, SdramCore):
            wiring.connect(m, core.sdram, wiring.flipped(self.sdram))
        else:
            for name, member in core.memory.signature.members.items():
                inner, outer = getattr(core.memory, name), getattr(self.memory, name)
                m.d.comb += outer.eq(inner) if member.flow == Out else inner.eq(outer)
            m.d.comb += self.memory.address.eq(core.memory.address + self._base)
        return m
