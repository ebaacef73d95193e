from dataclasses import replace

import pytest

from bgseg.hdl.memory.chips import CHIPS, DEFAULT_CHIP, Chip
from bgseg.hdl.memory.sdram import SdramController
from bgseg.hdl.memory.sdram_timers import SdramTimers
from proofs.sdram import controller

pytestmark = pytest.mark.slow


class BriefChip(Chip):
    refreshes = 2


# For searches from power-up, which cannot go 26,600 clocks deep. It is refreshed every 31 clocks.
_TIMES = replace(DEFAULT_CHIP.timings, power_up=100, power_up_refreshes=2, tREF=700)
BRIEF = BriefChip("brief", _TIMES, DEFAULT_CHIP.rows, DEFAULT_CHIP.columns)


@pytest.mark.parametrize(("chip", "cas_latency"), [(DEFAULT_CHIP.name, 2), ("MT48LC16M16A2-75", 3)])
def test_the_controller_keeps_the_datasheet(chip, cas_latency, tmp_path):
    controller(CHIPS[chip], 133, cas_latency).prove(tmp_path, depth=12)


def test_the_proof_is_not_vacuous(tmp_path):
    proof = controller(BRIEF, 133, 2)
    assert proof.reached(tmp_path, depth=100) == proof.covers


@pytest.mark.parametrize(
    ("rule", "method", "old", "new"),
    [
        ("DQ turns round", SdramTimers._space_commands, "_latency + 1", "_latency"),
        (
            "tREF",
            SdramController.elaborate,
            "Elif(timers.refresh_due)",
            "Elif(step & timers.refresh_due)",
        ),
    ],
)
def test_a_planted_fault_is_found(rule, method, old, new, plant, tmp_path):
    plant(method, old, new)
    assert controller(BRIEF, 133, 2).can_break(rule, tmp_path, depth=160)
