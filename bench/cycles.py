"""What a configuration does clock by clock: rates by pass, latency, and keeping up with video."""

from itertools import cycle, islice
from typing import Any

from bgseg.golden.framer import Beats
from bgseg.host.demo import Scene
from bgseg.host.driver import Driver
from bgseg.host.links.simulated import SimulatedLink
from bgseg.spec.beats import beats_per_line
from bgseg.spec.frames import Image, Size
from bgseg.spec.pixels import GREY
from bgseg.spec.ports import FIFO_LINES

from .configurations import Configuration
from .live import VIDEOS, Video, backlog
from .memo import remembered, verilog

TRAINING_FRAMES = 8  # More would only repeat the same pass.


def rates(each: Configuration) -> dict[str, Any]:
    """Pixels per clock by pass, gaps between frames included; and the latency."""
    return remembered(verilog(each.top), [__file__], "rates", lambda: _rates(each))


def largest_live(each: Configuration, clock_mhz: float) -> tuple[Video, int]:
    """The fastest video that a FIFO of `FIFO_LINES` carries from reset, and its fullest."""
    slowest = min(rates(each)["passes"].values()) * clock_mhz
    for video in VIDEOS:
        if video.size.width <= each.size.width and video.line_mpixels <= slowest:
            detail = f"{video} at {clock_mhz}"
            pixels = remembered(
                verilog(each.top), [__file__], detail, lambda v=video: _backlog(each, v, clock_mhz)
            )
            if pixels <= FIFO_LINES * video.size.width:
                return video, pixels
    raise RuntimeError(f"{each.name} keeps up with no standard video")


def _open(each: Configuration, size: Size) -> tuple[SimulatedLink, Driver]:
    link = SimulatedLink(each.model, each.hardware, **each.build)
    return link, Driver(link, each.parameters.replace(training_frames=TRAINING_FRAMES), size)


def _frames(each: Configuration, size: Size) -> list[Image]:
    """Training, and two frames with people in them."""
    scene = Scene(size, colour=each.pixels != GREY)
    empty = [scene.frame(0), scene.frame(1)]
    return [*islice(cycle(empty), TRAINING_FRAMES), scene.frame(80), scene.frame(81)]


def _rates(each: Configuration) -> dict[str, Any]:
    link, driver = _open(each, each.size)
    passes, frames = {}, _frames(each, each.size)
    with driver:
        link.bench.run(30_000)  # An SDRAM powers up.
        for frame in frames:
            began = link.cycle
            result = driver.process(frame, blobs=False)
            passes[result.pass_.name] = each.size.width * each.size.height / (link.cycle - began)

        beats, half = Beats.of(frames[-1], each.hardware.lanes), each.size.height // 2
        columns = beats_per_line(each.size.width, each.hardware.lanes)
        sent = half * columns + columns // 2
        link.send(Beats(*(array[:sent] for array in beats)))
        link.flush()
        link.bench.run(50_000)  # All that can come out does.
        for beat in range(sent, len(beats.pixels)):  # With cells or binning, not each gives one.
            lines, lag = divmod(beat - link.sink.count, columns)
            began = link.cycle
            link.send(Beats(*(array[beat : beat + 1] for array in beats)))
            if link.bench.run(300, until_beats=(link.sink, link.sink.count + 1)):
                clocks = link.cycle - began - 1
                return {"passes": passes, "lines": lines, "beats": lag, "clocks": clocks}
        raise RuntimeError(f"{each.name} gives nothing before the frame ends")


def _backlog(each: Configuration, video: Video, clock_mhz: float) -> int:
    link, driver = _open(each, video.size)
    with driver:
        return backlog(link, driver, video, clock_mhz, _frames(each, video.size))
