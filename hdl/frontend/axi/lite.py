"""The registers on AXI4-Lite."""

from amaranth.hdl import Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ....spec.registers import ADDRESS_BITS
from ...lib.component import Component
from ...lib.register_bank import REGISTER_BUS

OKAY, SLVERR = 0b00, 0b10

LITE = wiring.Signature(
    {
        **{"awaddr": Out(ADDRESS_BITS + 2), "awprot": Out(3), "awvalid": Out(1), "awready": In(1)},
        **{"wdata": Out(32), "wstrb": Out(4), "wvalid": Out(1), "wready": In(1)},
        **{"bresp": In(2), "bvalid": In(1), "bready": Out(1)},
        **{"araddr": Out(ADDRESS_BITS + 2), "arprot": Out(3), "arvalid": Out(1), "arready": In(1)},
        **{"rdata": In(32), "rresp": In(2), "rvalid": In(1), "rready": Out(1)},
    }
)
"""Seen from the manager."""


class LiteBridge(Component):
    """An AXI4-Lite subordinate that makes one access at a time. Reads and writes take turns.

    Registers are written whole. A write of only some bytes changes nothing, and gets SLVERR.
    """

    def __init__(self) -> None:
        super().__init__({"port": In(LITE), "bus": Out(REGISTER_BUS)})

    def elaborate(self, platform: object) -> Module:
        m, port, bus = Module(), self.port, self.bus
        self.busy = busy = Signal()  # From choosing an access until its response is taken.
        self.writing = writing = Signal()  # This access, or else the last one.
        wants_write = port.awvalid & port.wvalid
        writes = wants_write & ~(port.arvalid & writing)

        m.d.comb += [port.wready.eq(port.awready), port.rresp.eq(OKAY)]
        m.d.sync += [port.awready.eq(0), port.arready.eq(0)]
        with m.If(~busy & (wants_write | port.arvalid)):
            m.d.sync += [
                busy.eq(1),
                writing.eq(writes),
                port.awready.eq(writes),
                port.arready.eq(~writes),
            ]

        whole = port.wstrb.all()
        with m.If(port.awready):
            m.d.sync += [
                bus.address.eq(port.awaddr[2:]),
                bus.writedata.eq(port.wdata),
                bus.write.eq(whole),
                port.bvalid.eq(~whole),
                # A bus that is wider further up may pad an access with a write of no bytes.
                port.bresp.eq(Mux(whole | ~port.wstrb.any(), OKAY, SLVERR)),
            ]
        with m.If(port.arready):
            m.d.sync += [bus.address.eq(port.araddr[2:]), bus.read.eq(1)]

        with m.If(bus.write & ~bus.waitrequest):
            m.d.sync += [bus.write.eq(0), port.bvalid.eq(1)]
        with m.If(bus.read & ~bus.waitrequest):
            m.d.sync += [bus.read.eq(0), port.rvalid.eq(1), port.rdata.eq(bus.readdata)]
        with m.If((port.bvalid & port.bready) | (port.rvalid & port.rready)):
            m.d.sync += [busy.eq(0), port.bvalid.eq(0), port.rvalid.eq(0)]
        return m
