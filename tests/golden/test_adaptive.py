"""What the adaptive model promises, on synthetic scenes and at its defaults."""

import copy

import numpy as np
import pytest
from scipy import ndimage

from bgseg.golden.core import Core
from bgseg.spec.adaptive import HOLD_TICKS, STATE, adaptive_format
from bgseg.spec.frames import PixelClass, Size
from bgseg.spec.parameters import Parameters, parameters_of
from bgseg.spec.parameters.adaptive import hold_period
from bgseg.spec.passes import Pass
from bgseg.spec.zones import Action, Sensitivity

SIZE = Size(128, 104)
OBJECT = np.s_[12:92, 30:70]  # 40x80.
NOISE = np.random.default_rng(0).normal(size=(61, *SIZE.shape)).astype(np.float32)
ACROSS = np.linspace(0, 1, SIZE.width)
WARM = np.resize([-0.06, 0.05], SIZE.width)  # Cb and Cr, for each grey level.


def _texture(blur, spread):
    field = ndimage.gaussian_filter(np.random.default_rng(1).normal(size=SIZE.shape), blur)
    return 120 + field / field.std() * spread


BACKGROUNDS = {
    "dark": np.full(SIZE.shape, 40.0),
    "bright": np.full(SIZE.shape, 215.0),
    "ramp": np.tile(50 + 150 * ACROSS, (SIZE.height, 1)),
    "grain": _texture(0, 8),
    "clouds": _texture(4, 25),
    "tiles": np.kron(np.random.default_rng(2).integers(60, 180, (8, 12)), np.ones((13, 11)))[
        :, : SIZE.width
    ],
}
each_background = pytest.mark.parametrize("scene", BACKGROUNDS.values(), ids=BACKGROUNDS)


class Camera:
    """A core that has been trained on `scene`, behind a noisy sensor.

    A scene is luma. In colour it is warm, and `tint` is added to its chroma.
    """

    in_colour = False

    def __init__(self, scene, noise=2, **overrides):
        self.core = Core(Parameters("adaptive", overrides), SIZE)
        self._noise, self._rng = noise, np.random.default_rng(3)
        self.changes = 0
        self.watch(scene, 40)

    def watch(self, scene, frames=1, tint=0):
        """The foreground of the last frame."""
        for _ in range(frames):
            noise = self._noise * NOISE[self._rng.integers(len(NOISE), size=2)]
            frame = scene + noise[0]
            if self.in_colour:
                frame = np.dstack([frame, 128 + WARM * scene + tint + noise[1] / 2])
            self.result = self.core.process(
                frame.round().clip(0, 255).astype(np.uint8), blobs=False
            )
            self.changes += self.result.scene_change
        return self.result.classes == PixelClass.FOREGROUND

    def mark(self, where, code):
        """Gives the code to the tiles that the pixels `where` lie in."""
        pixels = np.zeros((256, 512), bool)
        pixels[where] = True
        self.core.zones = np.uint8(code) * pixels.reshape(32, 8, 64, 8).any((1, 3))


@pytest.fixture(autouse=True, params=["grey", "colour"])
def _pixels(request, monkeypatch):
    monkeypatch.setattr(Camera, "in_colour", request.param == "colour")


in_colour = pytest.mark.parametrize("_pixels", ["colour"], indirect=True)


def with_object(scene, contrast, where=OBJECT):
    """An object of one grey level that differs by `contrast` or more from all that it covers."""
    scene = scene.astype(float)
    scene[where] = (scene[where].max() if contrast > 0 else scene[where].min()) + contrast
    return scene


def with_blending_object(scene, where=OBJECT):
    """One that is 45 levels from the mean behind it, and so matches parts of a cluttered scene."""
    scene = scene.astype(float)
    scene[where] = scene[OBJECT].mean() + 45
    return scene


def test_a_pixel_takes_32_or_16_bits():
    assert [adaptive_format(cell).buffer_bits for cell in (2, 8)] == [32, 16]


def test_all_four_classes_appear():
    scene = np.full(SIZE.shape, 110.0)
    camera = Camera(scene)
    changes = (0, -18, 18, 60)
    for index, change in enumerate(changes):
        scene[20:50, 30 * index + 5 : 30 * index + 25] += change
    camera.watch(scene)
    for index, expected in enumerate(PixelClass):
        patch = camera.result.classes[24:46, 30 * index + 9 : 30 * index + 21]
        assert (patch == expected).mean() > 0.95


def test_a_passer_by_in_training_leaves_no_trace():
    scene = BACKGROUNDS["clouds"]
    camera = Camera(scene)
    camera.core.retrain()
    for frame in range(32):
        x = 8 * max(frame - 10, 0)
        camera.watch(with_object(scene, 50, np.s_[12:92, x - 8 : x + 32]) if 0 < x < 120 else scene)
    assert not camera.watch(scene).any() and camera.result.pass_ is Pass.CLASSIFY


@each_background
@pytest.mark.parametrize("contrast", [30, -30])
def test_a_ghost_is_shown_and_then_cleared(scene, contrast):
    camera = Camera(with_object(scene, contrast))
    assert camera.watch(scene, 10)[OBJECT].mean() > 0.9
    assert camera.watch(scene, 10)[OBJECT].mean() < 0.1
    assert not camera.watch(scene, 80).any()
    assert camera.watch(with_object(scene, contrast), 2)[OBJECT].mean() > 0.9
    assert not camera.changes


def test_a_ghost_that_is_wider_than_a_verdict_reaches_is_cleared():
    scene = BACKGROUNDS["grain"]
    camera = Camera(with_object(scene, 40, np.s_[30:60, 3:]))
    assert camera.watch(scene, 2).sum() > 3000
    assert not camera.watch(scene, 50).any()


def test_a_ghost_stays_when_clearing_is_off():
    scene = BACKGROUNDS["ramp"]
    assert Camera(with_object(scene, 30), clear_ghosts=False).watch(scene, 100)[OBJECT].mean() > 0.9


def test_a_blending_object_is_mostly_kept_and_its_ghost_mostly_cleared():
    scene = BACKGROUNDS["clouds"]
    covered = with_blending_object(scene)
    visible = abs(covered - scene) >= 30
    assert Camera(scene).watch(covered, 300)[visible].mean() > 0.85
    assert Camera(covered).watch(scene, 100)[OBJECT].mean() < 0.1


@each_background
@pytest.mark.parametrize("contrast", [30, -30])
@pytest.mark.slow
def test_a_stopped_object_is_held_and_then_absorbed(scene, contrast):
    hold = Parameters("adaptive")["hold_frames"]
    camera, covered = Camera(scene), with_object(scene, contrast)
    assert hold >= 1000
    for _ in range(10):
        assert camera.watch(covered, hold // 10)[OBJECT].mean() > 0.9
    assert not camera.watch(covered, 150).any()


@pytest.mark.parametrize("hold", [1, 62, 63, 300])
def test_the_hold_time_is_programmable(hold):
    scene = BACKGROUNDS["grain"]
    camera, covered = Camera(scene), with_object(scene, 60)
    camera.core.settings = {**camera.core.settings, "hold_period": hold_period(hold)}
    assert camera.watch(covered, hold)[OBJECT].mean() > 0.98
    assert not camera.watch(covered, hold // 20 + HOLD_TICKS + 10).any()


def test_the_longest_hold_time_fits_its_register():
    longest = parameters_of("adaptive")["hold_frames"].limits[1]
    period = Parameters("adaptive", {"hold_frames": longest}).encode()["hold_period"]
    assert 60_000 <= longest <= 1.001 * period * (HOLD_TICKS - 2)
    assert period < 1 << STATE["hold_timer"]


LIGHTS = {
    "brighter": lambda scene: scene + 40,
    "darker": lambda scene: scene - 40,
    "exposure up": lambda scene: scene * 1.4,
    "exposure down": lambda scene: scene * 0.6,
    "off": lambda scene: scene * 0.05,
    "one side": lambda scene: scene + 90 * ACROSS,
    "one on, one off": lambda scene: scene + np.where(ACROSS < 0.5, 35, -35),
}


@each_background
@pytest.mark.parametrize("light", LIGHTS.values(), ids=LIGHTS)
def test_a_change_of_light_is_flagged_and_followed(scene, light):
    camera = Camera(scene)
    for lit in (light(scene), scene):
        camera.watch(lit)
        assert camera.result.scene_change
        camera.watch(lit, 2)
        for _ in range(8):
            assert not camera.watch(lit).any() and not camera.result.scene_change
    assert camera.watch(with_object(scene, 30), 3)[OBJECT].mean() > 0.9


@each_background
def test_a_change_of_light_over_four_frames_is_followed(scene):
    camera = Camera(scene)
    for step in range(1, 5):
        camera.watch(scene - 10 * step)
    assert camera.changes and not camera.watch(scene - 40, 6).any()


def test_a_change_of_light_is_only_flagged_when_following_is_off():
    scene = BACKGROUNDS["clouds"]
    camera = Camera(scene, follow_light=False)
    assert camera.watch(scene + 50, 10).all() and camera.changes


@pytest.mark.parametrize("name", ["ramp", "grain", "clouds", "tiles"])
@pytest.mark.parametrize("light", ["brighter", "exposure down"])
def test_an_object_that_moves_through_a_change_of_light_leaves_no_lasting_ghost(name, light):
    scene, lit = BACKGROUNDS[name], LIGHTS[light]
    camera = Camera(scene)
    for x in range(2, SIZE.width + 30, 2):
        covered = with_blending_object(scene, np.s_[30:70, max(x - 30, 0) : x])
        camera.watch(lit(covered) if x > 50 else covered)
    assert camera.watch(lit(scene)).sum() < 10  # Of 1,200.


@pytest.mark.parametrize("name", ["ramp", "grain", "clouds"])
def test_a_held_object_outlives_a_step_of_light(name):
    scene = BACKGROUNDS[name]
    camera, covered = Camera(scene), with_object(scene, -40)
    camera.watch(covered, 20)
    foreground = camera.watch(covered + 30, 100)
    assert foreground[OBJECT].mean() > 0.9 and foreground.sum() < 42 * 82


@each_background
@pytest.mark.parametrize("rate", [0.05, -0.3, 1])
def test_slow_drift_shows_nothing(scene, rate):
    camera = Camera(scene)
    for frame in range(150):
        assert not camera.watch(scene + rate * frame).any()
    assert not camera.changes


@pytest.mark.parametrize("rate", [0.05, -0.05])
def test_a_held_object_outlives_slow_drift(rate):
    scene = BACKGROUNDS["grain"]
    camera, covered = Camera(scene), with_object(scene, 40)
    for frame in range(600):
        foreground = camera.watch(covered + rate * frame)
    assert foreground[OBJECT].mean() > 0.9


@pytest.mark.parametrize(
    ("scene", "noise"),
    [
        (BACKGROUNDS["tiles"], 0),
        (BACKGROUNDS["clouds"] * 2.2, 2),
        (np.full(SIZE.shape, 255), 0),
        (np.zeros(SIZE.shape), 0),
        (np.full(SIZE.shape, 2), 2),
        (BACKGROUNDS["clouds"] / 20, 5),
    ],
    ids=["noiseless", "partly saturated", "white", "black", "near black", "near black and noisy"],
)
def test_degenerate_video_shows_nothing(scene, noise):
    camera = Camera(scene, noise)
    for _ in range(200):
        assert not camera.watch(scene).any()
    assert not camera.changes


@each_background
@pytest.mark.parametrize("contrast", [30, -30])
def test_a_small_object_is_found_in_every_frame(scene, contrast):
    camera = Camera(scene)
    for x in range(4, 116, 2):
        where = np.s_[40:52, x : x + 6]
        assert camera.watch(with_object(scene, contrast, where))[where].mean() > 0.4


def test_an_object_that_grows_to_cover_most_of_the_frame_is_no_change_of_light():
    scene = BACKGROUNDS["grain"]
    camera = Camera(scene)
    for x in range(4, 84, 4):
        covered = with_object(scene, 50, np.s_[:, :x])
        camera.watch(covered)
    assert camera.watch(covered, 100)[:, :x].all() and not camera.changes


def test_a_frozen_model_changes_nothing_and_still_finds_objects():
    scene = BACKGROUNDS["clouds"]
    camera = Camera(scene)
    camera.watch(scene + 3)  # Leaves a step of light pending.
    before = camera.core.snapshot()
    camera.core.settings = Parameters("adaptive", {"freeze": True}).encode()
    camera.watch(scene + 50, 3)
    foreground = camera.watch(with_object(scene, 40), 150)
    after = camera.core.snapshot()
    assert foreground[OBJECT].mean() > 0.95 and foreground.sum() < 42 * 82
    assert before.state["light"] and before.state == after.state
    assert np.array_equal(before.words, after.words)


def test_a_restored_model_carries_on_as_if_it_had_never_stopped():
    scene = BACKGROUNDS["tiles"]
    camera = Camera(with_object(scene, 40))
    for frame in range(45):
        twin = copy.deepcopy(camera)
        twin.core.retrain()
        twin.core.restore(camera.core.snapshot())
        for each in (camera, twin):
            each.watch(scene + 30 * (frame > 20))
        assert np.array_equal(twin.result.classes, camera.result.classes)
        assert np.array_equal(twin.core.snapshot().words, camera.core.snapshot().words)
        assert twin.core.state == camera.core.state


@pytest.mark.parametrize("rows", [1, 5, 50])
def test_bands_change_nothing(rows, monkeypatch):
    def story():
        scene = BACKGROUNDS["clouds"]
        camera, seen = Camera(with_object(scene, 40)), []
        for view in (scene, scene + 30, with_object(scene + 30, -40, np.s_[:, 90:])):
            camera.watch(view, 4)
            seen += [camera.result.classes, camera.core.snapshot().words]
        return np.array(seen), camera.core.state

    whole, state = story()
    monkeypatch.setattr("bgseg.golden.adaptive.model.BAND_PIXELS", rows * SIZE.width)
    banded, banded_state = story()
    assert np.array_equal(banded, whole)
    assert banded_state == state


def soft_patch(where, blur):
    patch = np.zeros(SIZE.shape)
    patch[where] = 1
    return ndimage.gaussian_filter(patch, blur)


@pytest.mark.parametrize("name", ["ramp", "grain", "clouds"])
def test_a_soft_shadow_is_no_object_unless_removal_is_off(name):
    scene = BACKGROUNDS[name]
    shaded, inner = scene * (1 - 0.4 * soft_patch(OBJECT, 4)), np.s_[20:84, 38:62]
    camera = Camera(scene)
    camera.watch(scene, 60)
    assert camera.watch(shaded, 3).sum() < 600  # Of 3,200: a fringe, where its edge is steepest.
    assert (camera.result.classes[inner] == PixelClass.SHADOW).mean() > 0.95
    assert Camera(scene, remove_shadows=False).watch(shaded, 3)[inner].mean() > 0.95


@pytest.mark.parametrize("level", [90, 150, 220])
@pytest.mark.parametrize("share", [0.45, 0.65])
@pytest.mark.parametrize("blur", [0, 0.6])
def test_a_flat_dark_object_that_crosses_a_plain_floor_is_no_shadow(level, share, blur):
    camera = Camera(np.full(SIZE.shape, float(level)))
    for x in range(4, 84, 4):
        where = np.s_[20:80, x : x + 40]
        found = camera.watch(level * (1 - (1 - share) * soft_patch(where, blur)))
        assert found[where].mean() > 0.85


@in_colour
@pytest.mark.parametrize("cell", [2, 8])
@pytest.mark.parametrize("name", ["ramp", "grain"])
def test_an_object_that_differs_only_in_colour_is_found_and_its_ghost_cleared(name, cell):
    scene, tint = BACKGROUNDS[name], 25 * soft_patch(OBJECT, 0)
    camera = Camera(scene, cell=cell, hold_frames=1, unattended_seconds=1)
    assert camera.watch(scene, 40, tint)[OBJECT].mean() > 0.85
    assert not camera.watch(scene, 60, tint).any()
    camera.core.configure(Parameters("adaptive", {"cell": cell}))
    assert camera.watch(scene, 3)[OBJECT].mean() > 0.85
    assert camera.watch(scene, 60)[OBJECT].mean() < 0.1


def test_a_camera_that_shakes_by_a_pixel_shows_nothing():
    scene = _texture(2, 25)
    camera = Camera(scene)
    for shift in [1, -1, 0, 1, 1, -1] * 3:
        assert not camera.watch(ndimage.shift(scene, (0, shift), order=0, mode="nearest")).any()


def test_somebody_who_blends_in_beside_an_edge_of_the_background_is_not_cut_in_half():
    """Their runs of the mask start at a post of the model, and only the other end is theirs."""
    scene = np.full(SIZE.shape, 190.0)
    scene[:, 40:46] = 20
    scene = ndimage.gaussian_filter(scene, 1)
    person = scene.copy()
    person[30:70, 30:44], person[30:70, 44:80] = 190, 150
    camera = Camera(scene)
    camera.watch(scene, 64)  # Past the lenient time that follows a training.
    assert camera.watch(person, 100)[34:66, 46:78].mean() > 0.95


def test_a_faint_object_with_a_soft_fringe_is_not_taken_for_a_ghost():
    """The model learns the fringe, which leaves it an edge where the picture has hardly any."""
    scene = np.full(SIZE.shape, 150.0)
    camera = Camera(scene, noise=1, remove_shadows=False)
    camera.watch(scene, 64)
    where = np.s_[30:70, 44:84]
    assert camera.watch(scene - 40 * soft_patch(where, 4), 210)[where].mean() > 0.55


def test_a_sudden_step_of_light_does_not_learn_an_object_that_comes_with_it():
    scene, where = BACKGROUNDS["ramp"], np.s_[30:60, 20:50]
    camera = Camera(scene)
    assert camera.watch(with_object(scene + 12, 70, where), 10)[where].mean() > 0.85
    assert camera.changes and not camera.watch(scene + 12, 2).any()


@pytest.mark.parametrize("name", ["ramp", "grain", "clouds"])
@pytest.mark.parametrize("frames", [4, 20])
def test_exposure_that_falls_as_a_white_car_crosses_leaves_no_trail(name, frames):
    scene = BACKGROUNDS[name]
    camera = Camera(scene)
    for x in range(3, SIZE.width + 66, 3):
        view, gone = scene.copy(), np.s_[:, : max(x - 66, 0)]
        view[30:80, max(x - 60, 0) : x] = 250
        found = camera.watch(view * np.interp(x, [45, 45 + 3 * frames], [1, 0.65]))
        assert found[gone].sum() < 900 or x < 60 + 3 * frames  # Of 6,400 that it covered.
    assert found.sum() < 10


GLITCHES = {
    "grey": lambda view: np.full(SIZE.shape, 128.0),
    "black": lambda view: view * 0,
    "flash": lambda view: view + 80,
    "torn": lambda view: np.vstack([view[:40], 255 - view[40:] / 3]),
}


@pytest.mark.parametrize("glitch", GLITCHES.values(), ids=GLITCHES)
def test_one_bad_frame_teaches_nothing(glitch):
    scene = BACKGROUNDS["clouds"] + 50
    camera, covered = Camera(scene), with_object(scene, -40, np.s_[60:90, 30:60])
    camera.watch(covered, 3)
    twin = copy.deepcopy(camera)
    camera.watch(glitch(covered))
    assert camera.result.scene_change
    camera._rng = copy.deepcopy(twin._rng)
    assert np.array_equal(camera.watch(covered), twin.watch(covered))
    assert np.array_equal(camera.core.snapshot().words, twin.core.snapshot().words)
    assert camera.core.state == twin.core.state


@pytest.mark.parametrize("gains", [[0.92], [0.6], [1.5], [0.7, 1.2, 0.8, 1.1, 0.75, 1], [0.05, 1]])
def test_the_background_under_an_object_keeps_step_with_the_light(gains):
    scene = BACKGROUNDS["grain"]
    camera, covered = Camera(scene), with_object(scene, -50, np.s_[30:70, 40:80])
    camera.watch(covered, 10)
    camera.mark(np.s_[30:70, 40:80], Action.HELD)
    for gain in gains:
        found = camera.watch(covered * gain, 30)
    assert found[30:70, 40:80].mean() > 0.9 and found.sum() < 44 * 44
    assert camera.watch(scene * gains[-1], 2).sum() < 50


def test_a_held_tile_keeps_an_object_and_a_ghost_until_it_is_told_to_absorb():
    scene = BACKGROUNDS["ramp"]
    covered = with_object(scene, 40)
    for before, after in ((scene, covered), (covered, scene)):
        camera = Camera(before, hold_frames=1, unattended_seconds=1)
        camera.mark(OBJECT, Action.HELD)
        assert camera.watch(after, 100)[OBJECT].mean() > 0.9
        camera.mark(OBJECT, Action.ABSORB)
        assert not camera.watch(after, 2).any()


def test_ignored_tiles_have_no_mask_and_no_say_in_the_light():
    scene = BACKGROUNDS["grain"]
    camera, view = Camera(scene), with_object(scene, 40, np.s_[30:60, 100:120])
    camera.mark(np.s_[:, :80], Action.IGNORED)
    for frame in range(10):
        found = camera.watch(view + (ACROSS < 0.6) * 60 * (frame % 3 - 1))
        assert not camera.result.classes[:, :80].any() and found[30:60, 100:120].mean() > 0.85
    assert not camera.changes


@pytest.mark.parametrize(("contrast", "expected"), [(26, [0, 0, 1]), (42, [1, 0, 1])])
def test_tiles_can_be_less_or_more_sensitive(contrast, expected):
    scene, found = np.full(SIZE.shape, 150.0), []
    for sensitivity in Sensitivity:
        camera = Camera(scene, threshold=10)
        camera.mark(np.s_[:, :], sensitivity << 2)
        found.append(round(camera.watch(with_object(scene, contrast))[OBJECT].mean()))
    assert found == expected


@pytest.mark.parametrize("fps", [5, 12, 30, 60])
def test_times_hold_at_any_frame_rate(fps):
    """Somebody crosses in four seconds and stands for one. A ghost is gone within ten."""
    scene = BACKGROUNDS["grain"]
    camera = Camera(with_object(scene, 40, np.s_[80:100, 20:60]), fps=fps)
    for frame in range(5 * fps):
        x = int(np.interp(frame / fps, [0, 2, 3, 5], [2, 50, 50, 100]))
        where = np.s_[10:60, x : x + 20]
        assert camera.watch(with_object(scene, -30, where))[where].mean() > 0.8
    camera.watch(scene, 5 * fps)
    assert not camera.watch(scene).any() and not camera.changes
    settling = []
    for _ in range(3 * fps + 20):
        camera.watch(scene + 30)
        settling.append(camera.core.state["settling"] > 0)
    assert 0.5 <= sum(settling) / fps <= 4
