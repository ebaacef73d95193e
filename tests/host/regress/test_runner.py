"""Clips in pieces, on any workers."""

import pickle
import shlex
import shutil
import socket
import sys
from concurrent.futures import Future
from pathlib import Path

import pytest

from bgseg.golden import paper
from bgseg.host.media import pictures
from bgseg.host.regress import clips, cluster
from bgseg.host.regress.checker import Outcome
from bgseg.host.regress.runner import run_cases
from bgseg.host.regress.simulated import check
from bgseg.host.regress.suite import HARDWARE, cases_of
from bgseg.host.support.workers import Workers
from bgseg.spec.frames import Size
from bgseg.spec.models import FORMATS
from support.clips import story, write_frames
from support.commands import bgseg, refused, succeeds, verdict

PAPER = ("--model", "paper", "--set", "training_frames=8")
LIAR = """
from bgseg.golden.paper import Comparator

def lying(self, pixels, honest=Comparator.classify):
    classes = honest(self, pixels)
    classes[5, 7] ^= 3 * int(pixels[0, 0] == 0)
    return classes

Comparator.classify = lying
"""


@pytest.fixture(autouse=True)
def short_pieces(tmp_path, monkeypatch):
    monkeypatch.setattr(clips, "PIECE_FRAMES", (5, 5))
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def clip():
    """Five pieces, of which the first is all training. Frames 18 and 21 are marked."""
    frames = story(23, (45, 19))
    frames[17][0, 0] = frames[20][0, 0] = 0
    return write_frames(Path("clip"), frames)


@pytest.fixture
def liar(tmp_path, monkeypatch):
    """The golden model is wrong on marked frames, here and in any process that starts."""
    monkeypatch.setattr(paper.Comparator, "classify", paper.Comparator.classify)
    exec(LIAR, {})
    (tmp_path / "sitecustomize.py").write_text(LIAR)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))


@pytest.fixture
def dask():
    from distributed import LocalCluster

    loopback = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=1, threads_per_worker=2, processes=False, **loopback) as local:
        yield local


@pytest.mark.parametrize("model", FORMATS)
def test_each_piece_passes_by_itself_without_the_clip(clip, model):
    (case,) = cases_of(model, [clip], {"training_frames": 8, "decimation": 2}, HARDWARE[0])
    whole, pieces = check(case), pickle.dumps(list(clips.pieces(case)))
    shutil.rmtree(clip)
    outcomes = list(map(check, pickle.loads(pieces)))
    assert [(o.frames, o.mismatch) for o in outcomes] == [(5, None)] * 4 + [(3, None)]
    assert sum(o.classified_frames for o in outcomes) == whole.classified_frames > 0


def test_a_clip_is_one_case(clip):
    (case,) = succeeds("regress", clip, *PAPER)["cases"]
    assert (case["frames"], case["classified_frames"], case["mismatches"]) == (23, 15, 0)


def test_a_clip_is_read_once_and_only_just_ahead_of_the_workers(clip, monkeypatch):
    (case,) = cases_of("paper", [clip])
    read, seen, honest = [], [], pictures.read_samples
    monkeypatch.setattr(pictures, "read_samples", lambda *a: read.append(a) or honest(*a))
    done = Future()
    done.set_result([(Outcome(), 0)])
    run_cases([case], Workers(lambda _: done, backlog=2), lambda _: seen.append(len(read) - 1))
    assert seen == [10, 15, 20, 23, 23]  # One more read finds the size.


def test_small_scripts_of_one_design_go_to_one_worker():
    def tasks(**options):
        cases, sizes = list(cases_of("paper", **options)), []

        def submit(task):
            sizes.append(len(pickle.loads(pickle.dumps(task)).args[0]))
            (done := Future()).set_result([(Outcome(), 0)] * sizes[-1])
            return done

        run_cases(cases, Workers(submit, backlog=3), lambda _: None)
        assert sum(sizes) == len(cases)
        return sizes

    assert len(tasks()) == len(HARDWARE)
    assert set(tasks(size=Size(640, 480))) == {1}


def test_any_workers_find_the_same_first_mismatch(clip, liar, dask):
    (clip / "022.png").write_bytes(b"Damage that only those who read ahead will come to.")
    alone, *shared = (
        verdict("regress", clip, *PAPER, *workers)
        for workers in (["--jobs", 1], ["--jobs", 2], ["--scheduler", dask.scheduler_address])
    )
    (case,) = alone["cases"]
    assert (case["frames"], case["first_mismatch"]["frame"], case["mismatches"]) == (18, 18, 1)
    assert shared == [alone, alone]


def test_damage_with_no_mismatch_before_it_is_an_error(clip):
    (clip / "022.png").write_bytes(b"damage")
    assert "022.png" in refused("regress", clip, *PAPER)


def test_a_late_mismatch_is_reproduced_from_its_piece_alone(clip, liar):
    (case,) = verdict("regress", clip, *PAPER, "--seed", 3)["cases"]
    first, again = case["first_mismatch"], shlex.split(case["reproduce"])[1:]
    evidence = Path("out/regress/waveform.vcd").read_text()
    assert f"b{first['cycle']:064b} " in evidence

    (span,) = (f"{start}:{end}" for start, end in case["waveform_cycles"])
    for options in ([], ["--vcd", "w.vcd", "--cycles", span]):
        (repeated,) = verdict(*again, *options)["cases"]
        assert (repeated["first_mismatch"], repeated["frames"]) == (first, 3)
    assert Path("w.vcd").read_text() == evidence


def test_a_cluster_with_other_source_code_is_refused(clip, dask, monkeypatch):
    digests = iter(["ours", "theirs"])
    monkeypatch.setattr(cluster, "_source_digest", lambda: next(digests))
    assert "this same bgseg" in refused("regress", clip, "--scheduler", dask.scheduler_address)


def test_a_cluster_that_is_not_there_is_explained(clip, dask, monkeypatch):
    command = "regress", clip, "--scheduler"
    dask.scale(0)
    dask.sync(dask._correct_state)
    monkeypatch.setattr(cluster, "PATIENCE", 2)
    assert "no workers" in refused(*command, dask.scheduler_address)
    monkeypatch.setattr(cluster, "PATIENCE", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        assert "no Dask scheduler" in refused(*command, f"127.0.0.1:{deaf.getsockname()[1]}")
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "distributed", None)
        assert "bgseg[cluster]" in refused(*command, dask.scheduler_address)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--jobs 0", "not in the range"),
        ("--jobs 2 --engine board --port none", "--jobs would be ignored"),
        ("--scheduler x --engine board --port none", "--scheduler would be ignored"),
        ("--first-frame 2 --engine board --port none", "--first-frame would be ignored"),
        ("--jobs 2 --vcd w.vcd --cycles 1:2", "--jobs would be ignored"),
        ("--jobs 2 --scheduler x", "--jobs would be ignored"),
        ("--scheduler ''", "is empty"),
        ("--first-frame 24", "stops at frame 23"),
        ("--first-frame 9 --frames 8", "stops at frame 8"),
    ],
)
def test_bad_options(clip, options, message):
    assert message in refused("regress", clip, *shlex.split(options))


def test_a_first_frame_needs_a_clip():
    assert "without a clip" in bgseg("regress", "--first-frame", 2)[2]
