"""Why a mutant survives, as `reasons.toml` has it."""

import tomllib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

FILE = Path(__file__).with_suffix(".toml")
KINDS = ("equivalent", "timing", "scale")


class Reason(NamedTuple):
    kind: str
    logic: str  # The digest of the mutant's module when this was written.
    why: str


class Finding(NamedTuple):
    name: str
    logic: str
    verdict: str | None  # What caught it.


def read_reasons(path: Path = FILE) -> dict[str, Reason]:
    reasons = {name: Reason(**r) for name, r in tomllib.loads(path.read_text("utf-8")).items()}
    for name, reason in reasons.items():
        if reason.kind not in KINDS or not reason.why:
            raise ValueError(f"{path}: {name} needs a `why`, and a `kind` from {KINDS}")
    return reasons


def fate(finding: Finding, reasons: Mapping[str, Reason]) -> str:
    """`caught`, `missed`, or the kind of its reason."""
    if finding.verdict:
        return "caught"
    reason = reasons.get(finding.name)
    return reason.kind if reason and reason.logic == finding.logic else "missed"


def misfits(findings: Sequence[Finding], reasons: Mapping[str, Reason]) -> Iterator[str]:
    """What is wrong with each reason that no longer fits."""
    by_name = {finding.name: finding for finding in findings}
    for name, reason in reasons.items():
        if not (finding := by_name.get(name)):
            yield f"{name} is no longer drawn; delete its reason"
        elif finding.verdict:
            yield f"{name} is now caught; delete its reason"
        elif finding.logic != reason.logic:
            yield f"{name} has changed; if its reason still holds, set `logic` to {finding.logic}"
