"""The tables about the hardware."""

from collections.abc import Iterator
from functools import cache

from amaranth.lib import wiring

from bgseg.boards.families import CYCLONE_IV
from bgseg.boards.intel.memory_blocks import fit
from bgseg.boards.lattice import ecp5
from bgseg.boards.lattice.measure import Measurement
from bgseg.hdl.frontend.avalon.shared_sdram import SharedSdram
from bgseg.hdl.sdram.chips import DEFAULT_CHIP
from bgseg.host.cli.output import table
from bgseg.host.export import Choices, plan_export
from bgseg.host.hardware import FPGA_CLOCK_MHZ, Hardware
from bgseg.spec.passes import Pass

from .configurations import FULL_HD, SMALL_ADAPTIVE, SMALL_PAPER, SPEED_TARGETS, Configuration
from .cycles import largest_live, rates
from .memo import netlist, routed, verilog

SEEDS = (1, 2, 3)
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
def routes(each: Configuration) -> list[Measurement]:
    """Slowest first."""
    return sorted(routed([(each.top, seed) for seed in SEEDS]), key=lambda result: result.fmax_mhz)


def clock_mhz(each: Configuration) -> float:
    median = routes(each)[len(SEEDS) // 2].fmax_mhz
    return min(median, each.hardware.clock_mhz) if each.hardware.chip else median


def speed() -> list[str]:
    def row(each: Configuration, target: float) -> list[str]:
        passes, clock = rates(each)["passes"], clock_mhz(each)
        reached = passes["CLASSIFY"] * clock
        return [
            each.name,
            ", ".join(f"{result.fmax_mhz:.1f}" for result in routes(each)),
            f"{passes['CLASSIFY']:.4f}",
            f"**{reached:.1f}**",
            f"{target:g}{', missed' * (reached < target)}",
            f"{passes['ACCUMULATE'] * clock:.1f}",
            f"{reached * each.bits_moved(Pass.CLASSIFY) / 8000:.2f}",
        ]

    header = ["Configuration", "Fmax, MHz", "Pixels per clock", "Classifying", "Target", "Training"]
    return table([*header, "GB/s, classifying"], (row(*pair) for pair in SPEED_TARGETS.items()))


def live() -> list[str]:
    def row(each: Configuration) -> list[str]:
        video, backlog = largest_live(each, round(clock_mhz(each) - 0.05, 1))
        latency = "{lines} lines, {beats} beats and {clocks} clocks".format_map(rates(each))
        return [each.name, video.name, str(backlog), latency]

    header = ["Configuration", "Fastest live video", "Pixels queued", "Latency"]
    return table(header, map(row, SPEED_TARGETS))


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
    return table(
        header, (row for each in SPEED_TARGETS if each.hardware.chip for row in rows(each))
    )


def area() -> list[str]:
    def row(name: str, top: wiring.Component, target: str = "") -> list[str]:
        found = ecp5.Area.of(netlist(verilog(top)))
        small_blocks = fit(verilog(top), CYCLONE_IV, available=0).blocks
        return [name, str(found.lut4), str(small_blocks), str(found.multipliers), target]

    rows = [
        row(SMALL_PAPER.name, SMALL_PAPER.top, "2,300 LUT4"),
        row(SMALL_ADAPTIVE.name, SMALL_ADAPTIVE.top, "5,000 LUT4, 28 blocks"),
        *(row(each.name, each.top) for each in SPEED_TARGETS),
    ]
    return table(["Configuration", "LUT4", "9 kbit blocks", "Multipliers", "Target"], rows)


def export() -> list[str]:
    """What `bgseg export` writes by default, and for docs/pipeline.md, with the first seed."""
    core = plan_export(Choices()).design()
    tops = {
        "The core, with its `vip` adapters and SDRAM controller": core,
        "The shared SDRAM controller": SharedSdram(DEFAULT_CHIP, FPGA_CLOCK_MHZ),
        "[Colour 1080p60 on AXI](pipeline.md#1-export)": plan_export(PIPELINE).design(),
    }
    rows = [
        [name, str(found.area.lut4), str(found.area.flip_flops), f"{found.fmax_mhz:.1f}"]
        for name, found in zip(
            tops, routed([(top, SEEDS[0]) for top in tops.values()]), strict=True
        )
    ]
    return table(["As exported", "LUT4", "Flip-flops", "MHz"], rows)
