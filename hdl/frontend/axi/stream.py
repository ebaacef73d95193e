"""AXI4-Stream video ports. `tuser[0]` starts a frame, and `tlast` ends a line."""

from amaranth.hdl import Module
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from ....spec.ports import Protocol
from ...lib.component import Component
from ...lib.stream import SkidBuffer


def signature(beat: data.StructLayout, protocol: Protocol) -> wiring.Signature:
    """Seen from the transmitter."""
    bits = max(beat["data"].width, 16 * protocol.wide)
    user = bits // 8 if protocol.wide else 1
    return wiring.Signature(
        {"tdata": Out(bits), "tvalid": Out(1), "tready": In(1), "tuser": Out(user), "tlast": Out(1)}
    )


class Sink(Component):
    """Drops the beats that have `tuser[1]`, which are of an interlaced frame's second field."""

    def __init__(self, beat: data.StructLayout, protocol: Protocol) -> None:
        self._beat = beat
        super().__init__({"port": In(signature(beat, protocol)), "o": Out(stream.Signature(beat))})

    def elaborate(self, platform: object) -> Module:
        m, port = Module(), self.port
        m.submodules.buffer = buffer = SkidBuffer(self._beat)
        wiring.connect(m, buffer.o, wiring.flipped(self.o))
        m.d.comb += [
            port.tready.eq(buffer.i.ready),
            buffer.i.valid.eq(port.tvalid & ~port.tuser[1:2].any()),
            buffer.i.p.data.eq(port.tdata),
            buffer.i.p.startofpacket.eq(port.tuser[0]),
            buffer.i.p.endofpacket.eq(port.tlast),
        ]
        return m


class Source(Component):
    def __init__(self, beat: data.StructLayout, protocol: Protocol) -> None:
        self._beat = beat
        super().__init__({"i": In(stream.Signature(beat)), "port": Out(signature(beat, protocol))})

    def elaborate(self, platform: object) -> Module:
        m, port = Module(), self.port
        m.submodules.buffer = buffer = SkidBuffer(self._beat)
        wiring.connect(m, wiring.flipped(self.i), buffer.i)
        m.d.comb += [
            buffer.o.ready.eq(port.tready),
            port.tvalid.eq(buffer.o.valid),
            port.tdata.eq(buffer.o.p.data),
            port.tuser.eq(buffer.o.p.startofpacket),
            port.tlast.eq(buffer.o.p.endofpacket),
        ]
        return m
