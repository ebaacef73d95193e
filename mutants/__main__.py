"""`make mutants`: plants random bugs in the hardware, and fails if our checks miss too many."""

import sys
import warnings
from collections import Counter

import click
from amaranth.hdl import UnusedElaboratable

from bgseg.host.cli.output import table
from bgseg.spec.errors import CheckError

from .builds import builds
from .reasons import KINDS, Finding, fate, misfits, read_reasons
from .trials import Trials

SEED, TARGET = 2, 0.95


@click.command()
@click.option("--seed", default=SEED, help="Of the draw. The reasons are for the default.")
@click.option("--only", multiple=True, metavar="TEXT", help="Mutants whose name has this in it.")
@click.option("--build", "chosen", multiple=True, metavar="TEXT", help="Builds that start so.")
def main(seed: int, chosen: tuple[str, ...], only: tuple[str, ...]) -> None:
    """Stop it at any time: it goes on from where it was."""
    # Each trial makes a core, but only for its ports.
    warnings.simplefilter("ignore", UnusedElaboratable)
    reasons, findings, fates = read_reasons(), [], {}
    for build in builds():
        if chosen and not build.name.startswith(chosen):
            continue
        trials, fates[build.name] = Trials(build, seed), Counter[str]()
        for mutant in trials.mutants:
            name = f"{build.name}/{mutant.name}"
            if only and not any(text in name for text in only):
                continue
            logic = trials.netlist.digest(mutant.cell.module)
            findings.append(finding := Finding(name, logic, trials.verdict(mutant)))
            fates[build.name][result := fate(finding, reasons)] += 1
            place = f"{trials.netlist.describe(*mutant[:3])}; logic {logic}"
            print(f"{result:10} {name}\n{'':10} {finding.verdict or place}", flush=True)
    if not findings:
        raise click.UsageError("no mutant has such a name")

    total = fates["All"] = sum(fates.values(), Counter[str]())
    columns = ("caught", *KINDS, "missed")
    rows = ([build, *(str(counts[c]) for c in columns)] for build, counts in fates.items())
    print("", *table(["Build", *map(str.capitalize, columns)], rows), "", sep="\n")
    caught = total["caught"]
    final = caught / (len(findings) - total["equivalent"] or 1)
    print(f"Raw rate: {caught} of {len(findings)}, {caught / len(findings):.1%}")
    print(f"Without those argued to be equivalent: {final:.1%}")
    if seed == SEED and not (chosen or only):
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
