from dataclasses import replace

import pytest

from bgseg.hdl.sdram.chips import CHIPS, DEFAULT_CHIP, Chip
from bgseg.hdl.sdram.controller import SdramController
from bgseg.hdl.sdram.timers import SdramTimers
from proofs.sdram import controller
from support.marks import exhaustive

pytestmark = pytest.mark.slow


class BriefChip(Chip):
    refreshes = 2


# For searches from power-up, which cannot go 26,600 clocks deep. It is refreshed every 31 clocks.
_TIMES = replace(DEFAULT_CHIP.timings, power_up=100, power_up_refreshes=2, tREF=700)
BRIEF = BriefChip("brief", _TIMES, DEFAULT_CHIP.rows, DEFAULT_CHIP.columns)


@pytest.mark.parametrize(
    ("chip", "cas_latency", "aligned"),
    [
        (DEFAULT_CHIP.name, 2, True),
        exhaustive(DEFAULT_CHIP.name, 2, False),
        exhaustive("MT48LC16M16A2-75", 3, True),
    ],
)
def test_the_controller_keeps_the_datasheet(chip, cas_latency, aligned, tmp_path):
    controller(CHIPS[chip], 133, cas_latency, aligned=aligned).prove(tmp_path)


@pytest.mark.parametrize("aligned", [True, exhaustive(False)])
def test_the_proof_is_not_vacuous(aligned, tmp_path):
    proof = controller(BRIEF, 133, 2, aligned=aligned)
    assert proof.reached(tmp_path, depth=100) == proof.covers


FAULTS = {
    "DQ turns round": (SdramTimers._space_commands, "_latency + 1", "_latency"),
    "a word written is the word read back": (SdramController.elaborate, "(page.row)", "(0)"),
    "tREF": (
        SdramController.elaborate,
        "Elif(timers.refresh_due)",
        "Elif(step & timers.refresh_due)",
    ),
}


@pytest.mark.parametrize("rule", FAULTS)
def test_a_planted_fault_is_found(rule, plant, tmp_path):
    plant(*FAULTS[rule])
    assert controller(BRIEF, 133, 2, aligned=True).can_break(rule, tmp_path, clocks=range(160))
