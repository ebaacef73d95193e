"""The zone map as the CPU sees it."""

from typing import Any

from amaranth.hdl import Module, Mux, Signal
from amaranth.lib import data, memory, wiring
from amaranth.lib.wiring import In, Out

from ...spec.zones import ZONE_WORDS, ZoneMap, zone_words
from ..lib.component import Component
from ..lib.pipeline import Pipeline, flow, stage
from ..lib.ram import Ram

ZONE_ACCESS = wiring.Signature(
    {
        "seek": Out(1),  # This and the next two are pulses.
        "read": Out(1),
        "write": Out(1),
        "value": Out(32),  # For `seek` and `write`. It is held until `done`.
        "index": In(range(ZONE_WORDS)),
        "data": In(32),  # What was read.
        "done": In(1),  # A pulse that ends a read or a write.
    }
)
"""`zone_index` and `zone_data`, seen from the CSRs."""

ZONE_UPDATE = flow(data.StructLayout({"index": range(ZONE_WORDS), "word": 32}))


class ZoneRam(Component):
    """Holds what the CPU has written, and sends it to each `ZoneLookup` as a frame starts.

    The copy takes a clock for each word, in raster order, so it is always ahead of the pixels and
    no frame waits for it. An access waits instead. Reset restores the `initial` map likewise.
    """

    def __init__(self, initial: ZoneMap) -> None:
        self._initial = zone_words(initial).tolist()
        super().__init__(
            {
                "access": In(ZONE_ACCESS),
                "latch": In(1),  # A frame starts.
                "update": Out(ZONE_UPDATE),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m, access = Module(), self.access
        m.submodules.ram = ram = Ram(width=32, depth=ZONE_WORDS)
        copying = Signal(init=1)
        restoring = Signal(init=1)
        dirty = Signal()  # Written since the last copy began.
        cursor = Signal(range(ZONE_WORDS))
        with m.If(copying):
            m.d.sync += cursor.eq(cursor + 1)
            with m.If(cursor.all()):
                m.d.sync += [copying.eq(0), restoring.eq(0)]
        with m.Elif(self.latch & dirty):
            m.d.sync += [copying.eq(1), dirty.eq(0)]

        p = Pipeline(m, valid=copying, restore_valid=restoring, index=cursor)
        p.let(Ram.LATENCY, stored=ram.read_data, initial=self._read_initial(m, cursor))
        p.wait_for("stored")
        p.stage(word=Mux(p.restore_valid, p.initial, p.stored))
        m.d.comb += [
            self.update.valid.eq(p.valid),
            self.update.p.index.eq(p.index),
            self.update.p.word.eq(p.word),
        ]

        self.waiting = waiting = Signal()
        writing = Signal()
        self.served = served = Signal()
        m.d.comb += [
            served.eq(waiting & ~copying & ~p.valid & ~self.latch),
            ram.read_address.eq(Mux(copying, cursor, access.index)),
            ram.write.eq(p.restore_valid | (served & writing)),
            ram.write_address.eq(Mux(p.restore_valid, p.index, access.index)),
            ram.write_data.eq(Mux(p.restore_valid, p.word, access.value)),
            access.done.eq(stage(m, served, Ram.LATENCY + 1, reset=True)),
        ]
        with m.If(served):
            m.d.sync += [
                waiting.eq(0),
                access.index.eq(access.index + 1),
                dirty.eq(dirty | writing),
            ]
        with m.If(stage(m, served & ~writing, Ram.LATENCY, reset=True)):
            m.d.sync += access.data.eq(ram.read_data)
        with m.If(access.read | access.write):
            m.d.sync += [waiting.eq(1), writing.eq(access.write)]
        with m.If(access.seek):
            m.d.sync += access.index.eq(access.value)
        return m

    def _read_initial(self, m: Module, index: Signal) -> Any:
        """With the latency of a `Ram`. A map without zones needs no ROM."""
        if not any(self._initial):
            return 0
        m.submodules.rom = rom = memory.Memory(shape=32, depth=ZONE_WORDS, init=self._initial)
        port = rom.read_port()
        m.d.comb += port.addr.eq(index)
        return stage(m, port.data)
