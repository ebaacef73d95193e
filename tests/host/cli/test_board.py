"""`--engine board`, through a pseudo-terminal, against the simulated system."""

import json

import numpy as np
import pytest

from bgseg.hdl.sdram.chips import CHIPS
from bgseg.host.links import serial_line
from bgseg.spec.frames import Size
from bgseg.spec.parameters import Parameters
from support.cable import Cable
from support.clips import contents, read_classes, story, write_frames
from support.commands import bgseg, refused, succeeds
from support.system import SystemBench, system_config

BRIEF = ("--set", "training_frames=8")


@pytest.fixture
def clip(tmp_path):
    return write_frames(tmp_path / "clip", story(11, (32, 24)))


def test_run_writes_what_the_golden_engine_does(cable, clip, tmp_path):
    options = ("run", clip, "--model", "paper", *BRIEF, "--set", "min_area=4")
    succeeds(*options, "-o", tmp_path / "golden")
    status, out, err = bgseg(*options, "-o", tmp_path / "board", *cable.options, "--json")
    assert status == 0
    assert "11 frames will take about" in err
    assert json.loads(out)["hardware"]["port"] == cable.board.port
    golden, board = (tmp_path / name for name in ("golden", "board"))
    assert np.array_equal(read_classes(golden), read_classes(board))
    assert np.any(read_classes(board))
    assert (golden / "objects.jsonl").read_text() == (board / "objects.jsonl").read_text()


def test_regress_with_no_input_tests_the_sdram_and_the_pattern_and_lists_the_rest(cable):
    report = succeeds("regress", *cable.options, *BRIEF)
    cases = {case["name"]: (case["frames"], case["mismatches"]) for case in report["cases"]}
    assert cases == {"paper/sdram": (10, 0), "paper/pattern": (8 + 74, 0)}
    reasons = {case["name"]: case["reason"] for case in report["skipped"]}
    assert "needs the simulator" in reasons["paper/1x-sdram16/faults"]
    assert "built with the paper model" in reasons["adaptive/1x-sdram16/scene"]


def test_regress_on_clips_says_how_long_and_skips_what_is_too_wide(cable, clip, tmp_path):
    wide = write_frames(tmp_path / "wide", story(9, (80, 16)))
    status, out, err = bgseg("regress", clip, wide, "--model", "paper", *BRIEF, *cable.options)
    assert status == 0
    assert "paper/clip: 11 frames will take about" in err
    assert "up to 64 wide; use --size:\n  paper/wide\nok     paper/clip: 11 frames" in out


@pytest.mark.parametrize(
    ("faults", "diagnosis"),
    [
        ({"dq_low": 1 << 3 | 1 << 12}, "bad SDRAM pin DQ3, DQ12;"),
        ({"a_low": 1 << 3 | 1 << 12}, "bad SDRAM pin A3, A12;"),
        ({"dq_low": 0xFF00}, "bad SDRAM pin DQM1;"),
        ({"dq_low": 0xFFFF}, "does not answer"),
        ({"dq_late": 1}, "16 of 16 data pins: the SDRAM's clock phase"),
        ({"dq_flaky": 1 << 5}, "1 of 16 data pins: the SDRAM's clock phase"),
        ({"dq_slow": 1 << 5}, "bursts are not: the SDRAM's clock phase"),
    ],
)
def test_the_sdram_test_tells_a_bad_pin_from_a_wrong_phase(board, faults, diagnosis):
    for fault, mask in faults.items():
        board.poke(fault, mask)
    with Cable(board) as cable:
        status, out, _ = bgseg("regress", *cable.options, "--case", "paper/sdram")
    assert status == 1
    assert diagnosis in out


@pytest.mark.slow
@pytest.mark.exhaustive
def test_the_sdram_test_on_32_data_pins_at_the_default_clock_and_baud(monkeypatch):
    for name in ("PATIENCE", "GREETING_PATIENCE"):  # A full packet is over a million clocks.
        monkeypatch.setattr(serial_line, name, 300)
    config = system_config(Parameters("paper"), Size(32, 16), CHIPS["2xIS42S16320D-7"], vga=False)
    board = SystemBench(config)
    with Cable(board) as cable:
        options = ("regress", "--engine", "board", "--port", cable.board.port)
        assert succeeds(*options)["passed"]
        with cable.lock:
            board.poke("dq_low", 1 << 29)
        assert "bad SDRAM pin DQ29;" in bgseg(*options, "--case", "paper/sdram")[1]


def test_a_fault_fails_the_pattern_and_a_clip_with_evidence(board, clip, tmp_path):
    board.poke("dq_slow", 1 << 5)
    with Cable(board) as cable:
        options = (*cable.options, *BRIEF, "--model", "paper", "-o", tmp_path / "out", "--json")
        runs = bgseg("regress", "--case", "pattern", *options), bgseg("regress", clip, *options)
    assert [status for status, *_ in runs] == [1, 1]
    (pattern,), (played,) = (json.loads(out)["cases"] for _, out, _ in runs)
    assert pattern["first_mismatch"]["what"] == "last_frame_crc"
    assert played["evidence"] == [str(tmp_path / "out/difference.png")]
    assert f"--engine board --port {cable.board.port}" in played["reproduce"]


def test_a_pulled_cable_ends_a_run_with_one_line_and_spares_the_old_results(cable, clip, tmp_path):
    options = ("run", clip, "--model", "paper", *BRIEF, "-o", tmp_path / "out")
    succeeds(*options)
    before, passed = contents(tmp_path / "out"), []

    def pull(data, towards_board):
        passed.extend(data)
        if len(passed) > 5000:
            cable.unplug()
        return data

    cable.spoil = pull
    status, _, err = bgseg(*options, *cable.options)
    assert status == 2
    assert "plug it in and start again" in err.splitlines()[-1]
    assert contents(tmp_path / "out") == before


def test_a_board_that_cannot_do_it_says_why(cable, clip, tmp_path, monkeypatch):
    assert "use --model paper" in refused("run", clip, "-o", tmp_path / "out", *cable.options)
    assert "use --model paper" in refused("regress", "--model", "adaptive", *cable.options)
    assert "use --size" in refused("regress", clip, "--size", "80x16", *cable.options)
    monkeypatch.setattr(serial_line, "GREETING_PATIENCE", 0.2)
    cable.spoil = lambda data, towards_board: b""
    assert "no board answers" in refused("regress", *cable.options)


def test_options_that_make_no_sense_are_refused(tmp_path):
    (file := tmp_path / "notes.txt").write_text("keep")
    board = ("regress", "--engine", "board", "--port", file)
    assert "add --port" in refused("regress", "--engine", "board")
    assert "add --engine board" in refused("regress", "--baud", 9600)
    assert "as it was built" in refused(*board, "--lanes", 2)
    assert "drop --size" in refused(*board, "--size", "32x32")
    assert "baud rate must be" in refused(*board, "--baud", 0)
    assert "cannot open the serial port" in refused(*board)
    assert "cannot open the serial port" in refused(*board[:-1], tmp_path / "missing")
    assert file.read_text() == "keep"
