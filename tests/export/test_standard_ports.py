"""Colour, overlay, AXI and separate clocks in the exported Verilog, against others' bus models."""

import pytest
from cocotb_tools.check_results import get_results
from cocotb_tools.runner import get_runner

from support.exports import AXI, SMALL, exported
from support.marks import exhaustive, slow

WINDOW = ("--memory-base", "0x80003000")
AVALON = (*SMALL, "--memory", "avalon", *WINDOW, "--pixels", "ycbcr422")
ONE_CLOCK = (*SMALL, "--bus", "axi", "--memory", "axi", *WINDOW)
BUILDS = {
    "axi": AXI,
    "adaptive": (
        *AXI,
        "--model",
        "adaptive",
        "--size",
        "38x32",
        "--set",
        "binning=2",
        "--lanes",
        "2",
    ),
    "vvp": (*ONE_CLOCK, "--video", "vvp", "--range", "limited", "--out", "overlay"),
    "vvp4": (*AVALON, "--video", "vvp", "--lanes", "4", "--matrix", "bt709", "--out", "overlay"),
    "vip": (*AVALON, "--separate-clocks", "--live"),
    "vip8": (*AVALON, "--lanes", "8", "--range", "limited", "--out", "overlay"),
    "plain2": (
        *AVALON,
        "--video",
        "plain",
        "--lanes",
        "2",
        "--out",
        "overlay",
        "--separate-clocks",
    ),
    "live": (*ONE_CLOCK, "--video", "axis", "--live", "--memory-width", "32"),
}


@pytest.mark.parametrize(
    ("build", "benches", "seed"),
    [
        ("axi", "segments", 1),
        slow("axi", "malformed_lines,memory_errors,partial_writes,full_rate", 1),
        slow("axi", "resets", 1),
        slow("vvp", "segments,malformed_lines", 1),
        slow("vvp4", "malformed_lines", 1),
        slow("vip8", "short_packets,segments", 1),
        slow("plain2", "segments,short_packets", 1),
        slow("live", "overflow", 1),
        exhaustive("axi", "segments", 2),
        exhaustive("axi", "segments", 3),
        exhaustive("axi", "resets", 2),
        exhaustive("adaptive", "malformed_lines", 1),
        exhaustive("vip", "overflow", 1),
    ],
)
def test_the_ports(build, benches, seed, tmp_path):
    folder, _ = exported(*BUILDS[build])
    runner = get_runner("icarus")
    runner.build(sources=[folder / "hdl/bgseg.v"], hdl_toplevel="bgseg", build_dir=tmp_path)
    results = runner.test(
        "support.port_benches",
        "bgseg",
        testcase=benches.split(","),
        seed=seed,
        extra_env={"EXPORT": str(folder), "COCOTB_LOG_LEVEL": "WARNING"},
    )
    assert get_results(results) == (benches.count(",") + 1, 0)
