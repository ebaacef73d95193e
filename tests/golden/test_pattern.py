"""The test pattern must tell a story that both models and the tracker understand."""

import numpy as np
import pytest

from bgseg.golden import pattern
from bgseg.golden.tracker.tracker import Tracker
from bgseg.spec.frames import PixelClass, Size
from bgseg.spec.models import FORMATS
from bgseg.spec.parameters import Parameters
from bgseg.spec.parameters.objects import unattended_frames
from bgseg.spec.pattern import CHECKED_STEPS, Script, crossing_steps
from bgseg.spec.site import draw_site


@pytest.mark.parametrize(
    "size", [Size(128, 96), pytest.param(Size(640, 480), marks=pytest.mark.slow)], ids=str
)
@pytest.mark.parametrize("model", FORMATS)
def test_by_default_the_parcel_raises_one_alarm_before_the_pattern_starts_again(model, size):
    parameters = Parameters(model, {"fps": 31.25})
    tracker, alarms = Tracker(draw_site(parameters, size)), []
    steps = crossing_steps(size) + unattended_frames(parameters) * 5 // 4
    for result in pattern.results(parameters, size, steps, blobs=True):
        assert not result.scene_change
        if result.pass_.classifies:
            tracker.update(result.blobs)
            alarms += [each for each in tracker.objects if each.alarm]
    (alarm,), script = alarms, Script.of(size)
    (x0, *_, x1), (y0, *_, y1) = script.parcel_columns, script.parcel_rows
    assert str(alarm.state) == "unattended"
    assert list(alarm.box) == pytest.approx([x0, y0, x1, y1], abs=3)


@pytest.mark.parametrize("model", FORMATS)
def test_the_self_check_sees_a_clear_scene_and_then_every_class(model):
    results = list(pattern.results(Parameters(model), Size(320, 240), CHECKED_STEPS))
    classified = [result.classes for result in results if result.pass_.classifies]
    assert not classified[0][:, 8:].any()  # The mover may have a toe in.
    assert set(np.unique(classified)) == set(PixelClass)


def test_the_signature_is_that_of_a_build_with_its_zones():
    size, plain = Size(64, 48), Parameters("paper", {"training_frames": 8})
    ignoring = plain.replace(ignore_zones=[(0, 0, 63, 47)])
    assert not any(each.classes.any() for each in pattern.results(ignoring, size, CHECKED_STEPS))
    assert pattern.signature(ignoring, size) != pattern.signature(plain, size)
