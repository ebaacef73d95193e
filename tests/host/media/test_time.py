"""Every frame has its true time."""

from fractions import Fraction

import av
import numpy as np
import pytest

from bgseg.host import open_clip
from bgseg.host.media.losses import Losses
from bgseg.host.media.source import Picture, Source
from bgseg.host.media.timeline import Timeline, rate_of
from support.clips import write_frames
from support.recordings import record, steady, times_of, view

TIMES = steady(50)


def near(times):
    return pytest.approx(times, abs=0.002)


@pytest.mark.parametrize(
    ("name", "codec"),
    [
        *((f"a.{suffix}", "h264") for suffix in ("mp4", "mkv", "ts", "avi", "flv", "h264")),
        *((f"a.{suffix}", "hevc") for suffix in ("mp4", "ts", "hevc")),
        *(("a.avi", "mpeg4"), ("a.avi", "mjpeg"), ("a.webm", "vp9"), ("a.mpg", "mpeg2")),
    ],
)
def test_a_whole_file_has_its_rate_and_no_warning(tmp_path, name, codec):
    clip = open_clip(record(tmp_path / name, TIMES, codec))
    assert times_of(clip) == near(TIMES)
    assert (clip.fps, clip.count, clip.fps_guessed, clip.warnings) == (10, 50, False, ())


@pytest.mark.parametrize(
    ("name", "codec", "rate"),
    [("a.avi", "mjpeg", 20), ("a.avi", "h264", 30), ("a.webm", "vp9", 1000), ("a.ts", "h264", 25)],
)
def test_stamps_win_over_the_header(tmp_path, name, codec, rate):
    clip = open_clip(record(tmp_path / name, TIMES, codec, rate=rate, coding={"bf": "0"}))
    assert times_of(clip) == near(TIMES)
    assert (clip.fps, clip.warnings) == (10, ())


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts"])
def test_a_variable_rate_is_followed_and_its_highest_is_named(tmp_path, name):
    times = steady(140, 5) + steady(140, 25, start=28) + steady(20, 2, start=34)
    clip = open_clip(record(tmp_path / name, times))
    assert times_of(clip) == near(times)
    assert (clip.fps, clip.warnings) == (25, ())


def test_dv_has_the_rate_of_its_tape(tmp_path):
    with av.open(str(tmp_path / "a.dv"), "w") as file:
        stream = file.add_stream("dvvideo", Fraction(30000, 1001))
        stream.cctx.width, stream.cctx.height, stream.cctx.pix_fmt = 720, 480, "yuv411p"
        for _ in range(4):
            file.mux(stream.encode(av.VideoFrame(720, 480, "yuv411p")))
    assert open_clip(tmp_path / "a.dv").fps == Fraction(30000, 1001)


@pytest.mark.parametrize("starts", [(0, 2, 4), (0, 0, 0), (900, 0, 1), (0, 5000, 10)])
@pytest.mark.parametrize("joined", [True, False])
def test_segments_follow_one_another(tmp_path, starts, joined):
    parts = [record(tmp_path / f"{n}.ts", steady(20, start=1 + s)) for n, s in enumerate(starts)]
    if joined:
        (tmp_path / "all.ts").write_bytes(b"".join(part.read_bytes() for part in parts))
    clip = open_clip(tmp_path / "all.ts" if joined else parts)
    assert times_of(clip) == near(steady(60))
    assert (clip.fps, clip.losses.frames) == (10, 0)


@pytest.mark.parametrize(
    ("name", "codec", "coding"),
    [
        ("a.mjpeg", "mjpeg", {}),
        ("a.hevc", "hevc", {"x265-params": "vui-timing-info=0:log-level=none:pools=1"}),
    ],
)
def test_no_stated_rate_is_a_guess_until_one_is_given(tmp_path, name, codec, coding):
    path = record(tmp_path / name, TIMES, codec, coding=coding)
    clip = open_clip(path)
    assert clip.fps_guessed and "25 frames/s is a guess" in clip.warnings[0]
    for clip in (open_clip(path, fps=10), open_clip(path, default_fps=10)):
        assert times_of(clip) == near(TIMES) and not clip.fps_guessed and not clip.warnings


def test_fps_overrules_stamps(tmp_path):
    assert times_of(open_clip(record(tmp_path / "a.mp4", TIMES), fps=4)) == near(steady(50, 4))


def test_pictures_are_timed_by_their_names(tmp_path):
    for second in range(20):  # Two a second, told apart by a counter.
        write_frames(tmp_path, [view(0)] * 2, f"202401311000{second:02}-{{:02}}.png")
    clip = open_clip(tmp_path)
    assert times_of(clip) == pytest.approx(steady(40, 2), abs=0.05) and not clip.fps_guessed


@pytest.mark.parametrize(
    "stamps",
    [
        [*TIMES[:20], 9000, *TIMES[21:]],
        [*TIMES[:20], -9000, *TIMES[21:]],
        [*TIMES[:20], None, None, *TIMES[22:]],
        [*TIMES[:20], *TIMES[17:47]],
        [float(int(time)) for time in TIMES],
        TIMES[:5] * 10,
        [7.0] * 50,
    ],
    ids=["one ahead", "one behind", "none", "overlap", "whole seconds", "short parts", "stuck"],
)
def test_bad_stamps_neither_add_time_nor_lose_it(stamps):
    source = Source(lambda: (Picture(view(0), 255, "", stamp) for stamp in stamps))
    followed = Timeline(Fraction(10), Losses(), use_stamps=True).follow(source)
    assert [seconds for _, seconds, _ in followed] == near(TIMES)


def test_jitter_does_not_change_a_stated_rate():
    stamps = steady(600) + np.random.default_rng(1).uniform(-0.045, 0.045, 600)
    assert rate_of(list(stamps), [Fraction(1000), Fraction(10)]) == 10
