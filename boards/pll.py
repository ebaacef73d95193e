"""One PLL makes the core's clock, the SDRAM's, the video clock and the RISC-V CPU's."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from ..spec.errors import InputError
from .families import PllLimits

PHASE_STEPS = 8  # In one period of the VCO, on every family.
_VGA_MHZ, _VGA_TOLERANCE = 25.175, 0.02
_VIDEO_MHZ = 25.0  # Near enough, and usually exact.
_CORE_TOLERANCE = 0.01
_CPU_MHZ = 50.0  # At most.


@dataclass(frozen=True)
class Pll:
    """A PLL's divider settings, and the clocks that they give."""

    reference_mhz: float
    pre_divider: int
    multiplier: int
    core_divider: int  # For the SDRAM too.
    video_divider: int
    lead_steps: int  # How far the SDRAM's clock leads the core's, in eighths of a VCO period.
    cpu_divider: int | None = None  # Only for a CPU that has a clock of its own.

    @property
    def vco_mhz(self) -> float:
        return self.reference_mhz * self.multiplier / self.pre_divider

    @property
    def core_mhz(self) -> float:
        return self.vco_mhz / self.core_divider

    @property
    def video_mhz(self) -> float:
        return self.vco_mhz / self.video_divider

    @property
    def cpu_mhz(self) -> float:
        return self.vco_mhz / self.cpu_divider if self.cpu_divider else 0

    @property
    def sdram_phase_ps(self) -> int:
        return -round(self.lead_steps * 1e6 / (PHASE_STEPS * self.vco_mhz))


def plan_pll(
    limits: PllLimits, reference_mhz: float, core_mhz: float, phase_ps: int, *, cpu: bool = False
) -> Pll:
    """The legal settings nearest to those wanted: first in frequency, and then in phase."""
    period_ps = 1e6 / core_mhz
    if abs(phase_ps) > period_ps:
        raise InputError(
            f"a phase of {phase_ps} ps is more than a clock's period; "
            f"give --sdram-phase-ps from -{math.floor(period_ps)} to 0"
        )

    def cost(pll: Pll) -> tuple[float, ...]:
        return (
            round(abs(pll.core_mhz - core_mhz), 6),
            round(abs(pll.video_mhz - _VIDEO_MHZ), 6),
            pll.cpu_mhz < 0.9 * _CPU_MHZ,
            abs(math.remainder(pll.sdram_phase_ps - phase_ps, 1e6 / pll.core_mhz)),
            pll.pre_divider,  # For the least jitter.
            -pll.vco_mhz,
        )

    legal = _legal(limits, reference_mhz, core_mhz, phase_ps)
    best = min(_with_cpu_clock(limits, legal) if cpu else legal, key=cost, default=None)
    if not best or abs(best.core_mhz / core_mhz - 1) > _CORE_TOLERANCE:
        cure = f"try --clock-mhz {best.core_mhz:.5g}" if best else "check the board's clock"
        raise InputError(f"the PLL cannot make {core_mhz:g} MHz from {reference_mhz:g}; {cure}")
    return best


def _with_cpu_clock(limits: PllLimits, plls: Iterable[Pll]) -> Iterator[Pll]:
    """Elsewhere than in the feedback, it differs from the core's: Quartus may merge two outputs
    that are alike, and the constraints name both."""
    for pll in plls:
        for divider in range(math.ceil(round(pll.vco_mhz / _CPU_MHZ, 6)), limits.most_count + 1):
            in_loop = pll.multiplier % divider == 0
            if in_loop if limits.cpu_is_feedback else divider != pll.core_divider:
                yield replace(pll, cpu_divider=divider)
                break


def _legal(limits: PllLimits, reference: float, core: float, phase_ps: int) -> Iterator[Pll]:
    counts = range(1, limits.most_count + 1)
    for pre_divider in counts:
        detector = reference / pre_divider
        if not limits.detector[0] <= detector <= limits.detector[1]:
            continue
        for multiplier in counts:
            vco = detector * multiplier
            divider, video_divider = round(vco / core), round(vco / _VGA_MHZ)
            if (
                limits.vco[0] <= vco <= limits.vco[1]
                and divider in counts
                and abs(vco / video_divider / _VGA_MHZ - 1) <= _VGA_TOLERANCE
            ):
                lead = round(-phase_ps * 1e-6 * vco * PHASE_STEPS) % (divider * PHASE_STEPS)
                yield Pll(reference, pre_divider, multiplier, divider, video_divider, lead)
