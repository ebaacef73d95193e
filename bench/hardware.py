"""The tables about the hardware."""

import json
import subprocess
from collections.abc import Iterator
from functools import cache
from statistics import median
from tempfile import TemporaryDirectory

from amaranth.lib import wiring

from bgseg.boards.families import CYCLONE_IV
from bgseg.boards.intel.memory_blocks import fit
from bgseg.boards.lattice import ecp5
from bgseg.hdl.frontend.avalon.shared_sdram import SharedSdram
from bgseg.hdl.sdram.chips import DEFAULT_CHIP
from bgseg.host.cli.output import table
from bgseg.host.export import Choices, plan_export
from bgseg.host.hardware import FPGA_CLOCK_MHZ, Hardware
from bgseg.spec.passes import Pass

from .commands import BGSEG
from .configurations import FULL_HD, SMALL_ADAPTIVE, SMALL_PAPER, WIDE, WITH_SDRAM, Configuration
from .cycles import largest_live, rates
from .memo import Job, netlist, routed, verilog

SEEDS = (1, 2, 3)
FAST = (*WITH_SDRAM, *WIDE)
PIPELINE = Choices(
    video="axis",
    pixels="ycbcr422",
    range="limited",
    matrix="bt709",
    out="overlay",
    bus="axi",
    separate_clocks=True,
    live=True,
    overrides={"fps": 60},
    size=FULL_HD,
    hardware=Hardware(memory="axi", clock_mhz=133),
    memory_base=0x3000_0000,
)


@cache
def routes(each: Configuration) -> tuple[list[float], float]:
    """The Fmax of each seed in our flow, and that of the first in the stock flow."""
    top = each.top
    jobs = [*(Job(top, seed) for seed in SEEDS), Job(top, SEEDS[0], stock=True)]
    *ours, stock = (result.fmax_mhz for result in routed(jobs))
    return ours, stock


def clock_mhz(each: Configuration) -> float:
    fmax = median(routes(each)[0])
    return min(fmax, each.hardware.clock_mhz) if each.hardware.chip else fmax


def speed() -> list[str]:
    def row(each: Configuration) -> list[str]:
        passes, clock = rates(each)["passes"], clock_mhz(each)
        reached, (ours, stock) = passes["CLASSIFY"] * clock, routes(each)
        return [
            each.name,
            ", ".join(f"{mhz:.1f}" for mhz in ours),
            f"{stock:.1f}",
            f"{passes['CLASSIFY']:.4f}",
            f"**{reached:.1f}**",
            f"{passes['ACCUMULATE'] * clock:.1f}",
            f"{reached * each.bits_moved(Pass.CLASSIFY) / 8000:.2f}",
        ]

    header = ["Configuration", "Fmax, MHz", "Stock flow", "Pixels per clock", "Classifying"]
    return table([*header, "Training", "GB/s, classifying"], map(row, FAST))


def live() -> list[str]:
    def row(each: Configuration) -> list[str]:
        video, backlog = largest_live(each, round(clock_mhz(each) - 0.05, 1))
        latency = "{lines} lines, {beats} beats and {clocks} clocks".format_map(rates(each))
        return [each.name, video.name, str(backlog), latency]

    header = ["Configuration", "Fastest live video", "Pixels queued", "Latency"]
    return table(header, map(row, FAST))


def sdram() -> list[str]:
    def rows(each: Configuration) -> Iterator[list[str]]:
        for name, rate in rates(each)["passes"].items():
            words = each.bits_moved(Pass[name]) / each.hardware.width
            yield [
                each.name,
                name.lower(),
                f"{words:g}",
                f"{rate:.4f}",
                f"{rate * words:.3f}",
            ]

    header = ["Configuration", "Pass", "Words per pixel", "Pixels per clock", "Words per clock"]
    return table(header, (row for each in WITH_SDRAM if each.binning == 1 for row in rows(each)))


def area() -> list[str]:
    def row(each: Configuration) -> list[str]:
        design = verilog(each.top)
        found, small_blocks = ecp5.Area.of(netlist(design)), fit(design, CYCLONE_IV, available=0)
        counts = found.lut4, found.flip_flops, small_blocks.blocks, found.multipliers
        return [each.name, *map(str, counts)]

    header = ["Configuration", "LUT4", "Flip-flops", "9 kbit blocks", "Multipliers"]
    return table(header, map(row, (SMALL_PAPER, SMALL_ADAPTIVE, *FAST)))


def export() -> list[str]:
    """What `bgseg export` writes by default, and for docs/pipeline.md, with the first seed."""
    core = plan_export(Choices()).design()
    tops = {
        "The core, with its `vip` adapters and SDRAM controller": core,
        "The shared SDRAM controller": SharedSdram(DEFAULT_CHIP, FPGA_CLOCK_MHZ),
        "[Colour 1080p60 on AXI](pipeline.md#1-export)": plan_export(PIPELINE).design(),
    }

    def row(name: str, top: wiring.Component) -> list[str]:
        results = routed([Job(top, SEEDS[0]), Job(top, SEEDS[0], stock=True)])
        return [name, str(results[0].area.lut4), *(f"{each.fmax_mhz:.1f}" for each in results)]

    return table(["As exported", "LUT4", "Fmax, MHz", "Stock flow"], map(row, tops, tops.values()))


def board() -> list[str]:
    """The whole system, with its pins and PLLs."""
    with TemporaryDirectory() as folder:
        command = BGSEG, "build", "ulx3s", "--cpu", "riscv", "-o", folder, "--json"
        summary = json.loads(subprocess.check_output(command))
    clocks = (
        [clock["name"], f"{clock['target_mhz']:g}", f"{clock['fmax_mhz']:.1f}"]
        for clock in summary["clocks"]
    )
    used = "{lut4:,} LUT4, {memory_blocks} blocks of 18 kbit and {multipliers} multipliers"
    return [
        *table(["Clock", "Runs at, MHz", "Fmax, MHz"], clocks),
        "",
        f"That is with seed {summary['seed']}. It takes {used.format_map(summary['resources'])}.",
    ]
