"""Intel's primitives. Pin registers are plain flip-flops, which the .qsf moves into I/O cells."""

import math
from typing import Any

from amaranth.hdl import Cat, ClockSignal, Instance, IOPort, Module, ResetSignal, Signal, Value
from amaranth.lib import wiring

from ...hdl.system import System
from ..families import CYCLONE_V, Family
from ..top import Clocks, Top


def pll_output(family: Family, index: int) -> str:
    """Quartus's name for that pin of the PLL, and for the clock that it derives there."""
    if family is CYCLONE_V:
        return f"pll|general[{index}].gpll~PLL_OUTPUT_COUNTER|divclk"
    return f"pll|auto_generated|pll1|clk[{index}]"


class IntelTop(Top):
    def pll(self, reference: Value, clocks: Clocks, locked: Signal) -> Instance:
        pll = self.design.pll
        outputs = (
            (pll.core_divider, 0),
            (pll.core_divider, pll.sdram_phase_ps),
            (pll.video_divider, 0),
            *([(pll.cpu_divider, 0)] if pll.cpu_divider else []),
        )
        used = Cat(clocks[: len(outputs)])
        settings: dict[str, Any] = {}
        if self.design.board.family is CYCLONE_V:
            for n, (divider, phase) in enumerate(outputs):
                settings |= {
                    f"p_output_clock_frequency{n}": _frequency(pll.vco_mhz / divider),
                    f"p_phase_shift{n}": f"{phase} ps",
                    f"p_duty_cycle{n}": 50,
                }
            return Instance(
                "altera_pll",
                p_reference_clock_frequency=_frequency(pll.reference_mhz),
                p_number_of_clocks=len(outputs),
                p_fractional_vco_multiplier="false",
                p_operation_mode="direct",
                p_pll_type="General",
                p_pll_subtype="General",
                i_refclk=reference,
                i_rst=0,
                i_fbclk=0,
                o_outclk=used,
                o_locked=locked,
                **settings,
            )
        for n, (divider, phase) in enumerate(outputs):
            settings |= {
                f"p_port_clk{n}": "PORT_USED",
                f"p_clk{n}_multiply_by": pll.multiplier,
                f"p_clk{n}_divide_by": pll.pre_divider * divider,
                f"p_clk{n}_phase_shift": str(phase),
                f"p_clk{n}_duty_cycle": 50,
            }
        return Instance(
            "altpll",
            p_intended_device_family=self.design.board.family.name,
            p_inclk0_input_frequency=round(1e6 / pll.reference_mhz),  # Really a period, in ps.
            p_operation_mode="NORMAL",
            p_compensate_clock="CLK0",
            p_self_reset_on_loss_lock="ON",
            p_width_clock=5,
            p_port_inclk0="PORT_USED",
            p_port_locked="PORT_USED",
            i_inclk=Cat(reference, 0),
            o_clk=Cat(used, Signal(5 - len(used), name="spare_clocks")),
            o_locked=locked,
            **settings,
        )

    def clock_output(self, clock: Value, pad: IOPort, high: int) -> Instance:
        return Instance(
            "altddio_out",
            p_width=1,
            i_outclock=clock,
            i_datain_h=high,
            i_datain_l=1 - high,
            o_dataout=pad,
        )

    def attach_cpu(self, m: Module, system: System) -> None:
        bus = system.registers
        ports: dict[str, Any] = {
            f"{'o' if member.flow == wiring.In else 'i'}_core_{name}": getattr(bus, name)
            for name, member in bus.signature.members.items()
        }
        m.submodules.computer = Instance(
            "computer",
            i_clk_clk=ClockSignal(),
            i_reset_reset_n=~ResetSignal(),
            i_core_irq=system.irq,
            **ports,
        )


def _frequency(mhz: float) -> str:
    """In whole hertz, rounded down, as Quartus writes it."""
    return f"{math.floor(round(mhz * 1e6, 3)) / 1e6:.6f} MHz"
