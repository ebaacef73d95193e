"""The register bank, generated from the one register map."""

from collections.abc import Collection, Mapping, Sequence
from functools import reduce
from operator import or_
from typing import Any

from amaranth.hdl import Cat, Module, Mux, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.data import StructLayout
from amaranth.lib.wiring import In, Out

from ...spec.fields import total_bits
from ...spec.registers import ADDRESS_BITS, Access, Register
from ..layouts import struct
from .component import Component
from .pipeline import stage

REGISTER_BUS = wiring.Signature(
    {
        "address": Out(ADDRESS_BITS),
        "read": Out(1),
        "write": Out(1),
        "writedata": Out(32),
        "readdata": In(32),
        "waitrequest": In(1),
    }
)
"""Avalon-MM, seen from the host: a request is held until `waitrequest` is low."""

_GROUP_BITS = 3
_GROUP = 1 << _GROUP_BITS  # Registers behind each first-stage read multiplexer.


class RegisterBank(Component):
    """Registers behind an Avalon-MM agent. An address without a register reads 0.

    A COMMAND's bits are pulses. EVENTS take pulses and hold them; an event beats a clearing write
    on the same clock.
    """

    read: Any  # This and the next two have a pulse for each register.
    slow_done: Signal  # Ends an access to a `slow` register.
    load: Signal  # Sets the `loadable` registers from `load_data`. Not while `busy`.

    def __init__(
        self,
        registers: Sequence[Register],
        *,
        resets: Mapping[str, int],
        slow: Collection[str],
        loadable: StructLayout,
    ) -> None:
        self._registers, self._slow = registers, slow
        values = {}
        for r in registers:
            shape = total_bits(r.fields) if r.plain else struct(r.fields)
            outward = r.access in (Access.STORE, Access.COMMAND)
            values[r.name] = (Out if outward else In)(shape, init=resets.get(r.name))
        events = {r.name: Out(struct(r.fields)) for r in registers if r.access is Access.EVENTS}
        strobes = wiring.Signature({r.name: Out(1) for r in registers})
        super().__init__(
            {
                "bus": In(REGISTER_BUS),
                # A member for each register: an output if the bus sets it, else an input.
                "values": Out(wiring.Signature(values)),
                "pending": Out(wiring.Signature(events)),  # What each EVENTS register holds.
                **dict.fromkeys(("read", "written", "changed"), Out(strobes)),
                "data": Out(32),  # What is being written.
                **dict.fromkeys(("slow_done", "load"), In(1)),
                "busy": Out(1),  # An access is under way.
                "load_data": In(loadable),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        bus = self.bus
        address, writing = stage(m, bus.address), stage(m, bus.write)
        m.d.comb += self.data.eq(stage(m, bus.writedata))

        # Every access reads first, which also tells whether a write changes anything.
        busy = self.busy
        self.begin = begin = Signal()
        self.finish = finish = Signal()
        m.d.sync += begin.eq((bus.read | bus.write) & ~busy)
        m.d.sync += busy.eq((bus.read | bus.write | busy) & ~finish)
        readdata = self._read(m)
        differs = stage(m, readdata != self.data)
        self.act = act = stage(m, begin, 3, reset=True)
        slow_addresses = (r.address for r in self._registers if r.name in self._slow)
        self.slow = slow = stage(m, address.matches(*slow_addresses))
        m.d.sync += finish.eq((act & ~slow) | stage(m, self.slow_done, reset=True))
        m.d.comb += [bus.waitrequest.eq(~finish), bus.readdata.eq(readdata)]

        for r in self._registers:
            value = Value.cast(getattr(self.values, r.name))
            written = getattr(self.written, r.name)
            chosen = act & (address == r.address)
            m.d.sync += [
                written.eq(chosen & writing),
                getattr(self.read, r.name).eq(chosen & ~writing),
            ]
            m.d.comb += getattr(self.changed, r.name).eq(written & differs)
            ones = Mux(written, self.data[: len(value)], 0)
            if r.access is Access.STORE:
                with m.If(written):
                    m.d.sync += value.eq(self.data)
            elif r.access is Access.COMMAND:
                m.d.sync += value.eq(ones)
            elif r.access is Access.EVENTS:
                pending = getattr(self.pending, r.name).as_value()
                m.d.sync += pending.eq((pending & ~ones) | value)
        with m.If(self.load):
            for name, _ in self.load_data.shape():
                m.d.sync += getattr(self.values, name).eq(self.load_data[name])
        return m

    def _read(self, m: Module) -> Signal:
        """The addressed register, three clocks later. The first decodes the address."""
        address = self.bus.address
        place = stage(m, Cat(address[:_GROUP_BITS] == n for n in range(_GROUP)))
        readable = [r for r in self._registers if r.access is not Access.COMMAND]
        groups = []
        for index in sorted({r.address // _GROUP for r in readable}):
            in_group = stage(m, address[_GROUP_BITS:] == index, name=f"in_group{index}")
            chosen = 0
            for r in (r for r in readable if r.address // _GROUP == index):
                source = self.pending if r.access is Access.EVENTS else self.values
                chosen |= Mux(place[r.address % _GROUP], getattr(source, r.name), 0)
            groups.append(stage(m, Mux(in_group, chosen, 0), name=f"group{index}"))
        return stage(m, reduce(or_, groups), name="readdata")
