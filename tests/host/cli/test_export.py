import numpy as np
import pytest

from bgseg.host import Segmenter
from bgseg.host.driver import Driver
from bgseg.host.export import read_export
from bgseg.host.hardware import Hardware
from bgseg.host.links.simulated import SimulatedLink
from support.clips import story
from support.commands import bgseg, refused, succeeds
from support.exports import DEFAULT, PLAIN, VIP, exported


def test_the_default_is_the_adaptive_model_on_its_own_sdram():
    folder, summary = exported(*DEFAULT)
    assert (summary["model"], summary["video"], summary["memory_base"]) == ("adaptive", "vip", None)
    assert (summary["width"], summary["height"], summary["max_width"]) == (640, 480, 640)
    assert summary["parameters"].items() >= {"cell": 2, "binning": 2, "min_area": 64}.items()
    written = {p.relative_to(folder).as_posix() for p in folder.glob("[!.]*/**/*") if p.is_file()}
    written |= {path.name for path in folder.glob("*.*") if path.is_file()}
    assert written == set(summary["files"])
    assert written >= {"inc/bgseg_regs.h", "HAL/inc/bgseg.h", "HAL/src/bgseg.c", "bgseg_sw.tcl"}


def test_a_clock_that_some_familys_pins_cannot_meet_gets_a_warning(tmp_path):
    assert exported(*DEFAULT)[1]["warnings"] == []
    (warning,) = succeeds("export", "-o", tmp_path, *VIP, "--clock-mhz", 133)["warnings"]
    assert "133 MHz on Cyclone V;" in warning


def test_a_window_is_the_model_agent_or_else_as_small_as_it_can_be():
    windows = [(s["memory_base"], s["memory_bytes"]) for _, s in (exported(*VIP), exported(*PLAIN))]
    assert windows == [(0, 32 << 20), (0x80003000, 128 << 10)]


def test_it_needs_no_compiler_and_replaces_only_what_it_wrote(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setenv("CXX", "absent")
    (tmp_path / "notes.txt").write_text("mine")
    status, printed, _ = bgseg("export", "-o", tmp_path, *VIP)
    assert status == 0
    assert "model agent of door_sdram" in printed
    folder, summary = exported(*VIP)
    for path in summary["files"]:
        assert (tmp_path / path).read_bytes() == (folder / path).read_bytes()

    (tmp_path / "app/terminal.c").write_text("edited")
    assert "terminal.c is in the way" in refused("export", "-o", tmp_path, *VIP)
    assert (tmp_path / "app/terminal.c").read_text() == "edited"
    assert (tmp_path / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize(
    "name",
    [
        *(
            "",
            "2nd",
            "my core",
            "my-core",
            "a;b",
            "[exit]",
            "$x",
            "../up",
            "caf\xe9",
            "a\n",
            "a__b",
        ),
        *("_a", "a_", "x" * 33, "module", "logic", "io", "System", "aux", "BGSEG", "a_sdram"),
    ],
)
def test_a_name_that_some_tool_would_misread_is_refused(tmp_path, name):
    assert repr(name) in refused("export", "-o", tmp_path / "ip", "--name", name)
    assert not (tmp_path / "ip").exists()


@pytest.mark.parametrize(
    ("options", "says"),
    [
        ("--size 4096x2160 --set binning=1", "need 70778880 bytes"),
        ("--size 48x32 --set binning=4", "needs 64x64"),
        ("--model paper --set cell=8", "of the adaptive model"),
        ("--size 640x480 --max-width 320", "wider than"),
        ("--max-width 5000", "largest width"),
        ("--max-width 0", "largest width"),
        ("--chip DDR3", "IS42S16160G-7"),
        ("--chip IS42S16160G-7 --memory-width 32", "16 bits wide"),
        ("--clock-mhz 200", "cannot run at 200"),
        ("--video hdmi", "vip"),
        ("--matrix bt709", "--pixels ycbcr422"),
        ("--memory axi", "--memory-base"),
        ("--memory axi --memory-base 0 --chip IS42S16160G-7", "drop --chip"),
        ("--set zones=0,0,640,479", "not inside the frame"),
        ("--memory-base 0x1000", "--memory avalon"),
        ("--memory avalon --memory-bytes 8M", "--memory-base"),
        ("--memory avalon --memory-base 0x1234", "page"),
        ("--memory avalon --memory-base 0xFFFFF000", "32 address bits"),
        ("--memory avalon --memory-base high", "0x2000000"),
        ("--memory avalon --memory-base 0 --memory-bytes 256K", "need 614400 bytes"),
        ("--memory avalon --memory-base 0 --memory-bytes 256K --set cell=8", "need 311296 bytes"),
    ],
)
def test_bad_options_are_refused(tmp_path, options, says):
    assert says in refused("export", "-o", tmp_path / "ip", *options.split())
    assert not (tmp_path / "ip").exists()


@pytest.mark.slow
@pytest.mark.filterwarnings("error")
def test_the_parameters_reported_give_a_segmenter_the_classes_of_the_hardware(tmp_path):
    values = "training_frames=8", "fps=60", "binning=2", "ignore_zones=[[0,0],[40,0],[0,30]]"
    options = (word for value in values for word in ("--set", value))
    summary = succeeds("export", "-o", tmp_path, "--size", "64x48", *options)
    config = read_export(tmp_path).core
    link = SimulatedLink("adaptive", Hardware(), **config.parameters.fixed)
    with Driver(link, config.parameters, config.size) as core:
        core.set_zones(config.zones)
        segmenter = Segmenter(summary["model"], **summary["parameters"])
        for frame in story(size=config.size):
            classes = core.process(frame).classes
            assert np.array_equal(segmenter.process(frame).classes, classes)
    assert classes.any()


@pytest.mark.slow
def test_a_raised_hold_gets_a_warning(tmp_path):
    summary = succeeds("export", "-o", tmp_path, "--size", "32x16", "--set", "hold_frames=100")
    assert "from 100 to 1500" in summary["warnings"][0]


@pytest.mark.slow
def test_parameters_reach_the_hardware_and_the_application(tmp_path):
    succeeds("export", "-o", tmp_path, *VIP, "--set", "min_area=77")
    assert ".min_area = 77," in (tmp_path / "app/bgseg_config.h").read_text()
    assert (tmp_path / "hdl/door.v").read_text() != (exported(*VIP)[0] / "hdl/door.v").read_text()
