"""slang, a strict parser that shares nothing with Yosys, reads our Verilog as Verilog-2005."""

import re
import shlex

import pyslang
import pytest

from bgseg.boards.board import load_board
from bgseg.boards.intel.top import IntelTop
from bgseg.host.build import Choices, design_for
from support.exports import AXI, DEFAULT, PLAIN, exported


def accepted(path):
    driver = pyslang.driver.Driver()
    driver.addStandardArgs()
    # The vendor's primitives are the unknown modules.
    words = ["slang", "--std=1364-2005", "--ignore-unknown-modules", "-Wnone", str(path)]
    assert driver.parseCommandLine(shlex.join(words)) and driver.processOptions()
    return driver.parseAllSources() and driver.runFullCompilation(quiet=True)


def check(path):
    assert accepted(path)
    # Quartus mishandles a port whose escaped name has a bracket.
    assert not re.findall(r"^ *(?:input|output|inout) .*\\\S*\[", path.read_text(), re.M)


@pytest.mark.parametrize("options", [DEFAULT, PLAIN], ids=["default", "plain"])
def test_an_export(options):
    core, controller = exported(*options)[0].glob("hdl/*.v")
    check(core)
    check(controller)


def test_an_export_on_axi():
    check(exported(*AXI)[0] / "hdl/bgseg.v")


@pytest.mark.parametrize(
    ("board", "model", "cpu"),
    [
        ("mister", "paper", "niosv"),
        pytest.param("de10-lite", "adaptive", "riscv", marks=pytest.mark.slow),
    ],
)
def test_a_boards_top(tmp_path, board, model, cpu):
    design = design_for(load_board(board), Choices(model, cpu=cpu))
    (tmp_path / "top.v").write_text(IntelTop(design).verilog())
    check(tmp_path / "top.v")


@pytest.mark.parametrize(
    ("body", "good"),
    [
        ("wire w = a;", True),
        ("logic w;", False),  # SystemVerilog.
        ("wire w = {0{a}};", False),  # As Amaranth once wrote, and Quartus refused.
        ("wire w = missing;", False),
    ],
)
def test_it_is_strict(tmp_path, body, good):
    (tmp_path / "m.v").write_text(f"module m(input a); {body} endmodule\n")
    assert accepted(tmp_path / "m.v") == good
