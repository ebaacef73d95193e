"""`export` and `build` refuse more than `max_fps`. tests/hdl/test_capacity.py checks the figure."""

import pytest

from bgseg.export.description import describe
from bgseg.host import build, export
from support.commands import refused, succeeds


@pytest.fixture(autouse=True)
def only_plans(monkeypatch):
    """The files take seconds to write."""

    def export_core(choices, _):
        plan = export.plan_export(choices)
        return describe(plan) | {"warnings": list(export._warnings(plan, None))}

    def build_system(board, choices, *_, **__):
        design = build.design_for(board, choices)
        summary = {"max_fps": design.system.capacity.max_fps, "failure": None}
        return summary | {"warnings": list(build._warnings(design))}

    monkeypatch.setattr(export, "export_core", export_core)
    monkeypatch.setattr(build, "build_system", build_system)


@pytest.mark.parametrize(
    ("command", "named"),
    [
        ("export --size 1920x1080", "--lanes 2, or --clock-mhz 133"),
        ("export --size 1920x1080 --model paper", "--memory axi"),
        ("export --size 1280x720 --set binning=1 --memory avalon", "--set binning=2"),
        ("export --size 3840x2160", "--chip 2x"),
        ("export --size 3840x2160 --set binning=1 --memory axi --memory-base 0", "--lanes 8"),
        ("build de10-lite --size 1920x1080", "--clock-mhz 133"),
        ("build ulx3s --size 1920x1080", "--clock-mhz 133"),
        ("build de0-cv --set binning=1", "--set cell=8"),
    ],
)
def test_each_cure_for_too_high_an_fps_works(command, named):
    command += " -o unused --set fps=60"
    message = refused(*command.split())
    assert named in message
    *cures, _ = message.partition("; use ")[2].replace("ADDRESS", "0").split(", or ")
    for cure in cures:
        kept = command.replace("--set binning=1", "") if "binning" in cure else command
        assert succeeds(*kept.split(), *cure.split())["max_fps"] >= 60


@pytest.mark.parametrize("command", ["export", "build de10-lite"])
def test_the_reported_figure_is_the_limit(command, tmp_path):
    words = *command.split(), "-o", "unused"
    most = succeeds(*words)["max_fps"]
    succeeds(*words, "--set", f"fps={most}")
    (tmp_path / "site.toml").write_text(f"fps = {most + 0.01}")
    assert f"{most} frames/s" in refused(*words, "--config", tmp_path / "site.toml")


def test_an_fps_that_nobody_asked_for_gets_only_a_warning():
    summary = succeeds("export", "-o", "unused", "--size", "1920x1080", "--model", "paper")
    assert "not 25; use --set binning=2" in summary["warnings"][0]


def test_an_fps_that_a_boards_camera_cannot_give_gets_a_warning():
    summary = succeeds("build", "de10-lite", "-o", "unused", "--set", "fps=60")
    assert "give 31.26 frames/s" in summary["warnings"][0]
