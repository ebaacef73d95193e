"""The hardware that gets bugs, and the checks that should find them."""

import re
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol

from bgseg.export import core_files
from bgseg.host.export import Choices, plan_export
from bgseg.host.hardware import Hardware
from bgseg.host.links.exported import Exported
from bgseg.host.links.simulated import simulated_core
from bgseg.host.regress.case import Case
from bgseg.host.regress.simulated import check
from bgseg.host.regress.suite import HARDWARE, cases_of, cases_of_export
from bgseg.sim.clocks import Clocked
from bgseg.spec.errors import InputError
from bgseg.spec.frames import Size
from support.system import FaultyBoard, small_config

from .planted import Planted, in_every_bench, in_verilog

ROOT = Path(__file__).parents[1]
_HANG_SECONDS = 900
_SYSTEM_TESTS = (
    "tests/host/links/test_serial.py",
    "tests/hdl/system/test_system.py",
    "tests/host/links/test_serial_fuzz.py",
    "tests/host/cli/test_board.py",
)


class Build(Protocol):
    name: str
    count: int  # Of mutants,
    modules: str  # which are drawn from the modules whose names start with this pattern.

    def top(self) -> Any: ...

    def checks(self) -> Sequence[str]: ...

    def failure(self, name: str, planted: Planted, mutant: int) -> str | None:
        """What the check of that name finds, if anything."""


@dataclass
class CoreBuild:
    """One of the built-in suite's builds, under its cases."""

    model: str
    hardware: Hardware
    count: int = 40
    modules: str = ""

    def __post_init__(self) -> None:
        self._cases = {case.name: case for case in cases_of(self.model, hardware=self.hardware)}
        self._first = next(iter(self._cases.values()))
        self.name = self._first.name.rpartition("/")[0]

    def top(self) -> Any:
        return simulated_core(self.model, self.hardware, **self._first.build)

    def checks(self) -> Sequence[str]:
        return list(self._cases)

    def failure(self, name: str, planted: Planted, mutant: int) -> str | None:
        with in_every_bench(planted.library, mutant):
            return _mismatch(self._cases[name])


@dataclass
class ExportBuild:
    """An export's front ends, under the suite as `regress --verilog` runs it."""

    name: str
    choices: Choices
    count: int = 15
    modules: str = r"(?!core\b)\w|core\.(overlay|converter)"

    def top(self) -> Any:
        return self._sound.export.design()

    def checks(self) -> Sequence[str]:
        return [case.name for case in cases_of_export(self._sound)]

    def failure(self, name: str, planted: Planted, mutant: int) -> str | None:
        sound, inner = self._sound, f"{self.choices.name}__inner"
        wrapper = sound.verilog[: sound.verilog.index("endmodule")] + "endmodule\n"
        exported = replace(sound, verilog=wrapper + planted.verilog(inner))
        with in_verilog(mutant):
            return _mismatch(next(case for case in cases_of_export(exported) if case.name == name))

    @cached_property
    def _sound(self) -> Exported:
        export = plan_export(self.choices)
        return Exported(Path(), export, core_files(export)[f"hdl/{export.name}.v"])


@dataclass
class SystemBuild:
    """A board's system but for its core, under the tests that run that very build."""

    name: str = "system"
    count: int = 35
    modules: str = r"system(?!\.core\b)"

    def top(self) -> Any:
        return Clocked(FaultyBoard(small_config()), ("video", "camera"))

    def checks(self) -> Sequence[str]:
        return ["pytest"]

    def failure(self, name: str, planted: Planted, mutant: int) -> str | None:
        """The tests that caught the last mutants go first, since those lay nearby."""
        pytest = sys.executable, "-m", "pytest", "-xq", "--ff", "--tb=no", "--hypothesis-seed=0"
        options = "-p", "mutants.plugin", f"--planted={planted.library}", f"--mutant={mutant}"
        try:
            done = subprocess.run(
                [*pytest, *options, "-m", "not slow", "-k", "not one_pass", *_SYSTEM_TESTS],
                cwd=ROOT,
                capture_output=True,
                text=True,
                timeout=_HANG_SECONDS,
            )
        except subprocess.TimeoutExpired:
            return "a hang"
        if not done.returncode:
            return None
        failed = re.search(r"^(?:FAILED|ERROR) \S+?::(.*)", done.stdout, re.MULTILINE)
        if not failed:
            raise RuntimeError(f"pytest could not run:\n{done.stdout}{done.stderr}")
        return failed[1]


def builds() -> list[Build]:
    """Each model meets an SDRAM and an Avalon memory. The exports have every kind of port."""
    small = Choices(model="paper", size=Size(64, 32), labeller=False)
    tinted = replace(small, pixels="ycbcr422", out="overlay")
    axi = replace(tinted, video="axis", bus="axi", hardware=Hardware(memory="axi"))
    axi = replace(axi, range="limited", matrix="bt709", memory_base=0x8000_3000)
    return [
        *map(CoreBuild, ("adaptive", "paper", "adaptive", "paper"), HARDWARE),
        ExportBuild("export/axi", replace(axi, separate_clocks=True)),
        ExportBuild("export/vip", replace(tinted, hardware=Hardware(4, "avalon"))),
        ExportBuild(
            "export/live", replace(small, video="vvp", live=True, hardware=Hardware(2, "avalon"))
        ),
        SystemBuild(),
    ]


def _mismatch(case: Case) -> str | None:
    try:
        outcome = check(case)
    except InputError as error:  # The driver refuses the core, and so `regress` fails.
        return str(error)
    return outcome.mismatch.what if outcome.mismatch else None
