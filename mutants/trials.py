"""Runs the built-in suite on a build's mutants. Verdicts are kept by content, so a run resumes."""

import json
from collections.abc import Callable
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any

import bgseg.golden
import bgseg.host
import bgseg.sim
import bgseg.spec
from bgseg.host.hardware import Hardware
from bgseg.host.links.simulated import simulated_core
from bgseg.host.regress.case import Case
from bgseg.host.regress.checker import Outcome
from bgseg.host.regress.simulated import check
from bgseg.host.regress.suite import cases_of
from bgseg.sim.cache import cached
from bgseg.spec.errors import CheckError, InputError

from .draw import Mutant, draw
from .netlist import Netlist
from .planted import Planted


class Trials:
    """A mutant meets only the cases of its own build."""

    def __init__(self, model: str, hardware: Hardware, count: int, seed: int) -> None:
        self.cases = list(cases_of(model, hardware=hardware))
        self._top = simulated_core(model, hardware, **self.cases[0].build)
        self.name = self.cases[0].name.rpartition("/")[0]
        self.netlist = Netlist(self._top)
        self.mutants = draw(self.netlist.cells, count, f"{seed} {self.name}")

    @cached_property
    def _planted(self) -> Planted:
        """It takes minutes to compile, and `--only` may pass over this build."""
        return Planted(self._top, self.netlist, self.mutants)

    def verdict(self, mutant: Mutant) -> str | None:
        """What caught it, if anything did."""
        cases = self._cheapest_first
        return self._remembered(mutant.name, lambda: self._first_failure(mutant, cases))

    def _first_failure(self, mutant: Mutant, cases: list[Case]) -> str | None:
        for case in cases:
            try:
                if mismatch := self._check(mutant, case).mismatch:
                    return f"{case.name}: {mismatch.what}"
            except InputError as error:  # The driver refuses the core, and so `regress` fails.
                return f"{case.name}: {error}"
        return None

    @cached_property
    def _cheapest_first(self) -> list[Case]:
        """If a case failed with no bug on, every mutant would count as caught."""

        def cycles(case: Case) -> int | None:
            outcome = self._check(None, case)
            if not outcome.passed:
                raise CheckError(f"{case.name} fails with no mutant: {outcome.mismatch!r}")
            return outcome.cycles

        return sorted(self.cases, key=lambda c: self._remembered(c.name, lambda: cycles(c)))

    def _check(self, mutant: Mutant | None, case: Case) -> Outcome:
        return check(case, make_bench=partial(self._planted.bench, mutant))

    def _remembered(self, what: str, find: Callable[[], Any]) -> Any:
        def build(folder: Path) -> Path:
            (folder / "verdict").write_text(json.dumps(find()))
            return folder / "verdict"

        ingredients = [
            what,
            self._planted.library.name,
            *(c.name for c in self.cases),
            *_suite_sources(),
        ]
        return json.loads(cached("verdict.json", ingredients, build).read_bytes())


@cache
def _suite_sources() -> list[str]:
    """All the source that a verdict depends on, but for the design."""
    packages = bgseg.spec, bgseg.golden, bgseg.host, bgseg.sim
    folders = [Path(package.__path__[0]) for package in packages]
    files = sorted(file for folder in folders for file in folder.rglob("*.*"))
    sources = [file for file in files if file.suffix in (".py", ".h", ".cc")]
    return [file.read_text("utf-8") for file in (Path(__file__), *sources)]
