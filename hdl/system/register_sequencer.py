"""Drives the core's registers for the supervisor, as a CPU would."""

from collections.abc import Iterable
from functools import reduce
from operator import or_
from typing import Any, NamedTuple

from amaranth.hdl import Cat, Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ...spec.registers import REGISTERS
from ..config import CoreConfig
from ..layouts import struct
from ..lib.component import Component
from ..lib.pipeline import stage
from ..lib.register_bank import REGISTER_BUS

_ROM_CLOCKS = 2  # `selected`, and then the field.

SEQUENCER_CONTROL = wiring.Signature(
    {
        # Pulses. Each routine runs on into the ones below it.
        "retrain": Out(1),  # End any frame under way, and forget the model.
        "inspect": Out(1),  # Wait for the frame's end, and read `crc` and the settings.
        "poll": Out(1),  # Read `trained` and `busy`.
        "restoring": Out(1),  # Write the settings that it was built with, instead of reading.
        "done": In(1),
        "crc": In(32),
        "altered": In(1),  # A pulse for each setting that is not as it was built.
        "trained": In(1),
        "busy": In(1),
    }
)


class _Access(NamedTuple):
    register: str
    value: int | None = None  # A command, or a setting as it was built.
    if_busy: int | None = None  # The access to go back to.


def _program(config: CoreConfig) -> dict[str, list[_Access]]:
    command = struct(REGISTERS["command"].fields)
    abort, train = (command.const({name: 1}).as_bits() for name in ("abort", "train"))
    # Between two frames `busy` falls for a moment, so it must be seen low twice.
    stop = [_Access("command", abort), *[_Access("status", if_busy=0)] * 2]
    retrain = [*stop, _Access("command", train)]
    return {
        "retrain": retrain,
        "inspect": [
            _Access("status", if_busy=len(retrain)),
            _Access("last_frame_crc"),
            *(_Access(name, value) for name, value in config.resets.items()),
        ],
        "poll": [_Access("status")],
    }


class RegisterSequencer(Component):
    """A small ROM of register accesses, and the bus host that runs them."""

    def __init__(self, config: CoreConfig) -> None:
        self._routines = _program(config)
        super().__init__(
            {
                "control": In(SEQUENCER_CONTROL),  # From the supervisor.
                "bus": Out(REGISTER_BUS),  # To the core's registers.
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        control, bus = self.control, self.bus
        program = [access for routine in self._routines.values() for access in routine]
        index = Signal(range(len(program)))
        selected = stage(m, Cat(index == place for place in range(len(program))))

        def rom(name: str, values: Iterable[int | None]) -> Any:
            """One field of the present access, `_ROM_CLOCKS` after `index`."""
            chosen = (
                Mux(here, int(value or 0), 0) for here, value in zip(selected, values, strict=True)
            )
            return stage(m, reduce(or_, chosen), name=name)

        command = rom("command", [a.register == "command" for a in program])
        setting = rom("setting", [a.register != "command" and a.value is not None for a in program])
        is_crc = rom("is_crc", [a.register == "last_frame_crc" for a in program])
        loops = rom("loops", [a.if_busy is not None for a in program])
        back = rom("back", [a.if_busy for a in program])
        final = selected[-1]
        m.d.comb += [
            bus.address.eq(rom("address", [REGISTERS[a.register].address for a in program])),
            bus.writedata.eq(rom("writedata", [a.value for a in program])),
        ]

        readdata = Signal(32, reset_less=True)
        layout = struct(REGISTERS["status"].fields)
        status: Any = layout(readdata[: layout.size])
        differs = stage(m, readdata != bus.writedata)
        begin = Signal()
        requests = stage(m, begin, _ROM_CLOCKS, reset=True)
        answered = stage(m, ~bus.waitrequest, 2, reset=True)  # `readdata`, and then `differs`.
        writes = command | setting & control.restoring

        m.d.sync += [begin.eq(0), control.done.eq(0), control.altered.eq(0)]
        with m.If(requests):
            m.d.sync += [bus.write.eq(writes), bus.read.eq(~writes)]
        with m.If(~bus.waitrequest):
            m.d.sync += [bus.write.eq(0), bus.read.eq(0), readdata.eq(bus.readdata)]
        with m.If(answered):
            m.d.sync += [index.eq(index + 1), begin.eq(~final), control.done.eq(final)]
            m.d.sync += control.altered.eq(setting & differs & ~control.restoring)
            with m.If(loops & status.busy):
                m.d.sync += index.eq(back)
            with m.If(is_crc):
                m.d.sync += control.crc.eq(readdata)
            with m.If(final):
                m.d.sync += [control.trained.eq(status.trained), control.busy.eq(status.busy)]

        start = 0
        for name, routine in self._routines.items():
            with m.If(getattr(control, name)):
                m.d.sync += [index.eq(start), begin.eq(1)]
            start += len(routine)
        return m
