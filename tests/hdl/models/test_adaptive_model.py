"""The adaptive model alone, against golden: verdicts, words, state and scene changes."""

import numpy as np
import pytest
from scipy import ndimage

from bgseg.golden import adaptive as golden
from bgseg.golden.adaptive.planes import Cells, Planes
from bgseg.hdl.config import CoreConfig
from bgseg.hdl.models.adaptive import AdaptiveModel
from bgseg.sim import Bench
from bgseg.spec.adaptive import GAIN_SHIFTS, LIGHT_LEVELS, OWN, RADIUS_Y, SHARED, STATE
from bgseg.spec.beats import beats_per_line, to_lanes
from bgseg.spec.fields import pack, unpack
from bgseg.spec.frames import Size
from bgseg.spec.parameters import Parameters, settings_of
from bgseg.spec.passes import Pass
from bgseg.spec.pixels import GREY, YCBCR422
from bgseg.spec.zones import GRID, free_zones, tile_size
from support.marks import exhaustive, slow
from support.raster import from_beats, run_frame, set_geometry, tags

REGISTERS = {name: setting.bits for name, setting in settings_of("adaptive").items()}
MAX_WIDTH = 661


def bits_of(array, dtype):
    lines = np.ascontiguousarray(array, dtype).reshape(len(array), -1)
    return np.unpackbits(lines.view(np.uint8), axis=1, bitorder="little")


class Pair:
    """The hardware and the golden model, side by side."""

    def __init__(self, lanes, cell, pixels):
        self.lanes, self.cell, self.in_colour = lanes, cell, pixels is YCBCR422
        parameters = Parameters("adaptive", {"cell": cell, "binning": 1})
        config = CoreConfig(parameters, max_width=MAX_WIDTH, lanes=lanes, pixels=pixels)
        self.format, self.settings = config.format, config.parameters.encode()
        self.block = AdaptiveModel(config)
        self.bench = Bench(self.block)

    def frame(self, luma, chroma):
        return (np.dstack([luma, chroma]) if self.in_colour else luma).clip(0, 255).astype(np.uint8)

    def beats(self, pixels, words, zones, rng):
        """Lanes past a line's end hold garbage."""
        size, lanes, layout = Size.of(pixels), self.lanes, self.format.trained
        rows, columns = np.indices((size.height, beats_per_line(size.width, lanes))).reshape(2, -1)
        live, tile = to_lanes(np.ones(size.shape, bool), lanes), tile_size(size)
        values = to_lanes(pixels.view("<u2")[..., 0] if self.in_colour else pixels, lanes)
        values = np.where(live, values, rng.integers(1 << 16, size=live.shape)).astype(values.dtype)
        words = layout.to_bytes(words, lanes).reshape(size.height, -1, layout.beat_bits(lanes) // 8)
        fields = {
            "tag": bits_of(tags(size, lanes), "u1"),
            "pixels": bits_of(values, values.dtype),
            "words": bits_of(words[rows, columns // max(self.cell // lanes, 1)], "u1"),
            "zone": bits_of(zones[rows // tile.height, columns * lanes // tile.width], "u1"),
        }
        bits = np.hstack([fields[name][:, : field.width] for name, field in self.block.i.p.shape()])
        bits = np.pad(bits, ((0, 0), (0, -bits.shape[1] % 32)))
        return np.packbits(bits, axis=1, bitorder="little").view(np.uint32)

    def step(self, model, pass_, sample, pixels, settings, rng=None, zones=None):
        """Runs a frame through both, from `model`'s words and state."""
        bench, block, size, lanes = self.bench, self.block, Size.of(pixels), self.lanes
        zones, layout = free_zones() if zones is None else zones, self.format.trained
        set_geometry(bench, block, size, lanes)
        bench.poke("pass_", pass_)
        bench.poke("sample", sample)
        bench.poke("settings", pack(REGISTERS, settings))
        bench.poke("state", pack(STATE, model.state))
        before = model.words()
        beats = self.beats(pixels, before, zones, np.random.default_rng(sample))
        counts = {"o": len(beats), "words": size.height * layout.beats_per_line(size.width, lanes)}
        (verdicts, words), self.clocks = run_frame(bench, block, beats, counts, rng)

        verdicts = from_beats(block.o.p.shape(), size, lanes, verdicts)
        shown = {n: v.astype("<u2")[..., None].view(np.uint8) for n, v in verdicts.items()}
        shown = shown if self.in_colour else verdicts
        assert np.array_equal(shown["pixels"], pixels)
        if pass_ is Pass.SKIP:
            assert not bench.peek("scene_change") and not bench.peek("discard")
            return None
        expected = model.step(pass_, sample, pixels, settings, zones)
        if pass_.classifies:
            assert np.array_equal(shown["backgrounds"], expected.background)
            assert np.array_equal(verdicts["classes"], expected.classes)
        assert bench.peek("scene_change") == expected.scene_change
        if self.format.passes[pass_].write:
            words = layout.from_bytes(words.view(np.uint8), size, lanes)
            words = before if bench.peek("discard") else words
            found, wanted = (
                Planes.of(w, Cells(self.cell, size.width)) for w in (words, model.words())
            )
            for name, plane in vars(wanted).items():
                np.testing.assert_array_equal(vars(found)[name], plane, f"{name} in {pass_.name}")
            assert np.array_equal(words, model.words())
            assert unpack(STATE, bench.peek("next_state")) == model.state
        return expected


BUILDS = {
    "1x-2-colour": (1, 2, YCBCR422),
    "2x-8-colour": slow((2, 8, YCBCR422)),
    "1x-2-grey": slow((1, 2, GREY)),
    "1x-8-colour": exhaustive((1, 8, YCBCR422)),
    "4x-2-colour": slow((4, 2, YCBCR422)),
    "8x-8-grey": exhaustive((8, 8, GREY)),
}


@pytest.fixture(scope="module", params=BUILDS.values(), ids=BUILDS)
def pair(request):
    return Pair(*request.param)


def random_fields(rng, fields, size=None):
    """Often at the ends of their ranges."""
    values = {}
    for name, bits in fields.items():
        top = (1 << bits) - 1
        options = [rng.integers(top + 1, size=size)] * 3 + [0, 1, top - 1, top]
        values[name] = np.choose(rng.integers(len(options), size=size), options)
    return values if size else {name: int(value) for name, value in values.items()}


def patches(rng, size, share):
    field = ndimage.gaussian_filter(rng.normal(size=size.shape), (2, rng.choice([1, 3, 12])))
    return field > np.quantile(field, 1 - share)


def random_case(rng, size, pair):
    """A model with arbitrary words and state, and a frame that is near it or far from it."""
    cells = Cells(pair.cell, size.width)
    own = random_fields(rng, OWN, size.shape)
    shared = random_fields(rng, SHARED, (size.height, cells.per_line))
    if rng.random() < 0.7:
        objects = rng.integers(-60, 60) * patches(rng, size, 0.4)
        smooth = rng.integers(1024) + rng.normal(0, 12, size.shape) + 4 * objects
        own["mean"] = smooth.clip(0, 1023)
        shared["deviation"] >>= rng.integers(6)
        for name in ("cb", "cr"):
            shared[name] = (rng.integers(128) + (shared[name] >> 5)).clip(0, 127)
    if rng.random() < 0.7:
        own["masked"] = patches(rng, size, rng.random() ** 2)
        shared["age"] >>= rng.integers(7)
    chroma = np.stack([shared.pop("cb"), shared.pop("cr")])
    state = random_fields(rng, STATE)
    for name in ("light", "jumped", "settling", "recovery", "gain_shift"):
        state[name] *= int(rng.random() < 0.5)
    if rng.random() < 0.8:
        state["drift"] = int(rng.normal(0, rng.choice([50, 500, 3000]))) % (1 << STATE["drift"])
    model = golden.AdaptiveModel(size, pair.cell)
    model.load(Planes(own["mean"], own["masked"], chroma, **shared).words(cells), state, True)

    light = rng.choice([0, 0, 1, 2, 4, 8, 16, 40]) * rng.choice([-1, 1])
    noise = rng.normal(0, rng.choice([0, 2, 5, 20, 200]), (2, *size.shape))
    objects = rng.integers(-80, 80, (2, 1, 1)) * patches(rng, size, 0.3)
    dimmed = 1 - rng.choice([0, 0.2, 0.5]) * ndimage.gaussian_filter(
        1.0 * patches(rng, size, 0.4), 1
    )
    cb, cr = (2 * chroma - 128).repeat(pair.cell, axis=2)[..., : size.width]
    colour = 128 + np.where(np.arange(size.width) % 2, cr, cb) * dimmed
    luma = own["mean"] // 4 * dimmed + light + noise[0] + objects[0]
    return model, pair.frame(luma, colour + noise[1] / 2 + objects[1] / 4)


def test_any_words_state_registers_zones_and_pass_give_what_golden_does(pair):
    rng = np.random.default_rng(pair.lanes)
    passes = [Pass.SEED, Pass.ACCUMULATE, Pass.SKIP, Pass.FROZEN, *[Pass.CLASSIFY] * 8]
    lights, gains, discards = set(), set(), set()
    for case in range(400):
        size = Size(16 + case % 47, int(rng.integers(16, 24)))
        model, pixels = random_case(rng, size, pair)
        settings = dict(pair.settings) if case % 3 else random_fields(rng, REGISTERS)
        if case % 5 == 0:
            settings["hold_period"] = (model.state["hold_timer"] + case % 3) % (1 << 14)
        zones = rng.integers(16, size=GRID.shape, dtype=np.uint8) * (case % 7 < 3)
        pass_, sample = passes[rng.integers(len(passes))], int(rng.integers(16))
        pair.step(model, pass_, sample, pixels, settings, rng if case % 2 else None, zones)
        if pass_ is Pass.CLASSIFY:
            lights.add(model.state["light"])
            gains.add(model.state["gain_shift"])
            discards.add(pair.bench.peek("discard"))
    assert lights >= set(range(1 + LIGHT_LEVELS)) and gains >= set(GAIN_SHIFTS)
    assert discards == {0, 1}


def test_a_story_from_training_to_absorption(pair):
    """A ghost, an object that stops, and a change of light."""
    rng, size = np.random.default_rng(0), Size(59, 33)
    model, scene = golden.AdaptiveModel(size, pair.cell), rng.normal(110, 5, size.shape)
    settings = {**pair.settings, "hold_period": 1}
    foreground, changes = [], []
    for frame in range(130):
        luma = scene + rng.normal(0, 2, size.shape) + 30 * (frame >= 120)
        luma[3:14, 5:45] += 50 * (frame < 12)
        luma[19:30, 25:50] -= 50 * (frame >= 20)
        pixels = pair.frame(luma, rng.normal(120, 2, size.shape))
        pass_ = Pass.CLASSIFY if frame >= 10 else Pass(min(frame, 1))
        verdict = pair.step(model, pass_, min(frame, 10), pixels, settings, rng)
        foreground.append(np.count_nonzero(verdict.classes == 3))
        changes += [frame] * verdict.scene_change
    assert foreground[15] > 350 > foreground[70] > 200 and foreground[100] == 0
    assert changes == [120, 121]


def test_the_widest_frame_takes_a_beat_a_clock_and_three_lines_more(pair):
    rng, size = np.random.default_rng(0), Size(MAX_WIDTH, 20)
    model, pixels = random_case(rng, size, pair)
    pair.step(model, Pass.CLASSIFY, 0, pixels, pair.settings)
    assert pair.clocks <= (size.height + RADIUS_Y) * beats_per_line(size.width, pair.lanes) + 130


@pytest.mark.slow
@pytest.mark.parametrize("level", [0, 255])
def test_the_light_estimators_do_not_overflow_on_the_largest_frame(pair, level):
    size = Size(MAX_WIDTH, 2160)
    model, grey = golden.AdaptiveModel(size, pair.cell), np.full(size.shape, 128)
    model.step(Pass.SEED, 0, pair.frame(grey, grey), pair.settings, free_zones())
    model.state |= {"changes": 2, "light": 1}
    pixels = pair.frame(np.full(size.shape, level), grey)
    assert pair.step(model, Pass.CLASSIFY, 0, pixels, pair.settings).scene_change
