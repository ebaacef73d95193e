"""`make mutants`: plants random bugs in the core, and fails if the suite misses too many."""

import sys
import warnings
from collections import Counter

import click
from amaranth.hdl import UnusedElaboratable

from bgseg.host.cli.output import table
from bgseg.host.regress.suite import HARDWARE
from bgseg.spec.errors import CheckError

from .reasons import KINDS, Finding, fate, misfits, read_reasons
from .trials import Trials

BUILDS = tuple(zip(("adaptive", "paper", "adaptive", "paper"), HARDWARE, strict=True))
"""Each of the suite's four, so each model meets an SDRAM and an Avalon memory."""
EACH, SEED, TARGET = 60, 0, 0.95


@click.command()
@click.option("--seed", default=SEED, help="Of the draw. The reasons are for the default.")
@click.option("--only", multiple=True, metavar="TEXT", help="Mutants whose name has this in it.")
def main(seed: int, only: tuple[str, ...]) -> None:
    """Stop it at any time: it goes on from where it was."""
    # Each trial makes a core, but only for its ports.
    warnings.simplefilter("ignore", UnusedElaboratable)
    reasons, findings, fates = read_reasons(), [], {}
    for model, hardware in BUILDS:
        trials = Trials(model, hardware, EACH, seed)
        fates[trials.name] = Counter[str]()
        for mutant in trials.mutants:
            name = f"{trials.name}/{mutant.name}"
            if only and not any(text in name for text in only):
                continue
            logic = trials.netlist.digest(mutant.cell.module)
            findings.append(finding := Finding(name, logic, trials.verdict(mutant)))
            fates[trials.name][result := fate(finding, reasons)] += 1
            place = f"{trials.netlist.describe(*mutant[:3])}; logic {logic}"
            print(f"{result:10} {name}\n{'':10} {finding.verdict or place}", flush=True)
    if not findings:
        raise click.UsageError(f"no mutant is named like {only[0]!r}")

    total = fates["All"] = sum(fates.values(), Counter[str]())
    columns = ("caught", *KINDS, "missed")
    rows = ([build, *(str(counts[c]) for c in columns)] for build, counts in fates.items())
    print("", *table(["Build", *map(str.capitalize, columns)], rows), "", sep="\n")
    caught, final = total["caught"], total["caught"] / (total["caught"] + total["missed"] or 1)
    print(f"Raw rate: {caught} of {len(findings)}, {caught / len(findings):.1%}")
    print(f"Without the survivors that have a reason: {final:.1%}")
    if seed == SEED and not only:
        problems = [
            *misfits(findings, reasons),
            *[f"That is under {TARGET:.0%}"] * (final < TARGET),
        ]
        sys.exit("\n".join(problems) or None)


if __name__ == "__main__":
    try:
        main()
    except CheckError as error:
        sys.exit(str(error))
