"""Yosys's Intel synthesis, as a second opinion on what Quartus will be given."""

import json

import pytest

from bgseg.boards.board import load_board
from bgseg.boards.lattice import ecp5
from bgseg.host.build import Choices, design_for, flow_for
from support.marks import exhaustive

# The smallest device of each kind: its script, and how many LUTs and flip-flops it has. For a
# Cyclone V, Yosys has no RAM with two clocks, so it gets only the core and the SDRAM controller.
DEVICES = {
    "de0-nano": ("synth_intel -family cycloneive -top top__system", 22_320, 22_320),
    "de0-cv": ("synth_intel_alm -noiopad -noclkbuf -top top__system__core", 36_960, 73_920),
}
FOR_THE_CPU = 3000
# synth_intel cannot map initial contents, and does not read `ramstyle`.
PREPARE = "proc; delete t:$meminit_v2; memory -nomap; memory_map -attr ramstyle=logic"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "model"),
    [
        ("de0-nano", "adaptive"),
        ("de0-cv", "paper"),
        exhaustive("de0-nano", "paper"),
        exhaustive("de0-cv", "adaptive"),
    ],
)
def test_it_maps_and_fits_beside_a_cpu(name, model, tmp_path):
    script, luts, flip_flops = DEVICES[name]
    design = design_for(load_board(name), Choices(model, cpu="niosv"))
    project = flow_for(design, "niosv").project(signature=0x12345678)
    (tmp_path / "top.v").write_text(project.files["top.v"])
    script = f"read_verilog top.v; {PREPARE}; {script}; tee -o cells.json stat -json"
    ecp5.run_tool("yosys", tmp_path, "-q", "-p", script)
    cells = json.loads((tmp_path / "cells.json").read_bytes())["design"]["num_cells_by_type"]

    def count(*prefixes):
        return sum(n for kind, n in cells.items() if kind.startswith(prefixes))

    print(cells)  # For docs/boards.md.
    assert count("$") == count("$scopeinfo", "$not")  # The flip-flops' map leaves some inverters.
    assert 1000 < count("cycloneive_lcell", "MISTRAL_ALUT") < luts - FOR_THE_CPU
    assert 1000 < count("dffeas", "MISTRAL_FF") < flip_flops - FOR_THE_CPU
    assert count("altsyncram", "MISTRAL_M10K") > 0
