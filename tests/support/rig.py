"""A simulated core beside the golden model, for tests that give it steps one at a time."""

from dataclasses import replace

import pytest

from bgseg.host.hardware import Hardware
from bgseg.host.links.exported import Exported
from bgseg.host.regress import checks
from bgseg.host.regress.checker import Checker
from bgseg.host.regress.simulated import simulate
from bgseg.host.regress.suite import cases_of, cases_of_export
from bgseg.spec.frames import Size
from bgseg.spec.parameters import Parameters
from support.exports import exported

SMALL = Size(40, 24)
_QUICK_LANES = {"adaptive": (1, 2), "paper": (1, 4, 8)}


def build(model, hardware, *more, name=""):
    """Test parameters. The quick tests take each build of several lanes with only one model."""
    marks = [] if hardware.lanes in _QUICK_LANES[model] else [pytest.mark.slow]
    label = f"{model}-{hardware.lanes}x-{hardware.memory}{name and '-'}{name}"
    return pytest.param(model, hardware, *more, id=label, marks=marks)


def rig(model, size=None, hardware=None, seed=0, **values):
    """Built as the regression suite builds that hardware. A size is that of the model's grid."""
    return _started(next(cases_of(model, hardware=hardware or Hardware(), seed=seed)), size, values)


def export_rig(options, size=None, seed=0):
    """The same for the Verilog that `export` writes with these options."""
    return _started(
        next(cases_of_export(Exported.read(exported(*options)[0]), seed=seed)), size, {}
    )


def _started(like, size, values):
    values = {"training_frames": 8, "min_area": 2, **values, **like.parameters.fixed}
    size = Size(*(side * values["binning"] for side in size or SMALL))
    parameters = Parameters(like.parameters.model, values)
    checker = simulate(replace(like, parameters=parameters, size=like.fitted(size)))
    checker.do(checks.reset_values, Checker.start)
    return checker
