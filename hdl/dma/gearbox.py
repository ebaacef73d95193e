"""A block RAM queue whose two ends differ in width."""

from collections.abc import Sequence
from typing import Any

from amaranth.hdl import Assert, Module, Mux, Signal
from amaranth.lib.wiring import In, Out
from amaranth.utils import exact_log2

from ..lib.component import Component
from ..lib.pipeline import stage
from ..lib.ram import Ram

ENTRIES = 256


class Gearbox(Component):
    """A FIFO that converts width, least significant bits first. Its owner does the flow control.

    Each end has one width or two. An entry of the RAM is as wide as the widest.
    """

    LATENCY = Ram.LATENCY

    def __init__(self, *, into: Sequence[int], out: Sequence[int]) -> None:
        self._into, self._out = into, out
        self.entry_bits = max(*into, *out)
        super().__init__(
            {
                "narrow": In(1),  # Picks an end's second width.
                "put": In(1),
                "into": In(into[0]),
                "take": In(1),
                # The oldest word, `LATENCY` clocks later. It is not registered.
                "out": Out(out[0]),
                "stored": Out(1),  # A pulse, as `filled` is about to rise.
                # Whole entries written, modulo twice the capacity.
                "filled": Out(range(2 * ENTRIES)),
                "emptied": Out(range(2 * ENTRIES)),  # Whole entries read, likewise.
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.ram = self.ram = ram = Ram(width=self.entry_bits, depth=ENTRIES)

        entry = Signal(self.entry_bits, reset_less=True)
        self.put_position, part, filling = self._position(m, "put", self._into, self.put)
        # A word goes to its own place and to all above it, which later words overwrite.
        words = self._by_width([self.into[:w].replicate(self.entry_bits // w) for w in self._into])
        for place in range(self.entry_bits // self._into[-1]):
            with m.If(part <= place):
                m.d.sync += entry.word_select(place, self._into[-1]).eq(
                    words.word_select(place, self._into[-1])
                )
        m.d.sync += self.filled.eq(filling)
        full = (self.filled - self.emptied)[len(self.filled) - 1]
        m.d.sync += Assert(~(self.stored & full), "gearbox FIFO overflow")
        m.d.comb += [
            self.stored.eq(filling[0] != self.filled[0]),
            ram.write.eq(self.stored),
            ram.write_address.eq(self.filled),
            ram.write_data.eq(entry),
        ]

        self.take_position, part, emptying = self._position(m, "take", self._out, self.take)
        part = stage(m, part, Ram.LATENCY)
        words = [
            ram.read_data.word_select(part[exact_log2(bits // self._out[-1]) :], bits)
            for bits in self._out
        ]
        m.d.comb += [
            self.emptied.eq(emptying),
            ram.read_address.eq(emptying),
            self.out.eq(words[0]),
            self.out[: self._out[-1]].eq(self._by_width(words)),
        ]
        return m

    def _position(
        self, m: Module, end: str, widths: Sequence[int], step: Signal
    ) -> tuple[Any, ...]:
        """An end's pointer, in its narrowest words: whole, within an entry, and in entries."""
        parts = self.entry_bits // widths[-1]
        position = Signal(range(2 * ENTRIES * parts), name=f"{end}_position")
        with m.If(step):
            m.d.sync += position.eq(position + self._by_width([w // widths[-1] for w in widths]))
        return position, position[: exact_log2(parts)], position[exact_log2(parts) :]

    def _by_width(self, choices: Sequence[Any]) -> Any:
        return Mux(self.narrow, choices[1], choices[0]) if len(choices) > 1 else choices[0]
