"""A host for SCCB, the I2C-like bus of OmniVision's sensors."""

from amaranth.hdl import Cat, Module, Mux, Signal
from amaranth.lib import data, stream
from amaranth.lib.wiring import In, Out

from ...lib.cdc import synchronised
from ...lib.component import Component
from ...lib.timer import every

_BIT_MHZ = 0.1  # A quarter of what is allowed, for the sake of weak pull-ups.

TRANSMISSION = data.StructLayout({"phases": data.ArrayLayout(8, 3), "short": 1})
"""Three bytes, or two if `short`. To read a byte, send 0xFF."""


class Sccb(Component):
    """An SCCB host, which sends one transmission at a time."""

    def __init__(self, clock_mhz: float) -> None:
        self._quarter_bit = round(clock_mhz / _BIT_MHZ / 4)
        super().__init__(
            {
                # A transmission. `ready` comes once it has been sent.
                "i": In(stream.Signature(TRANSMISSION)),
                "read_data": Out(8),  # What was on the wire during its last byte.
                "sioc": Out(1, init=1),  # The bus's clock.
                "siod": In(1, init=1),  # The level on its open-drain data line.
                "siod_low": Out(1),  # Pulls that line low.
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        siod = synchronised(m, self.siod, init=1)
        # Each byte goes top bit first, and is followed by a bit that nobody needs to drive.
        bits = Cat(Cat(phase[::-1], 1) for phase in self.i.p.phases)
        index = Signal(range(len(bits) + 1))
        received = Signal(9)
        stopping = index == Mux(self.i.p.short, 2 * 9, 3 * 9)
        m.d.comb += self.read_data.eq(received[1:])

        with m.If(every(m, self._quarter_bit)), m.FSM():
            with m.State("idle"), m.If(self.i.valid):
                m.d.sync += [self.siod_low.eq(1), index.eq(0)]
                m.next = "fall"
            with m.State("fall"):
                m.d.sync += self.sioc.eq(0)
                m.next = "drive"
            with m.State("drive"):
                m.d.sync += self.siod_low.eq(stopping | ~bits.bit_select(index, 1))
                m.next = "rise"
            with m.State("rise"):
                m.d.sync += self.sioc.eq(1)
                m.next = "sample"
            with m.State("sample"):
                with m.If(stopping):
                    m.d.sync += self.siod_low.eq(0)
                    m.next = "stop"
                with m.Else():
                    m.d.sync += [received.eq(Cat(siod, received)), index.eq(index + 1)]
                    m.next = "fall"
            with m.State("stop"):
                m.d.comb += self.i.ready.eq(1)
                m.next = "idle"
        return m
