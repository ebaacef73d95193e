import json
import os
import re
import shlex

import numpy as np
import PIL.Image
import pytest

from bgseg.golden import paper
from bgseg.host.regress import runner
from bgseg.host.regress.suite import cases_of
from support.clips import contents, story, write_frames, write_video
from support.commands import bgseg, refused, succeeds

PAPER = ("--model", "paper", "--set", "training_frames=8")


@pytest.fixture
def clip(tmp_path):
    return write_frames(tmp_path / "a clip", story())


def test_a_clip_passes(clip):
    report = succeeds("regress", clip, *PAPER)
    (case,) = report["cases"]
    assert report["passed"]
    assert (case["name"], case["frames"], case["mismatches"]) == ("paper/a clip", 16, 0)


def test_a_case_without_a_classified_frame_fails(clip):
    status, out, _ = bgseg("regress", clip, *PAPER, "--frames", 8)
    assert status == 1
    assert "no classified frame" in out
    status, out, err = bgseg("regress", clip, *PAPER, "--frames", 8, "--json")
    assert err == f"bgseg: paper/a clip failed: {json.loads(out)['cases'][0]['failure']}\n"


def test_a_stray_picture_and_a_raised_hold_get_warnings(clip):
    write_frames(clip, story(1), "preview.png")
    stray, hold = succeeds("regress", clip, *PAPER[2:], "--set", "hold_frames=9")["warnings"]
    assert "preview.png" in stray and "raised from 9 to 1500" in hold


def test_a_video_gets_the_hold_that_run_gives_it(tmp_path):
    video = write_video(tmp_path / "a.y4m", story(), codec="rawvideo")
    video.write_bytes(video.read_bytes().replace(b"F25:1", b"F60:1", 1))
    (case,) = cases_of("adaptive", [video])
    assert case.parameters.effective()["hold_frames"] == 2 * 30 * 60


def test_a_mismatch_is_placed_shown_and_reproduced(clip, tmp_path, monkeypatch):
    honest = paper.Comparator.classify

    def lying(self, pixels):
        classes = honest(self, pixels)
        classes[5, 7] ^= 3
        return classes

    monkeypatch.setattr(paper.Comparator, "classify", lying)
    monkeypatch.chdir(tmp_path)
    status, out, _ = bgseg("regress", clip, *PAPER, "--seed", 5)
    assert status == 1
    place, stage, span, *_, again = (line.strip() for line in out.splitlines()[1:-1])
    assert stage.startswith("first wrong stage: classifier, frame 9, x 7, y 5, cycle ")
    assert place.startswith("frame 9, x 7, y 5, cycle ")
    assert place.endswith("class should be foreground, and is background")

    picture = np.asarray(PIL.Image.open("out/regress/difference.png"))
    zoom = len(picture) // 32
    assert np.count_nonzero((picture == (255, 0, 0)).all(axis=2)) == zoom**2
    cycle = int(place.split("cycle ")[1].split(":")[0])
    entry, waveform = int(span.split()[-1]), (tmp_path / "out/regress/waveform.vcd").read_text()
    assert 10 < cycle - entry < 400
    assert all(f"b{each:064b} " in waveform for each in (entry - 1, cycle))
    assert stage in (tmp_path / "out/regress/mismatch.txt").read_text()
    assert place in bgseg(*shlex.split(again)[2:])[1]


def test_a_wrong_word_in_memory_is_found(clip, tmp_path, monkeypatch):
    honest = paper.accumulate
    monkeypatch.setattr(paper, "accumulate", lambda totals, pixels: honest(totals, pixels | 1))
    status, out, _ = bgseg("regress", clip, *PAPER, "-o", tmp_path / "out")
    assert status == 1
    assert "frame 2, x " in out
    assert "word in memory should be" in out
    assert re.search(r"\n    sum should be \d+, and is \d+\n.*right: ", out, re.DOTALL)
    assert "first wrong stage: learner, frame 2" in out


@pytest.mark.parametrize("fail_fast", [False, True])
def test_evidence_is_written_before_the_next_case(fail_fast, tmp_path, monkeypatch):
    honest, seen = paper.accumulate, []
    monkeypatch.setattr(paper, "accumulate", lambda totals, pixels: honest(totals, pixels | 1))

    def watched(case, check=runner.check):
        seen.append((tmp_path / "waveform.vcd").exists())
        return check(case)

    monkeypatch.setattr(runner, "check", watched)
    options = "--lanes", 1, "--case", "/l", "--frames", 3, "--json", *["--fail-fast"] * fail_fast
    status, out, _ = bgseg("regress", *PAPER, *options, "-o", tmp_path)
    assert status == 1
    assert seen == ([False] if fail_fast else [False, True, True])
    assert len(json.loads(out)["skipped"]) == 3 - len(seen)


def test_a_waveform_on_request(clip, tmp_path):
    succeeds("regress", clip, *PAPER, "--vcd", tmp_path / "w.vcd", "--cycles", "30000:30009")
    text = (tmp_path / "w.vcd").read_text()
    assert [f"b{cycle:064b} " in text for cycle in (29999, 30000, 30009, 30010)] == [0, 1, 1, 0]


@pytest.mark.parametrize("command", [["regress"], ["run", "--engine", "rtl"]])
def test_a_waveform_that_cannot_be_had_is_refused_and_spares_the_last(clip, tmp_path, command):
    command = (*command, clip, *PAPER, "-o", tmp_path / "out", "--cycles", "900000000:900000009")
    (tmp_path / "w.vcd").write_text("earlier")
    before = contents(tmp_path)
    assert "the run ended after" in refused(*command, "--vcd", tmp_path / "w.vcd")
    assert "a folder that exists" in refused(*command, "--vcd", tmp_path / "none/w.vcd")
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--case", "nothing"], "no case is named"),
        (["--vcd", "w.vcd", "--cycles", "1:2"], "takes one case"),
        (["--size", "4096x2160"], "need 70778880 bytes"),
        (["--lanes", "3"], "one of 1, 2, 4, 8"),
        (["--memory-width", "64"], "16, 32 bits"),
        (["--clock-mhz", "200"], "cannot run at 200 MHz"),
        (["--set", "colour=1"], "no parameter"),
        (["--set", "zones=0,0,9,9"], "zones would be ignored"),
        (["--model", "paper", "--set", "fps=10"], "fps would be ignored"),
        (["--vcd", "w.vcd", "--cycles", f"0:{2**64}"], "1000:2000"),
    ],
)
def test_bad_options(options, message):
    assert message in refused("regress", *options)


def test_only_the_adaptive_model_takes_a_clip_in_colour(tmp_path):
    clip = write_frames(tmp_path / "red", [np.full((16, 16, 3), (200, 30, 30), np.uint8)])

    def bits(model, **options):
        return next(cases_of(model, [clip], **options)).pixels.bits

    assert (bits("adaptive"), bits("adaptive", grey=True), bits("paper")) == (16, 8, 8)


def test_a_pipe_is_refused(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    assert "more than once" in refused("regress", tmp_path / "pipe")
