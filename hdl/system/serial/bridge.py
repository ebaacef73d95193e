"""Carries out the requests that come over the serial port."""

from typing import Any

from amaranth.hdl import Cat, Module, Mux, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from ....spec.pixels import NEUTRAL, YCBCR422
from ....spec.serial import RUN, Operation
from ... import layouts
from ...lib.component import Component
from ...lib.pipeline import stage
from ...lib.register_bank import REGISTER_BUS
from ...lib.timer import every
from .packet_buffer import TRANSACTION

_QUIET_CLOCKS = 1024  # With no beat in or out, an exchange ends: longer than a memory burst takes.

SESSION = wiring.Signature(
    {
        **dict.fromkeys(("opens", "closes"), Out(1)),  # Pulses.
        "open": In(1),
        "ready": In(1),  # A pulse, once the core has been handed over.
    }
)
"""A PC's exclusive use of the core, seen from the bridge."""


class Bridge(Component):
    """Serial bridge: turns a PC's requests into register accesses and stream beats.

    No request waits on the core for long: it ends early, and its reply says how far it got.
    """

    core: Any  # The core's registers, at addresses below 128.
    system: Any  # The system's registers, from 128.

    def __init__(self) -> None:
        super().__init__(
            {
                "transaction": In(TRANSACTION),  # From the packet buffer.
                "session": Out(SESSION),  # To the supervisor.
                **dict.fromkeys(("core", "system"), Out(REGISTER_BUS)),
                "pixels": Out(stream.Signature(layouts.pixel_beat(1, YCBCR422))),  # To the core.
                # From the core. They are sent back run-length coded.
                "results": In(stream.Signature(layouts.result_beat(1))),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        transaction, session = self.transaction, self.session
        is_operation = {
            op: stage(m, transaction.header.operation == op, name=f"is_{op.name.lower()}")
            for op in Operation
        }
        allowed = transaction.start & session.open
        accesses = allowed & (is_operation[Operation.READ] | is_operation[Operation.WRITE])
        colour = is_operation[Operation.EXCHANGE_COLOUR]
        exchanges = allowed & (is_operation[Operation.EXCHANGE] | colour)

        opening = Signal()
        m.d.comb += transaction.open.eq(session.open)
        m.d.sync += [
            session.opens.eq(transaction.start & is_operation[Operation.OPEN]),
            session.closes.eq(allowed & is_operation[Operation.CLOSE]),
            opening.eq(session.opens | opening & ~transaction.done),
            transaction.done.eq(
                transaction.start & ~accesses & ~exchanges & ~is_operation[Operation.OPEN]
            ),
            transaction.payload.ready.eq(0),
            transaction.reply.valid.eq(0),
        ]
        with m.If(opening & ~transaction.done & (session.ready | ~session.open)):
            m.d.sync += transaction.done.eq(1)
        self._access(m, start=accesses, writing=is_operation[Operation.WRITE])
        self._exchange(m, start=exchanges, colour=colour)
        return m

    def _access(self, m: Module, *, start: Any, writing: Any) -> None:
        transaction, buses = self.transaction, (self.core, self.system)
        address = Signal(8)
        value = Signal(32, reset_less=True)
        index = Signal(2)
        offered = transaction.payload.valid & ~transaction.payload.ready
        shifts = Signal()
        m.d.sync += shifts.eq(0)
        with m.If(shifts):
            m.d.sync += value.eq(Cat(value[8:], transaction.payload.p.byte))
        for bus in buses:
            m.d.comb += [bus.address.eq(address), bus.writedata.eq(value)]
            with m.If(~bus.waitrequest):
                m.d.sync += [bus.read.eq(0), bus.write.eq(0), value.eq(bus.readdata)]

        with m.FSM(name="access"):
            with m.State("idle"), m.If(start):
                m.next = "address"
            with m.State("address"):
                m.d.sync += [address.eq(transaction.payload.p.byte), index.eq(0)]
                with m.If(transaction.exhausted | ~transaction.room):
                    m.d.sync += transaction.done.eq(1)
                    m.next = "idle"
                with m.Elif(offered):
                    m.d.sync += transaction.payload.ready.eq(1)
                    with m.If(writing):
                        m.next = "value"
                    with m.Else():
                        m.next = "ask"
            with m.State("value"):
                with m.If(transaction.exhausted):
                    m.next = "address"
                with m.Elif(offered):
                    m.d.sync += [transaction.payload.ready.eq(1), shifts.eq(1), index.eq(index + 1)]
                    with m.If(index.all()):
                        m.next = "ask"
            with m.State("ask"):
                for bus, chosen in zip(buses, (~address[-1], address[-1]), strict=True):
                    m.d.sync += [bus.read.eq(chosen & ~writing), bus.write.eq(chosen & writing)]
                m.next = "wait"
            with m.State("wait"), m.If(~self.core.waitrequest | ~self.system.waitrequest):
                with m.If(writing):
                    m.next = "address"
                with m.Else():
                    m.next = "reply"
            with m.State("reply"):
                m.d.sync += [transaction.reply.valid.eq(1), index.eq(index + 1)]
                m.d.sync += transaction.reply.payload.eq(value.word_select(index, 8))
                with m.If(index.all()):
                    m.next = "address"

    def _exchange(self, m: Module, *, start: Any, colour: Any) -> None:
        """It does not end between a pixel's two bytes, unless the request does."""
        transaction, pixels, results = self.transaction, self.pixels, self.results
        run: Any = Signal(layouts.struct(RUN))
        running = Signal()
        first = Signal()
        at_chroma = Signal()
        pixel: Any = layouts.struct(YCBCR422.fields)(pixels.p.pixels[0])
        extends = stage(m, running & (results.p.as_value() == run.beat) & ~run.repeats.all())
        quiet = every(
            m, _QUIET_CLOCKS, restart=transaction.start | transaction.payload.ready | results.ready
        )
        ending = Signal()
        m.d.sync += [
            results.ready.eq(0),
            ending.eq(~transaction.start & (ending | quiet | ~transaction.room)),
        ]
        with m.If(pixels.ready):
            m.d.sync += pixels.valid.eq(0)

        with m.FSM(name="exchange"):
            with m.State("idle"), m.If(start):
                m.d.sync += [first.eq(transaction.header.first), at_chroma.eq(0)]
                m.next = "choose"
            with m.State("choose"):
                with m.If(ending):
                    m.d.sync += [
                        transaction.reply.valid.eq(running),
                        transaction.reply.payload.eq(run),
                    ]
                    m.d.sync += [running.eq(0), transaction.done.eq(1)]
                    m.next = "idle"
                with m.Elif(results.valid):
                    m.d.sync += results.ready.eq(1)
                    m.next = "collect"
                with m.Elif(transaction.payload.valid & ~pixels.valid):
                    m.d.sync += transaction.payload.ready.eq(1)
                    m.next = "feed"
            with m.State("feed"):
                byte = transaction.payload.p.byte
                m.d.sync += pixels.p.last.eq(transaction.payload.p.last & transaction.header.last)
                with m.If(at_chroma):
                    m.d.sync += pixel.chroma.eq(byte)
                with m.Else():
                    m.d.sync += [pixel.luma.eq(byte), pixel.chroma.eq(NEUTRAL)]
                    m.d.sync += [pixels.p.first.eq(first), first.eq(0)]
                with m.If(colour & ~at_chroma):
                    m.d.sync += at_chroma.eq(1)
                    m.next = "chroma"
                with m.Else():
                    m.d.sync += [pixels.valid.eq(1), at_chroma.eq(0)]
                    m.next = "choose"
            with m.State("chroma"):
                with m.If(transaction.exhausted):
                    m.next = "choose"
                with m.Elif(transaction.payload.valid):
                    m.d.sync += transaction.payload.ready.eq(1)
                    m.next = "feed"
            with m.State("collect"):
                m.d.sync += [
                    transaction.reply.valid.eq(running & ~extends),
                    transaction.reply.payload.eq(run),
                    run.beat.eq(results.payload),
                    run.repeats.eq(Mux(extends, run.repeats + 1, 0)),
                    running.eq(1),
                ]
                m.next = "choose"
