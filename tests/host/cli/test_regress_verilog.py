"""`regress --verilog`: an export's own files, under Verilator."""

import json
import shlex
import shutil

import numpy as np
import pytest

from support.clips import story, write_frames, write_video
from support.commands import refused, succeeds, verdict
from support.exports import AXI, HD, KINDS, cut, edited, exported
from support.marks import exhaustive

WIDE = KINDS["plain"]


def regress(folder, *options):
    return "regress", "--verilog", folder, *options


def added(logic):
    """The edit that puts this in the top module, with a use for its `n`."""
    return (
        r"\A(.*?)\nendmodule",
        rf"\1 {logic} always @(posedge clk) if (n && irq) $stop; endmodule",
    )


def test_a_clip_is_scaled_to_the_full_width(tmp_path):
    clip = write_frames(tmp_path / "clip", story(12))
    (case,) = succeeds(*regress(exported(*WIDE)[0], clip, "--set", "training_frames=8"))["cases"]
    assert (case["frames"], case["classified_frames"]) == (12, 4)
    assert case["cycles"] > 12 * 200 * 16 / 2
    assert case["hardware"]["video"] == "plain"


@pytest.mark.slow
@pytest.mark.parametrize("kind", [exhaustive(kind) if kind == "vip" else kind for kind in KINDS])
def test_each_kind_of_export_passes_the_suite(kind):
    cases = succeeds(*regress(exported(*KINDS[kind])[0]))["cases"]
    assert len(cases) == (14 if kind == "adaptive" else 13)  # `shadows` is for `adaptive` alone.
    assert all(case["classified_frames"] for case in cases)


@pytest.mark.slow
def test_an_exports_zones_and_colours_apply_to_a_clip(tmp_path):
    folder, _ = exported(*AXI, "--set", "training_frames=8", "--set", "ignore_zones=[[0,0,15,15]]")
    frames = [np.dstack([frame, frame // 2, 255 - frame]) for frame in story(14)]
    for options in ((), ("--grey",), ("--first-frame", 11)):
        succeeds(*regress(folder, write_frames(tmp_path / "clip", frames), *options))


@pytest.mark.slow
def test_colour_1080p60_on_axi_with_three_clocks(tmp_path):
    frames = [np.dstack([frame, frame // 2, 255 - frame]) for frame in story(12, (240, 135))]
    clip = write_video(tmp_path / "clip.mkv", frames, pix_fmt="yuv422p")
    options = clip, "--set", "training_frames=8", "--first-frame", 12
    (case,) = succeeds(*regress(exported(*HD)[0], *options))["cases"]
    assert (case["classified_frames"], case["colour"], case["binning"]) == (1, True, 4)
    assert case["cycles"] > 1920 * 1080


@pytest.mark.slow
def test_a_cut_line_memory_is_caught_and_traced(tmp_path):
    folder = edited(exported(*WIDE)[0], tmp_path, *cut("cleanup__round_1"))
    found = verdict(*regress(folder, "--fail-fast", "--case", "wide", "-o", tmp_path / "out"))
    (case,) = found["cases"]
    assert case["first_stage"]["stage"] == "cleanup"
    assert "$enddefinitions" in (tmp_path / "out/waveform.vcd").read_text()
    again = *shlex.split(case["reproduce"])[1:], "-o", tmp_path / "again"
    assert verdict(*again)["cases"][0]["first_mismatch"] == case["first_mismatch"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("edit", "complaint"),
    [
        exhaustive((r"\(memory_readdatavalid\)", "(1'b0)"), "a hang"),
        (added("integer n; always @(posedge clk) while (!reset) n = n + 1;"), "never ends"),
        (added("wire n = !n;"), "did not converge"),
    ],
    ids=["no answer", "endless loop", "oscillator"],
)
def test_verilog_that_hangs_fails(edit, complaint, tmp_path):
    folder = edited(exported(*WIDE)[0], tmp_path, *edit)
    found = verdict(*regress(folder, "--fail-fast", "-o", tmp_path / "out"))
    assert complaint in found["cases"][0]["failure"]


def test_verilog_that_does_not_compile_is_placed(tmp_path):
    folder = edited(exported(*WIDE)[0], tmp_path, r"wire +clk,", "wire clk oops,")
    lines = (folder / "hdl/Yard_2.v").read_text().splitlines()
    number = next(n for n, line in enumerate(lines, 1) if "oops" in line)
    assert f"hdl/Yard_2.v:{number}:" in refused(*regress(folder))


def test_a_missing_verilator_is_named(monkeypatch):
    folder, _ = exported(*WIDE)
    monkeypatch.setenv("PATH", "")
    assert "`verilator` was not found" in refused(*regress(folder))


def test_a_folder_that_is_no_export(tmp_path):
    assert "has no export.json" in refused(*regress(tmp_path))
    folder = shutil.copytree(exported(*WIDE)[0], tmp_path / "copy")
    (folder / "hdl/Yard_2.v").unlink()
    assert "Yard_2.v is missing" in refused(*regress(folder))
    for text in ("{", "[]", json.dumps({"name": "door"})):
        (folder / "export.json").write_text(text)
        assert "export.json is damaged" in refused(*regress(folder))


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        (("--lanes", 2), "--lanes would be ignored"),
        (("--model", "adaptive"), "has the paper model"),
        (("--set", "binning=2"), "the export was built with binning=1"),
        (("--size", "208x16"), "wider than this core's 200"),
    ],
)
def test_what_the_export_fixes_is_refused(options, complaint):
    assert complaint in refused(*regress(exported(*WIDE)[0], *options))
