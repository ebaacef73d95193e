"""The ECP5's primitives."""

from typing import Any

from amaranth.hdl import Fragment, Instance, IOPort, Signal, Value
from amaranth.lib import io
from amaranth.vendor import LatticePlatform

from ..pll import PHASE_STEPS
from ..top import Clocks, Top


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
        settings: dict[str, Any] = {}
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
            p_CLKI_DIV=pll.pre_divider,
            p_CLKFB_DIV=pll.multiplier // feedback_divider,
            p_FEEDBK_PATH="CLKOP",
            i_CLKI=reference,
            i_CLKFB=feedback,
            i_RST=0,
            i_STDBY=0,
            o_LOCK=locked,
            **settings,
        )

    def clock_output(self, clock: Value, pad: IOPort, high: int) -> Instance:
        return Instance("ODDRX1F", i_SCLK=clock, i_RST=0, i_D0=high, i_D1=1 - high, o_Q=pad)

    def pin_registers(self, buffer: io.FFBuffer) -> Any:
        return Fragment.get(buffer, _AnyEcp5())
