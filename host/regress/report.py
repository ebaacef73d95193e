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
from .evidence import PICTURE, WAVEFORM, find_cause, write_picture, write_waveform
from .runner import Run

Row = Mapping[str, Any]

_TEXT = "mismatch.txt"
_VALUES = " should be {expected}, and is {actual}"
_USUAL = {"cell": DEFAULT_CELL, "binning": 1}
_UNCLASSIFIED = "no classified frame was compared; give more frames than training takes"


class Report:
    """Evidence goes to `output`, for one case only: the rest most likely share its cause."""

    def __init__(self, output: Path, size: Size | None, board: Board | None) -> None:
        self._output, self._size, self._board = output, size, board
        self._rows: dict[Run, dict[str, Any]] = {}
        self._wants_evidence = True
        self.warnings: list[str] = []

    def row(self, run: Run) -> Row:
        """Of a case that has ended. The first call writes any evidence."""
        if run not in self._rows:
            row = self._rows[run] = _row(run)
            if mismatch := run.outcome.mismatch:
                row |= {"evidence": [], "reproduce": _command(run, self._size, self._board)}
                if self._wants_evidence and (mismatch.pictures or run.outcome.cycles):
                    self._wants_evidence = False
                    try:
                        _add_evidence(row, run, self._output)
                    except (InputError, OSError) as error:  # The verdict may have taken days.
                        self.warnings.append(f"no evidence was written to {self._output}: {error}")
        return self._rows[run]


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
        yield from (f"  {line}" for line in _lines_of_cause(row))
        yield from (f"  see {file}" for file in row["evidence"])
        yield f"  again: {row['reproduce']}"


def _lines_of_cause(row: Row) -> Iterator[str]:
    if fields := row["first_mismatch"]["fields"]:
        right = {name: f["actual"] for name, f in fields.items() if f["actual"] == f["expected"]}
        for name in (name for name in fields if name not in right):
            yield f"  {name}{_VALUES.format_map(fields[name])}"
        yield f"  right: {', '.join(f'{name} {value}' for name, value in right.items()) or 'none'}"
    if first := row.get("first_stage"):
        found = (
            f"{_place(first)}: {first['value']}{_VALUES.format_map(first)}" if "x" in first else ""
        )
        yield f"first wrong stage: {first['stage']}, {found or 'as those before it are right'}"
    if spans := row.get("waveform_cycles"):
        entry = row["entry_cycle"]
        yield f"the waveform has cycles {', '.join(f'{first}:{last}' for first, last in spans)}" + (
            "" if entry is None else f"; the pixel enters on about {entry}"
        )


def _place(found: Row) -> str:
    names = (name for name in ("frame", "x", "y", "cycle") if found[name] is not None)
    return ", ".join(f"{name} {found[name]}" for name in names)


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
        names = ("what", "frame", "x", "y", "cycle", "expected", "actual", "fields")
        first = row["first_mismatch"] = {name: getattr(mismatch, name) for name in names}
        values = _VALUES.format_map(first) if first["expected"] is not None else ""
        row["failure"] = f"{_place(first)}: {mismatch.what}{values}"
    elif not outcome.passed:
        row["failure"] = _UNCLASSIFIED
    return row


def _add_evidence(row: dict[str, Any], run: Run, output: Path) -> None:
    mismatch, piece = run.outcome.mismatch, run.culprit
    assert mismatch and piece
    found: dict[str, Any] = {}
    cause = None if mismatch.cycle is None else find_cause(piece, mismatch)
    if cause and cause.stage:
        row["first_stage"] = {"stage": cause.stage}
        if first := cause.divergence:
            row["first_stage"] = first._asdict() | {"frame": piece.first_frame - 1 + first.frame}
    with result_folder(output, [PICTURE, WAVEFORM, _TEXT]) as folder:
        if mismatch.pictures:
            write_picture(*mismatch.pictures, folder / PICTURE)
        if cause:
            spans = write_waveform(piece, mismatch, cause, folder / WAVEFORM).spans
            found = {"waveform_cycles": spans, "entry_cycle": cause.entry}
        names = [name for name in (PICTURE, WAVEFORM) if (folder / name).exists()]
        found["evidence"] = [str(output / name) for name in names]
        text = "".join(f"{line}\n" for line in lines_of_case(row | found))
        (folder / _TEXT).write_text(text, "utf-8", "surrogateescape")
    row |= found


def _command(run: Run, size: Size | None, board: Board | None) -> str:
    """It simulates only the piece with the mismatch, and that clock for clock as it was."""
    assert run.culprit and run.outcome.mismatch
    case, first = run.case, run.culprit.first_frame
    source = f"./{case.source}" if str(case.source).startswith("-") else str(case.source)
    words = ["bgseg", "regress", *([source] if case.source else ["--case", case.name])]
    words += ["--model", case.parameters.model, "--seed", str(case.seed)]
    words += ["--first-frame", str(first)] if first > 1 else []
    words += ["--frames", str(max(run.outcome.mismatch.frame, first))]
    words += (board or case.exported or case.hardware).options()
    by_choice = case.pixels == GREY and case.parameters.model != "paper" and not case.exported
    words += ["--grey"] if by_choice or (case.neutral and case.source) else []
    words += ["--size", str(size)] if size else []
    for name, value in case.overrides.items():
        words += ["--set", f"{name}={value}"]
    return shlex.join(words)
