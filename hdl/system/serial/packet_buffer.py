"""Keeps a request until it is known to be whole, and its reply until the next request."""

from typing import Any

from amaranth.hdl import Cat, Module, Mux, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import exact_log2

from ....spec import serial
from ....spec.serial import BUFFER_BYTES, CRC_BYTES, REQUEST_BYTES, Operation
from ...layouts import struct
from ...lib.component import Component
from ...lib.pipeline import flow, stage
from ...lib.ram import Ram
from ...lib.uart import Receiver, Transmitter
from ..pins import UART_PINS
from .slip import PACKET_BYTE, SlipDecoder, SlipEncoder

_PLACE_BITS = exact_log2(BUFFER_BYTES)

TRANSACTION = wiring.Signature(
    {
        "start": Out(1),  # A pulse.
        "header": Out(struct(serial.REQUEST)),
        "payload": Out(stream.Signature(PACKET_BYTE)),
        "exhausted": Out(1),  # All of the payload has been taken.
        "reply": In(flow(8)),
        "room": Out(1),  # For four more bytes of the reply. It lags by a clock.
        "open": In(1),
        "done": In(1),  # A pulse, no sooner than the last byte of the reply.
    }
)
"""A request to carry out, seen from the packet buffer."""


class PacketBuffer(Component):
    """The UART, SLIP framing, and one block RAM for a request and its reply.

    A repeated request is not carried out again: it gets the stored reply. Bytes that arrive during
    a transaction are dropped.
    """

    def __init__(self, clocks_per_bit: int) -> None:
        self._clocks_per_bit = clocks_per_bit
        super().__init__(
            {
                "uart": Out(UART_PINS),  # The pins.
                "transaction": Out(TRANSACTION),  # To the bridge.
                "text": In(stream.Signature(8)),  # Sent as it is, while no PC has the core.
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        transaction = self.transaction
        incoming, outgoing = self._port(m)
        m.submodules.ram = ram = Ram(width=8, depth=2 * BUFFER_BYTES)
        m.submodules.reader = reader = _RamReader()
        listening = Signal(init=1)
        header, length, arrived = self._listen(m, incoming, listening)

        reply_length = Signal(_PLACE_BITS + 1)
        m.d.sync += [
            ram.write.eq(incoming.o.valid & listening | transaction.reply.valid),
            ram.write_address.eq(Cat(Mux(listening, length, reply_length)[:-1], ~listening)),
            ram.write_data.eq(Mux(listening, incoming.o.payload, transaction.reply.payload)),
            transaction.room.eq(reply_length <= BUFFER_BYTES - 4),
        ]
        with m.If(transaction.reply.valid):
            m.d.sync += reply_length.eq(reply_length + 1)

        byte = stage(m, ram.read_data)  # So that the first register can stay beside the RAM.
        reply: Any = Signal(struct(serial.REPLY))
        taken = Signal(_PLACE_BITS)
        index = Signal(range(serial.REPLY_BYTES))
        is_open = Signal()
        m.d.comb += [
            ram.read_address.eq(reader.address),
            transaction.payload.p.byte.eq(byte),
            transaction.payload.p.last.eq(reader.last),
            transaction.exhausted.eq(reader.exhausted),
            reply.request.eq(transaction.header),
            reply.open.eq(is_open),
            reply.reply.eq(1),
            reply.taken.eq(taken),
        ]
        working = Signal()
        in_reply_header = Signal()
        m.d.comb += [
            transaction.payload.valid.eq(reader.valid & working),
            reader.step.eq(
                reader.valid & (transaction.payload.ready | outgoing.ready & ~in_reply_header)
            ),
        ]
        with m.If(transaction.payload.valid & transaction.payload.ready):
            m.d.sync += taken.eq(taken + 1)

        is_new = stage(m, header != transaction.header)
        opening = stage(m, header.operation == Operation.OPEN)
        payload_bytes = stage(m, (length - REQUEST_BYTES - CRC_BYTES)[: len(length)])
        m.d.sync += [
            reader.seek.eq(0),
            transaction.start.eq(stage(m, reader.seek & working, reset=True)),
        ]
        with m.FSM():
            with m.State("listen"), m.If(arrived):
                m.d.sync += listening.eq(0)
                with m.If(is_new | opening):
                    m.d.sync += [
                        transaction.header.eq(header),
                        reply_length.eq(0),
                        taken.eq(0),
                        working.eq(1),
                    ]
                    m.d.sync += [reader.seek.eq(1), reader.start.eq(REQUEST_BYTES)]
                    m.d.sync += reader.count.eq(payload_bytes)
                    m.next = "work"
                with m.Else():
                    m.next = "reply"
            with m.State("work"), m.If(transaction.done):
                m.next = "reply"
            with m.State("reply"):
                m.d.sync += [reader.seek.eq(1), reader.start.eq(BUFFER_BYTES)]
                m.d.sync += [reader.count.eq(reply_length), is_open.eq(transaction.open)]
                m.d.sync += [working.eq(0), in_reply_header.eq(1)]
                m.next = "header"
            with m.State("header"):
                m.d.comb += outgoing.valid.eq(1)
                with m.If(outgoing.ready):
                    m.d.sync += index.eq(index + 1)
                    with m.If(index.all()):
                        m.d.sync += in_reply_header.eq(0)
                        m.next = "body"
            with m.State("body"):
                m.d.comb += outgoing.valid.eq(reader.valid)
                with m.If(reader.exhausted):
                    m.d.sync += listening.eq(1)
                    m.next = "listen"
        m.d.comb += [
            outgoing.p.byte.eq(Mux(in_reply_header, reply.as_value().word_select(index, 8), byte)),
            outgoing.p.last.eq(Mux(in_reply_header, index.all() & reader.exhausted, reader.last)),
        ]
        return m

    def _port(self, m: Module) -> tuple[SlipDecoder, Any]:
        m.submodules.receiver = receiver = Receiver(self._clocks_per_bit)
        m.submodules.decoder = decoder = SlipDecoder()
        m.submodules.encoder = encoder = SlipEncoder()
        m.submodules.transmitter = transmitter = Transmitter(self._clocks_per_bit)
        m.d.comb += [receiver.rx.eq(self.uart.rx), self.uart.tx.eq(transmitter.tx)]
        wiring.connect(m, receiver.o, decoder.i)
        # The encoder always has a packet's next byte before the transmitter wants it.
        free = stage(m, ~self.transaction.open) & ~encoder.o.valid
        m.d.comb += [
            transmitter.i.valid.eq(encoder.o.valid | self.text.valid & free),
            transmitter.i.payload.eq(Mux(encoder.o.valid, encoder.o.payload, self.text.payload)),
            encoder.o.ready.eq(transmitter.i.ready),
            self.text.ready.eq(transmitter.i.ready & free),
        ]
        return decoder, encoder.i

    def _listen(self, m: Module, incoming: SlipDecoder, listening: Signal) -> tuple[Any, Any, Any]:
        """The header and length of what is coming in, and a pulse if it was a whole request."""
        header: Any = Signal(struct(serial.REQUEST))
        length = Signal(_PLACE_BITS + 1)
        dropped = Signal()
        arrived = Signal()
        in_header = stage(m, length < REQUEST_BYTES)
        well_formed = stage(m, (length >= REQUEST_BYTES + CRC_BYTES) & (header.reply == 0))
        with m.If(incoming.o.valid):
            m.d.sync += [length.eq(length + 1), dropped.eq(dropped | ~listening | length[-1])]
            with m.If(in_header):
                m.d.sync += header.eq(Cat(header.as_value()[8:], incoming.o.payload))
        with m.If(incoming.ended):
            m.d.sync += [length.eq(0), dropped.eq(0)]
        m.d.sync += arrived.eq(incoming.ended & incoming.intact & well_formed & ~dropped)
        return header, length, arrived


class _RamReader(Component):
    """Address generator that reads a span of a `Ram`, a byte at a time."""

    seek: Signal  # A pulse that begins a span,
    start: Signal  # at this address,
    count: Signal  # of this many bytes.
    step: Signal  # A pulse that moves to the next byte.
    valid: Signal  # The byte has come from the RAM.
    last: Signal  # It is the span's last.
    exhausted: Signal  # There are no more.

    def __init__(self) -> None:
        super().__init__(
            {
                **dict.fromkeys(("seek", "step"), In(1)),
                **dict.fromkeys(("start", "count"), In(_PLACE_BITS + 1)),
                "address": Out(_PLACE_BITS + 1),  # To the RAM.
                **dict.fromkeys(("valid", "last", "exhausted"), Out(1)),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        left = Signal.like(self.count)
        stepped = stage(m, self.step, reset=True)
        with m.If(self.seek):
            m.d.sync += [self.address.eq(self.start), left.eq(self.count)]
        with m.Elif(stepped):
            m.d.sync += [self.address.eq(self.address + 1), left.eq(left - 1)]

        any_left, settled = (
            stage(m, left.any()),
            stage(m, self.seek | stepped, Ram.LATENCY + 1, reset=True),
        )
        m.d.sync += self.last.eq(left == 1)
        with m.If(self.seek | self.step):
            m.d.sync += [self.valid.eq(0), self.exhausted.eq(0)]
        with m.Elif(settled):
            m.d.sync += [self.valid.eq(any_left), self.exhausted.eq(~any_left)]
        return m
