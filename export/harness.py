"""A module round an exported core, with the ports that the compiled simulator's bench knows."""

from typing import NamedTuple

from .export import Export
from .render import render
from .wiring import Wire, wiring_of


class Harness(NamedTuple):
    top: str
    verilog: str
    ports: dict[str, Wire]  # But for `rst`.


def harness_of(export: Export) -> Harness:
    """Beside the core's own ports it has `video_reset`, for video that has clocks of its own."""
    wiring, top = wiring_of(export), f"{export.name}__harness"
    ports = wiring.wires | dict.fromkeys(("core_reset", "video_reset"), Wire("input", 1))
    if not export.window:
        address, data = ports["sdram__addr"], ports["sdram__dq"].width
        for name in ("cke", "cs_n", "ras_n", "cas_n", "we_n", "addr", "dq"):
            del ports[f"sdram__{name}"]
        pins = dict.fromkeys(("clk_en", "cs", "ras", "cas", "we", "dq__oe"), Wire("output", 1))
        pins |= {"a": address, "dq__o": Wire("output", data)}
        pins |= {"dq__i": Wire("input", data), "dq__ie": Wire("input", 1)}
        ports |= {f"sdram__{name}": wire for name, wire in pins.items()}
    verilog = render("harness.v", top=top, ports=ports, export=export, wiring=wiring)
    return Harness(top, verilog, ports)
