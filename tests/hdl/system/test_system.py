"""The whole system at its pins, on unrelated clocks, against the golden model."""

import json
from dataclasses import replace
from itertools import islice, product, repeat

import numpy as np
import pytest

from bgseg.boards.board import load_board
from bgseg.firmware.sources import sources
from bgseg.golden import output, pattern
from bgseg.golden.core import Core
from bgseg.hdl.config import VGA
from bgseg.hdl.system import Sensor
from bgseg.hdl.system.camera.ov7670 import _settings
from bgseg.host.demo.scene import Scene
from bgseg.host.hardware import FPGA_CLOCK_MHZ
from bgseg.sim.ov7670 import COM7, COM8, HREF
from bgseg.spec.parameters import Parameters
from bgseg.spec.pattern import Script
from bgseg.spec.registers import ADDRESS_BITS, REGISTERS
from bgseg.spec.system import CPU_REGISTERS
from support.cpu import Cpu
from support.marks import exhaustive
from support.programs import compile_program
from support.screen import assert_alike, expected_screen, screen
from support.surveillance import alarm_lines, golden_alarms
from support.system import (
    Camera,
    SystemBench,
    small_config,
    system_config,
)

VERDICTS = {"passed", "failed"}


def verdict(board):
    board.wait_for(lambda: board.leds & VERDICTS, 30)
    return board.leds & VERDICTS


class Live:
    """A board with a camera, beside a golden core that gets the frames that the board's gets."""

    def __init__(self, config=None):
        self.board = board = SystemBench(config)
        self.camera, core = Camera(board), board.config.core
        self.golden = Core(core.parameters, core.size)
        self._random = np.random.default_rng(3)
        self.scene = iter(Scene(core.size, frames=30, seed=1, empty_frames=8, colour=True))
        self.start()

    def start(self):
        """Up to the first frame that reaches the core."""
        board, camera = self.board, self.camera
        board.wait_for(lambda: camera.registers[COM8] == 0xE7, 20)
        self.golden.retrain()
        self.damaged = board.register("damaged_frames")
        before, picture = board.register("frames"), next(self.scene)
        for unused in range(30):
            self.film(picture)
            if board.register("frames") != before or board.register("status")["busy"]:
                self.unused_frames, self.result = unused, self.golden.process(picture)
                return self.check()
        raise AssertionError("no frame reaches the core")

    def film(self, picture, **faults):
        """`picture` goes where the system should look, with noise all round."""
        sensor, (rows, columns, _) = self.board.config.sensor.size, picture.shape
        seen = self._random.integers(0, 256, (*sensor.shape, 2), np.uint8)
        top, left = (sensor.height - rows) // 2, (sensor.width - columns) // 4 * 2
        seen[top : top + rows, left : left + columns] = self.picture = picture
        self.camera.film(seen, **faults)

    def play(self, count):
        """Frames with no pause between them."""
        for picture in islice(self.scene, count):
            self.film(picture)
            self.result = self.golden.process(picture)
        self.check()

    def check(self):
        board, saved = self.board, self.golden.snapshot()
        board.wait_for(lambda: not board.register("status")["busy"], 10, step=10)
        assert board.register("damaged_frames") == self.damaged
        assert board.register("last_frame")["pass"] == self.result.pass_
        assert board.register("last_frame_crc") == output.crc(self.result.classes, 1)
        layout = self.golden.format
        words = layout.layout(saved.state["trained"]).to_bytes(saved.words, 1)
        starts = board.config.store.bytes // 2, board.config.chip.bytes // 2
        stored = board.memory_bytes(starts[board.register("status")["buffer"]], len(words))
        assert np.array_equal(stored, words)


def test_its_simulator_settles_in_one_pass():
    assert SystemBench().settles_in_one_pass


def test_a_bare_board_passes_its_self_check_and_the_button_runs_it_again():
    board = SystemBench()
    assert verdict(board) == {"passed"}
    assert board.leds == {"passed", "trained", "foreground"}
    before = board.register("frames")
    board.run(20 * board.frame_clocks)
    assert board.register("frames") == before + 20
    assert "heartbeat" in board.leds

    board.press_button()
    assert not board.leds & {*VERDICTS, "trained"}
    assert verdict(board) == {"passed"}


@pytest.mark.parametrize(
    ("fault", "mask"), [("dq_low", 1 << 0), ("dq_low", 1 << 9), ("a_low", 1 << 4), ("dq_late", 1)]
)
def test_the_self_check_fails_with_a_fault_at_the_sdram(fault, mask):
    board = SystemBench()
    board.poke(fault, mask)
    assert verdict(board) == {"failed"}


@pytest.mark.parametrize(("name", "value"), [("min_area", 33), ("command", 1)])
def test_there_is_no_verdict_if_the_cpu_has_interfered(name, value):
    board = SystemBench()
    board.wait_for(lambda: board.register("frames") == 3, 10)
    board.write(REGISTERS[name].address, value)
    board.run(52 * board.frame_clocks)
    assert "foreground" in board.leds
    assert not board.leds & VERDICTS


@pytest.mark.parametrize("model", ["paper", exhaustive("adaptive")])
def test_the_firmware_prints_the_alarm_for_the_parcel_on_a_bare_board(tmp_path, model):
    board = SystemBench(None if model == "paper" else small_config(model))
    config, core = board.config, board.config.core
    length = 8 + config.pattern_steps
    clear = 8 if model == "paper" else 7  # The paper's model is trained a frame later.
    frames = [pattern.frame(core.size, n, max(n - clear, 0)) for n in range(length)]
    with Cpu(compile_program(sources(core.parameters, core.size), tmp_path), board) as cpu:
        while board.register("frames") < length + 2:
            cpu.run(board.frame_clocks)
        lines = cpu.uart.lines

    (alarm,) = alarm_lines(lines)
    script = Script.of(core.size)
    (x0, *_, x1), (y0, *_, y1) = script.parcel_columns, script.parcel_rows
    assert " unattended " in alarm
    assert json.loads(alarm.partition(" at ")[2]) == pytest.approx([x0, y0, x1, y1], abs=2)
    assert [alarm] == list(golden_alarms(core.parameters, frames))
    assert not [line for line in lines if "warning" in line or "error" in line]
    assert lines[-1].endswith("training"), "the pattern should have started again"
    assert board.leds & VERDICTS == {"passed"}


def test_a_camera_is_set_up_and_locked_and_the_screen_shows_it_tinted_or_its_classes():
    live = Live()
    writes, config = live.camera.writes, live.board.config
    assert writes == [(COM7, 0x80), *_settings(config.video_mhz, 1).items(), (COM8, 0xE0)]
    assert [value for address, value in writes if address == COM8] == [0xE7, 0xE0]
    assert live.unused_frames == config.sensor.settling_frames + 2
    # Before exposure starts: 1/100 s and 1/120 s in lines of 1568 clocks at 25 MHz, 3 to a frame.
    banding = {0x9D: 159, 0x9E: 133, 0xA5: 2, 0xAB: 2, 0x3B: 0x12}
    assert banding.items() <= dict(writes[: writes.index((COM8, 0xE7))]).items()
    live.play(6)
    live.play(13)
    assert live.board.leds - {"heartbeat"} == {"camera", "trained", "foreground"}
    assert len(live.result.blobs) > 1
    assert_alike(screen(live.board), expected_screen(live.picture, live.result, zoom=8))

    live.board.press_button(1.05)
    live.play(1)  # With the model that it had.
    assert_alike(screen(live.board), expected_screen(None, live.result, zoom=8))
    live.board.press_button(3)
    assert_alike(screen(live.board), expected_screen(live.picture, live.result, zoom=8))
    assert live.board.leds - {"heartbeat"} == {"camera", "trained", "foreground"}


def cpu_address(name):
    return 1 << ADDRESS_BITS | CPU_REGISTERS[name].address


def test_the_first_boxes_and_a_cpus_first_alarms_reach_the_screen():
    live, random = Live(), np.random.default_rng(5)
    board = live.board
    live.play(8)
    crowded = live.picture.copy()
    for x, y in product(range(2, 58, 10), range(1, 42, 10)):  # More than the screen has boxes for.
        dx, dy = random.integers(4, size=2)
        crowded[y + dy : y + dy + 6, x + dx : x + dx + 6, 0] ^= 0x80
    live.scene = repeat(crowded)
    live.play(1)
    assert len(live.result.blobs) > 16

    for count in (11, 3, 8, 0):  # Each list replaces the last, in each of the three slots.
        corners = np.sort(random.integers((64, 48), size=(count, 2, 2)), axis=1)
        alarms = corners.reshape(count, 4).tolist()
        for x0, y0, x1, y1 in alarms:
            board.write(cpu_address("alarm_x"), x0 | x1 << 16)
            board.write(cpu_address("alarm_y"), y0 | y1 << 16)
            assert board.read(cpu_address("alarm_x")) == x0 | x1 << 16
            assert board.read(cpu_address("alarm_y")) == y0 | y1 << 16
        board.write(cpu_address("alarm"), count > 0)
        assert_alike(screen(board), expected_screen(crowded, live.result, alarms=alarms, zoom=8))
        assert ("alarm_or_host" in board.leds) == (count > 0)


def test_a_cpus_unused_addresses_read_as_0_and_ignore_writes():
    board = SystemBench()
    used = [cpu_address(name) for name in CPU_REGISTERS]
    for address in used[:2]:
        board.write(address, 0x0123_0456)
    before = list(map(board.read, used))
    for address in range(max(used) + 1, 2 << ADDRESS_BITS):
        board.write(address, 0xFFFF_FFFF)
        assert board.read(address) == 0
    assert list(map(board.read, used)) == before


def test_a_cpus_text_reaches_the_serial_port():
    board, text = SystemBench(), bytes(range(128))
    port = board.serial_port("uart", board.config.baud)
    for byte in text:
        board.wait_for(lambda: board.read(cpu_address("text_room")), 1, step=10)
        board.write(cpu_address("text"), byte)
    board.run(40 * board.config.clocks_per_bit)
    assert port.receive() == text


def _shift_a_pixel_to_the_next_line(rows):
    lines = np.flatnonzero(rows[:, 0] & HREF)
    end = np.flatnonzero(rows[lines[0]] & HREF)[-1] + 1
    rows[lines[9], end - 2 : end] ^= HREF
    rows[lines[10], end : end + 2] ^= HREF
    return rows


def _repeat_a_line(rows):
    return np.insert(rows, 20, rows[20], axis=0)


def _lose_a_clock_in_the_last_line(rows):
    last = np.flatnonzero(rows[:, 0] & HREF)[-1]
    return np.delete(rows.ravel(), last * rows.shape[1] + 5)


def test_an_overflow_or_a_glitch_damages_one_frame_and_the_button_starts_afresh():
    live = Live()
    for faults in (
        {"haste": 2.5},
        {"spoil": _shift_a_pixel_to_the_next_line},
        {"spoil": _repeat_a_line},
        {"spoil": _lose_a_clock_in_the_last_line},
    ):
        live.film(next(live.scene), **faults)
        if "haste" in faults:  # Let the core catch up with a frame that came too soon.
            live.board.run(live.board.frame_clocks // 2)
        live.damaged += 1
        live.play(1)
        assert "lost" in live.board.leds
    live.play(6)
    assert live.result.pass_.classifies

    live.board.press_button(0.95)
    live.start()
    assert live.board.leds - {"heartbeat", "foreground"} == {"camera"}
    live.play(2)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("model", "clock"),
    [
        ("adaptive", "default"),
        exhaustive("adaptive", "slowest"),
        exhaustive("paper", "default"),
        exhaustive("paper", "slowest"),
    ],
)
def test_at_full_size_and_rate_nothing_is_lost_and_the_screen_never_starves(model, clock):
    """Every pass, with the sensor's real timing and the ULX3S's SDRAM, which is the slowest. The
    slowest clock is the least at which the camera keeps its full rate."""
    parameters, chip = Parameters(model, {"training_frames": 8}), load_board("ulx3s").chip
    config = system_config(parameters, VGA, chip, cpu=True, sensor=Sensor(settling_frames=1))
    assert (config.clock_mhz, config.camera_divider) == (FPGA_CLOCK_MHZ, 1)
    if clock == "slowest":
        slower = (replace(config, clock_mhz=mhz) for mhz in range(50, 100))
        config = next(each for each in slower if each.camera_divider == 1)
    print(config.clock_mhz)  # For docs/system.md.
    live = Live(config)
    live.play(7)
    live.scene = islice(live.scene, 8, None)
    live.play(2)
    assert live.result.blobs
    assert_alike(screen(live.board), expected_screen(live.picture, live.result))
    assert "lost" not in live.board.leds
