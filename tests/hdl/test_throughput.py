"""Cycle counts are exact, so the promised rates can be tested. Refresh and frame gaps count."""

import pytest

from bgseg.host.demo import Scene
from bgseg.host.driver import Driver
from bgseg.host.hardware import Hardware
from bgseg.host.links.simulated import SimulatedLink
from bgseg.spec.frames import Size
from bgseg.spec.parameters import Parameters
from support.marks import exhaustive

VGA = Size(640, 480)


@pytest.mark.slow  # The regression suite's `large` checks the rate on one frame.
@pytest.mark.parametrize(
    ("model", "hardware", "fixed", "beats_per_clock"),
    [
        ("paper", Hardware(), {}, 0.96),
        ("adaptive", Hardware(), {}, 0.24),
        ("paper", Hardware(8, "avalon"), {}, 0.98),
        ("adaptive", Hardware(), {"cell": 8}, 0.48),
        ("adaptive", Hardware(), {"binning": 4}, 0.95),
        ("adaptive", Hardware(8, "avalon"), {}, 0.98),
        *(exhaustive("adaptive", Hardware(lanes, "avalon"), {}, 0.98) for lanes in (1, 2, 4)),
    ],
)
def test_classifying_keeps_its_rate(model, hardware, fixed, beats_per_clock):
    scene = Scene(VGA)
    parameters = Parameters(model, {"training_frames": 8, "binning": 1} | fixed)
    with Driver(SimulatedLink(model, hardware, **parameters.fixed), parameters, VGA) as engine:
        results = [engine.process(scene.frame(index)) for index in (*range(8), 80, 81)]
        assert results[-1].blobs
        reached = engine.report()["pixels_per_clock"] / hardware.lanes
        print(f"{reached:.4f} beats per clock")
        assert beats_per_clock <= reached <= 1
        assert engine.link.bench.settles_in_one_pass  # Otherwise simulation is much slower.
