"""Packets to bytes and back: framing and checksum."""

from typing import Any

from amaranth.hdl import Module, Mux, Signal
from amaranth.lib import data, stream
from amaranth.lib.crc.catalog import CRC32_ISO_HDLC
from amaranth.lib.wiring import In, Out

from ....spec.serial import CRC_BYTES, END, ESCAPE, ESCAPED
from ...lib.component import Component
from ...lib.pipeline import flow, stage

PACKET_BYTE = data.StructLayout({"byte": 8, "last": 1})


class SlipDecoder(Component):
    """SLIP decoder and CRC checker."""

    def __init__(self) -> None:
        super().__init__(
            {
                "i": In(flow(8)),  # From the UART, at least four clocks apart.
                "o": Out(flow(8)),  # A packet's bytes, with its CRC.
                "ended": Out(1),  # A pulse after the packet.
                "intact": Out(1),  # With `ended`: the CRC was right.
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        crc: Any = CRC32_ISO_HDLC(8).create()
        m.submodules.crc = crc
        valid, byte = stage(m, self.i.valid, reset=True), stage(m, self.i.payload)
        end, escape = stage(m, self.i.payload == END), stage(m, self.i.payload == ESCAPE)
        means_end = stage(m, self.i.payload == ESCAPED[END])
        escaped = Signal()
        with m.If(valid):
            m.d.sync += escaped.eq(escape)
        m.d.sync += [
            self.o.valid.eq(valid & ~end & ~escape),
            self.o.payload.eq(Mux(escaped, Mux(means_end, END, ESCAPE), byte)),
            self.ended.eq(valid & end),
            self.intact.eq(crc.match_detected),
        ]
        m.d.comb += [
            crc.start.eq(self.ended),
            crc.valid.eq(self.o.valid),
            crc.data.eq(self.o.payload),
        ]
        return m


class SlipEncoder(Component):
    """SLIP encoder. It adds the CRC, and an END on both sides: the first cuts off any noise."""

    def __init__(self) -> None:
        super().__init__(
            {
                "i": In(stream.Signature(PACKET_BYTE)),  # A packet's bytes.
                "o": Out(stream.Signature(8)),  # To the UART.
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        crc: Any = CRC32_ISO_HDLC(8).create()
        m.submodules.crc = crc
        byte = Signal(8)
        checking = Signal()
        index = Signal(range(CRC_BYTES + 1))
        end, escape = stage(m, byte == END), stage(m, byte == ESCAPE)
        m.d.comb += crc.data.eq(byte)
        m.d.sync += [crc.start.eq(0), crc.valid.eq(0), self.i.ready.eq(0)]

        def send(code: Any) -> list[Any]:
            return [self.o.valid.eq(1), self.o.payload.eq(code)]

        with m.If(self.o.valid):
            m.d.sync += self.o.valid.eq(~self.o.ready)
        with m.Else(), m.FSM():
            with m.State("idle"), m.If(self.i.valid):
                m.d.sync += [*send(END), crc.start.eq(1), checking.eq(0), index.eq(0)]
                m.next = "fetch"
            with m.State("fetch"):
                with m.If(index == CRC_BYTES):
                    m.d.sync += send(END)
                    m.next = "idle"
                with m.Elif(checking):
                    m.d.sync += [byte.eq(crc.crc.word_select(index[:-1], 8)), index.eq(index + 1)]
                    m.next = "compare"
                with m.Elif(self.i.valid):
                    m.d.sync += [byte.eq(self.i.p.byte), checking.eq(self.i.p.last)]
                    m.d.sync += [self.i.ready.eq(1), crc.valid.eq(1)]
                    m.next = "compare"
            with m.State("compare"):
                m.next = "send"
            with m.State("send"):
                with m.If(end | escape):
                    m.d.sync += send(ESCAPE)
                    m.next = "escaped"
                with m.Else():
                    m.d.sync += send(byte)
                    m.next = "fetch"
            with m.State("escaped"):
                m.d.sync += send(Mux(end, ESCAPED[END], ESCAPED[ESCAPE]))
                m.next = "fetch"
        return m
