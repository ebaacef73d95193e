"""The core behind standard interfaces. Wiring only.

din -> sink -> FIFO -> crossing -> decoder -> unpacker -.
                                                        core
dout <- source <- crossing <- encoder <- packer <-------'
"""

from dataclasses import replace
from typing import Any

from amaranth.hdl import Array, Cat, DomainRenamer, Module, ResetInserter
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from ...spec.frames import CLASS_GREYS
from ...spec.ports import FIFO_LINES, Ports
from ..config import CoreConfig
from ..core import Core
from ..lib.component import Component
from ..lib.memory_port import MemoryPort
from ..lib.register_bank import REGISTER_BUS
from ..sdram.chips import Chip
from ..sdram_core import SdramCore
from .avalon import stream as avalon
from .avalon.vip import Decoder, Encoder
from .axi import memory as axi_memory
from .axi import stream as axi
from .axi.lite import LITE, LiteBridge
from .crossing import RegisterCrossing, StreamCrossing, level, pulses
from .input_fifo import InputFifo
from .packer import Packer, values_of
from .packets import packet_beat, recoded
from .unpacker import Unpacker

ADDRESS_SPACE = 1 << 32
CLOCKED_PORTS = ("din", "dout", "registers")
"""With separate clocks, each is in the domain of its name. `irq` is in that of `registers`."""


def standard_ports(config: CoreConfig, ports: Ports) -> dict[str, Any]:
    """The members of a front end that follow a standard. Their own are named by their roles."""
    din, dout = (
        axi.signature(beat, ports.protocol) if ports.protocol.axi else avalon.signature(beat)
        for beat in _beats(config, ports)
    )
    registers = LITE if ports.bus == "axi" else REGISTER_BUS
    members = {"registers": In(registers), "din": In(din), "dout": Out(dout)}
    if ports.memory != "sdram":
        host = _host_port(config)
        members["memory"] = Out(axi_memory.signature(host) if ports.memory == "axi" else host)
    return members


def _beats(config: CoreConfig, ports: Ports) -> list[Any]:
    """In and out."""
    formats, packed = (config.pixels, config.output_pixels), not ports.protocol.axi
    return [packet_beat(config.lanes, pixels.bits, packed=packed) for pixels in formats]


def _host_port(config: CoreConfig) -> MemoryPort:
    return MemoryPort(
        data_width=config.memory_width, memory_bytes=ADDRESS_SPACE, max_burst=config.burst_words
    )


class FrontEnd(Component):
    """A core with the chosen `ports`.

    An SDRAM needs `sdram`: a chip, and its clock in MHz. Any other memory has the core's window
    from `base`.
    """

    def __init__(
        self,
        config: CoreConfig,
        ports: Ports,
        *,
        base: int = 0,
        sdram: tuple[Chip, float] | None = None,
    ) -> None:
        protocol, on_axi = ports.protocol, ports.memory == "axi"
        config = replace(config, line_ends=protocol.axi, posted_writes=on_axi, lossy=ports.live)
        self._config, self._ports, self._base = config, ports, base
        assert (ports.memory == "sdram") == bool(sdram)
        self._core: Any = SdramCore(config, *sdram) if sdram else Core(config)
        self._in, self._out = _beats(config, ports)
        self._video = axi if protocol.axi else avalon
        pins = {"sdram": self._core.signature.members["sdram"]} if sdram else {}
        members = {"core_reset": In(1), "irq": Out(1), **standard_ports(config, ports), **pins}
        super().__init__(members)

    def domain_of(self, port: str) -> str:
        port = "registers" if port == "irq" else port
        return port if self._ports.separate_clocks and port in CLOCKED_PORTS else "sync"

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.core = self._core
        m.d.comb += self._core.core_reset.eq(self.core_reset)
        self._feed(m, self._receive(m))
        self._send(m, self._collect(m))
        self._connect_registers(m)
        self._connect_memory(m)
        return m

    def _add(self, m: Module, name: str, block: Any, domain: str = "sync") -> Any:
        """A block of the video path, which `core_reset` resets if it is on the core's clock."""
        modify = ResetInserter(self.core_reset) if domain == "sync" else DomainRenamer(domain)
        m.submodules[name] = modify(block)
        return block

    def _receive(self, m: Module) -> Any:
        """Gives the packets of `din`, on the core's clock."""
        config, ports, domain = self._config, self._ports, self.domain_of("din")
        sink = self._add(m, "sink", self._video.Sink(self._in, ports.protocol), domain)
        wiring.connect(m, wiring.flipped(self.din), sink.port)
        if not ports.has_fifo:
            return sink.o
        depth = FIFO_LINES * config.beats_per_line(config.max_width)
        fifo = self._add(m, "input_fifo", InputFifo(self._in, ports, depth=depth), domain)
        beats = _through(m, sink.o, fifo)
        if ports.live:
            idle, lost = self._core.losses.idle, fifo.lost
            if ports.separate_clocks:
                idle, lost = level(m, "idle", idle, domain), pulses(m, "lost", lost, domain, "sync")
            m.d.comb += [fifo.idle.eq(idle), self._core.losses.lost.eq(lost)]
        if not ports.separate_clocks:
            return beats
        crossing = StreamCrossing(self._in, domain, "sync", resync=False)
        m.submodules.din_crossing = crossing
        return _through(m, beats, crossing)

    def _feed(self, m: Module, beats: Any) -> None:
        config, core, protocol = self._config, self._core, self._ports.protocol
        if protocol.typed:
            decoder = self._add(m, "decoder", Decoder(self._in))
            beats = _through(m, beats, decoder)
            m.d.comb += [
                core.size.wanted.eq(decoder.size),
                core.size.override.eq(decoder.sized),
                decoder.granted.eq(core.size.grant),
            ]
        beats = self._reordered(m, beats)
        if protocol.axi:
            beat = beats.payload
            _relabel(
                m, beats, core.i, pixels=beat.data, first=beat.startofpacket, last=beat.endofpacket
            )
            return
        unpacker = self._add(m, "unpacker", Unpacker(config))
        wiring.connect(m, _through(m, beats, unpacker), core.i)
        m.d.comb += [
            core.size.request.eq(unpacker.request),
            unpacker.grant.eq(core.size.grant),
            unpacker.width.eq(core.size.latched.width),
        ]

    def _collect(self, m: Module) -> Any:
        """Gives the packets for `dout`, on the core's clock."""
        config, core, protocol = self._config, self._core, self._ports.protocol
        if protocol.axi:
            beat, values = core.o.payload, values_of(core.o.payload)
            lines = packet_beat(config.lanes, len(values[0]), packed=False)
            beats = stream.Signature(lines).create(path=("lines",))
            _relabel(
                m, core.o, beats, data=values, startofpacket=beat.first, endofpacket=beat.line_end
            )
        else:
            packer = self._add(m, "packer", Packer(config))
            beats = _through(m, core.o, packer)
            m.d.comb += packer.width.eq(core.size.latched.width)
        if config.overlay:
            beats = self._reordered(m, beats)
        else:
            beats = recoded(m, beats, lambda class_: Array(CLASS_GREYS.tolist())[class_])
        if protocol.typed:
            encoder = self._add(m, "encoder", Encoder(self._out))
            beats = _through(m, beats, encoder)
            m.d.comb += encoder.size.eq(core.size.latched)
        return beats

    def _send(self, m: Module, beats: Any) -> None:
        source, domain = self._video.Source(self._out, self._ports.protocol), self.domain_of("dout")
        if self._ports.separate_clocks:
            crossing = StreamCrossing(self._out, "sync", domain, resync=True)
            m.submodules.dout_crossing = crossing
            beats = _through(m, beats, crossing)
        if self._ports.protocol.axi:  # Only its own reset may take back a beat that is on offer.
            m.submodules.source = DomainRenamer(domain)(source)
        else:
            self._add(m, "source", source, domain)
        wiring.connect(m, beats, source.i)
        wiring.connect(m, source.port, wiring.flipped(self.dout))

    def _reordered(self, m: Module, beats: Any) -> Any:
        """Between the port's order of components and the core's."""
        if not self._ports.protocol.chroma_first:
            return beats
        return recoded(m, beats, lambda pixel: Cat(pixel[8:], pixel[:8]))

    def _connect_registers(self, m: Module) -> None:
        bus, irq, domain = wiring.flipped(self.registers), self._core.irq, self.domain_of("irq")
        if self._ports.bus == "axi":
            m.submodules.lite_bridge = bridge = DomainRenamer(domain)(LiteBridge())
            wiring.connect(m, bus, bridge.port)
            bus = bridge.bus
        if self._ports.separate_clocks:
            m.submodules.registers_crossing = crossing = RegisterCrossing(domain)
            bus, irq = _through(m, bus, crossing), level(m, "irq", irq, domain)
        wiring.connect(m, bus, self._core.registers)
        m.d.comb += self.irq.eq(irq)

    def _connect_memory(self, m: Module) -> None:
        core = self._core
        if isinstance(core, SdramCore):
            wiring.connect(m, core.sdram, wiring.flipped(self.sdram))
            return
        agent = self.memory
        if self._ports.memory == "axi":
            m.submodules.memory_bridge = bridge = axi_memory.MemoryBridge(_host_port(self._config))
            wiring.connect(m, bridge.port, wiring.flipped(self.memory))
            wiring.connect(m, bridge.responses, core.responses)
            agent = bridge.host
        for name, member in core.memory.signature.members.items():
            inner, outer = getattr(core.memory, name), getattr(agent, name)
            m.d.comb += outer.eq(inner) if member.flow == Out else inner.eq(outer)
        m.d.comb += agent.address.eq(core.memory.address + self._base)


def _through(m: Module, source: Any, block: Any) -> Any:
    wiring.connect(m, source, block.i)
    return block.o


def _relabel(m: Module, source: Any, sink: Any, **fields: Any) -> None:
    """Connects two streams whose payloads have other names."""
    m.d.comb += [sink.valid.eq(source.valid), source.ready.eq(sink.ready)]
    m.d.comb += [sink.p[name].eq(value) for name, value in fields.items()]
