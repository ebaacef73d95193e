"""The display on a real SDRAM controller, beside a host that takes every clock that it can get."""

import numpy as np
import pytest
from amaranth.hdl import Module, Mux, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out
from amaranth.sim import Simulator

from bgseg.golden import output
from bgseg.golden.core import Result
from bgseg.hdl.config import VGA, CoreConfig
from bgseg.hdl.sdram.chips import CHIPS, DEFAULT_CHIP
from bgseg.hdl.system import SystemConfig
from bgseg.hdl.system.display.display import Display
from bgseg.hdl.system.display.painter import BORDER_COLOUR, ZONE_COLOURS
from bgseg.hdl.system.display.triple_buffer import TripleBuffer
from bgseg.hdl.system.display.view import View
from bgseg.hdl.system.display.zones import Outline, outlines
from bgseg.hdl.system.memory import Memory
from bgseg.sim import Bench, SdramChip
from bgseg.spec.blobs import Blob
from bgseg.spec.frames import Size
from bgseg.spec.parameters import Parameters
from bgseg.spec.passes import Pass
from bgseg.spec.pixels import pack_pixels
from bgseg.spec.site import draw_site
from support.blobs import pack_blob
from support.screen import VIDEO_MHZ, assert_alike, expected_screen, screen

WATCHED, IGNORED = (3, 5, 300, 90), (200, 41, 639, 98)
ZONES = [(WATCHED, ZONE_COLOURS[Outline.WATCHED]), (IGNORED, ZONE_COLOURS[Outline.IGNORED])]


class Rig(wiring.Component):
    """While `greedy`, the core's port has bursts without a gap, all over its window: three reads
    and then a write. `wrong` rises if a read gives other than zeros, which is what it writes."""

    def __init__(self, config):
        self._display, self._memory, self._core = Display(config), Memory(config), config.core
        own = {
            n: m for n, m in self._display.signature.members.items() if n not in ("tap", "memory")
        }
        tap = self._display.tap
        super().__init__(
            {
                **own,
                **{
                    n: In(stream.Signature(getattr(tap, n).p.shape()))
                    for n in ("pixels", "results")
                },
                "sdram": self._memory.signature.members["sdram"],
                "greedy": In(1),
                "wrong": Out(1),
            }
        )
        vars(self).update({n: getattr(self._display, n) for n in own}, sdram=self._memory.sdram)

    def elaborate(self, platform):
        m = Module()
        m.submodules.display, m.submodules.memory = display, memory = self._display, self._memory
        for host, port in zip(display.memory, memory.store, strict=True):
            wiring.connect(m, host, port)
        for beats, copy, room in (
            (self.pixels, display.tap.pixels, display.tap.pixel_room),
            (self.results, display.tap.results, display.tap.result_room),
        ):
            m.d.comb += beats.ready.eq(room)
            m.d.sync += [copy.valid.eq(beats.valid & room), copy.payload.eq(beats.payload)]

        core, port, bursts, words = self._core, memory.core, Signal(2), Signal(16)
        m.d.comb += [
            port.read.eq(self.greedy & (bursts != 3)),
            port.write.eq(self.greedy & (bursts == 3)),
            port.address.eq(Mux(bursts[0], core.memory_bytes - core.burst_bytes, 0)),
            port.burstcount.eq(core.burst_words),
            port.byteenable.eq(-1),
        ]
        with m.If(~port.waitrequest):
            ends = port.read | (words == core.burst_words - 1)
            m.d.sync += [bursts.eq(bursts + ends), words.eq(Mux(ends, 0, words + 1))]
        with m.If(port.readdatavalid & port.readdata.any()):
            m.d.sync += self.wrong.eq(1)
        return m


def built(size, chip, clock_mhz):
    zones = {"zones": [WATCHED], "ignore_zones": [IGNORED]} if size.width > IGNORED[2] else {}
    parameters = Parameters("paper", zones)
    core = CoreConfig(parameters, size, size.width, 1, chip.data_width, chip.bytes)
    config = SystemConfig(core, chip, 0, clock_mhz, VIDEO_MHZ, baud=None)
    return config, Rig(config)


class Screen(Bench):
    def __init__(self, size, clock_mhz, chip=DEFAULT_CHIP):
        config, rig = built(size, chip, clock_mhz)
        super().__init__(
            rig, clock_mhz=clock_mhz, clocks={"video": VIDEO_MHZ}, memory=SdramChip(chip)
        )
        self.random = np.random.default_rng(1)
        for end in (config.store.bytes // 2, chip.bytes - config.store.bytes // 2 - 512):
            self.set_memory_bytes(end, np.zeros(512))
        self.poke("greedy", 1)

    def send(self, size, *, blobs=0, cut=0):
        """A frame of noise, less its last `cut` pixels, as fast as it is taken."""
        frame = self.random.integers(0, 256, (*size.shape, 2), np.uint8)
        found = tuple(Blob(*self.box(size), 1, 0, 0, 0) for _ in range(blobs))
        result = Result(
            self.random.integers(0, 4, size.shape, np.uint8), Pass.CLASSIFY, blobs=found
        )
        self.poke("size", size.width | size.height << 16)
        self.run(10)
        pixels = pack_pixels(frame).ravel().astype(np.uint32)
        pixels[0] |= 1 << 16
        self.source("pixels").send(pixels[: len(pixels) - cut])
        self.source("results").send(output.result_beats(result, 1))
        length = 4 * self.source("blobs").words
        records = b"".join(pack_blob(blob).to_bytes(length, "little") for blob in found)
        self.source("blobs").send(np.frombuffer(records, "<u4").reshape(-1, length // 4))
        while self.source("pixels").pending or self.source("results").pending:
            self.run(100)
        self.pulse("finished")
        return frame, result

    def raise_alarms(self, size, count):
        boxes = [self.box(size) for _ in range(count)]
        words = np.array(boxes, "<u8").reshape(-1, 4) << np.arange(0, 48, 12, np.uint64)
        self.source("alarms").send(words.sum(axis=1).view("<u4").reshape(-1, 2))
        self.pulse("alarms_finished")
        return boxes

    def box(self, size):
        x, y = (sorted(self.random.integers(n, size=2).tolist()) for n in size)
        return x[0], y[0], x[1], y[1]

    def pulse(self, port):
        for level, clocks in ((0, 40), (1, 1), (0, 10)):
            self.poke(port, level)
            self.run(clocks)

    def look(self):
        return screen(self, "pins")


@pytest.mark.slow
def test_at_its_slowest_clock_it_shows_each_frame_whole_and_never_starves():
    rig = Screen(VGA, 45)
    assert (rig.look() == BORDER_COLOUR).all()
    rig.send(VGA, blobs=20, cut=70)
    rig.raise_alarms(VGA, 11)
    frame, result = rig.send(VGA, blobs=3)
    alarms = rig.raise_alarms(VGA, 2)
    # The next frame is under way all the while.
    rig.source("pixels").send(np.arange(640 * 480) % 999 | (np.arange(640 * 480) == 0) << 16)
    assert_alike(rig.look(), expected_screen(frame, result, alarms=alarms, zones=ZONES))

    small = Size(130, 70)
    frame, result = rig.send(small, blobs=1)
    rig.raise_alarms(small, 0)
    rig.poke("shows_classes", 1)
    assert_alike(rig.look(), expected_screen(None, result, zones=ZONES, view=VGA.shape))
    assert not rig.peek("starved")
    assert not rig.peek("wrong")


@pytest.mark.slow
def test_at_a_clock_that_is_refused_it_says_that_it_starves(monkeypatch):
    monkeypatch.setattr(SystemConfig, "_check_screen", lambda _: None)
    rig = Screen(VGA, 36)
    rig.send(Size(16, 16))
    rig.look()
    assert rig.peek("starved")


@pytest.mark.slow
def test_a_wide_frame_is_thinned_with_its_first_boxes_on_32_data_pins():
    size = Size(1289, 99)
    rig = Screen(size, 30, CHIPS["2xIS42S16320D-7"])
    frame, result = rig.send(size, blobs=20)
    alarms = rig.raise_alarms(size, 11)
    zones = [([-(-x0 // 4) * 4, -(-y0 // 4) * 4, *far], c) for (x0, y0, *far), c in ZONES]
    assert_alike(rig.look(), expected_screen(frame, result, alarms=alarms, zones=zones, shrink=4))
    assert not rig.peek("wrong")


@pytest.mark.slow
def test_a_narrow_frame_whose_classes_fill_less_than_a_word():
    size = Size(19, 970)
    rig = Screen(size, 30)
    frame, result = rig.send(size, blobs=1)
    assert_alike(rig.look(), expected_screen(frame, result, shrink=4))


def test_the_slot_on_show_is_never_written_and_is_the_newest_at_each_sync():
    top, random = TripleBuffer(), np.random.default_rng(1)

    async def bench(ctx):
        newest = None
        for finished, vsync in (random.random((300, 2)) < 0.3).tolist():
            newest = ctx.get(top.back) if finished else newest
            before = ctx.get(top.front)
            ctx.set(top.finished, finished)
            ctx.set(top.vsync, vsync)
            await ctx.tick()
            flips = vsync and not finished and newest is not None
            assert ctx.get(top.front) == (newest if flips else before)
            assert ctx.get(top.back) not in (ctx.get(top.front), newest)

    simulator = Simulator(top)
    simulator.add_clock(1e-8)
    simulator.add_testbench(bench)
    simulator.run()


def test_a_polygon_is_outlined_as_the_tiles_that_it_became():
    size, square = Size(64, 48), [(9, 9), (31, 9), (31, 23), (9, 23)]
    site = draw_site(Parameters("paper", {"ignore_zones": [square]}), size)
    expected = np.zeros(size.shape)
    expected[8:24, 8:32], expected[9:23, 9:31] = Outline.IGNORED, Outline.NONE
    assert np.array_equal(outlines(site, View(size)), expected)


@pytest.mark.parametrize(
    ("frame", "stored", "columns", "rows"),
    [
        (Size(640, 480), Size(640, 480), range(640), range(480)),
        (Size(320, 240), Size(320, 240), range(640), range(480)),
        (Size(641, 99), Size(321, 50), range(159, 480), range(215, 265)),
        (Size(1920, 1080), Size(480, 270), range(80, 560), range(105, 375)),
    ],
)
def test_any_frame_fits_the_screen(frame, stored, columns, rows):
    assert (View(frame).stored, View(frame).spans) == (stored, (columns, rows))
