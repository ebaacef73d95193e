"""A word written through the SDRAM controller is the word read back: a stage of sdram.py."""

from amaranth.hdl import Cat, Mux, Signal

from bgseg.hdl.lib.pipeline import stage
from proofs.datasheet import ACTIVATE, READ, WRITE
from proofs.inside import in_state
from proofs.values import wrap

_PIN_REGISTERS = 2  # One each way.


def _merged(old, new, enables):
    return Cat(
        Mux(on, new.word_select(n, 8), old.word_select(n, 8)) for n, on in enumerate(enables)
    )


class Cell:
    """The chip's word at `address`. With this clock's command counted, it has the `value`, and its
    bank's last `row` is known. The chip may answer anything to a read of any other word."""

    def __init__(self, p, sheet, address):
        m, pins, chip = p.m, p.design.sdram, p.design.chip
        place = chip.address_layout(address.shift_left(chip.address_layout["byte"].width))
        self.bank = Cat(place.page.bank_in_pair, place.page.bank_pair)
        self.row, self.value = Signal.like(place.page.row), Signal.like(pins.dq.o)
        in_bank, before = pins.ba == self.bank, stage(m, self.value, reset=True)
        opens = in_bank & (sheet.command == ACTIVATE)
        chosen = (
            in_bank & (self.row == place.page.row) & (wrap(pins.a, place.column) == place.column)
        )
        written = _merged(before, pins.dq.o, ~pins.dqm)
        m.d.comb += [
            self.row.eq(Mux(opens, pins.a, stage(m, self.row))),
            self.value.eq(Mux(chosen & (sheet.command == WRITE), written, before)),
        ]
        self.answers = [(chosen & (sheet.command == READ), self.value)]  # By their age.
        for _ in range(p.design.read_latency - 1):
            self.answers.append(tuple(stage(m, each, reset=True) for each in self.answers[-1]))
        due, value = self.answers[p.design.cas_latency + _PIN_REGISTERS]
        p.assume("the chip gives what it holds", ~due | (pins.dq.i == value))


def check_read_back(p, bus, sheet, under_way):
    """`under_way` has a bit for each clock since a READ, until its data are given."""
    m, c, port = p.m, p.design, p.design.port
    p.next_stage(depth=c.read_latency + 1)
    asked = port.address[c.chip.address_layout["byte"].width :]
    watched = p.constant(len(asked))
    cell = Cell(p, sheet, watched)

    # What the host last wrote there.
    following, stored = Signal.like(asked), Signal.like(port.writedata)
    address = Mux(bus.unwritten == 0, asked, following)
    with m.If(port.write & ~port.waitrequest):
        m.d.sync += following.eq(address + 1)
        with m.If(address == watched):
            m.d.sync += stored.eq(_merged(stored, port.writedata, port.byteenable))

    # Any one read of it. So many words are `ahead` of its answer.
    awaited, ahead, expected = Signal(), Signal.like(bus.owed), Signal.like(stored)
    offset = wrap(watched - asked, asked)
    with m.If(~awaited):
        m.d.sync += [
            awaited.eq(port.read & ~port.waitrequest & (offset < port.burstcount) & p.free()),
            ahead.eq(bus.owed - port.readdatavalid + wrap(offset, port.burstcount)),
            expected.eq(stored),
        ]
    with m.Elif(port.readdatavalid):
        m.d.sync += [awaited.eq(ahead != 0), ahead.eq(ahead - 1)]
        with m.If(ahead == 0):
            p.check("a word written is the word read back", port.readdata == expected)
            p.cover("a word is read back", expected != 0)

    p.invariant(cell.value == stored)
    is_open = in_state(c, "idle", "settle", "burst", "next page")
    in_bank = Cat(c.page.bank_in_pair, c.page.bank_pair) == cell.bank
    p.invariant(~(is_open & in_bank) | (cell.row == c.page.row))
    position = Cat(c.column, c.page.as_value() + in_state(c, "next page"))
    p.invariant(~(c.busy & c.writing) | (wrap(position, asked) == address))
    with m.If(awaited):
        p.invariant(ahead < bus.owed)
        with m.If(ahead >= sum(under_way)):
            p.invariant(wrap(position + ahead - sum(under_way), asked) == watched)
            p.invariant(expected == stored)
        for age, (is_watched, value) in enumerate(cell.answers):
            is_next = under_way[age] & (ahead == sum(under_way[age + 1 :]))
            p.invariant(~is_next | is_watched & (value == expected))
