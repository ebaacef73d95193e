"""Standard video, and the FIFO that a core needs in order to keep up with it."""

from collections.abc import Sequence
from typing import NamedTuple

from bgseg.golden.framer import Beats
from bgseg.host.driver import Driver
from bgseg.host.links.simulated import SimulatedLink
from bgseg.spec.beats import beats_per_line
from bgseg.spec.blanking import with_blanking
from bgseg.spec.frames import Image, Size


class Video(NamedTuple):
    size: Size
    with_blanking: Size
    rate: float

    @classmethod
    def standard(cls, size: Size, rate: float) -> "Video":
        return cls(size, with_blanking(size), rate)

    @property
    def name(self) -> str:
        return f"{self.size} at {self.rate}"

    @property
    def pixel_mhz(self) -> float:
        return self.with_blanking.width * self.with_blanking.height * self.rate / 1e6

    @property
    def line_mpixels(self) -> float:
        """What a core must keep up through the active lines."""
        return self.pixel_mhz * self.size.width / self.with_blanking.width


VIDEOS = (  # Fastest first.
    *(Video.standard(Size(3840, 2160), rate) for rate in (120, 60, 50, 30)),
    Video.standard(Size(1920, 1080), 60),
    Video.standard(Size(1280, 720), 60),
    Video.standard(Size(800, 600), 60),
    Video.standard(Size(1280, 720), 30),
    Video.standard(Size(640, 480), 60),
)


def backlog(
    link: SimulatedLink, driver: Driver, video: Video, clock_mhz: float, frames: Sequence[Image]
) -> int:
    """The most pixels that wait for a core whose reset ends as the vertical blanking starts."""
    lanes, (width, height) = driver.lanes, video.size
    clocks_per_pixel = clock_mhz / video.pixel_mhz
    line_blank = int((video.with_blanking.width - width) * clocks_per_pixel)
    blank_lines = video.with_blanking.height - height
    frame_blank = int(blank_lines * video.with_blanking.width * clocks_per_pixel)
    link.bench.run(frame_blank)
    link.source.pace(
        lanes * clocks_per_pixel,
        line_beats=beats_per_line(width, lanes),
        line_blank=line_blank,
        frame_lines=height,
        frame_blank=frame_blank,
    )
    for frame in frames:
        link.send(Beats.of(frame, lanes))
    for _ in frames:
        driver.receive_frame()
    return link.source.deepest_backlog * lanes
