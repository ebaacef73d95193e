"""Runs a case in the simulator."""

from collections.abc import Callable
from contextlib import closing
from typing import Any

from ...sim import SimulationError
from ..links.exported import ExportLink
from ..links.simulated import SimulatedLink
from ..links.waveform import Waveform
from . import checks
from .case import Case
from .checker import Checker, Outcome
from .mismatch import MismatchError

CHECKS = checks.drained, checks.last_frame, checks.model_in_memory, checks.interrupt
_PATIENCE = 1 << 16  # Clocks. The longest legitimate wait is for an SDRAM to power up.


def simulate(case: Case, on_frame: Callable[[], None] = lambda: None, **options: Any) -> Checker:
    """A checker of a new simulated core. `options` are the link's."""
    if case.exported:  # It has no `blobs` port.
        link, at_rest = ExportLink(case.exported, seed=case.seed, **options), CHECKS
    else:
        options |= case.build
        link = SimulatedLink(case.parameters.model, case.hardware, seed=case.seed, **options)
        link.recordings.append(link.bench.sink("blobs").recording)
        at_rest = (*CHECKS, checks.blob_stream)
    link.patience = link.bench.register_timeout = _PATIENCE
    return Checker(link, case, at_rest, on_frame)


def check(
    case: Case,
    waveform: Waveform | None = None,
    on_frame: Callable[[], None] = lambda: None,
    **options: Any,
) -> Outcome:
    try:
        checker = simulate(case, on_frame, waveform=waveform, **options)
    except SimulationError as error:  # Edited Verilog can fail even in its reset.
        return Outcome(mismatch=MismatchError(str(error)))
    with closing(checker.link):
        return run_case(checker)


def run_case(checker: Checker) -> Outcome:
    return checker.attempt(checks.reset_values, Checker.start, Checker.run_script)
