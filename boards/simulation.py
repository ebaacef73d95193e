"""A simulated circuit board for a design's `top.v`, with stand-ins for the vendor's primitives."""

import re

from ..export.files import templates_beside
from ..hdl.system.display.dvi import CLOCK_RATIO
from .design import Design


def board_verilog(design: Design, top: str) -> str:
    """`top`, unchanged, and round it the module `board`."""

    def settings_of(primitive: str) -> list[str]:
        instances = re.findall(rf"^  {primitive} #\((.*?)^  \)", top, re.MULTILINE | re.DOTALL)
        return sorted(set(re.findall(r"^ +\.(\w+)\(", "".join(instances), re.MULTILINE)))

    template = templates_beside(__file__).get_template("simulation.v.j2")
    family = design.board.family
    return top + template.render(ports=design.ports, family=family, settings_of=settings_of)


def clock_periods(design: Design) -> dict[str, int]:
    """Of the PLLs' outputs, as whole numbers of one unit, so that their edges keep in step."""
    pll = design.pll
    dividers = {"core": pll.core_divider, "video": pll.video_divider, "cpu": pll.cpu_divider}
    periods = {name: CLOCK_RATIO * each for name, each in dividers.items() if each}
    return periods | ({"dvi": pll.video_divider} if "dvi_clk" in design.ports else {})
