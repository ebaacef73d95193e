"""A limit on the levels of logic, since nothing open can time an Intel FPGA.

Yosys maps the design to 4-input LUTs, carry chains and block RAM, as a MAX 10 or a Cyclone IV has
them, and each is charged a rough delay, routing included.
"""

import json
import re
from collections import defaultdict
from functools import cache

import pytest

from bgseg.boards.board import load_board
from bgseg.boards.intel.top import IntelTop
from bgseg.boards.lattice import ecp5
from bgseg.host.build import Choices, design_for
from support.marks import exhaustive

LUT_NS, CARRY_NS, RAM_NS = 1.0, 0.12, 2.5  # A carry cell has two bits.
LIMIT_NS = 9.0  # The rest of 100 MHz's period is for the registers and the clock's skew.
CLOCKS = {"TRELLIS_FF": ["CLK"], "DP16KD": ["CLKA", "CLKB"]}


def longest_path(verilog, top, folder):
    """In ns, and the cell where it ends, of the paths into registers and RAMs on `clk`."""
    (folder / "top.v").write_text(
        re.sub(r'ram_style = "distributed"', 'ram_style = "block"', verilog)
    )
    script = f"read_verilog top.v; synth_ecp5 -nowidelut -nolutram -nodsp -top {top} -json top.json"
    ecp5.run_tool("yosys", folder, "-q", "-p", script)
    module = json.loads((folder / "top.json").read_bytes())["modules"][top]
    drivers, inputs = {}, defaultdict(list)
    for name, cell in module["cells"].items():
        for port, bits in cell["connections"].items():
            if cell["port_directions"][port] == "output":
                drivers |= dict.fromkeys(bits, name)
            else:
                inputs[name] += [(port, bit) for bit in bits]

    @cache
    def arrival(name):
        kind = module["cells"][name]["type"] if name else "TRELLIS_FF"
        if kind in CLOCKS:
            return RAM_NS if kind == "DP16KD" else 0
        assert kind in ("LUT4", "CCU2C"), kind
        return max(
            arrival(drivers.get(bit)) + (CARRY_NS if port == "CIN" else LUT_NS)
            for port, bit in inputs[name]
        )

    clock = module["ports"]["clk"]["bits"]
    return max(
        (arrival(drivers.get(bit)), name)
        for name, cell in module["cells"].items()
        if any(cell["connections"][port] == clock for port in CLOCKS.get(cell["type"], ()))
        for _, bit in inputs[name]
    )


@pytest.mark.slow
@pytest.mark.parametrize("model", ["adaptive", exhaustive("paper")])
def test_the_cores_clock_has_time_for_every_path(model, tmp_path):
    design = design_for(load_board("de10-lite"), Choices(model, cpu="niosv"))
    ns, end = longest_path(IntelTop(design).verilog(), "top__system", tmp_path)
    print(ns, end)  # For docs/boards.md.
    assert 3 < ns <= LIMIT_NS, end


@pytest.mark.slow
def test_a_deep_path_is_caught(tmp_path):
    verilog = """module deep(input clk, input [15:0] a, b, output reg [15:0] y);
        always @(posedge clk) y <= ((((((a + b) ^ a) + b ^ a) + b ^ a) + b ^ a) + b ^ a) + b;
    endmodule"""
    assert longest_path(verilog, "deep", tmp_path)[0] > LIMIT_NS
