"""`bgseg build --simulate`, from the command to the screen."""

import json

import av
import numpy as np
import PIL.Image
import pytest

from bgseg.hdl.system.display.painter import ALARM_COLOUR, BORDER_COLOUR, ZONE_COLOURS
from bgseg.hdl.system.display.zones import Outline
from bgseg.host.simulate import scenario
from bgseg.spec.frames import Size
from support.clips import write_frames, write_video
from support.commands import bgseg, succeeds, verdict
from support.marks import exhaustive
from support.whole_board import BAG, ROOM, bag_frames, command, use_sensor

pytestmark = pytest.mark.slow

ZOOM, CORNER = 8, (64, 48)  # Of a frame of 64x48 on the screen.


@pytest.fixture(autouse=True)
def small_sensor(monkeypatch):
    use_sensor(monkeypatch)


def shown(picture):
    """A pixel for each of the frame's, from its top left corner."""
    left, top = CORNER
    return np.asarray(picture, int)[top:-top:ZOOM, left:-left:ZOOM]


def near(pixels, colour, tolerance):
    return np.abs(pixels - colour).max(axis=-1) <= tolerance


@pytest.mark.parametrize(
    ("board", "model", "tolerance"), [("ulx3s", "adaptive", 4), exhaustive("de0-cv", "paper", 17)]
)
def test_a_bag_at_the_cameras_pins_is_an_alarm_on_the_serial_line_the_led_and_the_screen(
    tmp_path, board, model, tolerance
):
    clip = write_frames(tmp_path / "clip", bag_frames())
    options = ("--model", model, "--cpu", "riscv", "--simulate", clip)
    summary = succeeds(*command(board, tmp_path, *options, zones="[[8, 8, 47, 39]]"))
    result = summary["simulation"]
    assert (result["passed"], result["frames"], summary["bitstream"]) == (True, 26, None)
    assert not [each for each in summary["warnings"] if "fps" in each or "alarm" in each]
    (alarm,) = (line for line in result["serial"] if "ALARM: unattended" in line)
    assert json.loads(alarm.partition(" at ")[2]) == pytest.approx(BAG, abs=1)
    assert (tmp_path / "out/simulation/serial.txt").read_text().splitlines() == result["serial"]
    assert "alarm_or_host" in result["leds"]

    last = np.asarray(PIL.Image.open(result["picture"]), int)
    rows, columns = np.nonzero(near(last, ALARM_COLOUR, 0))
    outline = np.subtract([columns.min(), rows.min(), columns.max(), rows.max()], 2 * CORNER)
    assert outline // ZOOM == pytest.approx(BAG, abs=1)
    assert near(last, ZONE_COLOURS[Outline.WATCHED], tolerance).any()
    assert near(last[0], BORDER_COLOUR, tolerance).all()
    assert near(shown(last)[:6], ROOM, tolerance).all()

    with av.open(result["video"]) as video:
        pictures = [shown(frame.to_image()) for frame in video.decode(video=0)]
    assert len(pictures) == pytest.approx(60 * result["seconds"], abs=2)
    assert near(pictures[2], ROOM, 24)[20, 28], "the bag has not come yet"
    assert near(pictures[-1], shown(last), 24).mean() > 0.8


class TestWithoutACpu:
    """One design, so it is compiled once."""

    @pytest.fixture
    def simulate(self, tmp_path):
        return command("de10-lite", tmp_path, "--model", "paper", "--simulate")

    def test_the_pattern_passes_the_self_check(self, simulate):
        result = succeeds(*simulate)["simulation"]
        assert (result["frames"], result["serial"], result["text"]) == (40, [], None)
        assert {"passed", "trained"} <= set(result["leds"])
        assert "camera" not in result["leds"]

    def test_a_grey_clip_of_another_size_and_rate_is_scaled(self, tmp_path, simulate):
        frames = bag_frames(14)[..., 1].repeat(2, axis=1).repeat(3, axis=2)
        status, out, err = bgseg(*simulate, write_video(tmp_path / "grey.mkv", frames))
        assert status == 0, err
        assert "simulated grey.mkv to frame 14" in out
        red, green, _ = shown(PIL.Image.open(tmp_path / "out/simulation/screen.png"))[22, 28]
        assert red > green + 30, "the bag is tinted"

    def test_a_frame_that_is_not_goldens_fails_and_its_screen_is_kept(
        self, tmp_path, simulate, monkeypatch
    ):
        crc = scenario.crc
        monkeypatch.setattr(scenario, "crc", lambda classes, lanes: crc(classes * 0, lanes))
        summary = verdict(*simulate, write_frames(tmp_path / "clip", bag_frames()))
        assert "the classes of frame" in summary["failure"]
        assert not summary["simulation"]["passed"]
        assert 8 < summary["simulation"]["frames"] < 14
        assert (tmp_path / "out/simulation/screen.mp4").exists()


@pytest.mark.exhaustive
def test_a_frame_that_is_thinned_and_cropped_from_the_sensors_is_the_clips(tmp_path):
    """On a board with no screen, at an odd size, and in colour."""
    size, random = Size(33, 25), np.random.default_rng(1)
    frames = random.integers(0, 250, (*size.shape, 3), np.uint8) + np.zeros((12, 1, 1, 1), np.uint8)
    frames[9:, 5:20, 10:] = frames[9:, 5:20, 10:, ::-1]
    clip = write_frames(tmp_path / "clip", frames)
    result = succeeds(*command("de0-nano", tmp_path, "--simulate", clip, size=size))["simulation"]
    assert (result["passed"], result["video"], result["picture"]) == (True, None, None)
    assert "foreground" in result["leds"]
