"""Writes a frame's pixels, or its classes, to the frame store."""

from typing import Any

from amaranth.hdl import Cat, Module, Mux, Signal
from amaranth.lib import data
from amaranth.lib.wiring import In, Out
from amaranth.utils import exact_log2

from ....spec.frames import MAX_SIZE
from ....spec.pixels import YCBCR422
from ... import layouts
from ...lib.component import Component
from ...lib.pipeline import Pipeline, flow, stage
from ...lib.ram import Ram
from ...lib.stream import AlmostFullFifo
from .store_layout import SLOT_BITS, WORD_BITS, StoreLayout

BURST_WORDS = 128
_BURST_BITS = exact_log2(BURST_WORDS)
_BLOCKS = 4  # Of the RAM, each for one burst.
_IN_FLIGHT = 10  # Values that may still come after the one that ends a burst and lowers `room`.


class PlaneWriter(Component):
    """A write DMA channel: it thins and crops a frame to the view, and packs it into words.

    It asks for a burst only when it holds all of it. A frame may stop anywhere.
    """

    LATENCY = 3  # From a value to the clock on which it uses `slot`.

    def __init__(self, store: StoreLayout, *, bits: int, first_column: int) -> None:
        self._store, self._bits, self._first_column = store, bits, first_column
        super().__init__(
            {
                "i": In(flow(data.StructLayout({"value": bits, "first": 1}))),
                "room": Out(1),  # Stop `i` within four clocks of its fall.
                "width": In(range(MAX_SIZE.width + 1)),  # Of the frame.
                "slot": In(SLOT_BITS),
                "memory": Out(store.port),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m, store = Module(), self._store
        p = Pipeline(m, valid=self.i.valid, value=self.i.p.value)
        self._locate(m, p)
        self._pack(m, p)
        assert p.clock == self.LATENCY

        m.submodules.ram = ram = Ram(width=WORD_BITS, depth=_BLOCKS * BURST_WORDS)
        fields = {"slot": SLOT_BITS, "row": store.row_bits, "column": store.column_bits}
        layout = data.StructLayout({**fields, "last_word": _BURST_BITS})
        m.submodules.bursts = bursts = AlmostFullFifo(layout, latency=_IN_FLIGHT)
        block = Signal(range(_BLOCKS))
        gathered = p.word_valid & p.ends_burst
        with m.If(gathered):
            m.d.sync += block.eq(block + 1)
        m.d.comb += [
            ram.write.eq(p.word_valid),
            ram.write_address.eq(Cat(p.in_burst, block)),
            ram.write_data.eq(p.word),
            bursts.i.valid.eq(gathered),
            bursts.i.p.slot.eq(self.slot),
            bursts.i.p.row.eq(p.row),
            bursts.i.p.column.eq(p.burst_column),
            bursts.i.p.last_word.eq(p.in_burst),
        ]
        self._send(m, ram, bursts.o)

        # Two blocks are kept back: the values in flight may end a row's short last burst.
        waiting = Signal(range(_BLOCKS + _IN_FLIGHT))
        with m.If(gathered != bursts.o.ready):
            m.d.sync += waiting.eq(waiting + Mux(gathered, 1, -1))
        m.d.sync += self.room.eq(waiting < _BLOCKS - 2)
        return m

    def _locate(self, m: Module, p: Pipeline) -> None:
        """Gives each value's stored `column` and `row`, and `kept_valid` if it is in the view."""
        view, beat = self._store.view, self.i
        shrink, (columns, rows) = view.shrink, view.stored
        x = Signal(range(MAX_SIZE.width))
        y = Signal(MAX_SIZE.height.bit_length())
        line_end = Signal()
        last_but_one = stage(m, (self.width - 2)[: len(x)])
        with m.If(beat.valid):
            restart = beat.p.first | line_end
            m.d.sync += [
                x.eq(Mux(restart, 0, x + 1)),
                y.eq(Mux(beat.p.first, 0, y + line_end)),
                line_end.eq(~restart & (x == last_but_one)),
            ]
        p.stage()
        own_last = stage(m, (self.width - 1)[shrink : len(x)])
        last_column = stage(m, Mux(stage(m, own_last < columns), own_last, columns - 1))
        column, row = x[shrink:], y[shrink:]
        on_grid = Cat(x[:shrink], y[:shrink]) == 0
        p.stage(
            kept_valid=p.valid & on_grid,
            inside=Cat(column <= last_column, row < rows),
            ends_row=column == last_column,
            column=column,
            row=row[: self._store.row_bits],
            value=self._with_chroma(m, p, column[0]),
        )

    def _with_chroma(self, m: Module, p: Pipeline, odd: Any) -> Any:
        """Thinning keeps only even pixels, so an odd column takes its Cr from the one before."""
        if self._bits != YCBCR422.bits or not self._store.view.shrink:
            return p.value
        pixel: Any = layouts.struct(YCBCR422.fields)(p.value)
        before = Signal.like(pixel.chroma)
        with m.If(p.valid):
            m.d.sync += before.eq(pixel.chroma)
        return Cat(pixel.luma, Mux(odd, before, pixel.chroma))

    def _pack(self, m: Module, p: Pipeline) -> None:
        in_word = exact_log2(WORD_BITS // self._bits)
        place, index = p.column[:in_word], p.column[in_word:]
        kept, value = p.kept_valid & p.inside.all(), p.value
        word = Signal(WORD_BITS, reset_less=True)
        with m.If(p.kept_valid):
            m.d.sync += word.word_select(place, self._bits).eq(value)
        start = (index[_BURST_BITS:] << _BURST_BITS) + self._first_column
        p.stage(
            word_valid=kept & (place.all() | p.ends_row),
            ends_burst=index[:_BURST_BITS].all() | p.ends_row,
            in_burst=index[:_BURST_BITS],
            burst_column=start[: self._store.column_bits],
        )
        p.let(word=word)

    def _send(self, m: Module, ram: Ram, bursts: Any) -> None:
        """Reads the oldest block out to the port, through a FIFO that hides the RAM's latency."""
        port, burst = self.memory, bursts.payload
        layout = data.StructLayout({"word": WORD_BITS, "last": 1})
        m.submodules.words = words = AlmostFullFifo(layout, latency=Ram.LATENCY)
        block = Signal(range(_BLOCKS))
        index = Signal(_BURST_BITS)
        all_read = Signal()
        reads, last = bursts.valid & ~all_read & words.room, index == burst.last_word
        with m.If(reads):
            m.d.sync += [index.eq(index + 1), all_read.eq(last)]
        with m.If(bursts.ready):
            m.d.sync += [block.eq(block + 1), index.eq(0), all_read.eq(0)]
        m.d.sync += [
            bursts.ready.eq(words.o.valid & words.o.ready & words.o.p.last),
            port.burstcount.eq(burst.last_word + 1),
        ]
        m.d.comb += [
            ram.read_address.eq(Cat(index, block)),
            words.i.valid.eq(stage(m, reads, Ram.LATENCY, reset=True)),
            words.i.p.word.eq(ram.read_data),
            words.i.p.last.eq(stage(m, last, Ram.LATENCY)),
            words.o.ready.eq(~port.waitrequest),
            port.write.eq(words.o.valid),
            port.writedata.eq(words.o.p.word),
            port.byteenable.eq(-1),
            port.address.eq(self._store.address(burst.slot, burst.row, burst.column)),
        ]
