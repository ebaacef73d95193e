"""Runs a build's checks on its mutants. Verdicts are kept by content, so a run resumes."""

import json
import re
import time
from collections.abc import Callable
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any

from bgseg.sim.cache import cached
from bgseg.spec.errors import CheckError

from .builds import ROOT, Build
from .draw import Mutant, draw
from .netlist import Netlist
from .planted import Planted


class Trials:
    """A mutant meets only the checks of its own build."""

    def __init__(self, build: Build, seed: int) -> None:
        self._build, self.netlist = build, Netlist(build.top())
        cells = [cell for cell in self.netlist.cells if re.match(build.modules, cell.module)]
        self.mutants = draw(cells, build.count, f"{seed} {build.name}")

    @cached_property
    def _planted(self) -> Planted:
        return Planted(self.netlist, self.mutants)

    def verdict(self, mutant: Mutant) -> str | None:
        """What caught it, if anything did."""
        checks, number = self._cheapest_first, self.mutants.index(mutant) + 1

        def first_failure() -> str | None:
            for name in checks:
                if failure := self._build.failure(name, self._planted, number):
                    return f"{name}: {failure}"
            return None

        return self._remembered(mutant.name, first_failure)

    @cached_property
    def _cheapest_first(self) -> list[str]:
        """If a check failed with no bug on, every mutant would count as caught."""

        def seconds(name: str) -> float:
            start = time.process_time()  # Which leaves out the compiler's.
            if failure := self._build.failure(name, self._planted, 0):
                raise CheckError(f"{name} fails with no mutant: {failure}")
            return round(time.process_time() - start, 1)

        return sorted(self._build.checks(), key=lambda n: self._remembered(n, partial(seconds, n)))

    def _remembered(self, what: str, find: Callable[[], Any]) -> Any:
        def build(folder: Path) -> Path:
            (folder / "verdict").write_text(json.dumps(find()))
            return folder / "verdict"

        ingredients = [what, self._planted.rtlil, *_sources()]
        return json.loads(cached("verdict.json", ingredients, build).read_bytes())


@cache
def _sources() -> list[str]:
    """All the source that a verdict depends on, but for the design."""
    folders = "spec", "golden", "host", "sim", "export", "tests", "mutants"
    files = sorted(file for folder in folders for file in (ROOT / folder).rglob("*.*"))
    return [file.read_text("utf-8") for file in files if file.suffix in (".py", ".h", ".cc")]
