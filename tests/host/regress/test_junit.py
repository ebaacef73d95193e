import json
import os
from xml.etree import ElementTree

import pytest

from bgseg.host.regress.junit import write_junit
from support.clips import contents, story, write_frames
from support.commands import bgseg, refused, verdict
from support.disk import full_disk

PAPER = ("--model", "paper", "--set", "training_frames=8")


@pytest.fixture
def clip(tmp_path):
    return write_frames(tmp_path / "clip", story(10))


def test_passes_and_failures_are_reported_and_names_stay_text(clip, tmp_path):
    awkward = write_frames(tmp_path / ('<a b="&">]]>é\n\x1b' + os.fsdecode(b"\xff")), story(2))
    path = tmp_path / "new folder/r.xml"
    report = verdict("regress", clip, awkward, *PAPER, "--junit", path)
    (suite,) = ElementTree.parse(path).getroot()
    assert (suite.get("tests"), suite.get("failures")) == ("2", "1")
    good, bad = suite
    assert (good.get("name"), good.find("failure")) == ("paper/clip", None)
    assert bad.get("name") == 'paper/<a b="&">]]>é\n\\x1b\\udcff'
    assert bad.find("failure").get("message") == report["cases"][1]["failure"]


def test_skipped_cases_are_listed(tmp_path):
    write_junit(tmp_path / "r.xml", [], [], {"paper/scene": "it needs the simulator"})
    (suite,) = ElementTree.parse(tmp_path / "r.xml").getroot()
    assert (suite.get("tests"), suite.get("skipped")) == ("1", "1")
    assert suite.find("testcase/skipped").get("message") == "it needs the simulator"


def test_a_bad_destination_is_refused_before_the_work(clip, monkeypatch):
    monkeypatch.delattr("bgseg.host.regress.runner.run_cases")
    assert "ends in .xml" in refused("regress", clip, "--junit", clip / "001.png")
    assert "cannot write" in refused("regress", clip, "--junit", clip / "001.png/r.xml")


def test_a_full_disk_spares_the_last_report_and_the_verdict_is_still_given(clip, tmp_path):
    command = "regress", clip, *PAPER, "--junit", tmp_path / "r.xml", "--json"
    assert bgseg(*command)[0] == 0
    before = contents(tmp_path)
    with full_disk(100):
        status, out, err = bgseg(*command)
    assert (status, json.loads(out)["passed"], err.count("\n")) == (2, True, 1)
    assert contents(tmp_path) == before
