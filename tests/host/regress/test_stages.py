"""The taps inside the core, against the golden model's stages."""

from contextlib import closing

import numpy as np
import pytest

from bgseg.golden.stages import stages_of
from bgseg.hdl.lib.tap import tap_name
from bgseg.hdl.models.adaptive import scorer
from bgseg.host.regress.simulated import run_case, simulate
from bgseg.host.regress.stages import StageTracer
from bgseg.host.regress.suite import HARDWARE, cases_of
from support.commands import verdict


@pytest.mark.parametrize(
    ("model", "hardware"),
    [
        ("paper", HARDWARE[0]),
        *(pytest.param("adaptive", each, marks=pytest.mark.slow) for each in HARDWARE[:2]),
    ],
)
@pytest.mark.parametrize("script", ["extremes", "control", "medley"])
def test_a_sound_core_has_no_wrong_stage(model, hardware, script):
    """Else a mismatch would be blamed on the wrong one."""
    (case,) = (c for c in cases_of(model, hardware=hardware, frames=60) if c.name.endswith(script))
    checker = simulate(case, taps=True)
    with closing(checker.link):
        checker.tracer = StageTracer(checker.link, hardware.lanes, since=0)
        settle = checker.settle

        def compare_and_settle():
            settle()
            assert checker.tracer.compare() is None

        checker.settle = compare_and_settle
        assert not run_case(checker).mismatch
        stages = stages_of(checker.golden, np.zeros(case.shape(checker.golden.size), np.uint8))
        known = {tap_name(stage, value) for stage in stages for value in stages[stage]}
        assert len(taps := checker.link.bench.taps(0)) >= 6 and known >= set(taps)


@pytest.mark.slow
def test_a_slip_of_one_clock_is_traced_to_the_scorer(plant, tmp_path):
    plant(scorer.score, "p.rough + p.texture", "p.rough + p._register(p.texture, '', 'late')")
    options = "--model", "adaptive", "--lanes", 1, "--grey", "--case", "scene"
    (case,) = verdict("regress", *options, "-o", tmp_path)["cases"]
    first, (start, _) = case["first_stage"], case["waveform_cycles"][0]
    assert (first["stage"], first["value"]) in {
        ("scorer", "distance"),
        ("scorer", "deviation_error"),
    }
    assert start < case["entry_cycle"] < first["cycle"]
    assert f"b{case['entry_cycle']:064b} " in (tmp_path / "waveform.vcd").read_text()
