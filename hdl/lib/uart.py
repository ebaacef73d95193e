"""A serial port: eight data bits, no parity, one stop bit."""

from amaranth.hdl import Cat, Module, Signal
from amaranth.lib import stream
from amaranth.lib.wiring import In, Out

from .cdc import synchronised
from .component import Component
from .pipeline import flow, stage
from .timer import every


class Receiver(Component):
    """A UART receiver. It drops a byte that has no stop bit."""

    def __init__(self, clocks_per_bit: int) -> None:
        self._clocks = clocks_per_bit
        super().__init__({"rx": In(1, init=1), "o": Out(flow(8))})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        rx = synchronised(m, self.rx, init=1)
        idle = Signal(init=1)
        index = Signal(range(10))
        middle = every(m, self._clocks, restart=idle, first=self._clocks // 2)
        falls = stage(m, rx) & ~rx
        m.d.sync += self.o.valid.eq(0)
        with m.If(idle):
            m.d.sync += [idle.eq(~falls), index.eq(0)]
        with m.Elif(middle):
            m.d.sync += index.eq(index + 1)
            with m.If(index == 9):
                m.d.sync += [idle.eq(1), self.o.valid.eq(rx)]
            with m.Else():
                m.d.sync += self.o.payload.eq(Cat(self.o.payload[1:], rx))
                m.d.sync += idle.eq((index == 0) & rx)  # It was only a glitch.
        return m


class Transmitter(Component):
    """A UART transmitter."""

    def __init__(self, clocks_per_bit: int) -> None:
        self._clocks = clocks_per_bit
        super().__init__({"i": In(stream.Signature(8)), "tx": Out(1, init=1)})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        bits = Signal(10)  # Zeros follow the stop bit.
        sending = Signal()
        tick = every(m, self._clocks)
        m.d.comb += self.i.ready.eq(~sending)
        with m.If(~sending):
            m.d.sync += [bits.eq(Cat(0, self.i.payload, 1)), sending.eq(self.i.valid)]
        with m.Elif(tick):
            m.d.sync += [self.tx.eq(bits[0]), bits.eq(bits[1:]), sending.eq(bits[1:].any())]
        return m
