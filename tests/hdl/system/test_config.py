"""The rates that a system's settings lead to."""

import numpy as np
import pytest

from bgseg.golden.framer import Beats
from bgseg.hdl.config import VGA, CoreConfig
from bgseg.hdl.sdram.chips import CHIPS, DEFAULT_CHIP
from bgseg.hdl.system import SystemConfig
from bgseg.hdl.system.camera.camera import FIFO_PIXELS
from bgseg.host.engines import open_engine
from bgseg.host.hardware import Hardware
from bgseg.spec.errors import InputError
from bgseg.spec.frames import Size
from bgseg.spec.parameters import Parameters
from bgseg.spec.pixels import GREY, YCBCR422
from support.marks import exhaustive


def config(size=VGA, model="paper", chip=DEFAULT_CHIP, lanes=1, **others):
    core = CoreConfig(Parameters(model), size, size.width, lanes, chip.data_width, chip.bytes)
    return SystemConfig(core, chip, 0, **others)


def test_the_camera_is_slowed_until_the_sdram_can_serve_it_and_the_screen():
    def dividers(*clocks, **others):
        return [config(clock_mhz=mhz, baud=115200, **others).camera_divider for mhz in clocks]

    assert dividers(133, 50, 45, 22, vga=False) == [1, 1, 2, 3]
    assert dividers(25, chip=CHIPS["2xIS42S16320D-7"], vga=False) == [1]
    assert dividers(100, 75, 50) == [1, 2, 3]
    assert dividers(100, 75, 50, model="adaptive") == [1, 1, 2]
    assert config().frame_rate == pytest.approx(31.26, abs=0.01)


def test_the_core_has_the_sdram_that_the_screen_leaves_and_colour_if_its_model_can_use_it():
    with_screen, without = config(model="adaptive").core, config(vga=False).core
    assert (with_screen.memory_bytes, with_screen.pixels) == (60 << 20, YCBCR422)
    assert (without.memory_bytes, without.pixels) == (64 << 20, GREY)


def test_frames_larger_than_the_sensor_have_no_camera_and_a_rate_that_the_core_can_keep():
    large = config(Size(1920, 1080), clock_mhz=133)
    assert not large.has_camera
    assert 4 * large.frame_rate * 1920 * 1080 < 133e6


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"baud": 0}, "cannot make 0 baud"),
        ({"baud": 12_000_000, "clock_mhz": 50}, "cannot make 12000000 baud"),
        ({"baud": 8_000_000}, "cannot make 8000000 baud"),
        ({"clock_mhz": 44, "baud": 115200}, "screen needs a clock of 45 MHz"),
        ({"lanes": 2}, "one lane"),
        ({"clock_mhz": 200}, "cannot run at 200 MHz"),
    ],
)
def test_what_cannot_work_is_refused(settings, message):
    with pytest.raises(InputError, match=message):
        config(**settings)


@pytest.mark.slow
@pytest.mark.parametrize("clock_mhz", [46, 23, *map(exhaustive, (133, 100, 50))])
@pytest.mark.parametrize("model", ["paper", exhaustive("adaptive")])
def test_the_camera_never_fills_its_fifo_if_there_is_no_screen(model, clock_mhz):
    """Whole lines at the camera's pace, in every pass. 46 and 23 MHz have the least to spare."""
    system, size = config(model=model, clock_mhz=clock_mhz, baud=115200, vga=False), Size(640, 32)
    parameters = system.core.parameters.replace(training_frames=8)
    with open_engine("rtl", parameters, size, Hardware(clock_mhz=clock_mhz)) as driver:
        clocks = 2 * system.camera_divider * clock_mhz / system.video_mhz
        driver.link.bench.run(round(300 * clock_mhz))  # The SDRAM powers up.

        def backlog(clocks):
            driver.link.source.pace(clocks, line_beats=640, line_blank=int(clocks * (784 - 640)))
            driver.link.send(Beats.of(np.full(size.shape, 99, np.uint8), 1))
            driver.result(driver.receive_frame())
            return driver.link.source.deepest_backlog

        deepest = max(backlog(clocks) for _ in range(10))
        print(f"{model} at {clock_mhz} MHz: {deepest} pixels")
        assert deepest < 32
        driver.retrain()
        if parameters["binning"] == 1:  # A core that bins takes a pixel on every clock.
            assert max(backlog(3), backlog(3)) > FIFO_PIXELS, "too fast a camera should overflow it"
