"""The Verilog that users get, in a second simulator, which has X."""

from pathlib import Path

import pytest
from cocotb_tools.check_results import get_results
from cocotb_tools.runner import get_runner

from bgseg.hdl.core import Core
from bgseg.hdl.lib.verilog import to_verilog
from bgseg.hdl.sdram_core import SdramCore
from bgseg.host.hardware import Hardware
from bgseg.spec.frames import Size
from bgseg.spec.parameters import Parameters


@pytest.mark.parametrize(
    ("model", "hardware"),
    [
        # At a slow clock the chip powers up in fewer cycles.
        pytest.param("paper", Hardware(clock_mhz=10), marks=pytest.mark.slow),
        ("adaptive", Hardware(lanes=2, memory="avalon")),
    ],
    ids=["paper-sdram", "adaptive-avalon"],
)
def test_the_core_equals_golden_and_gives_no_x(model, hardware, tmp_path, monkeypatch):
    parameters = Parameters(model, {"training_frames": 8, "min_area": 4, "cleanup": "open"})
    config = hardware.config(parameters, size=Size(17, 16), max_width=32)
    top = SdramCore(config, hardware.chip, hardware.clock_mhz) if hardware.chip else Core(config)
    (tmp_path / "core.v").write_text(to_verilog(top, "core"))

    monkeypatch.syspath_prepend(Path(__file__).parent)
    runner = get_runner("icarus")
    runner.build(
        sources=[tmp_path / "core.v"],
        hdl_toplevel="core",
        build_dir=tmp_path,
        timescale=("1ns", "1ps"),
    )
    settings = {"MODEL": model, "LANES": str(hardware.lanes)}
    results = runner.test("core_bench", "core", seed=1, extra_env=settings)
    assert get_results(results) == (1, 0)
