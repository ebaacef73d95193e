"""`make timing`: places and routes each configuration with an SDRAM, and fails if one is slow."""

import sys
from dataclasses import asdict

from bgseg.boards.lattice.flow import SEEDS
from bgseg.host.cli.output import table

from .configurations import WITH_SDRAM
from .memo import Job, routed


def main() -> None:
    print("Placing and routing on an ECP5 of speed grade 6; this takes a few minutes.", flush=True)
    results = routed([Job(each.top, SEEDS[0]) for each in WITH_SDRAM])
    rows, failures = [], []
    for each, result in zip(WITH_SDRAM, results, strict=True):
        seed, clock = SEEDS[0], each.hardware.clock_mhz
        while result.fmax_mhz < clock and seed + 1 in SEEDS:  # As a board's build does.
            seed += 1
            (result,) = routed([Job(each.top, seed)])
        area = map(str, asdict(result.area).values())
        rows.append([each.name, f"{result.fmax_mhz:.1f}", str(seed), *area])
        if result.fmax_mhz < clock:
            failures.append(f"{each.name} misses its clock:\n{result.critical_path}")
    header = ["Configuration", "MHz", "Seed", "LUT4", "Flip-flops", "18 kbit RAMs", "Multipliers"]
    print("\n".join(table(header, rows)))
    sys.exit("\n".join(failures) or None)


if __name__ == "__main__":
    main()
