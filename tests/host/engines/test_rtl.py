import numpy as np
import pytest

from bgseg.host import InputError, Segmenter
from support.clips import story


def test_the_filter_can_be_turned_on_in_mid_clip():
    def classes(engine, cleanup):
        with Segmenter("paper", engine, training_frames=8) as segmenter:
            frames = story()
            before = [segmenter.apply(frame) for frame in frames[:11]]
            segmenter.set(cleanup=cleanup)
            return np.array(before + [segmenter.apply(frame) for frame in frames[11:]])

    filtered = classes("rtl", "dilate")
    assert np.array_equal(filtered, classes("golden", "dilate"))
    assert not np.array_equal(filtered, classes("golden", "off"))


@pytest.fixture
def trained():
    with Segmenter("paper", "rtl", training_frames=8) as segmenter:
        for frame in story(40):
            segmenter.apply(frame)
        yield segmenter


def test_the_counts_carry_on_when_the_filter_is_turned_on(trained):
    before = trained.report()
    trained.set(cleanup="dilate")
    assert trained.report()["cycles"] > before["cycles"]
    assert trained.report()["pixels_per_clock"] == before["pixels_per_clock"]


def test_a_filter_that_cannot_be_built_leaves_the_model(trained, monkeypatch):
    def fail(*_):
        raise InputError("no compiler")

    monkeypatch.setattr("bgseg.host.engines.rtl.SimulatedLink", fail)
    with pytest.raises(InputError):
        trained.set(cleanup="dilate")
    assert trained.apply(story()[12]).any()
