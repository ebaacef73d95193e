"""The RISC-V CPU's RTL and firmware: their speed, and their sharing of the serial port."""

from types import SimpleNamespace

import numpy as np
import pytest

from bgseg.boards.board import load_board
from bgseg.boards.intel.top import IntelTop
from bgseg.boards.simulation import board_verilog, clock_periods
from bgseg.hdl.system import Sensor
from bgseg.host import Segmenter, build
from bgseg.host.media.colour import to_ycbcr422
from bgseg.sim.board import SimulatedBoard
from bgseg.spec.frames import Size
from support.cable import Cable
from support.clips import write_frames
from support.commands import succeeds
from support.whole_board import BAG, SIZE, VALUES, bag_frames, command, use_sensor

pytestmark = pytest.mark.slow


def crowd(size):
    """Training, then 192 blobs. The first eight stay still, and the rest jitter."""
    random = np.random.default_rng(1)
    for number in range(20):
        pixels = np.full(size.shape, 50, np.uint8) + random.integers(0, 3, size.shape, np.uint8)
        for index in range(192 * (number > 8)):
            dy, dx, height, width = random.integers(0, 4, 4) if index >= 8 else (0, 0, 4, 4)
            y, x = np.multiply(divmod(index, 16), 20) + np.array([dy, dx])
            pixels[y : y + 10 + height, x : x + 10 + width] = 250
        yield pixels


@pytest.mark.exhaustive
def test_it_equals_golden_with_a_full_queue_of_blobs_at_the_cameras_own_rate(tmp_path):
    """With the core at 50 MHz the CPU's clock is 48, and its bus is at its slowest."""
    size = Size(320, 240)
    clip = write_frames(tmp_path / "clip", crowd(size))
    options = ("--cpu", "riscv", "--clock-mhz", 50, "--simulate", clip)
    summary = succeeds(*command("de0-nano", tmp_path, *options, size=size, unattended_seconds=1))
    result = summary["simulation"]
    assert result["passed"]
    assert result["seconds"] < 24 / 31, "the camera was slowed"
    assert "warning: frames with too many blobs: 8" in result["serial"]


@pytest.mark.exhaustive
def test_a_bare_board_passes_its_self_check_though_the_tracker_holds_the_mover(
    tmp_path, monkeypatch
):
    size = Size(320, 240)
    use_sensor(monkeypatch, Sensor(size, total=Size(330, 250)))
    options = ("--cpu", "riscv", "--simulate")
    summary = succeeds(*command("de0-nano", tmp_path, *options, size=size, unattended_seconds=30))
    assert "passed" in summary["simulation"]["leds"]


class OnCable:
    """A whole board, with as much of a bench's interface as a `Cable` uses."""

    def __init__(self, board, config):
        self._board, self.config, self._heard = board, config, len(board.serial)

    def set_clock(self, *_):
        pass

    def serial_port(self, *_):
        return SimpleNamespace(send=self._send, receive=self._receive, pending=0)

    def run(self, clocks):
        self._board.wait(clocks / self.config.clock_mhz / 1e6)

    def _send(self, data):
        self._board.receive(data)
        self.run(10 * len(data) * self.config.clocks_per_bit)

    def _receive(self):
        said, self._heard = self._board.serial[self._heard :], len(self._board.serial)
        return said


def test_a_pc_takes_the_port_in_the_middle_of_an_alarm_and_gives_it_back(monkeypatch):
    use_sensor(monkeypatch)
    choices = build.Choices("paper", VALUES, SIZE, cpu="riscv", baud=3_000_000)
    design = build.design_for(load_board("de0-nano"), choices)
    verilog = board_verilog(design, IntelTop(design).verilog())
    board = SimulatedBoard(verilog, clock_periods(design), design.system, camera=True, screen=False)

    def watch_until_alarm():
        board.settle_camera()
        board.serial = b""
        for frame in bag_frames():
            board.film(np.pad(to_ycbcr422(frame), ((4, 4), (4, 4), (0, 0))))
            for _ in range(10):
                board.wait(1e-4)
                if b"ALARM" in board.serial:
                    return
        raise AssertionError(board.serial)

    watch_until_alarm()
    assert not board.serial.endswith(b"\n")
    with (
        Cable(OnCable(board, design.system)) as cable,
        Segmenter("paper", engine="board", hardware=cable.board, training_frames=8) as hardware,
        Segmenter("paper", training_frames=8) as golden,
    ):
        for frame in bag_frames(13)[:, 8:24, 12:28, 0]:
            assert np.array_equal(hardware.process(frame).classes, golden.process(frame).classes)
    board.wait(0.01)  # For the camera's reset.
    assert "alarm_or_host" not in board.leds

    watch_until_alarm()
    board.wait(0.001)
    assert board.serial.endswith(f" at {BAG}\r\n".encode())
    assert "alarm_or_host" in board.leds
