"""The taps inside the core, against the golden model's stages."""

from contextlib import closing, contextmanager

import numpy as np
import pytest

from bgseg.golden.stages import stages_of
from bgseg.hdl.lib.tap import tap_name
from bgseg.hdl.models.adaptive import scorer
from bgseg.host.regress.checker import Checker
from bgseg.host.regress.faults import FAULTS, about_to
from bgseg.host.regress.simulated import run_case, simulate
from bgseg.host.regress.stages import StageTracer
from bgseg.host.regress.suite import HARDWARE, cases_of
from bgseg.spec.passes import Pass
from support.commands import verdict
from support.marks import exhaustive, slow


@contextmanager
def traced(model, hardware, script):
    """A checker that also compares every stage, whenever the core comes to rest."""
    (case,) = (c for c in cases_of(model, hardware=hardware, frames=60) if c.name.endswith(script))
    checker = simulate(case, taps=True)
    checker.tracer, settle = StageTracer(checker.link, hardware.lanes, since=0), checker.settle

    def compare_and_settle():
        settle()
        assert checker.tracer.compare() is None

    checker.settle = compare_and_settle
    with closing(checker.link):
        yield checker


@pytest.mark.parametrize(
    ("model", "hardware"),
    [("paper", HARDWARE[0]), slow("adaptive", HARDWARE[0]), exhaustive("adaptive", HARDWARE[1])],
)
def test_a_sound_core_has_no_wrong_stage(model, hardware):
    """Else a mismatch would be blamed on the wrong one."""
    for script in ("extremes", "control", "medley"):
        with traced(model, hardware, script) as checker:
            assert not run_case(checker).mismatch
            golden, taps = checker.golden, checker.link.bench.taps(0)
            stages = stages_of(golden, np.zeros(checker.case.shape(golden.size), np.uint8))
            known = {tap_name(stage, value) for stage in stages for value in stages[stage]}
            assert len(taps) >= 6 and known >= set(taps)


def test_nor_has_it_after_a_reset_in_a_frame():
    with traced("paper", HARDWARE[0], "control") as checker:
        checker.do(Checker.start)
        for cycle in range(100, 700, 20):
            checker.do(*about_to(checker, Pass.CLASSIFY))
            FAULTS["reset"].strike(checker, cycle)


@pytest.mark.slow
@pytest.mark.exhaustive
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
