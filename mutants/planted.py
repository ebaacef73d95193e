"""One design with many bugs in it, of which a switch turns on one."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any
from unittest import mock

from amaranth.lib import wiring

from bgseg.sim import bench
from bgseg.sim.build import build_netlist
from bgseg.sim.clocks import Clocked

from .draw import Mutant
from .netlist import Netlist, yosys

_SWITCH, _SWITCH_BITS = "mutant", 16


class Planted:
    """The switch counts the mutants from 1. At 0 the design is sound."""

    def __init__(self, netlist: Netlist, mutants: Sequence[Mutant]) -> None:
        self._ports = netlist.ports
        self.rtlil = yosys(
            netlist.rtlil,
            *(
                f"mutate -ctrl {_SWITCH} {_SWITCH_BITS} {number} {mutant.arguments}"
                for number, mutant in enumerate(mutants, 1)
            ),
            # The simulator is fastest with plain registers, and wires that have one driver.
            *("dffunmap", "opt_clean -purge", "splitnets -driver", "opt_clean -purge"),
            "setattr -unset src",
        )

    @cached_property
    def library(self) -> Path:
        """For `in_every_bench`."""
        return build_netlist(self.rtlil, [*self._ports, _SWITCH])

    def verilog(self, name: str) -> str:
        """With the design's own ports. Under Verilator, `in_verilog` sets its switch."""
        text = yosys(
            self.rtlil,
            *("delete t:$check", f"delete -port w:{_SWITCH}", f"rename bench {name}"),
            writer="verilog -noattr",
        )
        from_environment = f'$c("std::atoi(std::getenv(\\"{_SWITCH}\\"))")'
        return re.sub(
            rf"wire (\S+ {_SWITCH});", lambda m: f"reg {m[1]} = {from_environment};", text
        )


def in_verilog(number: int) -> Any:
    """A context in which a simulator of `Planted.verilog` starts with that bug on."""
    return mock.patch.dict("os.environ", {_SWITCH: str(number)})


@contextmanager
def in_every_bench(library: Path, number: int) -> Iterator[None]:
    """A `Bench` runs the library in place of its top, with that bug on from before the reset."""

    def compiled(top: Any, domains: tuple[str, ...], waveform: bool) -> tuple[Any, Path]:
        members = Clocked(top, domains).signature.members
        switch = wiring.In(_SWITCH_BITS, init=number)
        return wiring.Signature({**members, _SWITCH: switch}).create(), library

    with mock.patch.object(bench, "_compiled", compiled):
        yield
