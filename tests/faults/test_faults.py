"""Each fault in each pass. The checker raises if the core differs from golden."""

import pytest

from bgseg.hdl.config import CoreConfig
from bgseg.host import hardware as hardware_module
from bgseg.host.regress import faults
from bgseg.host.regress.faults import FAULTS, about_to, play
from bgseg.host.regress.invention import random_zones
from bgseg.host.regress.steps import Relocate, SetZones, Write
from bgseg.host.regress.suite import HARDWARE, cases_of
from bgseg.sim import SimulationError
from bgseg.spec.frames import MIN_SIZE, Size
from bgseg.spec.passes import Pass
from support.exports import HD, KINDS
from support.marks import exhaustive
from support.rig import build, export_rig, rig

from .soak import mix

SDRAM, AVALON = HARDWARE[0], HARDWARE[2]
MODELS = ("adaptive", "paper")
BUILDS = [(model, hardware) for model in MODELS for hardware in (SDRAM, AVALON)]
each_build = pytest.mark.parametrize(("model", "hardware"), [build(*each) for each in BUILDS])


def relocated(model, hardware, seed=0):
    checker = rig(model, hardware=hardware, seed=seed)
    checker.do(Relocate(checker.case.smallest), SetZones(random_zones(checker.random)))
    return checker


@pytest.mark.parametrize(
    ("model", "hardware", "fault"),
    [
        build(model, hardware, fault, name=name)
        for model, hardware in BUILDS
        for name, fault in FAULTS.items()
        if fault.suits(next(cases_of(model, hardware=hardware))) and not fault.slow
    ],
)
def test_a_fault_at_some_cycles_of_each_pass(model, hardware, fault):
    """The soak tries every cycle of a frame. An access is short enough to do that here."""
    sample = (fault.clocks or 10) if fault.swept else 3
    assert fault.sweep(relocated(model, hardware), sample)


@each_build
def test_refused_frames_wraps(model, hardware):
    checker = relocated(model, hardware)
    checker.do(FAULTS["refused_frames wraps"].strike)
    assert checker.driver.read("refused_frames") == checker.counts["refused_frames"] - (1 << 16)


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name, fault in FAULTS.items() if fault.slow])
@pytest.mark.parametrize("model", ["paper", exhaustive("adaptive")])
def test_a_fault_that_takes_millions_of_cycles(model, name):
    checker = rig(model, hardware=SDRAM)  # Not at the smallest size, to which one of them goes.
    checker.do(*about_to(checker, Pass.CLASSIFY), FAULTS[name].strike)
    assert checker.link.cycle > 8_000_000


@pytest.mark.slow
def test_frames_wraps(monkeypatch):
    """2^32 frames would take weeks, so this core is built with the count near its end."""
    start = (1 << 32) - 3

    class Aged(CoreConfig):
        @property
        def resets(self):
            return super().resets | {"frames": start}

    monkeypatch.setattr(hardware_module, "CoreConfig", Aged)
    checker = relocated("paper", SDRAM)
    checker.counts["frames"] = start
    play(checker, 10)
    assert checker.driver.read("frames") == 7


@pytest.mark.parametrize("model", MODELS)
def test_a_reset_while_the_sdram_is_still_waking(model):
    for seed in range(4):
        checker = relocated(model, SDRAM, seed)
        FAULTS["reset"].strike(checker, cycle=8000 * seed)


@each_build
def test_faults_upon_faults(model, hardware):
    assert len(mix(relocated(model, hardware, seed=1), 500_000)) >= 10


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "own"),
    [(HD, {"error response", "clocks change"}), (KINDS["vip"], {"clocks change"})],
    ids=["axi", "vip"],
)
def test_faults_upon_faults_at_the_ports(options, own):
    checker = export_rig(options, MIN_SIZE, seed=1)
    assert len(mix(checker, 2_000_000)) > len(own)
    for name in sorted(own):  # The draw may have left them out.
        assert FAULTS[name].suits(checker.case)
        checker.do(FAULTS[name].strike)


@pytest.mark.slow
def test_an_overflow_damages_one_frame_and_drops_those_that_come_too_soon():
    checker = export_rig(KINDS["live"])
    checker.do(*[FAULTS["overflow"].strike] * 5)
    assert [checker.driver.read(f"{kind}_frames") for kind in ("damaged", "refused")] == [5, 10]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["short", "change of size"])
def test_a_frame_that_lacks_whole_lines_on_axi_is_no_hang(name, monkeypatch):
    checker, sizes = export_rig(KINDS["axi"], Size(24, 24)), [Size(19, 23), Size(18, 24)]
    monkeypatch.setattr(faults, "_fewer", lambda *_: 18 * 24)
    monkeypatch.setattr(faults, "size_up_to", lambda *_: sizes.pop())
    for _ in range(8 if name == "short" else 1):  # Only some strikes try the frame alone.
        FAULTS[name].strike(checker)
    assert checker.driver.read("damaged_frames")


@pytest.mark.slow
@pytest.mark.parametrize("name", ["cut off", "new settings", "source stops"])
def test_a_frame_may_break_off_where_lines_share_an_avalon_beat(name, monkeypatch):
    checker = export_rig(KINDS["vip"], Size(29, 24))
    monkeypatch.setattr(faults, "_fewer", lambda beats, _: len(beats.pixels) - 1)
    for _ in range(24):
        FAULTS[name].strike(checker)
    assert checker.driver.read("damaged_frames") == (0 if name == "new settings" else 24)


@pytest.mark.parametrize("hardware", [SDRAM, AVALON], ids=["sdram", "avalon"])
def test_a_write_outside_the_model_would_be_seen(hardware):
    checker = relocated("paper", hardware)
    checker.do(Write({"buffer_pages": 1, "base_page": 0}))
    checker.link.memory.allow(range(0, 4096), range(4096, 4096 + 1022))  # A seed is 1024 bytes.
    with pytest.raises(SimulationError, match="outside the allowed addresses"):
        play(checker)
