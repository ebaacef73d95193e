"""After any one bit flips in the adaptive model's memory, a still scene is soon right again."""

from copy import deepcopy

import numpy as np
import pytest

from bgseg.golden.core import Core, Snapshot
from bgseg.host.regress.faults import flip
from bgseg.host.regress.steps import Load, Relocate, Send
from bgseg.spec.adaptive import HOLD_TICKS, SHARED
from bgseg.spec.fields import total_bits
from bgseg.spec.frames import PixelClass, Size
from bgseg.spec.parameters import Parameters
from bgseg.spec.passes import Pass
from support.rig import rig

# The shortest hold that there is, so the hardest case: each frame is a tick.
SHORT_HOLD = {"hold_frames": 1, "unattended_seconds": 0.01}
LIMIT = HOLD_TICKS + 250
BITS = np.arange(64, dtype=np.uint32)  # Of a word, which is two entries and holds two pixels.
MEAN = total_bits(SHARED)  # The first pixel's lowest bit.
LEVELS = np.r_[0:256:64, 3, 127, 255]


class Camera:
    """Golden, after `frames` of a still scene."""

    def __init__(self, scene, noise, frames, colour=True, **values):
        self.scene, self._noise, self._random = scene, noise, np.random.default_rng(0)
        self._colour = colour
        self.core = Core(Parameters("adaptive", SHORT_HOLD | values), Size.of(scene))
        self.watch(frames)

    def frame(self):
        scene = self.scene
        if self._colour:
            scene = np.dstack([scene, np.full_like(scene, 110)])
        noise = self._random.integers(-self._noise, self._noise + 1, scene.shape, np.int16)
        return np.clip(scene + noise, 0, 255).astype(np.uint8)

    def watch(self, frames):
        """Each pixel's classes, ORed together."""
        seen = np.zeros(self.scene.shape, np.uint8)
        for _ in range(frames):
            seen |= self.core.process(self.frame(), blobs=False).classes
        return seen

    def flip(self, where, bits):
        """`where` has rows and cells."""
        self._unharmed, saved = deepcopy(self), self.core.snapshot()
        words = saved.words.copy()
        words.view("<u8")[where] ^= np.uint64(1) << bits
        self.core.restore(Snapshot(saved.model, words, saved.state, saved.size))

    def heals(self):
        """Whether the harm is seen at first, and not at all once the time is up. What noise shows
        in the same frames without the flip is not harm."""
        harm = [(self.watch(1) & ~self._unharmed.watch(1)).any() for _ in range(LIMIT + 40)]
        return any(harm[:LIMIT]) and not any(harm[LIMIT:])


@pytest.mark.parametrize(
    ("noise", "frames", "values"),
    [
        (0, 32, {}),
        (2, 32, {}),
        (3, 300, {}),
        (2, 1, {}),  # In training.
        (2, 20, {}),
        (0, 32, {"votes": 8}),  # One pixel wins the vote, so it is held and then absorbed.
    ],
)
@pytest.mark.parametrize("colour", [False, True], ids=["grey", "colour"])
def test_every_bit_heals_at_any_level(noise, frames, values, colour):
    """Each flip has a tile to itself, and is outside the others' votes."""
    scene = np.kron(np.tile(LEVELS, (len(BITS), 1)), np.ones((4, 6), int))
    camera = Camera(scene, noise, frames, colour, **values)
    camera.flip(np.s_[2::4, 1::3], BITS[:, None])
    assert camera.heals()


@pytest.mark.parametrize("level", [0, 130, 255])
@pytest.mark.parametrize("x", [0, 1])
def test_a_corner_heals_though_it_votes_many_times(level, x):
    camera = Camera(np.full((48, 64), level), 2, 32)
    camera.flip(np.ix_([0, -1], [0, -1]), MEAN + 11 * x + np.uint32([[9, 8], [7, 9]]))
    assert camera.heals()


@pytest.mark.parametrize("held", [1, 7, 31, 33, 62])
def test_every_bit_heals_under_an_object_that_has_stopped(held):
    """Here the counters are running, and a flip may set them back."""
    camera = Camera(np.full((80, 96), 60), 2, 32)
    camera.scene[8:48, 8:48] = 190
    assert (camera.watch(held)[10:46, 10:46] == PixelClass.FOREGROUND).all()
    camera.flip(np.s_[12:44:4, 6:22:2], BITS.reshape(8, 8))
    assert camera.heals()


@pytest.mark.slow
def test_the_hardware_heals_as_golden_does():
    size = Size(49, 32)
    camera = Camera(np.tile(np.linspace(0, 255, size.width, dtype=int), (size.height, 1)), 1, 32)
    checker = rig("adaptive", size, **SHORT_HOLD)
    checker.do(Relocate(size), Load(camera.core.snapshot()))
    for bit in BITS.tolist():
        flip(checker, (2 + bit % 8 * 4, 2 + bit // 8 * 6 + bit // 32), bit % 32)

    wrong = []
    for _ in range(LIMIT + 10):
        checker.do(Send(checker.case.beats(camera.frame())))
        assert checker.driver.fields("last_frame")["pass"] == Pass.CLASSIFY
        wrong.append(size.width * size.height - checker.driver.read("last_frame_background"))
    assert wrong[0] and not any(wrong[LIMIT:])
