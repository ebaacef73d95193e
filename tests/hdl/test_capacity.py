"""`max_fps` against simulation: the FIFO holds at that rate, and overflows a little above it."""

from functools import partial

import pytest
from amaranth.hdl import Module
from amaranth.lib import wiring

from bench.live import Video, backlog
from bgseg.golden.framer import Beats
from bgseg.hdl.capacity import OTHER_MEMORY, Capacity
from bgseg.hdl.core import Core
from bgseg.hdl.system import SystemConfig
from bgseg.hdl.system.display.display import Display
from bgseg.hdl.system.memory import Memory
from bgseg.hdl.system.source_mux import SourceMux
from bgseg.host.demo import Scene
from bgseg.host.driver import Driver
from bgseg.host.hardware import Hardware
from bgseg.host.links.simulated import SimulatedLink
from bgseg.sim import Bench
from bgseg.spec.blanking import with_blanking
from bgseg.spec.frames import Size
from bgseg.spec.parameters import Parameters
from bgseg.spec.pixels import GREY
from bgseg.spec.ports import FIFO_LINES
from support.marks import exhaustive, slow

MARGIN = 1.06


def config_of(model, size, hardware, values):
    parameters = Parameters(model, {"training_frames": 8, "decimation": 1} | values)
    return hardware.config(parameters, size=Size(*size))


def check(capacity, open_link, margin=MARGIN):
    config, size = capacity.config, capacity.config.size
    scene = Scene(size, colour=config.pixels != GREY)
    frames = [scene.frame(0)] * 8 + [scene.frame(80), scene.frame(81)]

    def lines_waiting(fps):
        link, video = open_link(), Video.standard(size, fps)
        if not capacity.chip:
            link.memory.delay(link.memory.latency, 1 - OTHER_MEMORY)
        with Driver(link, config.parameters, size) as driver:
            link.bench.run(30_000)  # An SDRAM powers up.
            return backlog(link, driver, video, capacity.clock_mhz, frames) / size.width

    at, above = (lines_waiting(capacity.max_fps * factor) for factor in (1, margin))
    print(f"{size} at {capacity.max_fps}: {at:.2f} lines, and {above:.2f} above")
    assert at <= FIFO_LINES < above


@pytest.mark.parametrize(
    ("model", "size", "hardware", "values"),
    [
        ("paper", (96, 72), Hardware(), {}),
        slow("paper", (320, 240), Hardware(clock_mhz=50), {}),
        exhaustive("paper", (321, 99), Hardware(4, "avalon", 32), {}),
        slow("adaptive", (200, 150), Hardware(), {}),
        exhaustive("adaptive", (200, 150), Hardware(), {"cell": 8}),
        slow("adaptive", (640, 480), Hardware(), {}),
        exhaustive("adaptive", (1920, 200), Hardware(), {"binning": 2}),
        exhaustive("adaptive", (1920, 480), Hardware(), {"binning": 4}),
        exhaustive("adaptive", (1920, 480), Hardware(2, clock_mhz=100), {"binning": 4}),
        exhaustive("adaptive", (640, 480), Hardware(2), {"binning": 2}),
    ],
    ids=str,
)
def test_a_core(model, size, hardware, values):
    """The simulated Avalon memory reads and writes at once."""
    config = config_of(model, size, hardware, values)
    capacity = Capacity(config, hardware.clock_mhz, hardware.chip, duplex=True)
    check(capacity, partial(SimulatedLink, model, hardware, **config.parameters.fixed))


@pytest.mark.slow
def test_a_frame_whose_blanking_is_shorter_than_the_lag():
    hardware = Hardware()
    config = config_of("adaptive", (333, 99), hardware, {"binning": 4})
    link = partial(SimulatedLink, "adaptive", hardware, **config.parameters.fixed)
    check(Capacity(config, hardware.clock_mhz, hardware.chip), link, margin=1.15)


class BesideTheScreen(wiring.Component):
    """A board's core, memory and display, with the core's own ports."""

    def __init__(self, system):
        self._system, self._core, self._memory = system, Core(system.core), Memory(system)
        members = {name: self._core.signature.members[name] for name in ("i", "o", "registers")}
        super().__init__(members | {"sdram": self._memory.signature.members["sdram"]})

    def elaborate(self, platform):
        m, core, memory = Module(), self._core, self._memory
        display, mux = Display(self._system), SourceMux(self._system.core.pixels)
        m.submodules += [core, memory, display, mux]
        for pair in (
            *((wiring.flipped(self.registers), core.registers), (core.memory, memory.core)),
            *((mux.to_core, core.i), (core.o, mux.from_core), (mux.tap, display.tap)),
            *((mux.to_host, wiring.flipped(self.o)), (memory.sdram, wiring.flipped(self.sdram))),
            *zip(display.memory, memory.store, strict=True),
        ):
            wiring.connect(m, *pair)
        m.d.comb += [
            *(mux.host.p[name].eq(self.i.p[name]) for name, _ in self.i.p.shape()),
            mux.host.valid.eq(self.i.valid),
            self.i.ready.eq(mux.host.ready),
            mux.source.host.eq(1),
            display.size.eq(core.size.latched),
            display.finished.eq(self.o.valid & self.o.p.last),
        ]
        return m


@pytest.mark.slow
@pytest.mark.exhaustive
@pytest.mark.parametrize("model", ["paper", "adaptive"])
def test_a_board_whose_screen_shares_the_sdram(model):
    hardware = Hardware(clock_mhz=100)
    system = SystemConfig(config_of(model, (640, 480), hardware, {}), hardware.chip, signature=0)
    top, clocks = BesideTheScreen(system), {"video": system.video_mhz}

    def bench(_, **options):
        return Bench(top, clocks=clocks, **options)

    check(system.capacity, partial(SimulatedLink, model, hardware, make_bench=bench))


@pytest.mark.parametrize(
    ("model", "size", "values"),
    [
        ("paper", (96, 72), {}),
        slow("adaptive", (200, 150), {}),
        slow("adaptive", (640, 480), {}),
        exhaustive("adaptive", (1920, 480), {"binning": 4}),
    ],
    ids=str,
)
def test_a_display_can_follow_the_camera_by_a_fixed_number_of_lines(model, size, values):
    """The display takes each line within a line's time, and nothing sooner."""
    hardware = Hardware()
    config = config_of(model, size, hardware, values)
    (width, height), total = size, with_blanking(config.size)
    fps = Capacity(config, hardware.clock_mhz, hardware.chip).max_fps / MARGIN
    line = int(hardware.clock_mhz * 1e6 / fps / total.height)
    frame = Beats.of(Scene(config.size).frame(0), 1)

    def follows(delay):
        link = SimulatedLink(model, hardware, **config.parameters.fixed)
        with Driver(link, config.parameters, config.size):
            bench, sink, due = link.bench, link.sink, 0
            bench.run(30_000)
            link.source.pace(line / total.width)
            for time in range(3 * total.height + delay):
                if time % total.height < height and time < 3 * total.height:
                    y = time % total.height
                    link.send(Beats(*(array[y * width :][:width] for array in frame)))
                end = bench.cycle + line
                due += width * (time >= delay and (time - delay) % total.height < height)
                if sink.count < due:
                    sink.stall = 0
                    if not bench.run(line, until_beats=(sink, due)):
                        return False
                sink.stall = 1
                bench.run(end - bench.cycle)
                if link.source.pending > FIFO_LINES * width:
                    return False
            return True

    lag = config.lag_lines
    assert follows(lag + 1) and follows(lag + FIFO_LINES)
    assert not follows(lag - 1 if lag else 2 * FIFO_LINES)
