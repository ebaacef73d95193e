"""Each way in which a simulation fails, shown by a stand-in for the board."""

from types import SimpleNamespace

import pytest

from bgseg.boards.board import load_board
from bgseg.host.build import Choices, design_for
from bgseg.host.simulate import Scenario, simulate, simulation
from support.whole_board import SIZE

READY, ALARM = "bgseg: ready", "frame 2: ALARM: unattended object 1 at [1, 2, 3, 4]"


@pytest.fixture(scope="module")
def design():
    return design_for(load_board("de0-nano"), Choices("paper", size=SIZE, cpu="riscv"))


@pytest.mark.parametrize(
    ("fault", "failure"),
    [
        ({}, None),
        ({"starved": True}, "the display starved"),
        ({"leds": ["lost"]}, "the camera lost a frame"),
        ({"leds": ["failed"]}, "the self-check failed"),
        ({"crcs": [7, 9]}, "the classes of frame 2 are not golden's"),
        ({"crcs": [7]}, "only 1 of the 2 frames"),
        ({"lines": [READY]}, "says 'nothing more'"),
        ({"lines": [READY, ALARM, ALARM]}, "and golden 'nothing more'"),
        ({"lines": [READY, ALARM.replace("frame 2", "frame 1")]}, "says 'frame 1"),
        ({"lines": [READY, READY, ALARM]}, "started again"),
        ({"lines": [READY, "warning: frames missed by the CPU: 1", ALARM]}, "missed by the CPU"),
    ],
)
def test_only_a_board_that_does_as_golden_passes(design, tmp_path, monkeypatch, fault, failure):
    sound = {"starved": False, "leds": [], "crcs": [7, 8], "lines": [READY, ALARM]}
    board = SimpleNamespace(**sound | fault, seconds=1.0, wait=lambda _: None)
    board.serial = "".join(f"{line}\r\n" for line in board.lines).encode()
    monkeypatch.setattr(simulation, "SimulatedBoard", lambda *_, **__: board)
    result = simulate(design, "", Scenario(None, [7, 8], [ALARM]), tmp_path)
    assert result["passed"] == (failure is None)
    assert (failure or "") in (result["failure"] or "")
