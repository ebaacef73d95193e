"""Avalon-ST packets of 8-bit symbols, and their way to and from the core's kind of stream."""

from amaranth.hdl import Module
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from ...spec.pixels import GREY
from .. import layouts
from ..lib.component import Component
from ..lib.pipeline import stage
from ..lib.stream import AlmostFullFifo, SkidBuffer


def packet_beat(lanes: int) -> data.StructLayout:
    """The earliest symbol is lowest. `empty` counts the unused ones of a packet's last beat."""
    return data.StructLayout(
        {
            "data": layouts.per_lane(GREY.bits, lanes),
            "startofpacket": 1,
            "endofpacket": 1,
            "empty": range(lanes),
        }
    )


def packets(lanes: int) -> stream.Signature:
    return stream.Signature(packet_beat(lanes))


def avalon_stream(lanes: int) -> wiring.Signature:
    """Seen from the source. Members are named by their roles."""
    fields = {name: Out(field.width) for name, field in packet_beat(lanes) if field.width}
    return wiring.Signature({**fields, "valid": Out(1), "ready": In(1)})


class Sink(Component):
    """An Avalon-ST sink, which gives a stream of ready latency 0."""

    def __init__(self, lanes: int, *, ready_latency: int) -> None:
        self._beat, self._ready_latency = packet_beat(lanes), ready_latency
        super().__init__({"avalon": In(avalon_stream(lanes)), "o": Out(packets(lanes))})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        if self._ready_latency:
            m.submodules.buffer = buffer = AlmostFullFifo(self._beat, latency=self._ready_latency)
            m.d.comb += self.avalon.ready.eq(buffer.room)
        else:
            m.submodules.buffer = buffer = SkidBuffer(self._beat)
            m.d.comb += self.avalon.ready.eq(buffer.i.ready)
        m.d.comb += buffer.i.valid.eq(self.avalon.valid)
        m.d.comb += [buffer.i.p[role].eq(getattr(self.avalon, role)) for role in _roles(self._beat)]
        wiring.connect(m, buffer.o, wiring.flipped(self.o))
        return m


class Source(Component):
    """An Avalon-ST source, which takes a stream of ready latency 0."""

    def __init__(self, lanes: int, *, ready_latency: int) -> None:
        self._beat, self._ready_latency = packet_beat(lanes), ready_latency
        super().__init__({"i": In(packets(lanes)), "avalon": Out(avalon_stream(lanes))})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.buffer = buffer = SkidBuffer(self._beat)
        wiring.connect(m, wiring.flipped(self.i), buffer.i)
        valid, beat = buffer.o.valid, buffer.o.payload
        if self._ready_latency:
            valid = stage(m, valid & self.avalon.ready, self._ready_latency, reset=True)
            beat = stage(m, beat, self._ready_latency)
        m.d.comb += [buffer.o.ready.eq(self.avalon.ready), self.avalon.valid.eq(valid)]
        m.d.comb += [getattr(self.avalon, role).eq(beat[role]) for role in _roles(self._beat)]
        return m


def _roles(beat: data.StructLayout) -> list[str]:
    return [str(name) for name, field in beat if field.width]
