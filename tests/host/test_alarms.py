"""Pictures in and events out, with the tracker's feedback to the model."""

from functools import cache
from itertools import groupby
from pathlib import Path

import av
import numpy as np
import PIL.Image
import PIL.ImageDraw
import PIL.ImageFont
import pytest

from bench.alarms import film_for, watch
from bench.stories import PLOTS, TROUBLES
from bgseg.host import Segmenter
from bgseg.host.media.video import open_clip
from bgseg.spec.parameters import Parameters

WIDTH, HEIGHT, FPS, DUE = 128, 80, 10, 4
BAG = np.s_[60:70, 50:62]
QUICK = {"fps": FPS, "unattended_seconds": DUE, "training_frames": 8}
Y, X = np.mgrid[:HEIGHT, :WIDTH]
FLOOR = 140 + 14 * np.sin(X / 3.1 + Y / 7) * np.cos(Y / 4.3)


def hall(time, floor=FLOOR, leave=5, level=40):
    """The owner comes in at 2 s, puts a bag down at 4 s, and sets off at `leave`."""
    frame = floor.copy()
    x = round(64 + 35 * (min(time - 4, 0) + max(time - leave, 0)))
    carried = np.s_[55:65, max(x - 14, 0) : max(x - 2, 0)]
    frame[BAG if time >= 4 else carried] = level
    frame[30:70, max(x - 2, 0) : max(x + 10, 0)] = 55
    return frame


def events(scene, seconds, **parameters):
    """Each is a kind, a time, and a box or a cause."""
    noise, found = np.random.default_rng(1).normal(0, 1.5, (11, HEIGHT, WIDTH)), []
    with Segmenter(**QUICK | parameters) as segmenter:
        for n in range(seconds * FPS):
            frame = scene(n / FPS)
            if frame.dtype != np.uint8:
                frame = (frame + noise[n % len(noise)]).clip(0, 255).astype(np.uint8)
            seen = segmenter.track(frame)
            found += [(str(o.event), n / FPS, o.box) for o in seen.objects if o.event]
            found += [("blind", n / FPS, str(seen.blindness))] * seen.went_blind
    return found


def alarm_time(found):
    """There must be one alarm, on the bag, and no removal."""
    ((kind, time, box),) = (event for event in found if event[0] != "blind")
    assert kind == "unattended" and box.x0 <= 56 <= box.x1 and box.y0 <= 63 <= box.y1
    assert box.height < 16
    return time


def painted(frame, where, level):
    frame = frame.copy()
    frame[where] = level
    return frame


def torn(frame):
    return np.vstack([frame[:30], np.roll(frame[30:], 41, 1)])


STRIPE = abs(X + 1.5 * Y - 90) < 7


@pytest.mark.parametrize(
    "scene",
    [
        pytest.param(hall, id="nothing else"),
        pytest.param(lambda t: hall(t) * (0.92 if t >= 4.5 else 1), id="a small step of light"),
        pytest.param(lambda t: hall(t) * (0.55 if t >= 7 else 1), id="a large one"),
        pytest.param(lambda t: hall(t) * (1 if t >= 3 else 0.4), id="a lamp as the owner enters"),
        pytest.param(lambda t: hall(t) * (1 + 0.07 * (t // 1.5 % 2)), id="exposure hunts"),
        pytest.param(lambda t: 0 * FLOOR + 128 if t == 7 else hall(t), id="a grey frame"),
        pytest.param(lambda t: hall(t) * (1.8 if t == 5.5 else 1), id="a flash"),
        pytest.param(lambda t: torn(hall(t)) if t == 7 else hall(t), id="a torn frame"),
    ],
)
def test_light_and_bad_frames_lose_no_alarm(scene):
    assert 4 + DUE <= alarm_time(events(scene, 12)) <= 7 + DUE


def test_a_stripe_of_sun_neither_raises_an_alarm_nor_hides_one():
    found = events(lambda t: hall(t - 4, FLOOR * (1 + 0.35 * STRIPE * (t > 1))), 16)
    assert alarm_time(found) >= 8 + DUE


def test_a_dark_bag_that_hides_the_foot_of_a_post_is_no_removal():
    kerb = painted(painted(FLOOR, np.s_[20:, 44:68], 62), np.s_[20:66, 55:59], 150)
    assert alarm_time(events(lambda t: hall(t, kerb, level=40), 12)) >= 4 + DUE


def test_the_owner_may_wait_for_longer_than_the_model_holds_anything():
    segmenter = Segmenter(**QUICK, hold_frames=80)
    frames = (hall(n / FPS, leave=25).astype(np.uint8) for n in range(24 * FPS))
    assert not [segmenter.apply(frame) for frame in frames][-1][BAG].any(), "without the tracker"
    assert 25 < alarm_time(events(lambda t: hall(t, leave=25), 32, hold_frames=80))


@pytest.mark.parametrize(
    ("rows", "stop", "blind"),
    [(np.s_[52:72], 44, []), (np.s_[:46], WIDTH, ["flooded"])],
    ids=["a car beside it", "a lorry over half the frame"],
)
def test_what_parks_only_delays_the_alarm(rows, stop, blind):
    def scene(time):
        front = round(min(max(time - 7, 0) * 45, stop))
        columns = np.s_[max(front - 36, 0) * (stop < WIDTH) : front]
        return painted(hall(time), (rows, columns), 60 + 8 * np.sin(Y + X - front)[rows, columns])

    found = events(scene, 19)
    assert alarm_time(found) <= 8 + 2 * DUE
    assert [cause for kind, _, cause in found if kind == "blind"] == blind


def test_what_goes_on_in_an_ignored_zone_hides_nothing():
    def scene(time):
        screen = np.random.default_rng(int(time * 2)).integers(0, 256, (8, 32)).repeat(4, 0)
        return painted(hall(time), np.s_[:32], screen.repeat(4, 1) * (time > 1))

    assert alarm_time(events(scene, 12, ignore_zones=[0, 0, WIDTH - 1, 31])) <= 6 + DUE


@cache
def clock(second):
    picture = PIL.Image.new("L", (WIDTH, HEIGHT))
    font = PIL.ImageFont.load_default(22)
    PIL.ImageDraw.Draw(picture).text((8, 50), f"10:{second // 6 + 58:02}:{second:02}", 255, font)
    return np.maximum(FLOOR, picture)


@pytest.mark.parametrize(
    "scene",
    [
        lambda t: clock(int(t)),
        lambda t: FLOOR + 70 * (t > 2) * np.exp(-((np.hypot(X - 60, Y - 40) / 8) ** 4)),
        lambda t: painted(
            FLOOR, (t > 2) & (abs(X - 9 - Y * (0.8 + 0.07 * np.sin(3 * t))) < 2), 240
        ),
        lambda t: (
            FLOOR * painted(np.ones_like(FLOOR), np.s_[40:65, 70:100], np.clip(t / 3, 1, 1.5))
        ),
    ],
    ids=["a clock", "a drop on the lens", "a spider's thread", "a patch of sun"],
)
def test_what_nobody_brought_is_no_event(scene):
    assert not events(scene, 14)


@pytest.mark.parametrize(
    ("spoil", "cause", "model"),
    [
        (lambda frame: 0 * frame + 90, "covered", "adaptive"),
        (lambda frame: 0 * frame + 4, "covered", "paper"),
        (lambda frame: 0 * frame + 255, "dazzled", "adaptive"),
        (lambda frame: 0.5 * frame, "flooded", "paper"),
    ],
)
def test_it_says_when_it_cannot_see_and_still_raises_the_alarm(spoil, cause, model):
    def scene(time):
        return spoil(hall(time)) if 8 <= time < 22 else hall(time)

    found = events(scene, 28, model=model, unattended_seconds=18)
    assert [event[1:] for event in found if event[0] == "blind"] == [(9.9, cause)]
    assert alarm_time(found) >= 22


def test_a_frozen_picture_is_blind_and_suppresses_nothing():
    found = events(
        lambda t: hall(t).astype(np.uint8) if t >= 7 else hall(t), 22, unattended_seconds=14
    )
    assert found[0] == ("blind", 17, "frozen") and alarm_time(found) > 17


@pytest.mark.parametrize("gop", [12, 120])
def test_a_still_scene_that_compression_has_robbed_of_noise_is_not_frozen(tmp_path, gop):
    noise = np.random.default_rng(1).normal(0, 1.5, (11, HEIGHT, WIDTH))
    with av.open(tmp_path / "hall.mp4", "w") as file:
        stream = file.add_stream("libx264", FPS, {"crf": "38", "g": str(gop), "threads": "1"})
        stream.cctx.width, stream.cctx.height = WIDTH, HEIGHT
        for n in range(40 * FPS):
            pixels = (hall(n / FPS) + noise[n % len(noise)]).astype(np.uint8)
            file.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, "gray")))
        file.mux(stream.encode())
    frames = list(open_clip(tmp_path / "hall.mp4"))
    repeats = [len(list(run)) for _, run in groupby(frames, np.ndarray.tobytes)]
    assert max(repeats) > min(gop // 2, 10 * FPS)
    assert [kind for kind, *_ in events(lambda t: frames[round(t * FPS)], 40)] == ["unattended"]


@pytest.mark.parametrize("engine", ["golden", pytest.param("rtl", marks=pytest.mark.slow)])
def test_saving_and_loading_changes_nothing_that_is_watched(tmp_path, engine):
    frames = [hall(n / FPS, leave=7).astype(np.uint8) for n in range(12 * FPS)]
    unbroken, restarted, alarms = Segmenter(**QUICK), Segmenter(engine=engine, **QUICK), 0
    for n, frame in enumerate(frames):
        if n % 17 == 16:
            restarted.save(tmp_path / "model")
            restarted.close()
            Segmenter.load(tmp_path / "model").save(tmp_path / "model")
            restarted = Segmenter.load(tmp_path / "model", engine=engine)
        expected, seen = unbroken.track(frame), restarted.track(frame)
        assert seen.objects == expected.objects and np.array_equal(seen.classes, expected.classes)
        alarms += len(seen.alarms)
    restarted.close()
    assert alarms == 1


def test_a_stored_model_still_watches_its_bag():
    """It was saved at 7 s. Later versions must open this file too: never rewrite it."""
    with Segmenter.load(Path(__file__).parent / "stored/version-2-bag.npz") as segmenter:
        seen = {n: segmenter.track(hall(n / FPS).astype(np.uint8)) for n in range(70, 100)}
    alarms = [(n, thing.box.centre) for n, each in seen.items() for thing in each.alarms]
    assert alarms == [(92, (55, 64))]  # It had rested for 1.7 s of its 4.


def test_the_map_applies_two_frames_after_the_one_that_asked_for_it(monkeypatch):
    segmenter, maps = Segmenter(**QUICK, needs_carrier=False), {}
    for n in range(36):
        segmenter.track((painted(FLOOR, BAG, 40) if n >= 30 else FLOOR).astype(np.uint8))
        if n == 0:
            monkeypatch.setattr(segmenter._engine, "set_zones", lambda z: maps.update({n: z}))  # noqa: B023
    assert min(maps) == 32 and maps[32][8, 7] and not maps[32][0, 0]


def test_the_model_is_left_to_itself_once_frames_are_no_longer_tracked():
    segmenter, frame = Segmenter(**QUICK, hold_frames=80), hall(20).astype(np.uint8)
    for n in range(8 * FPS):
        segmenter.track(hall(n / FPS).astype(np.uint8))
    assert not [segmenter.apply(frame) for _ in range(160)][-1][BAG].any()


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(len(PLOTS)), ids=lambda n: f"{PLOTS[n]}, {TROUBLES[n % 5]}")
def test_a_generated_story_of_each_plot(seed):
    parameters = Parameters("adaptive", {"fps": 8, "unattended_seconds": 10})
    film = film_for(seed, parameters, rows=144, longest_wait=15)
    result = watch(film, parameters)
    assert (result.found, result.missed, result.false) == (film.labels, [], [])
