import json
import signal
import subprocess
import sys
import time
import tracemalloc

import av
import numpy as np
import pytest

from bgseg.host import Segmenter
from bgseg.spec.models import DEFAULT_MODEL, FORMATS
from support.clips import contents, read_classes, story, write_frames, write_video
from support.commands import bgseg, refused, succeeds

SHORT = ("--set", "training_frames=8")
FRAMES = story(16, (49, 33))
PROGRAM = [sys.executable, "-c", "from bgseg.host.cli import main; main()"]


@pytest.fixture(autouse=True)
def clip(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return write_frames(tmp_path / "clip", FRAMES)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "my: résults"


def classes_of(frames, model=DEFAULT_MODEL):
    segmenter = Segmenter(model, training_frames=8)
    return [segmenter.apply(frame) for frame in frames]


@pytest.mark.parametrize("model", FORMATS)
def test_results_are_as_documented(out, model):
    summary = succeeds("run", "clip", "-o", out, "--model", model, "--fps", 12.5, *SHORT)
    assert summary == json.loads((out / "summary.json").read_text())
    expected = {"frames": 16, "classified_frames": 8, "width": 49, "height": 33, "model": model}
    assert summary.items() >= (expected | {"engine": "golden"}).items()
    assert summary["parameters"]["training_frames"] == 8
    assert summary["model_bits_per_pixel"] == FORMATS[model].trained_bits
    assert summary["peak_model_bits_per_pixel"] == 64
    assert (out / "classes/bin000016.png").exists()
    assert np.array_equal(read_classes(out), classes_of(FRAMES, model))

    with av.open(str(out / "overlay.mp4")) as container:
        video = container.streams.video[0]
        assert (video.name, video.cctx.format.name, video.average_rate) == ("h264", "yuv420p", 12.5)
        shown = [f.to_ndarray(format="rgb24")[..., 1] for f in container.decode(video)]
    assert np.shape(shown) == (16, 34, 98)
    side_by_side = np.concatenate([FRAMES, read_classes(out)], axis=2)
    assert abs(np.array(shown, int)[:, :33] - side_by_side).mean() < 4


def test_a_very_wide_overlay_is_scaled_for_players(tmp_path, out):
    write_frames(tmp_path / "wide", story(9, (4095, 17)))
    succeeds("run", "wide", "-o", out, "--model", "paper", *SHORT)
    with av.open(str(out / "overlay.mp4")) as container:
        assert next(container.decode(video=0)).width == 4096


def test_blind_pixels_come_with_advice(tmp_path, out):
    frames = np.full((9, 16, 16), 100, np.uint8)
    frames[3, :2, :5] = 255
    write_frames(tmp_path / "busy", frames)
    status, text, warning = bgseg("run", "busy", "-o", out, "--model", "paper", *SHORT)
    assert status == 0 and "paper model, golden engine" in text
    assert "10 of 256 pixels" in warning and "clear scene" in warning and "adaptive" in warning
    assert json.loads((out / "summary.json").read_text())["blind_pixels"] == 10


def test_a_shorter_run_leaves_nothing_of_the_longer(out):
    succeeds("run", "clip", "-o", out, *SHORT)
    succeeds("run", "clip", "-o", out, "--frames", 9, "--size", "20X18", *SHORT)
    assert np.shape(read_classes(out)) == (9, 18, 20)


@pytest.mark.parametrize("folder", ["clip", "clip/out", "clip/input"])
def test_results_may_go_among_the_input(tmp_path, folder):
    for _ in range(2):
        succeeds("run", "clip", "-o", folder, *SHORT)
        assert np.array_equal(read_classes(tmp_path / folder), classes_of(FRAMES))


def test_results_never_replace_the_input_or_the_model(out):
    succeeds("run", "clip", "-o", out, *SHORT)
    for source in ("classes", "overlay.mp4"):
        assert "would replace" in refused("run", out / source, "-o", out, *SHORT)
    model = ("--save-model", "new/summary.json")
    assert "would replace" in refused("run", "clip", "-o", "new", *model, *SHORT)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("clip", "training alone takes 32"),
        ("clip --set training_frames=16", "gives 16 frames"),
        ("clip --set training_frames=8 --set decimation=3", "takes 22"),
        ("clip.mkv --set training_frames=16", "gives 16 frames"),
        ("nowhere", "no file or folder"),
        ("clip --set training_frame=8", "did you mean training_frames"),
        ("clip --set engine=rtl", "no parameter 'engine'"),
        ("clip --set decimation=0", "from 1 to 255"),
        ("clip --set decimation", "NAME=VALUE"),
        ("clip --set decimation=1 --set decimation=2", "two values"),
        ("clip --size 8x8", "outside 16x16"),
        ("clip --size big", "320x240"),
        ("clip --frames 0", "--frames"),
        ("clip --fps nan", "--fps"),
        ("clip.mkv --stream 1", "no video stream 1"),
        ("clip --levels 9:3", "must rise"),
        ("clip --levels dark", "0:4095"),
        ("clip --write classes,movie", "not 'movie'"),
        ("clip -", "only input"),
        ("clip --lanes 1", "golden engine has no use"),
        ("clip --vcd a.vcd --cycles 1:2", "golden engine has no use"),
        ("clip --engine rtl --vcd a.vcd", "go together"),
        ("clip --config none.toml", "does not exist"),
        ("clip --load-model clip.mkv", "cannot load"),
        ("clip --save-model clip.mkv", "not a saved model"),
        ("clip --save-model none/model", "no folder"),
        ("clip --colour", "No such option"),
    ],
)
def test_bad_input_is_one_line_and_leaves_nothing(tmp_path, arguments, cause):
    write_video(tmp_path / "clip.mkv", FRAMES)
    before = contents(tmp_path)
    assert cause in refused("run", "-o", "out", *arguments.split())
    assert contents(tmp_path) == before


def test_config_as_notepad_saves_it(tmp_path, out):
    config = tmp_path / "a.toml"
    text = "# Café\r\ntraining_frames = 8\r\ndecimation = 9\r\n"
    config.write_bytes(text.encode("utf-8-sig"))
    summary = succeeds("run", "clip", "-o", out, "--config", config, "--set", "decimation=2")
    assert summary["parameters"].items() >= {"training_frames": 8, "decimation": 2}.items()
    config.write_bytes(text.encode("utf-16"))
    assert "save it as UTF-8" in refused("run", "clip", "-o", out, "--config", config)
    config.write_text("training_frames: 8")
    assert "line 1" in refused("run", "clip", "-o", out, "--config", config)


@pytest.mark.parametrize("model", FORMATS)
def test_a_saved_model_carries_on_with_a_short_clip(tmp_path, out, model):
    first = ("--frames", 12, "--model", model, *SHORT)
    succeeds("run", "clip", "-o", out, "--save-model", out / "model.npz", *first)
    write_frames(tmp_path / "rest", FRAMES[12:])
    resume = ("run", "rest", "-o", out, "--load-model", out / "model.npz")
    assert "--size 49x33" in refused(*resume, "--size", "32x32")
    assert succeeds(*resume)["model"] == model
    assert np.array_equal(read_classes(out), classes_of(FRAMES, model)[12:])


def test_a_misfit_last_frame_keeps_the_earlier_results(clip, out):
    command = ("run", "clip", "-o", out, "--save-model", out / "model", *SHORT)
    succeeds(*command)
    before = contents(out)
    write_frames(clip, [FRAMES[0][1:]], "016.png")
    assert "016.png" in refused(*command)
    assert contents(out) == before


@pytest.mark.parametrize("largest_file", [50, 1500])
def test_a_full_disk_keeps_the_earlier_results(out, largest_file):
    resource = pytest.importorskip("resource")
    succeeds("run", "clip", "-o", out, *SHORT)
    before = contents(out)
    done = subprocess.run(
        [*PROGRAM, "run", "clip", "-o", out, *SHORT],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file,) * 2),
    )
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1), done.stderr
    assert contents(out) == before


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_keeps_the_earlier_results(tmp_path, out, stop):
    succeeds("run", "clip", "-o", out, *SHORT)
    before = contents(out)
    write_video(tmp_path / "long.y4m", FRAMES * 100, codec="rawvideo")
    with subprocess.Popen(
        [*PROGRAM, "run", "long.y4m", "-o", out, "--size", "640x480"],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as process:
        while process.poll() is None and not any(out.glob(".bgseg/new/classes/*")):
            time.sleep(0.01)
        process.send_signal(stop)
        assert process.communicate()[1].strip() == b"bgseg: interrupted"
    assert process.returncode == 130
    assert contents(out) == before


def test_frames_are_not_kept(tmp_path):
    frame = np.zeros((480, 640), np.uint8)
    write_video(tmp_path / "long.mkv", [frame] * 240)
    tracemalloc.start()
    succeeds("run", "long.mkv", "-o", "out", "--model", "paper")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 120 * frame.nbytes


def test_a_name_that_the_output_cannot_spell_is_escaped(clip, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")  # As for a pipe on Windows.
    command = [*PROGRAM, "run", clip.rename("\u5927"), "-o", "out", *SHORT]
    assert subprocess.check_output(command).startswith(rb"\u5927: 16 frames")


def test_help_imports_nothing_heavy():
    code = "import atexit, sys; atexit.register(lambda: print(*sys.modules)); " + PROGRAM[-1]
    words = subprocess.check_output([sys.executable, "-c", code, "--help"], text=True).split()
    assert "evaluate" in words
    assert not {"numpy", "amaranth", "av", "PIL", "rich"} & set(words)


@pytest.mark.slow
def test_the_rtl_writes_the_same_classes(out):
    summary = succeeds("run", "clip", "-o", out, "--engine", "rtl", "--model", "paper", *SHORT)
    assert np.array_equal(read_classes(out), classes_of(FRAMES, "paper"))
    assert summary["cycles"] > 16 * 49 * 33
    assert 0 < summary["pixels_per_clock"] <= 1
