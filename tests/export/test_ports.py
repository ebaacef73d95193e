"""The exported Verilog, against bus models that we did not write."""

import json

import pytest
from cocotb_tools.check_results import get_results
from cocotb_tools.runner import get_runner

from bgseg.export.render import render
from bgseg.hdl.sdram.chips import DEFAULT_CHIP
from support.exports import PLAIN, VIP, exported, load

ADAPTIVE = ("--memory", "avalon", "--lanes", "4", "--size", "32x16")


def simulate(bench, sources, top, summary, scratch):
    runner = get_runner("icarus")
    runner.build(sources=sources, hdl_toplevel=top, build_dir=scratch)
    results = runner.test(
        "support.avalon_benches",
        top,
        testcase=bench,
        seed=1,
        extra_env={"EXPORT": json.dumps(summary), "COCOTB_LOG_LEVEL": "WARNING"},
    )
    assert get_results(results) == (1, 0)


@pytest.mark.parametrize(
    "options",
    [VIP, *(pytest.param(each, marks=pytest.mark.slow) for each in (PLAIN, ADAPTIVE))],
    ids=["vip", "plain", "adaptive"],
)
def test_the_core(options, tmp_path):
    folder, summary = exported(*options)
    name = summary["name"]
    simulate("own_memory", [folder / f"hdl/{name}.v"], name, summary, tmp_path)


def board(folder, components, scratch):
    """The sources of `board`: the components on like-named nets, and the bench's SDRAM chip."""
    nets, lines = {}, []
    for name in components:
        ports = load(folder / f"{name}_hw.tcl")["add_interface_port"]
        nets |= {port: (way, width) for _, port, _, way, width in ports}
        lines.append(f"{name} the_{name}(.*);")
    pins = [f".{port.removeprefix('sdram_')}({port})" for port in nets if port.startswith("sdram_")]
    lines.append(f"door_tb__memory chip(.clk(clk), {', '.join(pins)});")
    for port, (way, _) in nets.items():
        if port.startswith("memory_"):
            agents = port.replace("memory", "model")
            to_words = " >> 1" if port == "memory_address" else ""
            sink, source = (port, agents) if way == "Input" else (agents, port + to_words)
            lines.append(f"assign {sink} = {source};")
    declared = [f"wire [{width}-1:0] {port};" for port, (_, width) in nets.items()]
    text = "\n".join(["`timescale 1ns / 1ps", "module board;", *declared, *lines, "endmodule"])
    export = {"name": "door", "chip": DEFAULT_CHIP}
    chip = render("sdram_chip.v", export=export, vectors={"buffer_bytes": 4096})
    (scratch / "board.sv").write_text(f"{text}\n{chip}")
    return [scratch / "board.sv", *(folder / f"hdl/{name}.v" for name in components)]


def test_the_sdram_controller_with_two_hosts(tmp_path):
    folder, summary = exported(*VIP)
    simulate("two_hosts", board(folder, ["door_sdram"], tmp_path), "board", summary, tmp_path)


@pytest.mark.slow
def test_the_core_and_a_cpu_share_one_chip(tmp_path):
    folder, summary = exported(*VIP, "--memory-width", "16")
    sources = board(folder, ["door", "door_sdram"], tmp_path)
    simulate("core_and_cpu", sources, "board", summary, tmp_path)
