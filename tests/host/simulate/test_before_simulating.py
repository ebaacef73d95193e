"""What `bgseg build --simulate` says and does before it takes the user's time."""

import click
import pytest
from amaranth.hdl import Fragment, Module

from bgseg.boards.top import Top
from bgseg.host import simulate
from bgseg.host.support.result_folder import result_folder
from bgseg.sim import verilator
from support.clips import write_frames, write_video
from support.commands import bgseg, refused, succeeds
from support.whole_board import bag_frames, command

BOARD, PICTURE = "de10-lite", "simulation/screen.png"


@pytest.fixture(autouse=True)
def no_simulator(monkeypatch):
    """A design's Verilog is just its parameters, and a simulation only leaves a file."""

    def verilog(top):
        Fragment.get(top, None)  # Or Amaranth warns that it was never used.
        return f"// {dict(top.design.system.core.parameters)}"

    def leave_a_file(design, top, scenario, folder, **_):
        click.echo("simulated", err=True)
        with result_folder(folder, simulate.PATTERNS) as new:
            (new / PICTURE).parent.mkdir()
            (new / PICTURE).touch()
        return {"failure": None}

    monkeypatch.setattr(Top, "elaborate", lambda *_: Module())
    monkeypatch.setattr(Top, "verilog", verilog)
    monkeypatch.setattr(simulate, "simulate", leave_a_file)
    monkeypatch.setattr("bgseg.host.cli.build._simulation_lines", lambda _: [])


@pytest.mark.parametrize(
    ("board", "options", "complaint"),
    [
        (BOARD, ["--cpu", "nios2", "--simulate"], "simulate with --cpu riscv, or none"),
        (BOARD, ["--frames", 5], "add --simulate"),
        (BOARD, ["--simulate", "nothing.mp4"], "nothing.mp4"),
        (BOARD, ["--simulate", ""], "the name of a clip is empty"),
        (BOARD, ["--simulate", "short"], "gives 8 frames, and training alone takes 8"),
        (BOARD, ["--simulate", "short", "--size", "800x600"], "no camera"),
        ("mister", ["--simulate", "short"], "no camera"),
    ],
)
def test_a_refusal_writes_nothing(tmp_path, monkeypatch, board, options, complaint):
    monkeypatch.chdir(tmp_path)
    write_frames(tmp_path / "short", bag_frames(8))
    assert complaint in refused(*command(board, tmp_path, *options))
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("options", "version", "cure"),
    [
        (["--cpu", "riscv"], None, "sudo apt install gcc-riscv64-unknown-elf"),
        (["--simulate"], None, "sudo apt install verilator"),
        (["--simulate"], "4.038", "5 or later, and this is 4.038"),
    ],
)
def test_a_missing_tool_gets_its_cure(tmp_path, monkeypatch, options, version, cure):
    if version:
        (tmp_path / "verilator").write_text(f"#!/bin/sh\necho Verilator {version} 2020-07-11\n")
        (tmp_path / "verilator").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(verilator, "_ask", verilator._ask.__wrapped__)
    assert cure in refused(*command(BOARD, tmp_path, *options))
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("options", "news"),
    [
        ([], "golden expects frame "),
        ([], "add --set fps=25"),
        (["--frames", 3], "none will be classified"),
        (["--frames", 14], "the simulation will end before any"),
    ],
)
def test_news_comes_once_and_before_the_wait(tmp_path, options, news):
    clip = write_video(tmp_path / "bag.mkv", bag_frames(), pix_fmt="yuv444p")
    status, _, err = bgseg(*command(BOARD, tmp_path, "--cpu=riscv", "--simulate", clip, *options))
    assert (status, err.count(news)) == (0, 1), err
    assert err.index(news) < err.index("simulated")


def test_a_bitstream_and_a_simulation_stay_until_the_design_changes(tmp_path):
    bitstream, picture = tmp_path / "out/output_files/top.sof", tmp_path / "out" / PICTURE
    succeeds(*command(BOARD, tmp_path, "--simulate"))
    succeeds(*command(BOARD, tmp_path))
    assert picture.exists()
    bitstream.parent.mkdir()
    bitstream.touch()
    succeeds(*command(BOARD, tmp_path, "--simulate"))
    assert bitstream.exists()

    succeeds(*command(BOARD, tmp_path, "--simulate", training_frames=16))
    assert not bitstream.exists()
    succeeds(*command(BOARD, tmp_path))
    assert not picture.exists()
