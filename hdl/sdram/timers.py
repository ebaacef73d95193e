"""When an SDRAM may be given each command, and when it must be refreshed."""

from amaranth.hdl import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib.wiring import In, Out

from ..lib.component import Component
from .chips import Chip, clocks_at_least, clocks_at_most
from .pins import Command


class SdramTimers(Component):
    """Datasheet and refresh timers. No output depends on the same clock's `command`.

    `refresh_due` first rises when the power-up wait is over, and then stays high until the chip has
    had all its first refreshes.
    """

    def __init__(self, chip: Chip, clock_mhz: float, cas_latency: int) -> None:
        self._chip, self._clock_mhz, self._cas_latency = chip, clock_mhz, cas_latency
        super().__init__(
            {
                "command": In(Command),  # The one given on this clock.
                "may_start_row": Out(1),  # ACTIVATE, REFRESH or LOAD MODE.
                "may_close_old": Out(1),  # PRECHARGE, of any bank but the one activated last.
                "may_close_all": Out(1),  # PRECHARGE of every bank.
                "may_access_next": Out(1),  # READ or WRITE, on the next clock.
                "may_write_next": Out(1),  # Also needed for a WRITE.
                "refresh_due": Out(1),  # Stays high until a REFRESH is given.
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        self._space_commands(m)
        self._schedule_refresh(m)
        return m

    def _clocks(self, *nanoseconds: float) -> int:
        return clocks_at_least(max(nanoseconds), self._clock_mhz)

    def _space_commands(self, m: Module) -> None:
        def after(clocks: int, *earlier: Command) -> Value:
            if clocks <= 1:
                return Const(1)
            name = f"since_{earlier[0].name.lower()}"
            since = Signal(clocks - 1, reset_less=True, name=name)  # A shift register.
            m.d.sync += since.eq(Mux(Value.cast(self.command).matches(*earlier), 0, Cat(1, since)))
            return since[-1]

        t, clocks = self._chip.timings, self._clocks
        # One timer serves all the rules for rows. Only the shortest bursts wait longer for that.
        self.row_cycle = row_cycle = max(clocks(t.tRC, t.tRAS, t.tRRD, t.tRFC, t.tMRD), 2)
        cycled = after(row_cycle, Command.ACTIVATE, Command.REFRESH, Command.LOAD_MODE)
        m.d.comb += [
            self.may_start_row.eq(cycled & after(clocks(t.tRP), Command.PRECHARGE)),
            self.may_close_old.eq(after(max(clocks(t.tWR), 2), Command.WRITE)),
            self.may_close_all.eq(self.may_close_old & after(clocks(t.tRAS), Command.ACTIVATE)),
            self.may_access_next.eq(after(clocks(t.tRCD) - 1, Command.ACTIVATE)),
            self.may_write_next.eq(after(self._cas_latency + 1, Command.READ)),  # DQ idles a clock.
        ]

    def _schedule_refresh(self, m: Module) -> None:
        t = self._chip.timings
        # One interval to spare in each tREF covers a refresh that has to wait its turn.
        self.interval = interval = clocks_at_most(
            t.tREF / (self._chip.refreshes + 1), self._clock_mhz
        )
        self.countdown = countdown = Signal(range(-1, interval), init=interval - 1)
        tick = countdown[-1]
        m.d.sync += countdown.eq(Mux(tick, interval - 2, countdown - 1))

        # Power-up counts down the ticks of its wait, and then all but the last of its refreshes.
        wait_ticks = -(-self._clocks(t.power_up) // interval)
        self.steps = steps = wait_ticks + t.power_up_refreshes - 1
        self.steps_left = steps_left = Signal(range(steps + 1), init=steps)
        self.powered = powered = Signal()
        with m.If(self.command == Command.REFRESH):
            with m.If(steps_left == 0):
                m.d.sync += self.refresh_due.eq(0)
            with m.Else():
                m.d.sync += steps_left.eq(steps_left - 1)
        with m.If(tick & powered):
            m.d.sync += self.refresh_due.eq(1)
        with m.Elif(tick):
            m.d.sync += steps_left.eq(steps_left - 1)
            with m.If(steps_left == t.power_up_refreshes):
                m.d.sync += [powered.eq(1), self.refresh_due.eq(1)]
