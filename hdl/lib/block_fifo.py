"""A FIFO of any depth in block RAM."""

from typing import Any

from amaranth.hdl import Assert, Module, Mux, Shape, ShapeLike, Signal, signed
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from .component import Component
from .deep_ram import DeepRam
from .pipeline import flow, less, stage
from .stream import AlmostFullFifo

_SECTION_BITS = 13


class BlockFifo(Component):
    """An `AlmostFullFifo` that holds `depth` beats before `room` falls.

    Its RAM is a chain of sections, each a clock later than the one before, so that no wire has to
    reach all of it.
    """

    def __init__(self, payload: ShapeLike, *, depth: int, latency: int) -> None:
        self._payload, self._limit = payload, depth
        self._depth = depth + latency + 3  # Three beats come while `room` is worked out.
        super().__init__(
            {"i": In(flow(payload)), "o": Out(stream.Signature(payload)), "room": Out(1)}
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        write, fetch = stage(m, self.i.valid, reset=True), Signal()
        head, tail = self._pointer(m, fetch, "head"), self._pointer(m, write, "tail")
        beat, clocks = self._sections(m, write, tail, stage(m, self.i.payload), head)
        m.submodules.out = out = AlmostFullFifo(self._payload, latency=clocks, lasting=clocks + 4)
        wiring.connect(m, out.o, wiring.flipped(self.o))

        # Beats in the RAM less one, so that the sign bit means empty.
        stored = Signal(signed(self._depth.bit_length() + 1), init=-1)
        m.d.comb += [
            fetch.eq(~stored[-1] & out.room),
            out.i.valid.eq(stage(m, fetch, clocks, reset=True)),
            out.i.payload.eq(beat),
        ]
        with m.If(write != fetch):
            m.d.sync += stored.eq(stored + Mux(write, 1, -1))
        m.d.sync += [
            self.room.eq(less(stored, self._limit - 1)),
            Assert(~write | (stored != self._depth - 1), "FIFO overflow"),
        ]
        return m

    def _pointer(self, m: Module, step: Any, name: str) -> Signal:
        pointer = Signal(range(self._depth), name=name)
        at_end = Signal(name=f"{name}_at_end")
        with m.If(step):
            m.d.sync += [
                pointer.eq(Mux(at_end, 0, pointer + 1)),
                at_end.eq(pointer == self._depth - 2),
            ]
        return pointer

    def _sections(self, m: Module, write: Any, tail: Any, beat: Any, head: Any) -> tuple[Any, int]:
        """Gives the beat at `head`, and the clocks that it takes."""
        starts, found = range(0, self._depth, 1 << _SECTION_BITS), 0
        for index, start in enumerate(starts):
            depth = min(self._depth - start, 1 << _SECTION_BITS)
            ram = DeepRam(width=Shape.cast(self._payload).width, depth=depth)
            m.submodules[f"section_{index}"] = ram
            writes = stage(m, write & (tail[_SECTION_BITS:] == index))
            write, tail, beat, head = (
                stage(m, write),
                stage(m, tail),
                stage(m, beat),
                stage(m, head),
            )
            m.d.comb += [
                ram.write.eq(writes),
                ram.write_address.eq(tail),
                ram.write_data.eq(beat),
                ram.read_address.eq(head),
            ]
            chosen = stage(m, head[_SECTION_BITS:] == index, DeepRam.LATENCY)
            found = stage(m, Mux(chosen, ram.read_data, found))
        return found, len(starts) + DeepRam.LATENCY + 1
