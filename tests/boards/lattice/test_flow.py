"""The open flow for real. Each of these takes a minute or more."""

import re
from pathlib import Path

import pytest

from support.commands import succeeds


@pytest.mark.slow
def test_the_ulx3s_gets_a_bitstream_that_meets_timing(tmp_path):
    summary = succeeds("build", "ulx3s", "--cpu", "riscv", "-o", tmp_path, "--require-bitstream")
    assert all(summary["hardware"][part] for part in ("camera", "colour", "dvi"))
    print(summary["seed"], summary["clocks"], summary["resources"])  # For docs/performance.md.
    assert b"Part: LFE5U-85F" in Path(summary["bitstream"]).read_bytes()[:100]
    assert [clock["name"] for clock in summary["clocks"]] == [
        "core",
        "video",
        "camera",
        "dvi",
        "cpu",
    ]
    assert all(clock["fmax_mhz"] >= clock["target_mhz"] for clock in summary["clocks"])
    # nextpnr works these out from the PLL's settings, so it is a second opinion on them.
    log = (tmp_path / "output_files/top.log").read_text()
    for net, mhz in (("sdram", 100), ("video", 25), ("dvi", 125), ("cpu", 50)):
        assert re.search(rf"Derived frequency constraint of {mhz}.0 MHz for net \S*{net}_cl", log)
    assert "Warning" not in log


@pytest.mark.slow
@pytest.mark.exhaustive
def test_it_reaches_133_mhz(tmp_path):
    """`make timing` routes the other cores at this clock."""
    options = ("--model", "paper", "--size", "1920x1080", "--clock-mhz", 133)
    summary = succeeds("build", "ulx3s", *options, "-o", tmp_path)
    print(summary["seed"], summary["clocks"], summary["resources"])
    clock = summary["clocks"][0]
    assert summary["bitstream"] and clock["fmax_mhz"] >= clock["target_mhz"] > 133
