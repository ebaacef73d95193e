"""Yosys and nextpnr with their own defaults, as a user of `bgseg export` would run them."""

import json
import tempfile
from pathlib import Path

from bgseg.boards.lattice.ecp5 import DEVICE, run_tool

from .memo import remembered


def stock_fmax(verilog: str, seed: int) -> float:
    """Of the slowest clock, in MHz."""

    def measure() -> float:
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            (folder / "top.v").write_text(verilog, "utf-8")
            run_tool("yosys", folder, "-q", "-p", "synth_ecp5 -top top -json top.json", "top.v")
            options = "--json=top.json --report=report.json --out-of-context --timing-allow-fail"
            timing = "--freq=133", f"--seed={seed}"
            run_tool("nextpnr_ecp5", folder, "-q", *DEVICE, *options.split(), *timing)
            clocks = json.loads((folder / "report.json").read_bytes())["fmax"]
        return min(clock["achieved"] for clock in clocks.values())

    return remembered(verilog, [__file__], f"seed {seed}", measure)
