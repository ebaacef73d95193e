"""Keeps a frame's blobs for the CPU."""

from amaranth.hdl import Cat, Module, Mux, Shape, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import exact_log2

from ...spec.blobs import BLOB, QUEUED_EDGES, blob_fields
from ...spec.fields import total_bits
from ...spec.registers import QUEUED_BLOBS, REGISTERS
from ..layouts import struct
from ..lib.component import Component
from ..lib.pipeline import flow, stage
from ..lib.ram import Ram

QUEUE_ACCESS = wiring.Signature(
    {
        "next": Out(1),
        "head": In(struct(BLOB)),
        "waiting": In(range(QUEUED_BLOBS + 1)),
        "lost": In(REGISTERS["last_frame_lost_blobs"].fields["value"]),
    }
)
"""Seen from the CSR block. `head` follows a pulse on `next` by three clocks."""


class BlobQueue(Component):
    """Double-buffered queue of blobs: the CPU reads one frame's while the next frame's arrive."""

    def __init__(self, max_width: int) -> None:
        self._fields = {**blob_fields(max_width), "edges": Shape.cast(QUEUED_EDGES).width}
        super().__init__(
            {
                "i": In(flow(struct(BLOB))),  # Blobs. Those past `QUEUED_BLOBS` are only counted.
                "finish": In(1),  # A pulse that swaps the two halves.
                "overflowed": Out(1),  # A blob since `finish` has been lost.
                "access": In(QUEUE_ACCESS),  # The CPU's side.
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        access = self.access
        m.submodules.ram = ram = Ram(width=total_bits(self._fields), depth=2 * QUEUED_BLOBS)
        stored = struct(self._fields)(ram.read_data)
        half = Signal()
        head = Signal(exact_log2(QUEUED_BLOBS))
        queued = Signal.like(access.waiting)
        lost = Signal.like(access.lost)
        full = queued[-1]
        entry = Signal(struct(self._fields))
        m.d.comb += [entry[name].eq(self.i.p[name]) for name in self._fields]
        signs = self.i.p.edges[len(entry.edges) - 1 :]
        with m.If(signs.any() & ~signs.all()):
            m.d.comb += entry.edges.eq(Mux(signs[-1], QUEUED_EDGES[0], QUEUED_EDGES[-1]))
        m.d.comb += [
            ram.write.eq(stage(m, self.i.valid & ~full, reset=True)),
            ram.write_address.eq(stage(m, Cat(queued[:-1], half))),
            ram.write_data.eq(stage(m, entry)),
            ram.read_address.eq(Cat(head, ~half)),
            *(access.head[name].eq(stored[name]) for name in self._fields),
            access.head.edges.eq(stored.edges.as_signed()),
        ]
        with m.If(self.i.valid & full):
            m.d.sync += [lost.eq(lost + 1), self.overflowed.eq(1)]
        with m.Elif(self.i.valid):
            m.d.sync += queued.eq(queued + 1)
        with m.If(access.next & access.waiting.any()):
            m.d.sync += [head.eq(head + 1), access.waiting.eq(access.waiting - 1)]
        with m.If(self.finish):
            m.d.sync += [
                half.eq(~half),
                access.waiting.eq(queued),
                access.lost.eq(lost),
                *(counter.eq(0) for counter in (head, queued, lost, self.overflowed)),
            ]
        return m
