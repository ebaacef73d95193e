import math

import pytest

from bgseg.boards.board import CATALOG, load_board
from bgseg.boards.pll import plan_pll
from bgseg.boards.sdram_timing import phase_window
from bgseg.spec.errors import InputError

# From the datasheets, in MHz: the phase detector's least, and the VCO's range.
LIMITS = {"intel": (5, 600, 1300), "lattice": (10, 400, 800)}


def plan(name, mhz, phase, cpu=False):
    board = load_board(name)
    return plan_pll(board.family.pll, board.clock_mhz, mhz, phase, cpu=cpu)


@pytest.mark.parametrize("cpu", [False, True])
@pytest.mark.parametrize("name", CATALOG)
@pytest.mark.parametrize("mhz", [50, 66.6, 75, 100, 110, 125, 133])
def test_settings_are_legal_and_the_default_phase_is_in_the_window(name, mhz, cpu):
    board = load_board(name)
    wanted = phase_window(board.family, board.chip, mhz).default_ps
    pll = plan(name, mhz, wanted, cpu)
    if cpu:
        assert 40 <= pll.cpu_mhz <= 50
        if board.family.vendor == "intel":
            assert pll.cpu_mhz != pll.core_mhz
        else:
            assert pll.multiplier % pll.cpu_divider == 0
    detector, slowest, fastest = LIMITS[board.family.vendor]
    assert board.clock_mhz / pll.pre_divider >= detector
    assert slowest <= pll.vco_mhz <= fastest
    assert pll.core_mhz == pytest.approx(mhz, rel=0.005)
    assert pll.video_mhz == pytest.approx(25.175, rel=0.02)
    assert abs(pll.sdram_phase_ps - wanted) <= 1e6 / pll.vco_mhz / 16 + 1
    earliest, latest = window = phase_window(board.family, board.chip, pll.core_mhz)
    if board.family.name != "Cyclone V":
        assert earliest + 400 < pll.sdram_phase_ps < latest - 400
    elif mhz <= 100:
        assert earliest <= pll.sdram_phase_ps <= latest
    else:
        assert window.closed


@pytest.mark.parametrize("name", ["de0-cv", "ulx3s"])
@pytest.mark.parametrize("mhz", [50, 100])
def test_the_usual_clocks_are_exact(name, mhz):
    pll = plan(name, mhz, -3000)
    assert (pll.core_mhz, pll.video_mhz, pll.sdram_phase_ps) == (mhz, 25, -3000)


def test_133_mhz_on_an_ecp5_is_a_period_of_7500_ps():
    assert math.isclose(1e6 / plan("ulx3s", 133, -4000).core_mhz, 7500)


def test_a_late_clock_is_an_early_one_of_the_next_period():
    assert plan("de0-nano", 100, 7000) == plan("de0-nano", 100, -3000)
    assert plan("de0-nano", 100, -10_000).sdram_phase_ps == 0


def test_what_cannot_be_made_is_refused():
    with pytest.raises(InputError, match="from -10000 to 0"):
        plan("ulx3s", 100, -30_000)
    with pytest.raises(InputError, match=r"cannot make 500 MHz from 10; "):
        plan_pll(load_board("ulx3s").family.pll._replace(vco=(400, 450)), 10, 500, 0)
