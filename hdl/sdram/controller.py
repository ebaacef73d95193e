"""A controller for SDR SDRAM."""

from typing import Any

from amaranth.hdl import Cat, Module, Mux, Signal, Value
from amaranth.lib.wiring import In, Out
from amaranth.utils import exact_log2

from ..lib.component import Component
from ..lib.memory_port import MemoryPort
from ..lib.pipeline import stage
from .chips import Chip
from .pins import ALL_BANKS, PIN_REGISTERS, Command, SdramPins
from .timers import SdramTimers


class SdramController(Component):
    """SDR SDRAM controller: Avalon-MM bursts of any length and address, at a word per clock.

    Each word is a command of its own, so a burst can stop anywhere: for a refresh, a pause in the
    write data, or the end of a row. One row is kept open. A row in another bank is opened before
    the old one is closed, which hides the precharge.

    A request is decoded while `waitrequest` still holds it, and write data are taken only on clocks
    when they can go straight to the chip, so nothing is buffered.

    With `aligned`, each burst must be one word, or `max_burst` words from a multiple of that. None
    then leaves its row, which spares a quarter of the logic.

    Reset starts the power-up sequence again, and the chip's contents are then lost.
    """

    def __init__(
        self,
        chip: Chip,
        clock_mhz: float,
        *,
        max_burst: int,
        cas_latency: int | None = None,
        aligned: bool = False,
    ) -> None:
        if max_burst < 1:
            raise ValueError(f"max_burst must be at least 1, not {max_burst}")
        if aligned and chip.columns % max_burst:
            raise ValueError(f"a row of {chip.columns} words is not whole bursts of {max_burst}")
        self.chip, self.clock_mhz, self._aligned = chip, clock_mhz, aligned
        self.cas_latency = chip.cas_latency(clock_mhz, cas_latency)
        port = MemoryPort(data_width=chip.data_width, memory_bytes=chip.bytes, max_burst=max_burst)
        super().__init__(
            {
                "port": In(port),  # The Avalon-MM agent.
                "sdram": Out(SdramPins(chip)),  # To the registers on the chip's pins.
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        port, pins, chip = self.port, self.sdram, self.chip
        m.submodules.timers = self.timers = timers = SdramTimers(
            chip, self.clock_mhz, self.cas_latency
        )
        command = timers.command

        # The burst under way. `page` is the row that is open, or is about to be.
        address = chip.address_layout(port.address)
        self.page = page = Signal.like(address.page)
        self.column = column = Signal.like(address.column)
        self.words_left = words_left = Signal.like(port.burstcount)
        self.busy = busy = Signal()
        self.writing = writing = Signal()
        self.last_word = last_word = Signal()
        self.last_column = last_column = Signal()
        last_but_one = words_left == 2
        if self._aligned:
            longest = port.signature.max_burst
            last_but_one = column[: exact_log2(longest)] == longest - 2
        self.old_bank = old_bank = Signal(2)
        self.old_bank_open = old_bank_open = Signal()

        # The request that is waiting, as it was a clock ago.
        requested = stage(m, (port.read | port.write) & port.waitrequest, reset=True)
        wants_write = stage(m, port.write)
        same_page = stage(m, address.page == page)
        same_bank = stage(m, _bank(address.page) == _bank(page))

        self.starting = starting = Signal(init=1)
        self.waiting = waiting = Signal(init=1)
        m.d.sync += [
            Cat(pins.we, pins.cas, pins.ras).eq(command),
            pins.ba.eq(_bank(page)),
            pins.a.eq(column),
            pins.dqm.eq(starting.replicate(len(pins.dqm))),
            pins.dq.oe.eq(0),
            waiting.eq(1),
        ]
        # With our own register each way.
        self.read_latency = read_latency = 1 + PIN_REGISTERS + self.cas_latency + 1
        m.d.comb += [
            pins.clk_en.eq(1),
            pins.cs.eq(1),
            port.waitrequest.eq(waiting),
            pins.dq.o.eq(stage(m, port.writedata)),
            port.readdata.eq(stage(m, pins.dq.i)),
            port.readdatavalid.eq(stage(m, command == Command.READ, read_latency, reset=True)),
        ]

        with m.FSM() as self.fsm:
            with m.State("power up"), m.If(timers.refresh_due):
                m.next = "close all"

            with m.State("idle"):
                m.d.sync += old_bank.eq(_bank(page))
                with m.If(requested):
                    m.d.sync += [
                        page.eq(address.page),
                        column.eq(address.column),
                        last_column.eq(address.column.all()),
                        words_left.eq(port.burstcount),
                        last_word.eq(port.burstcount == 1),
                        busy.eq(1),
                        writing.eq(wants_write),
                        waiting.eq(wants_write),
                    ]
                with m.If(timers.refresh_due | requested & same_bank & ~same_page):
                    m.next = "close all"
                with m.Elif(requested & ~same_bank):
                    m.d.sync += old_bank_open.eq(1)
                    m.next = "open"
                with m.Elif(requested & wants_write):
                    m.next = "settle"
                with m.Elif(requested):
                    m.next = "burst"

            with m.State("close all"):
                m.d.sync += pins.a[ALL_BANKS].eq(1)
                with m.If(timers.may_close_all):
                    m.d.comb += command.eq(Command.PRECHARGE)
                    with m.If(timers.refresh_due):
                        m.next = "refresh"
                    with m.Else():
                        m.next = "open"

            with m.State("refresh"), m.If(timers.may_start_row):
                m.d.comb += command.eq(Command.REFRESH)
                with m.If(starting):
                    m.next = "load mode"
                with m.Else():
                    m.next = "open"

            with m.State("load mode"):
                m.d.sync += pins.a.eq(self.cas_latency << 4)  # Bursts of one word. BA is still 0.
                with m.If(timers.refresh_due):
                    m.next = "refresh"
                with m.Elif(timers.may_start_row):
                    m.d.comb += command.eq(Command.LOAD_MODE)
                    m.d.sync += starting.eq(0)
                    m.next = "open"

            with m.State("open"):
                m.d.sync += pins.a.eq(page.row)
                with m.If(timers.may_start_row):
                    m.d.comb += command.eq(Command.ACTIVATE)
                    m.next = "settle"

            with m.State("settle"):  # Closes the old row while the new one becomes ready.
                m.d.sync += pins.ba.eq(old_bank)
                with m.If(old_bank_open & timers.may_close_old):
                    m.d.comb += command.eq(Command.PRECHARGE)
                    m.d.sync += old_bank_open.eq(0)
                closed = ~old_bank_open | timers.may_close_old
                with m.If(closed & timers.may_access_next & (timers.may_write_next | ~writing)):
                    with m.If(busy):
                        m.d.sync += waiting.eq(~writing)
                        m.next = "burst"
                    with m.Else():
                        m.next = "idle"

            with m.State("burst"):
                with m.If(writing):
                    m.d.sync += [pins.dq.oe.eq(1), pins.dqm.eq(~port.byteenable)]
                step = ~writing | port.write
                with m.If(step):
                    m.d.comb += command.eq(Mux(writing, Command.WRITE, Command.READ))
                    m.d.sync += [
                        column.eq(column + 1),
                        last_column.eq(column == chip.columns - 2),
                        words_left.eq(words_left - 1),
                        last_word.eq(last_but_one),
                    ]
                with m.If(step & last_word):
                    m.d.sync += busy.eq(0)
                    m.next = "idle"
                if not self._aligned:
                    with m.Elif(step & last_column):
                        m.next = "next page"
                with m.Elif(timers.refresh_due):
                    m.next = "close all"
                with m.Else():
                    m.d.sync += waiting.eq(~writing)

            if not self._aligned:
                with m.State("next page"):  # Always in another bank.
                    m.d.sync += [
                        page.eq(page.as_value() + 1),
                        old_bank.eq(_bank(page)),
                        old_bank_open.eq(1),
                    ]
                    m.next = "open"

        return m


def _bank(page: Any) -> Value:
    return Cat(page.bank_in_pair, page.bank_pair)
