"""Verilog on the bench."""

import pytest
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from bgseg.sim import Bench, SimulationError
from bgseg.sim.verilator import build_verilog, read_verilog
from bgseg.spec.errors import InputError

COUNTER = """
`include "step.vh"
module counter (input clk, rst, input [69:0] a__b, output reg [69:0] total);
  always @(posedge clk) total <= rst ? 0 : total + a__b + `STEP;
  always @(posedge clk) if (!rst && a__b == 13) $stop;
endmodule
"""
PORTS = wiring.Component({"a": Out(wiring.Signature({"b": In(70)})), "total": Out(70)})


def written(folder, step):
    (folder / "hdl").mkdir(exist_ok=True)
    (folder / "hdl/counter.v").write_text(COUNTER)
    (folder / "hdl/step.vh").write_text(f"`define STEP {step}\n")
    return read_verilog(folder, ["hdl/counter.v"])


@pytest.mark.parametrize("step", [1, 2])
def test_an_edit_of_an_included_file_is_built_and_a_stop_is_an_error(tmp_path, step):
    with Bench(PORTS, library=build_verilog(written(tmp_path, step), "counter")) as bench:
        bench.poke("a__b", 1 << 65)
        bench.run(3)
        assert bench.peek("total") == 3 * ((1 << 65) + step)
        bench.poke("a__b", 13)
        with pytest.raises(SimulationError, match=r"counter.v:5: \$stop"):
            bench.run(1)


def test_a_syntax_error_is_named_by_its_file_and_line(tmp_path):
    with pytest.raises(InputError, match=r"counter.v:4:.* syntax error"):
        build_verilog(written(tmp_path, ")"), "counter")


def test_a_missing_verilator_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InputError, match="apt install verilator"):
        written(tmp_path, 1)
