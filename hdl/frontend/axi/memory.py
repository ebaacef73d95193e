"""The memory port on AXI4."""

from typing import Any

from amaranth.hdl import Cat, Module, Mux, Signal
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import exact_log2

from ... import layouts
from ...lib.component import Component
from ...lib.memory_port import MemoryPort
from ...lib.pipeline import stage
from ...lib.stream import SkidBuffer

PENDING_WRITES = 16
_INCR = 0b01
_NORMAL_BUFFERABLE = 0b0011  # Not cached, and an interconnect may change the width.


def signature(host: MemoryPort) -> wiring.Signature:
    """Seen from the manager."""
    address_bits, data_bits = exact_log2(host.memory_bytes), host.data_width
    request = {"id": 1, "addr": address_bits, "len": 8, "size": 3, "burst": 2}
    request |= {"lock": 1, "cache": 4, "prot": 3}
    channels = {
        "aw": (Out, request),
        "w": (Out, {"data": data_bits, "strb": data_bits // 8, "last": 1}),
        "b": (In, {"id": 1, "resp": 2}),
        "ar": (Out, request),
        "r": (In, {"id": 1, "data": data_bits, "resp": 2, "last": 1}),
    }
    members = {}
    for channel, (flow, fields) in channels.items():
        members |= {channel + name: flow(bits) for name, bits in (fields | {"valid": 1}).items()}
        members[f"{channel}ready"] = flow.flip()(1)
    return wiring.Signature(members)


class MemoryBridge(Component):
    """An AXI4 manager, for a host whose bursts are one word, or else whole and aligned.

    Such a burst never crosses 4 KB. AXI does not keep a read behind a write. The core waits for a
    frame's writes by `responses`; after a write of one word, the bridge itself waits.
    """

    def __init__(self, host: MemoryPort) -> None:
        self._words, self._bits = host.max_burst, host.data_width
        assert self._words <= 256
        assert self._words * self._bits // 8 <= 4096
        super().__init__(
            {
                "host": In(host),
                "responses": Out(layouts.RESPONSES),
                "port": Out(signature(host)),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m, host, port = Module(), self.host, self.port
        reads, writes = self._address_channel(m, "ar"), self._address_channel(m, "aw")
        words = self._data_channel(m)
        self.waiting = waiting = Signal()  # For responses.
        takes = reads.ready & writes.ready & words.ready & ~waiting

        self.position = position = Signal(range(self._words))  # In a write burst.
        self.first = first = Signal(init=1)
        single = host.burstcount[0]
        last = Mux(first, single, position.all())
        m.d.comb += [
            host.waitrequest.eq(~takes),
            reads.valid.eq(host.read & takes),
            writes.valid.eq(host.write & takes & first),
            words.valid.eq(host.write & takes),
            *(each.payload.eq(Cat(single, host.address)) for each in (reads, writes)),
            words.payload.eq(Cat(host.writedata, host.byteenable, last)),
            host.readdata.eq(port.rdata),
            host.readdatavalid.eq(port.rvalid),
            port.rready.eq(1),
            port.bready.eq(1),
        ]
        with m.If(words.valid):
            m.d.sync += [first.eq(last), position.eq(Mux(last, 0, position + 1))]

        self.begun = begun = stage(m, writes.valid, reset=True)
        self.answered = answered = stage(m, port.bvalid, reset=True)
        self.unanswered = unanswered = Signal(range(PENDING_WRITES + 1))
        self.alone = alone = Signal()  # A write of one word has no answer yet.
        pending = begun | unanswered.any()
        m.d.sync += [
            unanswered.eq(unanswered + begun - answered),
            alone.eq((writes.valid & single) | (alone & pending)),
            waiting.eq((writes.valid & single) | alone | (unanswered >= PENDING_WRITES - 1)),
            self.responses.pending.eq(writes.valid | pending),
        ]
        self._count_errors(m)
        return m

    def _address_channel(self, m: Module, name: str) -> stream.Interface:
        def pin(role: str) -> Any:
            return getattr(self.port, name + role)

        request = data.StructLayout({"single": 1, "address": len(pin("addr"))})
        m.submodules[name] = buffer = SkidBuffer(request)
        setattr(self, name, buffer)
        m.d.comb += [
            pin("valid").eq(buffer.o.valid),
            buffer.o.ready.eq(pin("ready")),
            pin("addr").eq(buffer.o.p.address),
            pin("len").eq(Mux(buffer.o.p.single, 0, self._words - 1)),
            pin("size").eq(exact_log2(self._bits // 8)),
            pin("burst").eq(_INCR),
            pin("cache").eq(_NORMAL_BUFFERABLE),
            *(pin(role).eq(0) for role in ("id", "lock", "prot")),
        ]
        return buffer.i

    def _data_channel(self, m: Module) -> stream.Interface:
        port = self.port
        word = Cat(port.wdata, port.wstrb, port.wlast)
        m.submodules.w = self.w = buffer = SkidBuffer(len(word))
        m.d.comb += [
            port.wvalid.eq(buffer.o.valid),
            buffer.o.ready.eq(port.wready),
            word.eq(buffer.o.payload),
        ]
        return buffer.i

    def _count_errors(self, m: Module) -> None:
        """SLVERR and DECERR both have the high bit. Each word of a read has its own response."""
        port, spoilt = self.port, Signal()
        bad_read = spoilt | port.rresp[1]
        with m.If(port.rvalid):
            m.d.sync += spoilt.eq(bad_read & ~port.rlast)
        failed_read, failed_write = port.rvalid & port.rlast & bad_read, port.bvalid & port.bresp[1]
        m.d.sync += self.responses.errors.eq(failed_read + failed_write)
