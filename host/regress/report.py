"""What is said of the cases that ran: a row of JSON for each, and the same for people."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from ...spec.errors import InputError
from ...spec.frames import Size
from ...spec.models import DEFAULT_CELL
from ...spec.pixels import GREY
from ..links.board import Board
from ..support.result_folder import result_folder
from .evidence import PICTURE, WAVEFORM, write_evidence
from .runner import Run

Row = Mapping[str, Any]

_USUAL = {"cell": DEFAULT_CELL, "binning": 1}
_UNCLASSIFIED = "no classified frame was compared; give more frames than training takes"


def rows_of(
    runs: Sequence[Run], output: Path, size: Size | None, board: Board | None
) -> tuple[list[Row], list[str]]:
    """With any warning. Evidence goes to `output`, for one case only: the rest most likely share
    its cause."""
    rows, warnings, has_evidence = [], [], False
    for run in runs:
        row = _row(run)
        if run.outcome.mismatch:
            files = []
            try:
                files = [] if has_evidence or warnings else _evidence(run, output)
            except (InputError, OSError) as error:  # The verdict may have taken days.
                warnings.append(f"no evidence was written to {output}: {error}")
            has_evidence |= bool(files)
            row |= {"evidence": files, "reproduce": _command(run, size, board)}
        rows.append(row)
    return rows, warnings


def lines_of(rows: Sequence[Row], skipped: Mapping[str, str]) -> Iterator[str]:
    for reason in dict.fromkeys(skipped.values()):
        yield f"skipped, as {reason}:"
        yield from (f"  {name}" for name in skipped if skipped[name] == reason)
    for row in rows:
        yield from lines_of_case(row)
    passed = sum(row["passed"] for row in rows)
    yield f"{passed} passed, {len(rows) - passed} failed"


def lines_of_case(row: Row) -> Iterator[str]:
    hardware = "{lanes} lane(s), {memory_width}-bit {memory}, {clock_mhz:g} MHz"
    about = f"{row['name']}: {row['frames']} frames; {hardware.format_map(row['hardware'])}"
    about += "; colour" * row["colour"]
    about += "".join(f"; {n}={row[n]}" for n, usual in _USUAL.items() if row.get(n, usual) != usual)
    yield f"ok     {about}" if row["passed"] else f"FAILED {about}\n  {row['failure']}"
    if "reproduce" in row:
        yield from (f"  see {file}" for file in row["evidence"])
        yield f"  again: {row['reproduce']}"


def _row(run: Run) -> dict[str, Any]:
    case, outcome = run.case, run.outcome
    mismatch = outcome.mismatch
    row = {
        "name": case.name,
        "passed": outcome.passed,
        "frames": outcome.frames,
        "classified_frames": outcome.classified_frames,
        "mismatches": mismatch.count if mismatch else 0,
        "cycles": outcome.cycles,
        "model": case.parameters.model,
        "hardware": run.hardware,
        "colour": case.pixels != GREY,
        **case.parameters.fixed,
    }
    if mismatch:
        names = ("what", "frame", "x", "y", "cycle", "expected", "actual")
        first = row["first_mismatch"] = {name: getattr(mismatch, name) for name in names}
        place = [f"{n} {first[n]}" for n in ("frame", "x", "y", "cycle") if first[n] is not None]
        values = " should be {expected}, and is {actual}" if first["expected"] is not None else ""
        row["failure"] = f"{', '.join(place)}: " + ("{what}" + values).format_map(first)
    elif not outcome.passed:
        row["failure"] = _UNCLASSIFIED
    return row


def _evidence(run: Run, output: Path) -> list[str]:
    mismatch = run.outcome.mismatch
    if not (mismatch and run.culprit and (mismatch.pictures or run.outcome.cycles)):
        return []
    with result_folder(output, [PICTURE, WAVEFORM]) as folder:
        return [str(output / name) for name in write_evidence(run.culprit, mismatch, folder)]


def _command(run: Run, size: Size | None, board: Board | None) -> str:
    """It simulates only the piece with the mismatch, and that clock for clock as it was."""
    assert run.culprit and run.outcome.mismatch
    case, first = run.case, run.culprit.first_frame
    source = f"./{case.source}" if str(case.source).startswith("-") else str(case.source)
    words = ["bgseg", "regress", *([source] if case.source else ["--case", case.name])]
    words += ["--model", case.parameters.model, "--seed", str(case.seed)]
    words += ["--first-frame", str(first)] if first > 1 else []
    words += ["--frames", str(max(run.outcome.mismatch.frame, first))]
    words += (board or case.hardware).options()
    words += (
        ["--grey"]
        if (case.pixels == GREY or case.neutral) and case.parameters.model != "paper"
        else []
    )
    words += ["--size", str(size)] if size else []
    for name, value in case.overrides.items():
        words += ["--set", f"{name}={value}"]
    return shlex.join(words)
