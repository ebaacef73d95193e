"""Builds that bin, take colour or start with zones: frames, registers and memory against golden."""

from dataclasses import replace

import numpy as np
import pytest

from bgseg.golden import framer, output
from bgseg.golden.core import Core
from bgseg.golden.framer import Beats
from bgseg.hdl import core as hdl
from bgseg.host.driver import Driver
from bgseg.host.hardware import Hardware
from bgseg.host.links.simulated import SimulatedLink
from bgseg.sim import Bench
from bgseg.spec.beats import beats_per_frame
from bgseg.spec.errors import InputError
from bgseg.spec.frames import MAX_SIZE, Size
from bgseg.spec.parameters import Parameters
from bgseg.spec.pixels import GREY, YCBCR422
from bgseg.spec.registers import REGISTERS
from bgseg.spec.zones import GRID, ZONE_WORDS, Action, zone_words
from support.marks import exhaustive, slow

ZONE_DATA = REGISTERS["zone_data"].address


class Pair:
    """A simulated core and its golden twin."""

    def __init__(self, model, lanes, binning, pixels, cell=None):
        self.random, self.lanes, self.binning = np.random.default_rng(0), lanes, binning
        self.colour, self.initial_zones = pixels == YCBCR422, self.some_zones()
        fixed = {"binning": binning} | ({"cell": cell} if cell else {})
        self.parameters = Parameters(model, {"training_frames": 8, "min_area": 1} | fixed)
        self.link = SimulatedLink(
            model, Hardware(lanes, "avalon", 64), make_bench=self._bench, pixels=pixels, **fixed
        )

    def _bench(self, top, **options):
        return Bench(hdl.Core(replace(top.config, zones=self.initial_zones)), **options)

    def begin(self, grid, spare=(0, 0), **values):
        """From reset, at a size that gives this grid with `spare` columns and rows left over."""
        size = Size(
            *(n * self.binning + more % self.binning for n, more in zip(grid, spare, strict=True))
        )
        self.link.source.idle = self.link.sink.stall = 0
        parameters = self.parameters.replace(**values)
        self.driver, self.golden = Driver(self.link, parameters, size), Core(parameters, size)
        for level in (1, 0):  # A new driver frees every tile, and this brings the build's back.
            self.link.bench.poke("core_reset", level)
            self.link.bench.run(1)
        self.driver.configure(parameters)
        self.driver.resize(size)
        self.golden.zones = self.initial_zones
        self.scene = self.random.integers(60, 140, (*size.shape, 2)[: 2 + self.colour], np.uint8)

    def some_zones(self):
        codes = self.random.integers(16, size=GRID.shape, dtype=np.uint8)
        return codes * (self.random.random(GRID.shape) < 0.6)

    def write_zones(self, zones):
        self.driver.write("zone_index", 0)
        self.link.write(ZONE_DATA, zone_words(zones))

    def frame(self, things=0):
        frame = self.scene + self.random.integers(4, size=self.scene.shape, dtype=np.uint8)
        for _ in range(things):
            y, x = (self.random.integers(n) for n in frame.shape[:2])
            height, width = self.random.integers(1, 8 * self.binning, 2)
            frame[max(y - height, 0) : y + height, max(x - width, 0) : x + width] += 100
        return frame

    def train(self):
        while not self.golden.state["trained"]:
            self.play(self.frame())

    def play(self, frame, cut=0):
        beats = Beats(*(each[: len(each) - cut] for each in Beats.of(frame, self.lanes)))
        beats.last[-1] = True
        self.link.send(beats)
        return self.check(*framer.split(beats, self.golden.size))

    def check(self, frame):
        driver, expected = self.driver, self.golden.process(frame.pixels, damaged=frame.damaged)
        received = driver.receive_frame()
        np.testing.assert_array_equal(received.words, output.result_beats(expected, self.lanes))
        assert vars(driver.result(received)) | {"classes": 0} == vars(expected) | {"classes": 0}
        summary = output.summary(expected, self.lanes)
        assert {name: driver.read(name) for name in summary} == summary
        assert driver.state() == self.golden.state
        return expected

    def check_memory(self):
        np.testing.assert_array_equal(self.driver.snapshot().words, self.golden.snapshot().words)


BUILDS = [
    ("paper", 1, 4, YCBCR422),
    slow(("adaptive", 2, 2, YCBCR422, 2)),
    slow(("paper", 8, 2, GREY)),
    exhaustive(("paper", 4, 1, GREY)),
    exhaustive(("adaptive", 1, 4, YCBCR422, 8)),
    exhaustive(("adaptive", 2, 4, GREY, 2)),
    exhaustive(("adaptive", 4, 2, YCBCR422, 8)),
    exhaustive(("adaptive", 8, 4, YCBCR422, 2)),
]


@pytest.fixture(
    scope="module", params=BUILDS, ids=lambda b: f"{b[0]}-{b[1]}x-bin{b[2]}-{b[3].bits}"
)
def pair(request):
    pair = Pair(*request.param)
    yield pair
    pair.link.close()


def test_the_build_register_says_what_was_built(pair):
    pair.begin((16, 16))
    build = pair.driver.fields("build")
    assert 1 << build["binning"] == pair.binning
    assert 1 << build["cell"] == pair.parameters.get("cell", 1)
    assert build["colour"] == pair.colour


@pytest.mark.parametrize(
    ("grid", "spare", "cleanup", "idle", "stall"),
    [
        ((16, 16), (0, 0), "off", 0, 0),
        ((16, 17), (3, 3), "dilate", 0.5, 0),
        ((17, 16), (1, 0), "open", 0, 0.7),
        ((23, 19), (0, 1), "off", 0.3, 0.3),
        ((42, 18), (2, 2), "majority", 0, 0),
    ],
)
def test_frames_match_at_any_size(pair, grid, spare, cleanup, idle, stall):
    pair.begin(grid, spare, cleanup=cleanup, decimation=1 + (idle == 0.3))
    pair.link.source.idle, pair.link.sink.stall = idle, stall
    pair.train()
    results = [pair.play(pair.frame(2), cut=cut) for cut in (0, 0, 1, 0, 20, 0)]
    assert any(result.blobs for result in results)
    pair.check_memory()


def test_a_stalled_output_loses_nothing(pair):
    """The frame is larger than every buffer on its way."""
    pair.begin((150, 40), (1, 1))
    pair.train()
    frame = pair.frame(8)
    pair.link.sink.stall = 1
    pair.link.send(Beats.of(frame, pair.lanes))
    pair.link.bench.run(3 * beats_per_frame(pair.golden.size, pair.lanes) + 20_000)
    pair.link.sink.stall = 0
    assert pair.check(framer.Frame(frame, False)).blobs


@pytest.mark.parametrize("spare", [(1, 0), (0, 1)])
def test_a_frame_is_not_given_out_whole_until_it_has_come_whole(pair, spare):
    """Its last pixels fill no block, so the model does not wait for them."""
    pair.begin((16, 16), spare)
    beats = Beats(*(each[:-1] for each in Beats.of(pair.frame(), pair.lanes)))
    pair.link.send(beats)
    pair.link.bench.run(20_000)
    pair.driver.write("command", abort=1)
    assert pair.check(*framer.split(beats, pair.golden.size)).damaged


def test_memory_matches_through_a_flash(pair):
    pair.begin((32, 24))
    pair.train()
    for flash in (0, 100, 0, 100, 100, 100, 100):
        pair.play(pair.frame() + np.uint8(flash))
        pair.check_memory()


def test_a_frame_under_16_blocks_is_refused(pair):
    pair.begin((16, 16))
    least = 16 * pair.binning
    for size in (Size(least - 1, least), Size(least, least - 1)):
        with pytest.raises(InputError):
            pair.driver.resize(size)


@pytest.mark.parametrize("grid", [(512, 16), (513, 16), (16, 256), (16, 257)])
def test_tiles_grow_with_the_frame(pair, grid):
    pair.begin(grid)
    pair.train()
    assert pair.play(pair.frame(40)).blobs


@pytest.mark.slow
def test_the_greatest_levels_and_rows_are_not_cut_short(pair):
    pair.begin((16, MAX_SIZE.height // pair.binning))
    pair.golden.zones = 0 * pair.initial_zones
    pair.write_zones(pair.golden.zones)
    pair.train()
    frame = pair.frame()
    frame[-40:] = 255
    assert pair.play(frame).blobs[-1].y1 == MAX_SIZE.height - 1
    pair.check_memory()


def test_zones_are_latched_as_a_frame_starts(pair):
    pair.begin((40, 24))
    pair.train()
    for _ in range(3):
        zones, frame = pair.some_zones(), pair.frame(6)
        beats = Beats.of(frame, pair.lanes)
        pair.link.send(Beats(*(each[:1] for each in beats)))
        while not pair.driver.fields("status")["busy"]:
            pass
        pair.write_zones(zones)
        pair.link.send(Beats(*(each[1:] for each in beats)))
        pair.check(framer.Frame(frame, False))
        pair.golden.zones = zones
    pair.play(pair.frame(6))
    assert pair.driver.read("zone_index") == 0
    assert np.array_equal(pair.link.read(ZONE_DATA, ZONE_WORDS), zone_words(zones))
    pair.begin((40, 24))
    assert np.array_equal(pair.link.read(ZONE_DATA, ZONE_WORDS), zone_words(pair.initial_zones))


def test_one_word_of_zones_can_be_written(pair):
    pair.begin((80, 24))
    pair.train()
    pair.golden.zones = pair.initial_zones.copy()
    pair.golden.zones[1, 8:16] = Action.IGNORED
    pair.driver.write("zone_index", 9)
    pair.driver.write("zone_data", 0x33333333)
    pair.play(pair.frame(12))


def test_the_area_floor_rises_and_falls(pair):
    n = pair.binning
    pair.begin((160, 144), min_area=n * n + 1, freeze=True)
    pair.golden.zones = 0 * pair.initial_zones
    pair.write_zones(pair.golden.zones)
    pair.train()
    y, x = np.indices(pair.scene.shape[:2]) // n
    floors = []
    for crowded in [True] * 7 + [False] * 6:
        frame = pair.frame()
        frame[(y % 12 < 4) & (x % 12 < 4 + (y > 120)) & crowded] += 110
        pair.play(frame)
        floors.append(pair.golden.state["area_floor"])
    assert floors[0] == 4
    assert floors[5] == floors[6] > 4
    assert floors[-1] == 0
