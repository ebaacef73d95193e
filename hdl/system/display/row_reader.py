"""Reads the frame store a row ahead of the screen."""

from typing import Any

from amaranth.hdl import Cat, Const, Module, Signal
from amaranth.lib.wiring import In, Out
from amaranth.utils import exact_log2

from ....spec.pixels import YCBCR422
from ... import layouts
from ...lib.cdc import synchronised, two_clock_ram
from ...lib.component import Component
from ...lib.pipeline import stage
from .store_layout import CLASS_BITS, SLOT_BITS, WORD_BITS, StoreLayout
from .timing import scan_signature

PAIR = {"pixels": layouts.per_lane(YCBCR422.bits, 2), "classes": layouts.per_lane(CLASS_BITS, 2)}
"""Two pixels that share their Cb and Cr."""


class RowReader(Component):
    """A read DMA channel, with a dual-clock buffer of two rows: one fills while one is shown."""

    LATENCY = 1

    def __init__(self, store: StoreLayout) -> None:
        self._store = store
        super().__init__(
            {
                "memory": Out(store.port),
                "slot": In(SLOT_BITS),
                "filled": In(1),  # The slot holds a frame. If not, nothing is read.
                "vsync": In(1),  # Goes back to the first row.
                # The rest are in domain `video`.
                "scan": In(scan_signature(store.view)),
                **{name: Out(shape) for name, shape in PAIR.items()},  # `LATENCY` after `scan`.
                "starved": Out(1),  # A row has come too late, at some time since reset.
            }
        )

    def elaborate(self, platform: object) -> Module:
        m, store, scan, port = Module(), self._store, self.scan, self.memory
        asked = Signal()  # This changes for each row that is wanted,
        answered = Signal()  # and this follows once it has come.
        with m.If(scan.fetch):
            m.d.video += asked.eq(~asked)
        with m.If(scan.line_start & (asked != synchronised(m, answered, "video"))):
            m.d.video += self.starved.eq(1)

        row = Signal(store.row_bits)
        wanted = synchronised(m, asked) != answered
        complete = self._receive(m, half=row[0])
        m.d.comb += [
            port.address.eq(store.address(self.slot, row, Const(0, store.column_bits))),
            port.burstcount.eq(store.row_words),
        ]
        with m.FSM():
            with m.State("idle"):
                with m.If(self.vsync):
                    m.d.sync += row.eq(0)
                with m.If(wanted & self.filled):
                    m.d.sync += port.read.eq(1)
                    m.next = "read"
                with m.Elif(wanted):
                    m.d.sync += answered.eq(~answered)
            with m.State("read"):
                with m.If(~port.waitrequest):
                    m.d.sync += port.read.eq(0)
                with m.If(complete):
                    m.d.sync += [row.eq(row + 1), answered.eq(~answered)]
                    m.next = "idle"
        return m

    def _receive(self, m: Module, half: Any) -> Any:
        """Sorts a burst's words into the two RAMs. Gives a pulse after the last."""
        store, scan = self._store, self.scan
        width = store.view.stored.width
        valid = stage(m, self.memory.readdatavalid, reset=True)
        word = stage(m, self.memory.readdata[:WORD_BITS])
        index = Signal(range(width))
        at_pixels = Signal()
        ends_part = Signal()  # `index` is at the last word of the classes, or of the pixels.
        with m.If(valid):
            m.d.sync += index.eq(index + 1)
            with m.If(ends_part):
                m.d.sync += [index.eq(0), at_pixels.eq(~at_pixels), ends_part.eq(0)]
            with m.Elif(at_pixels):
                m.d.sync += ends_part.eq(index == width - 2)
            with m.Else():
                m.d.sync += ends_part.eq(index == store.class_words - 2)

        writer, reader = two_clock_ram(
            m, WORD_BITS, 2 * store.class_words, "sync", "video", "class_rows"
        )
        in_word = exact_log2(WORD_BITS // CLASS_BITS)
        pair_in_word = Signal(in_word - 1)
        m.d.video += pair_in_word.eq(scan.column[1:in_word])
        m.d.comb += [
            writer.en.eq(valid & ~at_pixels),
            writer.addr.eq(Cat(half, index)),
            writer.data.eq(word),
            reader.addr.eq(Cat(scan.row[0], scan.column[in_word:])),
            self.classes.eq(reader.data.word_select(pair_in_word, 2 * CLASS_BITS)),
        ]

        # A pair is written after each of its pixels, so a row's odd last one has the Cr before it.
        pair = Signal(PAIR["pixels"], reset_less=True)
        with m.If(valid):
            m.d.sync += pair[index[0]].eq(word)
        writer, reader = two_clock_ram(
            m, 2 * WORD_BITS, width + width % 2, "sync", "video", "pixel_rows"
        )
        m.d.comb += [
            writer.en.eq(stage(m, valid & at_pixels, reset=True)),
            writer.addr.eq(stage(m, Cat(half, index[1:]))),
            writer.data.eq(pair),
            reader.addr.eq(Cat(scan.row[0], scan.column[1:])),
            self.pixels.eq(reader.data),
        ]
        return stage(m, valid & at_pixels & ends_part, reset=True)
