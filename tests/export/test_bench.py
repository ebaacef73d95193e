"""The exported bench, under Icarus."""

import re

import pytest

from support.clips import story, write_frames
from support.commands import refused, succeeds
from support.exports import DEFAULT, KINDS, PLAIN, VIP, cut, exported, passes, run
from support.marks import exhaustive, slow

SLOW = [DEFAULT, KINDS["axi"], KINDS["plain"], KINDS["live"]]
EXHAUSTIVE = [
    ("--model", "paper", "--chip", "2xIS42S16320B-7", "--lanes", "8", "--size", "16x16"),
    ("--model", "paper", "--chip", "IS42S16400F-7", "--clock-mhz", "50", "--video", "plain"),
    ("--model", "paper", "--memory", "avalon", "--memory-width", "16", "--memory-base", "20M"),
    ("--memory", "avalon", "--lanes", "4", "--set", "training_frames=64", "--set", "decimation=3"),
    KINDS["vip"],
    KINDS["adaptive"],
]


def simulate(options, scratch, fault=None):
    folder, summary = exported(*options)
    name = summary["name"]
    verilog = (folder / f"hdl/{name}.v").read_text()
    if fault:
        verilog, planted = re.subn(*fault, verilog, flags=re.DOTALL)
        assert planted
    (scratch / "dut.v").write_text(verilog)
    passes("iverilog", "-g2001", "-o", "bench", folder / f"sim/{name}_tb.v", "dut.v", cwd=scratch)
    done = run("vvp", "-n", "bench", cwd=scratch)
    return done.returncode, done.stdout


@pytest.mark.parametrize(
    "options", [VIP, PLAIN, *map(slow, SLOW), *map(exhaustive, EXHAUSTIVE)], ids=str
)
def test_it_passes(options, tmp_path):
    status, printed = simulate(options, tmp_path)
    assert (status, printed[:5]) == (0, "PASS:"), printed


@pytest.mark.parametrize(
    ("fault", "complaint"),
    [
        ((r"\.din__data\(din_data\)", ".din__data({2{din_data[7:0]}})"), "FAIL: beat"),
        ((r"\.dout__valid\(dout_valid\)", ".dout__valid()"), "FAIL: dout_valid is z"),
        ((r"\.irq\(irq\)", ".irq()"), "FAIL: irq"),
        slow((r"\(memory_readdata\)", "(memory_readdata ^ 128'd16)"), "FAIL: beat"),
        slow((r"\(memory_readdatavalid\)", "(1'b0)"), "FAIL: nothing has moved"),
        slow((r"32'd2147495936", "32'd2147491840"), "FAIL: a burst"),
        slow((r"32'd1111970631", "32'd0"), "FAIL: register 0"),
    ],
)
def test_it_fails_on_broken_verilog(fault, complaint, tmp_path):
    status, printed = simulate(PLAIN, tmp_path, fault)
    assert status != 0
    assert printed.startswith(complaint)
    assert "PASS" not in printed


@pytest.mark.slow
@pytest.mark.parametrize("block", ["cleanup__round_0", "cleanup__round_1", "labeller__rows"])
def test_it_finds_a_cut_line_memory(block, tmp_path):
    status, printed = simulate(KINDS["plain"], tmp_path, cut(block))
    assert (status, printed[:5]) == (1, "FAIL:")


def test_it_plays_a_clip(tmp_path):
    clip, folder = write_frames(tmp_path / "clip", story(12)), tmp_path / "ip"
    summary = succeeds("export", "-o", folder, *PLAIN, "--vectors", clip, "--frames", 10)
    assert {"sim/Yard_2_in.hex", "sim/Yard_2_out.hex"} <= set(summary["files"])
    passes("iverilog", "-g2001", "-o", "../bench", "sim/Yard_2_tb.v", "hdl/Yard_2.v", cwd=folder)
    assert passes("vvp", "-n", "../bench", cwd=folder).startswith(f"PASS: {10 * 32 * 16 // 2} ")

    expected = folder / "sim/Yard_2_out.hex"
    lines = expected.read_text().splitlines()
    assert len(set(lines[-256:-1])) > 2  # The last frame has something in it.
    expected.write_text("\n".join(["0", *lines[1:]]))
    assert run("vvp", "-n", "../bench", cwd=folder).stdout.startswith("FAIL: beat 0 ")
    assert "FAIL: cannot read line 1" in run("vvp", "-n", "bench", cwd=tmp_path).stdout


def test_a_clip_that_cannot_serve_is_refused(tmp_path):
    export, short = ("export", "-o", tmp_path / "ip", *PLAIN), story(8)
    assert "training alone" in refused(*export, "--vectors", write_frames(tmp_path / "a", short))
    assert "nothing.mp4" in refused(*export, "--vectors", tmp_path / "nothing.mp4")
    assert "--vectors" in refused(*export, "--frames", 9)
    assert not (tmp_path / "ip").exists()
