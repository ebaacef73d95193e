"""What a board's CPU can reach: the core's registers, the alarm display and the serial port."""

from amaranth.hdl import Module, Mux
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from ...spec.registers import ADDRESS_BITS
from ...spec.system import CPU_REGISTERS
from ..layouts import struct
from ..lib.component import Component
from ..lib.register_bank import REGISTER_BUS, RegisterBank
from .display.boxes import BOX_FLOW

CPU_BUS = wiring.Signature({**REGISTER_BUS.members, "address": Out(ADDRESS_BITS + 1)})
"""The core's registers, and above them `CPU_REGISTERS`."""


class CpuRegisters(Component):
    """An address decoder in front of the core, and the bank of `CPU_REGISTERS`."""

    def __init__(self) -> None:
        super().__init__(
            {
                "bus": In(CPU_BUS),
                "core": Out(REGISTER_BUS),
                "alarms": Out(BOX_FLOW),
                "alarms_finished": Out(1),  # A pulse that ends a list of them.
                "alarm": Out(1),  # For the LED.
                "text": Out(stream.Signature(8)),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.bank = bank = RegisterBank(
            list(CPU_REGISTERS.values()), resets={}, slow=(), loadable=struct({})
        )
        bus, values, written = self.bus, bank.values, bank.written
        above = bus.address[-1]
        for agent, chosen in ((self.core, ~above), (bank.bus, above)):
            m.d.comb += [
                agent.address.eq(bus.address),
                agent.writedata.eq(bus.writedata),
                agent.read.eq(bus.read & chosen),
                agent.write.eq(bus.write & chosen),
            ]
        m.d.comb += [
            bus.readdata.eq(Mux(above, bank.bus.readdata, self.core.readdata)),
            bus.waitrequest.eq(bank.bus.waitrequest & self.core.waitrequest),
            *(self.alarms.p[name].eq(values.alarm_x[name]) for name in ("x0", "x1")),
            *(self.alarms.p[name].eq(values.alarm_y[name]) for name in ("y0", "y1")),
            self.alarm.eq(values.alarm),
            self.text.payload.eq(values.text),
            values.text_room.eq(~self.text.valid),
        ]
        m.d.sync += [
            self.alarms.valid.eq(written.alarm_y),
            self.alarms_finished.eq(written.alarm),
            self.text.valid.eq(written.text | self.text.valid & ~self.text.ready),
        ]
        return m
