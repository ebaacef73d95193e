"""Alarms come at the true time, whatever the recording."""

import json
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import pytest

from bgseg.host import InputError, Segmenter
from support.clips import read_classes, write_frames
from support.commands import bgseg, succeeds
from support.recordings import ALARM, QUICK, record, steady, view


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*arguments):
    return succeeds("run", *arguments, "-o", "out", *QUICK)


def alarms(summary):
    return [pytest.approx(alarm["seconds"], abs=0.6) for alarm in summary["alarms"]]


def test_alarms_and_the_overlay_follow_a_variable_rate():
    times = steady(90, 30) + steady(14, 2, start=3)
    summary = run(record(Path("a.mp4"), times))
    assert alarms(summary) == [ALARM] and summary["seconds"] == pytest.approx(9.5, abs=0.1)
    events = map(json.loads, Path("out/events.jsonl").read_text().splitlines())
    assert list(events) == summary["alarms"] and summary["alarms"][0]["kind"] == "unattended"
    with av.open("out/overlay.mp4") as overlay:
        assert [frame.time for frame in overlay.decode()] == pytest.approx(times, abs=0.002)


def test_an_alarm_keeps_its_time_over_lost_frames():
    path = record(
        Path("a.mkv"), steady(100), "mjpeg", tamper=lambda n, b: None if 45 <= n < 75 else b
    )
    summary = run(path)
    assert alarms(summary) == [ALARM]
    assert (summary["frames"], summary["damaged_frames"], len(summary["warnings"])) == (70, 30, 1)


def test_an_alarm_spans_clips_that_each_start_at_zero():
    parts = [record(Path(f"{n}.mp4"), steady(50, start=5 * n), stamps=steady(50)) for n in range(2)]
    assert alarms(run(*parts)) == alarms(run(".")) == [ALARM]


def test_a_guessed_rate_is_called_one():
    write_frames(Path("in"), [view(0)] * 9)
    assert "(a guess" in bgseg("run", "in", "-o", "out", *QUICK)[1] and run("in")["fps_guessed"]
    assert not run("in", "--fps", 5)["fps_guessed"]


@pytest.mark.parametrize("size", ["64x48", "32x32"])
def test_the_overlay_keeps_the_shape_of_the_pixels(size):
    run(record(Path("a.mp4"), steady(9), aspect=Fraction(4, 3)), "--size", size)
    with av.open("out/overlay.mp4") as overlay:
        video = overlay.streams.video[0]
        assert video.cctx.width * video.sample_aspect_ratio / video.cctx.height == 2 * Fraction(
            16, 9
        )


def test_write_chooses_the_bulky_results():
    path = record(Path("a.mp4"), steady(9))
    for chosen, names in (("overlay,objects", {"overlay.mp4", "objects.jsonl"}), ("none", set())):
        run(path, "--write", chosen)
        found = {each.name for each in Path("out").iterdir()}
        assert found == {".bgseg", "events.jsonl", "summary.json", *names}


def test_a_saved_model_keeps_its_levels():
    frames = [view(time) * np.uint16(4) + 7000 for time in steady(100)]
    whole = run(write_frames(Path("all"), frames), "--fps", 10)
    assert alarms(whole) == [ALARM] and 7000 < whole["levels"][0] < whole["levels"][1] < 8000
    classes = read_classes(Path("out"))
    run("all", "--fps", 10, "--frames", 15, "--save-model", "m")  # Tracks are not saved.
    rest = write_frames(Path("rest"), frames[15:])
    assert run(rest, "--load-model", "m")["levels"] == whole["levels"]
    assert np.array_equal(read_classes(Path("out")), classes[15:])
    assert run(rest, "--load-model", "m", "--levels", "0:9000")["levels"] == [0, 9000]
    assert run(write_frames(Path("8"), [view(0)]), "--load-model", "m")["levels"] == [0, 255]


@pytest.mark.parametrize("fps", [2, 10, 50])
def test_track_takes_the_time_on_any_clock(fps):
    segmenter = Segmenter(fps=fps, training_frames=8, unattended_seconds=6)
    with pytest.raises(InputError, match="seconds"):
        segmenter.track(view(0), float("nan"))
    # The clock is put back an hour at 5 s.
    due = [t for t in steady(100) if segmenter.track(view(t), 1e9 + t - 3600 * (t > 5)).alarms]
    assert due == [pytest.approx(ALARM, abs=0.6)]
