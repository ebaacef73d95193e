"""Shares cases out among workers. Results are taken in order, so any workers give the same."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import groupby, islice
from operator import itemgetter
from time import perf_counter
from typing import Any

from ..support.workers import Workers
from . import clips
from .case import Case
from .checker import Outcome
from .simulated import check

_SMALL_FRAME = 10_000  # Pixels. A script on these takes less time than elaborating its design.


@dataclass(eq=False)
class Run:
    """A case, as far as it has got."""

    case: Case
    hardware: dict[str, Any]
    outcome: Outcome = field(default_factory=Outcome)
    seconds: float = 0
    culprit: Case | None = None  # The piece with the mismatch, whose cycles that counts.

    @classmethod
    def of(cls, case: Case) -> "Run":
        """In the simulator."""
        return cls(case, (case.exported or case.hardware).describe())

    def add(self, piece: Case, outcome: Outcome, seconds: float) -> None:
        total = self.outcome
        total.frames += outcome.frames
        total.classified_frames += outcome.classified_frames
        if outcome.cycles is not None:
            total.cycles = (total.cycles or 0) + outcome.cycles
        self.seconds += seconds
        if mismatch := outcome.mismatch:
            total.mismatch = replace(mismatch, frame=piece.first_frame - 1 + mismatch.frame)
            self.culprit = piece


Batch = list[tuple[Run, Case]]
"""What a worker takes at once: pieces, each beside the run that it is part of."""


def run_cases(
    cases: Sequence[Case],
    workers: Workers,
    on_piece: Callable[[Outcome], None],
    on_failure: Callable[[Run], object] = lambda _: None,
    *,
    fail_fast: bool = False,
) -> list[Run]:
    """A failure is passed on at once. With `fail_fast`, the cases after it are left out."""
    runs = []
    for run, results in groupby(_results([Run.of(case) for case in cases], workers), itemgetter(0)):
        runs.append(run)
        for _, piece, outcome, seconds in results:
            run.add(piece, outcome, seconds)
            on_piece(outcome)
            if run.culprit:
                break
        if not run.outcome.passed:
            on_failure(run)
            if fail_fast:
                break
    return runs


def _results(runs: Sequence[Run], workers: Workers) -> Iterator[tuple[Run, Case, Outcome, float]]:
    """Clips are read only as far ahead as the workers need, so memory does not grow with them."""

    def submit(batch: Batch) -> tuple[Batch, Future[Any]]:
        return batch, workers.submit(partial(_check_all, [piece for _, piece in batch]))

    submitted = map(submit, _batches(runs))
    pending = deque(islice(submitted, workers.backlog))
    while pending:
        batch, future = pending.popleft()
        if not any(run.culprit for run, _ in batch):  # A case ends at its first mismatch.
            results = future.result()
            yield from ((*each, *result) for each, result in zip(batch, results, strict=False))
            if rest := batch[len(results) :]:
                pending.appendleft(submit(rest))
                continue
        pending.extend(islice(submitted, 1))


def timed(attempt: Callable[..., Outcome], *arguments: Any) -> tuple[Outcome, float]:
    began = perf_counter()
    return attempt(*arguments), perf_counter() - began


def _batches(runs: Sequence[Run]) -> Iterator[Batch]:
    """Small scripts for one design go together, so that only one worker has to elaborate it."""
    for _, same_design in groupby(runs, _design):
        small: Batch = []
        group = list(same_design)
        # Unless --size has made them all large, the scripts with large frames send only a few.
        brief = min(run.case.grid.width * run.case.grid.height for run in group) < _SMALL_FRAME
        for run in group:
            case = run.case
            if case.source:
                for piece in clips.pieces(case):
                    yield [(run, piece)]
                    if run.culprit:
                        break
            elif brief:
                small.append((run, case))
            else:
                yield [(run, case)]
        if small:
            yield small


def _design(run: Run) -> object:
    return run.case.parameters.model, run.case.hardware, run.case.build


def _check_all(cases: Sequence[Case]) -> list[tuple[Outcome, float]]:
    """Up to the first that fails, so that its news does not wait for the others."""
    results = []
    for case in cases:
        results.append(timed(check, case))
        if not results[-1][0].passed:
            break
    return results
