import json

import numpy as np
import pytest

from bgseg.host import InputError, Segmenter
from bgseg.spec.models import FORMATS
from support.clips import contents, story
from support.disk import full_disk

FRAMES = story(24)


def trained(frames=12, model="paper", **parameters):
    segmenter = Segmenter(model, training_frames=8, **parameters)
    for frame in FRAMES[:frames]:
        segmenter.track(frame)
    return segmenter


@pytest.fixture
def saved(tmp_path):
    trained().save(tmp_path / "model")
    return tmp_path / "model"


@pytest.mark.parametrize("model", FORMATS)
@pytest.mark.parametrize("stop", [1, 4, 15, 16, 20])
def test_loading_equals_never_having_stopped(tmp_path, model, stop):
    original = trained(stop, model, decimation=2)
    original.save(tmp_path / "model")
    resumed = Segmenter.load(tmp_path / "model")
    assert resumed.parameters == original.parameters
    for frame in FRAMES[stop:]:
        assert np.array_equal(resumed.track(frame).classes, original.track(frame).classes)
    assert resumed.state() == original.state()


@pytest.mark.parametrize("build", [{}, {"cell": 8}, {"binning": 2}, {"cell": 8, "binning": 2}])
def test_so_it_does_in_colour_with_any_cell_and_binning(tmp_path, build):
    frames = [np.dstack([f, f // 2, f[::-1]]) for f in story(24, (51, 35))]
    original = Segmenter(training_frames=8, **build)
    for frame in frames[:16]:
        original.apply(frame)
    original.save(tmp_path / "model")
    resumed = Segmenter.load(tmp_path / "model")
    assert (resumed.size, resumed.parameters) == ((51, 35), original.parameters)
    assert np.array_equal(resumed.background(), original.background())
    for frame in frames[16:]:
        assert np.array_equal(resumed.apply(frame), original.apply(frame))


def test_the_file_has_the_parameters_that_trained_it(tmp_path):
    segmenter = trained(min_range=9)
    segmenter.set(min_range=30, freeze=True)
    segmenter.save(tmp_path / "model")
    loaded = Segmenter.load(tmp_path / "model").parameters
    assert (loaded["min_range"], loaded["freeze"]) == (9, True)


def test_only_what_contradicts_the_training_is_refused(saved):
    assert Segmenter.load(saved, "paper", freeze=True, min_range="6").parameters["freeze"]
    with pytest.raises(InputError, match="min_range=6, not 7"):
        Segmenter.load(saved, min_range=7)
    with pytest.raises(InputError, match="binning=1, not 2"):
        Segmenter.load(saved, binning=2)
    with pytest.raises(InputError, match="is paper, not adaptive"):
        Segmenter.load(saved, "adaptive")
    with pytest.raises(InputError, match="model is of 48x32"):
        Segmenter.load(saved).apply(FRAMES[0].T)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda h: h.update(version=3), "version 3"),
        (lambda h: h.update(model="other"), "no model"),
        (lambda h: h.pop("state"), "'state' is missing"),
        (lambda h: h["state"].pop("skips"), "skips"),
        (lambda h: h["state"].update(trained=2), "trained is out of range"),
        (lambda h: h["state"].update(blind_pixels=-1), "blind_pixels is out of range"),
        (lambda h: h["state"].update(samples=9), "progress"),
        (lambda h: h["state"].update(min_range=7), "contradicts"),
        (lambda h: h["parameters"].update(min_range=256), "min_range must be"),
        (lambda h: h["watch"].update(claims=[[16, 0, 0, 0, 0]]), "tracks are out of range"),
        (lambda h: h["watch"]["tracker"].update(age=0.5), "tracks are out of range"),
        (lambda h: h["watch"]["tracker"]["tracks"][0].update(box=[9, 9, 0, 0]), "tracks are out"),
        (lambda h: h.update(words=h["words"] + 65536), "word is out of range"),
        (lambda h: h.update(words=h["words"].astype(float)), "uint32"),
        (lambda h: h.update(words=h["words"][:3]), "do not fit"),
        (lambda h: h.update(size=[48, 3]), "outside"),
        (lambda h: h.update(size=[48.5, 32]), "integer"),
        (lambda h: h["parameters"].update(binning=2), "do not fit"),
        (lambda h: h.update(words=h["words"].astype(object)), "OBJECT array"),
    ],
)
def test_fields_are_checked(saved, spoil, cause):
    with np.load(saved) as archive:
        header = json.loads(str(archive["bgseg_model"])) | {"words": archive["words"]}
    spoil(header)
    with saved.open("wb") as file:
        np.savez(file, words=header.pop("words"), bgseg_model=json.dumps(header))
    with pytest.raises(InputError, match=cause):
        Segmenter.load(saved)


def test_damage_is_refused_unless_it_is_harmless(saved):
    whole, expected = saved.read_bytes(), trained().apply(FRAMES[-1])
    for length in (0, 100, len(whole) - 1):
        saved.write_bytes(whole[:length])
        with pytest.raises(InputError, match="truncated"):
            Segmenter.load(saved)
    for place in [*range(0, len(whole) - 160, 23), *range(len(whole) - 160, len(whole))]:
        saved.write_bytes(whole[:place] + bytes([whole[place] ^ 0x55]) + whole[place + 1 :])
        try:
            loaded = Segmenter.load(saved)
        except InputError:
            continue
        assert np.array_equal(loaded.apply(FRAMES[-1]), expected)


def test_failed_save_keeps_the_earlier_file(saved):
    before = contents(saved.parent)
    with full_disk(1000), pytest.raises(OSError, match=f"too large: '{saved}'"):
        trained(3).save(saved)
    assert contents(saved.parent) == before


def test_only_a_model_is_overwritten(saved):
    trained(3).save(saved)
    assert Segmenter.load(saved).state()["samples"] == 3
    saved.write_text("notes")
    with pytest.raises(InputError, match="not a saved model"):
        trained().save(saved)
    assert saved.read_text() == "notes"


def test_nothing_to_save(tmp_path):
    with pytest.raises(InputError, match="nothing has been learnt"):
        Segmenter().save(tmp_path / "model")
