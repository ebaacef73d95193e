"""The SDRAM controller keeps the datasheet's rules, whatever a legal host does."""

from amaranth.hdl import Cat, Const, Mux, ResetSignal, Signal

from bgseg.hdl.lib.pipeline import stage
from bgseg.hdl.sdram.controller import SdramController
from proofs.avalon import Avalon
from proofs.datasheet import LOAD_MODE, PRECHARGE, READ, REFRESH, WRITE, Datasheet
from proofs.inside import in_state
from proofs.proof import Proof
from proofs.read_back import check_read_back


def controller(chip, clock_mhz, cas_latency, *, aligned):
    burst = 4096 // chip.data_width  # The core's.
    design = SdramController(
        chip, clock_mhz, max_burst=burst, cas_latency=cas_latency, aligned=aligned
    )
    p = Proof(design, depth=12)
    p.assume("no reset after power-up", ~ResetSignal())
    bus = Avalon(p.m, design.port, host=p.assume, agent=p.check, aligned=aligned)
    sheet = Datasheet(p, design.sdram, chip, clock_mhz, cas_latency)

    paused = (bus.unwritten != 0) & ~design.port.write
    p.cover("a refresh interrupts a paused write", paused & (sheet.command == REFRESH))
    p.cover("two banks are open", sum(sheet.open) == 2)
    turned = stage(p.m, sheet.command == READ, cas_latency + 2, reset=True) & (
        sheet.command == WRITE
    )
    p.cover("DQ turns round in the least time", turned)
    p.cover("read data come", design.port.readdatavalid)

    under_way = _burst_invariants(p, bus, sheet)
    _bank_invariants(p, sheet)
    _power_up_invariants(p, sheet)
    _refresh_invariants(p, sheet)
    check_read_back(p, bus, sheet, under_way)
    return p


def _burst_invariants(p, bus, sheet):
    m, c, port = p.m, p.design, p.design.port
    p.invariant(~in_state(c, "burst", "next page") | c.busy)
    p.invariant(~in_state(c, "idle") | ~c.busy)
    p.invariant(c.last_column == c.column.all())
    p.invariant(~c.busy | (c.words_left != 0) & (c.last_word == (c.words_left == 1)))
    if c._aligned:
        most = port.signature.max_burst
        p.invariant(~c.busy | c.last_word | (c.words_left + (c.column & (most - 1)) == most))
    with m.If(~(c.busy & c.writing)):
        p.invariant(bus.unwritten == 0)
    with m.Elif(bus.unwritten == 0):
        p.invariant(bus.held & port.write & (port.burstcount == c.words_left))
    with m.Else():
        p.invariant(bus.unwritten == c.words_left)

    reading, under_way = sheet.command == READ, []
    for _ in range(c.read_latency):
        under_way.append(reading)
        reading = stage(m, reading, reset=True)
    p.invariant(bus.owed == Mux(c.busy & ~c.writing & c.waiting, c.words_left, 0) + sum(under_way))
    return under_way


def _bank_invariants(p, sheet):
    m, c = p.m, p.design
    new = Const(1) << Cat(c.page.bank_in_pair, c.page.bank_pair)
    old = c.old_bank_open << c.old_bank
    p.invariant((new != old) & (~c.old_bank_open | in_state(c, "open", "settle")))
    with m.If(in_state(c, "idle", "settle", "burst", "next page")):
        p.invariant(sheet.open == new | old)
    with m.Elif(~in_state(c, "close all")):
        p.invariant(sheet.open == old)


def _phase(timers):
    """Clocks since the refresh timer last ran out."""
    return timers.interval - 2 - timers.countdown


def _power_up_invariants(p, sheet):
    m, c, timers = p.m, p.design, p.design.timers
    needed = c.chip.timings.power_up_refreshes
    refreshes = sheet.refreshes + (sheet.command == REFRESH)
    p.invariant((sheet.refreshes <= needed) & (timers.steps_left <= timers.steps))
    p.invariant(_phase(timers) >= Mux(timers.steps_left == timers.steps, -1, 0))
    with m.If(~timers.powered):
        waited = (timers.steps - timers.steps_left) * timers.interval + _phase(timers) + 1
        p.invariant(in_state(c, "power up") & ~timers.refresh_due & (timers.steps_left >= needed))
        p.invariant((sheet.age >= waited) | (sheet.age >= sheet.wait))
    with m.Else():
        p.invariant((sheet.age >= sheet.wait) & (timers.steps_left < needed))
        p.invariant(~in_state(c, "power up") | timers.refresh_due)
        p.invariant(timers.refresh_due | (timers.steps_left == 0))
        p.invariant(refreshes + timers.steps_left + timers.refresh_due >= needed)
    with m.If(c.starting):
        p.invariant(in_state(c, "power up", "close all", "refresh", "load mode"))
        p.invariant(~c.busy & (c.page.as_value() == 0) & ~sheet.has_mode & ~sheet.timing)
        p.invariant(in_state(c, "power up", "load mode") | timers.refresh_due)
    with m.Else():
        p.invariant(~in_state(c, "power up", "load mode") & (timers.steps_left == 0))
        p.invariant(sheet.ready | (sheet.command == LOAD_MODE) & (sheet.refreshes == needed))
    with m.If(~c.starting | in_state(c, "refresh", "load mode")):
        p.invariant(sheet.precharged | (sheet.command == PRECHARGE))


def _refresh_invariants(p, sheet):
    """A refresh that is due is given long before the next, as each state on the way is brief."""
    m, c, timers = p.m, p.design, p.design.timers
    phase, longest_state = _phase(timers), timers.row_cycle
    row = [in_state(c, name) for name in ("open", "settle", "burst")]
    way = [
        *(state & c.last_column for state in row),
        in_state(c, "next page"),
        *(state & ~c.last_column for state in row),
        *(in_state(c, name) for name in ("idle", "close all", "refresh")),
    ]
    p.invariant(Cat(way).any() | c.starting)
    p.invariant(~in_state(c, "next page") | ~c.last_column)
    p.invariant(~in_state(c, "refresh") | timers.refresh_due)
    with m.If(~c.starting):
        for step, state in enumerate(way, 1):
            p.invariant(~(state & timers.refresh_due) | (phase < step * longest_state))
        behind = timers.refresh_due + (sheet.command == REFRESH)
        p.invariant(sheet.open_for <= behind * timers.interval + phase)

    earned = Signal.like(sheet.elapsed)  # A running sum, because z3 is slow at products.
    step = Mux(sheet.command == REFRESH, timers.interval, 0)
    m.d.sync += earned.eq(Mux(sheet.timing, earned + step, 0))
    with m.If(sheet.timing):
        p.invariant(earned == sheet.rows_done * timers.interval)
        p.invariant(sheet.elapsed <= earned + behind * timers.interval + phase)
