"""Any component's routed Fmax and area, by the same flow as a board's."""

import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from amaranth.hdl import Module, Signal
from amaranth.lib import wiring

from ...hdl.lib.ports import ports_of
from ...hdl.lib.verilog import to_verilog
from .ecp5 import Area, route, run_tool
from .netlist import synthesise


@dataclass(frozen=True)
class Measurement:
    fmax_mhz: float  # Of the slowest clock, whose path `critical_path` is.
    area: Area
    critical_path: str
    clocks_mhz: dict[str, float]


def registered_verilog(design: wiring.Component) -> str:
    """`design` behind a register on every input and output."""
    return to_verilog(_Registered(design), "top")


def make_netlist(verilog: str, folder: Path) -> Path:
    synthesise(verilog, folder)
    return folder / "top.json"


def measure_stock(verilog: str, seed: int) -> Measurement:
    """By Yosys and nextpnr with their own defaults, as a user of `bgseg export` would run them."""
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "top.v").write_text(verilog, "utf-8")
        run_tool("yosys", Path(scratch), "-q", "-p", "synth_ecp5 -top top -json top.json", "top.v")
        return measure_netlist(Path(scratch, "top.json"), seed, tuned=False)


def measure_netlist(netlist: Path, seed: int, **options: Any) -> Measurement:
    """Routes it alone, without pins. `options` are those of `route`."""
    with tempfile.TemporaryDirectory() as scratch:
        shutil.copy(netlist, Path(scratch, "top.json"))
        report = route(Path(scratch), "--out-of-context", f"--seed={seed}", "--freq=133", **options)
    clocks = {name: clock["achieved"] for name, clock in report["fmax"].items()}
    slowest = min(clocks, key=clocks.__getitem__)
    edge = f"posedge {slowest}"
    path = next(path for path in report["critical_paths"] if path["from"] == path["to"] == edge)
    return Measurement(clocks[slowest], Area.of(netlist), _describe(path["path"]), clocks)


def _describe(steps: list[dict[str, Any]]) -> str:
    lines, elapsed = [], 0.0
    for step in steps:
        elapsed += step["delay"]
        if step["type"] == "routing":
            lines.append(f"{elapsed:5.2f} ns  {step['net'][:100]}")
    return "\n".join([*lines, f"{elapsed:5.2f} ns  into {steps[-1]['to']['cell'][:100]}"])


class _Registered(wiring.Component):
    def __init__(self, design: Any) -> None:
        self._design = design
        super().__init__(design.signature)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.design = self._design
        inside = ports_of(self._design)
        domain_of = getattr(self._design, "domain_of", lambda _: "sync")
        for name, (outer, is_input) in ports_of(self).items():
            source, sink = (outer, inside[name].signal)[:: 1 if is_input else -1]
            register = Signal(len(sink), name=name, reset_less=True)
            m.d[domain_of(name.partition("__")[0])] += register.eq(source)
            m.d.comb += sink.eq(register)
        return m
