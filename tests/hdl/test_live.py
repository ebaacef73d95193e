"""Live video from reset, at the default parameters, with the model in one 16-bit SDRAM."""

import numpy as np
import pytest

from bench.live import Video, backlog
from bgseg.host.demo import Scene
from bgseg.host.driver import Driver
from bgseg.host.hardware import Hardware
from bgseg.host.links.simulated import SimulatedLink
from bgseg.spec.frames import Size
from bgseg.spec.parameters import Parameters
from bgseg.spec.pixels import GREY, YCBCR422
from bgseg.spec.ports import FIFO_LINES

FULL_HD, HD = Video.standard(Size(1920, 1080), 60), Video.standard(Size(1280, 720), 60)


def strip(video, height):
    """Fewer lines, with the same pixel clock and blanking."""
    total = video.with_blanking.height - video.size.height + height
    rate = video.rate * video.with_blanking.height / total
    return Video(Size(video.size.width, height), Size(video.with_blanking.width, total), rate)


def lines_waiting(video, lanes, clock_mhz, pixels, **values):
    parameters = Parameters("adaptive", {"training_frames": 8} | values).for_size(video.size)
    hardware, scene = Hardware(lanes, clock_mhz=clock_mhz), Scene(video.size)
    frames = [scene.frame(0)] * 8 + [scene.frame(80), scene.frame(81)]
    if pixels == YCBCR422:
        frames = [np.dstack([frame, 96 + frame // 4]) for frame in frames]
    link = SimulatedLink("adaptive", hardware, pixels=pixels, **parameters.fixed)
    with Driver(link, parameters, video.size) as driver:
        lines = backlog(link, driver, video, clock_mhz, frames) / video.size.width
        driver.wait_until_idle()
        assert (driver.read("frames"), driver.read("damaged_frames")) == (len(frames), 0)
        assert driver.read("last_frame_foreground")
    print(f"{video.name}, {lanes} lanes at {clock_mhz} MHz: {lines:.2f} lines")
    return lines


@pytest.mark.slow
def test_lines_of_1080p60_never_wait_long():
    assert lines_waiting(strip(FULL_HD, 96), 1, 133, GREY, binning=4) <= FIFO_LINES


@pytest.mark.slow
@pytest.mark.exhaustive
def test_too_slow_a_clock_overflows_the_fifo():
    assert lines_waiting(strip(FULL_HD, 96), 1, 120, GREY, binning=4) > FIFO_LINES


@pytest.mark.slow
@pytest.mark.exhaustive
@pytest.mark.parametrize(
    ("video", "lanes", "clock_mhz", "pixels", "values"),
    [
        (FULL_HD, 1, 133, YCBCR422, {}),
        (FULL_HD, 2, 100, GREY, {}),
        (HD, 1, 133, GREY, {"binning": 1, "cell": 8}),
        (strip(Video.standard(Size(3840, 2160), 30), 200), 2, 133, GREY, {"binning": 4}),
    ],
    ids=["1080p60-133MHz", "1080p60-100MHz", "720p60-unbinned", "lines-of-4K30"],
)
def test_live_video_fits_the_fifo(video, lanes, clock_mhz, pixels, values):
    assert lines_waiting(video, lanes, clock_mhz, pixels, **values) <= FIFO_LINES
