"""A full disk or Ctrl-C leaves every result as it was."""

from pathlib import Path

import pytest

from bgseg.golden import paper
from bgseg.host.links.simulated import SimulatedLink
from support.clips import contents, story, write_frames
from support.commands import bgseg, refused, succeeds, verdict
from support.disk import full_disk

PAPER = "--model paper --set training_frames=8"
TRACED = (
    f"run clip -o out {PAPER} --engine rtl --save-model model --vcd w.vcd --cycles 0:20",
    f"regress clip {PAPER} --junit r.xml --vcd w.vcd --cycles 0:20",
)


@pytest.fixture(autouse=True)
def clip(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_frames(Path("clip/input"), story(10))
    write_frames(Path("clip/groundtruth"), [frame * 0 for frame in story(10)])


@pytest.mark.parametrize(
    "command", [*TRACED, f"run clip -o out {PAPER}", f"evaluate clip -o out {PAPER}"]
)
def test_a_full_disk(tmp_path, command):
    succeeds(*command.split())
    before = contents(tmp_path)
    with full_disk(600):
        assert "free space" in refused(*command.split())
    assert contents(tmp_path) == before


@pytest.mark.parametrize("command", TRACED)
def test_ctrl_c(tmp_path, monkeypatch, command):
    def interrupt(*_):
        raise KeyboardInterrupt

    before = contents(tmp_path)
    monkeypatch.setattr(SimulatedLink, "receive", interrupt)
    assert bgseg(*command.split())[0] == 130
    assert contents(tmp_path) == before


def test_a_mismatch_is_reported_even_with_no_room_for_its_evidence(tmp_path, monkeypatch):
    honest, command = paper.Comparator.classify, f"regress clip {PAPER}".split()
    monkeypatch.setattr(paper.Comparator, "classify", lambda *given: honest(*given) ^ 1)
    verdict(*command)
    before = contents(tmp_path)
    with full_disk(50_000):  # Room for the picture, and the start of the waveform.
        report = verdict(*command)
    (case,), (warning,) = report["cases"], report["warnings"]
    assert (case["first_mismatch"]["frame"], case["evidence"]) == (9, [])
    assert "no evidence" in warning
    assert contents(tmp_path) == before
