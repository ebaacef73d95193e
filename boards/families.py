"""FPGA families, as their datasheets give them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple


class PllLimits(NamedTuple):
    """For the slowest speed grade. Pairs are the least and the most, in MHz."""

    detector: tuple[float, float]  # The reference, after its divider.
    vco: tuple[float, float]
    most_count: int  # Of any divider, and of the multiplier.
    cpu_is_feedback: bool = False
    """For want of outputs. The CPU's divider is then a factor of the multiplier."""


@dataclass(frozen=True, kw_only=True)
class Family:
    name: str
    vendor: str
    devices: re.Pattern[str]  # Its part numbers. The group `size` is a key of `block_counts`.
    example: str
    pll: PllLimits
    pin_delay: tuple[float, float]
    """The least and the most, in ns, from a register out to a pin, plus from a pin into a register.

    These are estimates: docs/boards.md gives their sources.
    """
    block: str  # What its block RAM is called,
    block_counts: Mapping[str, int]  # how many the common devices have,
    block_shapes: tuple[tuple[int, int], ...] = ()  # and its depths and widths with two ports.

    def memory_blocks(self, device: str) -> int | None:
        part = self.devices.fullmatch(device)
        return self.block_counts.get(part["size"]) if part else None


CYCLONE_IV = Family(
    name="Cyclone IV E",
    vendor="intel",
    devices=re.compile(r"EP4CE(?P<size>\d*)\w+", re.A),
    example="EP4CE22F17C6",
    pll=PllLimits(detector=(5, 325), vco=(600, 1300), most_count=512),
    pin_delay=(2.2, 5.2),
    block="M9K",
    block_counts={"6": 30, "10": 46, "15": 56, "22": 66, "30": 66}
    | {"40": 126, "55": 260, "75": 305, "115": 432},
    block_shapes=((8192, 1), (4096, 2), (2048, 4), (1024, 9), (512, 18), (256, 36)),
)
CYCLONE_10_LP = replace(
    CYCLONE_IV,
    name="Cyclone 10 LP",
    devices=re.compile(r"10CL(?P<size>\d*)\w+", re.A),
    example="10CL025YU256I7G",
    block_counts={"006": 30, "010": 46, "016": 56, "025": 66}
    | {"040": 126, "055": 260, "080": 305, "120": 432},
)
MAX_10 = replace(
    CYCLONE_IV,
    name="MAX 10",
    devices=re.compile(r"10M(?P<size>\d*)\w+", re.A),
    example="10M50DAF484C7G",
    block_counts={"02": 12, "04": 21, "08": 42, "16": 61, "25": 75, "40": 140, "50": 182},
)
CYCLONE_V = replace(
    CYCLONE_IV,
    name="Cyclone V",
    devices=re.compile(r"5C(?P<size>S?E[BFM]A\d)?\w+", re.A),
    example="5CEBA4F23C7",
    pin_delay=(1.4, 8.1),
    block="M10K",
    block_counts={"EBA2": 176, "EFA2": 176, "EBA4": 308, "EFA4": 308, "EBA5": 446, "EFA5": 446}
    | {"SEBA5": 397, "SEMA5": 397, "SEBA6": 553, "SEMA6": 553},
    block_shapes=((8192, 1), (4096, 2), (2048, 5), (1024, 10), (512, 20), (256, 40)),
)
ECP5 = Family(
    name="ECP5",
    vendor="lattice",
    devices=re.compile(
        r"LFE5U-(?P<size>12|25|45|85)F-(?P<speed>[678])BG(?P<balls>256|381|554|756)[CI]?"
    ),
    example="LFE5U-85F-6BG381C",
    # The counters go to 128, but so does the one that holds a divider plus its phase shift.
    pll=PllLimits(detector=(10, 400), vco=(400, 800), most_count=64, cpu_is_feedback=True),
    pin_delay=(2.2, 5.3),
    block="DP16KD",
    block_counts={"12": 32, "25": 56, "45": 108, "85": 208},
)
DVI_STANDARD = "LVCMOS33D"
"""An ECP5's pin of this kind also drives the other pin of its pair, with the opposite level."""

FAMILIES = (CYCLONE_IV, CYCLONE_10_LP, CYCLONE_V, MAX_10, ECP5)


def family_of(device: str) -> Family | None:
    return next((family for family in FAMILIES if family.devices.fullmatch(device)), None)
