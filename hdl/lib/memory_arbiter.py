"""Shares a memory port."""

from functools import reduce
from itertools import pairwise
from operator import or_
from typing import Any

from amaranth.hdl import Cat, Module, Mux, Signal
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from .component import Component
from .memory_port import MemoryPort
from .pipeline import stage
from .stream import SkidBuffer

_CARRIED = ("address", "burstcount", "writedata", "byteenable")


class MemoryArbiter(Component):
    """An arbiter for bursting hosts, which are served a whole burst at a time.

    The first host in the list has priority, but whichever was served last gives way to any other.
    No burst is granted while `pending_reads` reads, an even number, are still to be answered. With
    two, the first host waits for at most two bursts of others.
    """

    def __init__(self, port: MemoryPort, *, hosts: int, pending_reads: int = 2) -> None:
        self._pending_reads = pending_reads
        super().__init__({"hosts": In(port).array(hosts), "agent": Out(port)})

    def elaborate(self, platform: object) -> Module:
        m, hosts = Module(), self.hosts
        requests, reads = self._queue_requests(m), self._route_read_data(m)
        granted = Signal(len(hosts))  # One-hot, or zero between bursts.
        served = Signal(len(hosts))

        def of_granted(name: str) -> Any:
            pairs = zip(granted, hosts, strict=True)
            return reduce(or_, (Mux(mine, getattr(host, name), 0) for mine, host in pairs))

        asking = Cat(host.read | host.write for host in hosts)
        m.d.comb += [
            Cat(host.waitrequest for host in hosts).eq(~Mux(requests.ready, granted, 0)),
            requests.valid.eq((granted & asking).any()),
            *(requests.p[name].eq(of_granted(name)) for name in ("write", *_CARRIED)),
            reads.valid.eq(requests.ready & of_granted("read")),
            reads.p.host.eq(granted),
            reads.p.words.eq(requests.p.burstcount),
        ]

        # A request is held, so what is known of it may be a clock old.
        single = stage(m, Cat(host.read | (host.burstcount == 1) for host in hosts))
        begun = Signal()
        words_left = Signal.like(requests.p.burstcount)  # Counting the word just taken.
        with m.If(~granted.any()):
            others = asking & ~served
            eligible = Mux(others.any(), others, asking)
            chosen = Cat(mine & ~eligible[:n].any() for n, mine in enumerate(eligible))
            m.d.sync += [granted.eq(Mux(reads.ready, chosen, 0)), begun.eq(0)]
        with m.Elif(requests.valid & requests.ready):
            m.d.sync += [
                served.eq(granted),
                begun.eq(1),
                words_left.eq(Mux(begun, words_left - 1, requests.p.burstcount)),
            ]
            with m.If(Mux(begun, words_left == 2, (single & granted).any())):
                m.d.sync += granted.eq(0)
        return m

    def _queue_requests(self, m: Module) -> stream.Interface:
        """Takes read bursts, and the words of write bursts, to the agent."""
        agent = self.agent
        layout = data.StructLayout(
            {name: len(getattr(agent, name)) for name in ("write", *_CARRIED)}
        )
        m.submodules.requests = requests = SkidBuffer(layout)
        request = requests.o
        m.d.comb += [
            agent.read.eq(request.valid & ~request.p.write),
            agent.write.eq(request.valid & request.p.write),
            *(getattr(agent, name).eq(request.p[name]) for name in _CARRIED),
            request.ready.eq(~agent.waitrequest),
        ]
        return requests.i

    def _route_read_data(self, m: Module) -> stream.Interface:
        """Records each read, to give its words to the host that asked."""
        agent = self.agent
        layout = data.StructLayout({"host": len(self.hosts), "words": len(agent.burstcount)})
        queue = [SkidBuffer(layout) for _ in range(self._pending_reads // 2)]
        for index, buffer in enumerate(queue):
            m.submodules[f"pending_reads{index}"] = buffer
        for earlier, later in pairwise(queue):
            wiring.connect(m, earlier.o, later.i)
        oldest = queue[-1].o

        word = Signal.like(agent.burstcount, init=1)
        m.d.comb += oldest.ready.eq(agent.readdatavalid & (word == oldest.p.words))
        with m.If(agent.readdatavalid):
            m.d.sync += word.eq(Mux(oldest.ready, 1, word + 1))
        for mine, host in zip(oldest.p.host, self.hosts, strict=True):
            m.d.comb += [
                host.readdata.eq(agent.readdata),
                host.readdatavalid.eq(agent.readdatavalid & mine),
            ]
        return queue[0].i


def connect_host(m: Module, outer: Any, host: Any, *, address: Any) -> None:
    """Joins a port of other widths to one of an arbiter's `hosts`, with this as its address."""
    for name, member in host.signature.members.items():
        given, inner = address if name == "address" else getattr(outer, name), getattr(host, name)
        m.d.comb += inner.eq(given) if member.flow == In else given.eq(inner)
