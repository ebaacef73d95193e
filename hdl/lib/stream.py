"""Flow control, written once. Every `ready` and `room` here comes from a register."""

from amaranth.hdl import Assert, Module, Mux, Shape, ShapeLike, Signal, Value, signed
from amaranth.lib import data, memory, stream
from amaranth.lib.wiring import In, Out
from amaranth.utils import ceil_log2

from .component import Component
from .pipeline import flow


class SkidBuffer(Component):
    """A skid buffer: registers a stream in both directions. Latency 1; a beat on every clock."""

    def __init__(self, payload: ShapeLike) -> None:
        beats = stream.Signature(payload)
        super().__init__(
            {
                "i": In(beats),
                "o": Out(beats),
                # Clears these bits of the beat on `o`, while it has not been taken.
                "erase": In(payload),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        incoming = Value.cast(self.i.payload)
        self.spare = spare = Signal(len(incoming), reset_less=True)
        outgoing = Signal(len(incoming), reset_less=True)
        self.parked = parked = Signal()  # `spare` holds a beat.
        m.d.comb += [self.i.ready.eq(~parked), self.o.payload.eq(outgoing)]
        with m.If(~parked):
            m.d.sync += spare.eq(incoming)
        m.d.sync += outgoing.eq(outgoing & ~Value.cast(self.erase))
        with m.If(self.o.ready | ~self.o.valid):
            m.d.sync += [
                outgoing.eq(Mux(parked, spare, incoming)),
                self.o.valid.eq(parked | self.i.valid),
                parked.eq(0),
            ]
        with m.Elif(self.i.valid):
            m.d.sync += parked.eq(1)
        return m


class WideSkidBuffer(SkidBuffer):
    """A skid buffer for beats whose `pixels` may lie all over the chip, so that a clock is only
    long enough to reach them straight from a register.

    They wait in two slots, each of which loads on every clock while it is free, and come out
    through a multiplexer. The other fields pass through a plain skid buffer.
    """

    def elaborate(self, platform: object) -> Module:
        m, i, o = Module(), self.i, self.o
        others = {name: field.shape for name, field in i.p.shape() if name != "pixels"}
        m.submodules.skid = skid = SkidBuffer(data.StructLayout(others))
        m.d.comb += [
            skid.i.valid.eq(i.valid),
            i.ready.eq(skid.i.ready),
            o.valid.eq(skid.o.valid),
            skid.o.ready.eq(o.ready),
            *(skid.i.p[name].eq(i.p[name]) for name in others),
            *(skid.erase[name].eq(self.erase[name]) for name in others),
            *(o.p[name].eq(skid.o.p[name]) for name in others),
        ]
        head = Signal()
        tail = Signal()
        free = Signal(2, init=0b11)
        slots = [Signal.like(i.p.pixels, name=f"slot_{n}", reset_less=True) for n in range(2)]
        enters, leaves = i.valid & i.ready, o.valid & o.ready
        m.d.sync += [tail.eq(tail ^ enters), head.eq(head ^ leaves)]
        for n, slot in enumerate(slots):
            with m.If(free[n]):
                m.d.sync += [slot.eq(i.p.pixels), free[n].eq(~(enters & (tail == n)))]
            with m.Else():
                m.d.sync += free[n].eq(leaves & (head == n))
        m.d.comb += o.p.pixels.eq(Mux(head, slots[1], slots[0]))
        return m


class AlmostFullFifo(Component):
    """A FIFO behind a pipeline that cannot stall. It keeps space for the beats still in flight.

    Beats may come on `i` on each clock that `room` is high, and `latency` more after it falls.
    When `room` rises again, about `lasting` beats or more are still inside.
    """

    def __init__(self, payload: ShapeLike, *, latency: int, lasting: int = 4) -> None:
        self._width = Shape.cast(payload).width
        # Two beats come while `room` is worked out, and three are inside at full speed.
        self._depth = 1 << ceil_log2(latency + 2 + lasting)
        self._limit = self._depth - latency - 2
        super().__init__(
            {
                "i": In(flow(payload)),
                "o": Out(stream.Signature(payload)),
                "room": Out(1),  # Not almost full.
                "empty": Out(1),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.beats = self.beats = beats = memory.Memory(
            shape=self._width,
            depth=self._depth,
            init=[],
            attrs={"ram_style": "distributed", "no_rw_check": "1", "ramstyle": "no_rw_check"},
        )
        head = beats.read_port()
        tail = beats.write_port()
        self.head_address = head_address = Signal(range(self._depth))
        self.tail_address = tail_address = Signal(range(self._depth))
        # Beats in the memory less one, so that the sign bit means empty.
        self.stored = stored = Signal(signed(ceil_log2(self._depth) + 1), init=-1)
        self.fetch = fetch = Signal()
        m.d.comb += [
            fetch.eq(~stored[-1] & (self.o.ready | ~self.o.valid)),
            tail.en.eq(self.i.valid),
            tail.addr.eq(tail_address),
            tail.data.eq(self.i.payload),
            head.en.eq(fetch),
            head.addr.eq(head_address),
            self.o.payload.eq(head.data),
            self.empty.eq(stored[-1] & ~self.o.valid),
        ]
        with m.If(self.i.valid):
            m.d.sync += tail_address.eq(tail_address + 1)
        with m.If(fetch):
            m.d.sync += head_address.eq(head_address + 1)
        with m.If(self.i.valid != fetch):
            m.d.sync += stored.eq(stored + Mux(self.i.valid, 1, -1))
        m.d.sync += [
            self.o.valid.eq(fetch | (self.o.valid & ~self.o.ready)),
            self.room.eq(stored < self._limit),
            Assert(~self.i.valid | (stored != self._depth - 1), "FIFO overflow"),
        ]
        return m
