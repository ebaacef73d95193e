"""Runs each model for a long time with every fault mixed in, and compares all with golden."""

import time
from collections import Counter
from contextlib import closing

import click
import numpy as np

from bgseg.host.regress.faults import FAULTS, hesitate
from bgseg.host.regress.invention import random_zones, size_up_to
from bgseg.host.regress.steps import Relocate, SetZones
from bgseg.host.regress.suite import HARDWARE
from bgseg.spec.frames import Size
from bgseg.spec.models import FORMATS
from support.exports import HD, KINDS
from support.rig import SMALL, export_rig, rig

SHARES = dict(zip(HARDWARE, (0.78, 0.04, 0.05, 0.03), strict=True))  # More lanes run more slowly.
EXPORTS = {
    "adaptive": [HD, KINDS["adaptive"]],
    "paper": [options for options in KINDS.values() if "paper" in options],
}
EXPORTS_SHARE = 1 - sum(SHARES.values())
LARGEST = Size(200, 100)  # Frames this large leave most of the time to the simulator.


def mix(c, cycles):
    """A step: fault upon fault, with no fresh start between them. Gives the count of each."""
    names = [name for name, fault in FAULTS.items() if fault.suits(c.case)]
    weights = np.array([FAULTS[name].weight for name in names])
    counts = Counter()
    c.do(Relocate(size_up_to(c.case.size, c.random, c.case.smallest)))
    c.do(SetZones(random_zones(c.random)))
    while c.link.cycle < cycles:
        name = str(c.random.choice(names, p=weights / weights.sum()))
        try:
            c.do(hesitate, FAULTS[name].strike)
        except Exception as error:
            error.add_note(f"{name}, at {c.golden.size}, by cycle {c.link.cycle}")
            raise
        counts[name] += 1
    return counts


def builds(model, seed):
    """Each one's options, its checker and its share of the cycles. The suite's builds have colour
    and binning among them, and the exports every kind of port. The longest run is last."""
    for options in EXPORTS[model]:
        yield options, export_rig(options, SMALL, seed), EXPORTS_SHARE / len(EXPORTS[model])
    for hardware, share in reversed(SHARES.items()):
        yield hardware.options(), rig(model, LARGEST, hardware, seed), share


def soak(model, cycles, seed):
    """Gives the cycles, the frames and the count of each fault."""
    totals = Counter()
    for options, checker, share in builds(model, seed):
        with closing(checker.link):
            totals += mix(checker, cycles * share)
            totals += {
                "cycles": checker.link.cycle,
                "frames": checker.outcome.frames,
                "classified frames": checker.outcome.classified_frames,
            }
        click.echo(f"{model}: {' '.join(options)}: passed", err=True)
    return totals


def sweeps(model, seed):
    """Gives the strikes of each fault that must be survived at every cycle."""
    totals = Counter()
    for hardware in HARDWARE:
        checker = rig(model, hardware=hardware, seed=seed)
        with closing(checker.link):
            checker.do(Relocate(checker.case.smallest))
            totals += {name: fault.sweep(checker) for name, fault in FAULTS.items() if fault.swept}
    return totals


def show(title, counts, names):
    click.echo(f"{title} (at {time.process_time():.0f} CPU-seconds)")
    for name in names:
        click.echo(f"  {name:24}{counts[name]:15,}")


@click.command(help=__doc__)
@click.option("--cycles", type=click.FloatRange(1), default=1e9, help="For each model.")
@click.option("--seed", type=click.IntRange(0), default=0)
@click.option("--model", "models", type=click.Choice(FORMATS), multiple=True, default=[*FORMATS])
@click.option("--sweep/--no-sweep", "swept", default=True, help="Also strike at every cycle.")
def main(cycles, seed, models, swept):
    for model in models:
        if swept:
            strikes = sweeps(model, seed)
            show(f"{model} passed at every cycle, with seed {seed}", strikes, strikes)
        names = ("cycles", "frames", "classified frames", *FAULTS)
        show(f"{model} passed the soak, with seed {seed}", soak(model, cycles, seed), names)


if __name__ == "__main__":
    main()
