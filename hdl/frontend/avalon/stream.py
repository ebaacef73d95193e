"""Avalon-ST ports, whose symbols are bytes."""

from typing import Any

from amaranth.hdl import Cat, Const, Module, Signal
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import exact_log2

from ....spec.ports import Protocol
from ...lib.component import Component
from ...lib.pipeline import stage
from ...lib.stream import AlmostFullFifo, SkidBuffer

_ROLES = ("data", "startofpacket", "endofpacket")


def signature(beat: data.StructLayout) -> wiring.Signature:
    """Seen from the source. Members are named by their roles."""
    members = {role: Out(beat[role].width) for role in _ROLES}
    if beat["empty"].width:
        members["empty"] = Out(exact_log2(beat["data"].width // 8))
    return wiring.Signature({**members, "valid": Out(1), "ready": In(1)})


class Sink(Component):
    """An Avalon-ST sink, which gives a stream of ready latency 0."""

    def __init__(self, beat: data.StructLayout, protocol: Protocol) -> None:
        self._beat, self._ready_latency = beat, protocol.ready_latency
        super().__init__({"port": In(signature(beat)), "o": Out(stream.Signature(beat))})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        if self._ready_latency:
            m.submodules.buffer = buffer = AlmostFullFifo(self._beat, latency=self._ready_latency)
            m.d.comb += self.port.ready.eq(buffer.room)
        else:
            m.submodules.buffer = buffer = SkidBuffer(self._beat)
            m.d.comb += self.port.ready.eq(buffer.i.ready)
        beat: Any = buffer.i.payload
        m.d.comb += buffer.i.valid.eq(self.port.valid)
        m.d.comb += [beat[role].eq(getattr(self.port, role)) for role in _ROLES]
        if len(beat.empty):
            m.d.comb += beat.empty.eq(self.port.empty[-len(beat.empty) :])
        wiring.connect(m, buffer.o, wiring.flipped(self.o))
        return m


class Source(Component):
    """An Avalon-ST source, which takes a stream of ready latency 0."""

    def __init__(self, beat: data.StructLayout, protocol: Protocol) -> None:
        self._beat, self._ready_latency = beat, protocol.ready_latency
        super().__init__({"i": In(stream.Signature(beat)), "port": Out(signature(beat))})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.buffer = buffer = SkidBuffer(self._beat)
        wiring.connect(m, wiring.flipped(self.i), buffer.i)
        valid: Signal = buffer.o.valid
        beat = buffer.o.payload
        if self._ready_latency:
            valid = stage(m, valid & self.port.ready, self._ready_latency, reset=True)
            beat = stage(m, beat, self._ready_latency)
        m.d.comb += [buffer.o.ready.eq(self.port.ready), self.port.valid.eq(valid)]
        m.d.comb += [getattr(self.port, role).eq(beat[role]) for role in _ROLES]
        if len(beat.empty):
            in_pixel = Const(0, len(self.port.empty) - len(beat.empty))
            m.d.comb += self.port.empty.eq(Cat(in_pixel, beat.empty))
        return m
