"""Shares the register bus."""

from typing import Any

from amaranth.hdl import Cat, Module, Mux, Signal
from amaranth.lib.wiring import In, Out

from .component import Component
from .register_bank import REGISTER_BUS


class Arbiter(Component):
    """A round-robin arbiter: hosts take turns, one access each."""

    def __init__(self, hosts: int) -> None:
        super().__init__(
            {
                "hosts": In(REGISTER_BUS).array(hosts),
                "barred": In(hosts),  # A host whose bit is high is kept waiting.
                "agent": Out(REGISTER_BUS),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        agent = self.agent
        turn = Signal(len(self.hosts), init=1)
        granted = Signal(len(self.hosts))
        asking = Cat(host.read | host.write for host in self.hosts) & ~self.barred
        with m.If(~granted.any()):
            m.d.sync += [granted.eq(turn & asking), turn.eq(turn.rotate_left(1))]

        for name in ("address", "writedata", "read", "write"):
            chosen: Any = 0
            for host, mine in zip(self.hosts, granted, strict=True):
                chosen |= Mux(mine, getattr(host, name), 0)
            m.d.sync += getattr(agent, name).eq(chosen)
        with m.If(~agent.waitrequest):
            m.d.sync += [granted.eq(0), agent.read.eq(0), agent.write.eq(0)]
        for host, mine in zip(self.hosts, granted, strict=True):
            m.d.comb += [
                host.readdata.eq(agent.readdata),
                host.waitrequest.eq(agent.waitrequest | ~mine),
            ]
        return m
