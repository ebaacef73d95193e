"""The ECP5's primitives."""

from typing import Any

from amaranth.hdl import (
    ClockDomain,
    ClockSignal,
    Fragment,
    Instance,
    IOPort,
    Module,
    ResetSignal,
    Signal,
    Value,
)
from amaranth.lib import io, wiring
from amaranth.vendor import LatticePlatform

from ...hdl.system.display.dvi import CLOCK_RATIO, Dvi
from ..pll import PHASE_STEPS
from ..top import Clocks, Top

_DVI_DIVIDER = 5  # For a VCO of 625 MHz, in the middle of its range.


class _AnyEcp5(LatticePlatform):
    """For its I/O buffers alone, which are the same throughout the family."""

    device, package, speed = "LFE5U-85F", "BG381", "6"  # pyright: ignore
    resources = connectors = ()  # pyright: ignore


class LatticeTop(Top):
    def pll(self, reference: Value, clocks: Clocks, locked: Signal) -> Instance:
        pll = self.design.pll
        feedback = clocks.cpu if pll.cpu_divider else Signal(name="feedback")
        feedback_divider = pll.cpu_divider or pll.multiplier
        lag = -pll.lead_steps % (pll.core_divider * PHASE_STEPS)
        outputs = {
            "CLKOP": (feedback, feedback_divider, 0),
            "CLKOS": (clocks.core, pll.core_divider, 0),
            "CLKOS2": (clocks.sdram, pll.core_divider, lag),
            "CLKOS3": (clocks.video, pll.video_divider, 0),
        }
        multiplier = pll.multiplier // feedback_divider
        return _pll(reference, pll.pre_divider, multiplier, outputs, o_LOCK=locked, i_RST=0)

    def attach_dvi(self, m: Module, vga: Any) -> None:
        """A second PLL multiplies the video clock, so their ratio is exact at any setting. It is
        held in reset until that clock is steady."""
        clock = Signal(name="dvi_clock")
        outputs = {"CLKOP": (clock, _DVI_DIVIDER, 0)}
        reset = {"p_PLLRST_ENA": "ENABLED", "i_RST": ResetSignal("video")}
        m.submodules.dvi_pll = _pll(ClockSignal("video"), 1, CLOCK_RATIO, outputs, **reset)
        m.domains.dvi = ClockDomain(reset_less=True)
        m.d.comb += ClockSignal("dvi").eq(clock)
        m.submodules.dvi = dvi = Dvi()
        wiring.connect(m, vga, dvi.vga)
        pads = (*self._pads["dvi_data"], self._pads["dvi_clk"])
        for n, (pad, bits) in enumerate(zip(pads, dvi.lanes, strict=True)):
            m.submodules[f"dvi_buffer{n}"] = _ddr_output(clock, pad, *bits)

    def clock_output(self, clock: Value, pad: IOPort, high: int) -> Instance:
        return _ddr_output(clock, pad, high, 1 - high)

    def pin_registers(self, buffer: io.FFBuffer) -> Any:
        return Fragment.get(buffer, _AnyEcp5())


def _pll(
    reference: Value,
    pre_divider: int,
    multiplier: int,
    outputs: dict[str, tuple[Signal, int, int]],
    **settings: Any,
) -> Instance:
    """Each output has a divider, and a lag in phase steps. CLKOP is the feedback."""
    for name, (clock, divider, steps) in outputs.items():
        settings |= {
            f"o_{name}": clock,
            f"p_{name}_ENABLE": "ENABLED",
            f"p_{name}_DIV": divider,
            f"p_{name}_CPHASE": divider - 1 + steps // PHASE_STEPS,
            f"p_{name}_FPHASE": steps % PHASE_STEPS,
        }
    return Instance(
        "EHXPLLL",
        a_ICP_CURRENT="12",  # The loop filter, as Project Trellis sets it.
        a_LPF_RESISTOR="8",
        a_MFG_ENABLE_FILTEROPAMP="1",
        a_MFG_GMCREF_SEL="2",
        p_CLKI_DIV=pre_divider,
        p_CLKFB_DIV=multiplier,
        p_FEEDBK_PATH="CLKOP",
        i_CLKI=reference,
        i_CLKFB=outputs["CLKOP"][0],
        i_STDBY=0,
        **settings,
    )


def _ddr_output(clock: Value, pad: Any, first: Any, second: Any) -> Instance:
    return Instance("ODDRX1F", i_SCLK=clock, i_RST=0, i_D0=first, i_D1=second, o_Q=pad)
