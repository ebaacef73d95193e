"""An exported core's ports, under the names that a bench gives them whatever their standard.

The streams are `i` and `o`. Their `payload` has the data, then the two markers, then any other
bits. The buses are `registers` and `memory`, and their members keep the standard's names.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

from .components import core_interfaces
from .export import Export
from .interfaces import Port

SIDES: tuple[str, ...] = ("i", "o", "registers")
"""Those that may have a clock of their own, `SIDE_clk`."""

_PREFIXES = {
    "i": ("din_", "s_axis_video_"),
    "o": ("dout_", "m_axis_video_"),
    "registers": ("registers_", "s_axi_"),
    "memory": ("memory_", "m_axi_"),
    "sdram": ("sdram_",),
}
_RESETS = {"i": "dut_video_reset", "o": "dut_video_reset", "registers": "dut_reset"}


class Wire(NamedTuple):
    direction: str  # For the core.
    width: int


@dataclass
class Wiring:
    """The bench must also declare `dut_reset`, `dut_core_reset` and `dut_video_reset`."""

    wires: dict[str, Wire] = field(default_factory=dict)
    connections: dict[str, str] = field(default_factory=dict)  # Verilog, for each of its ports.

    def members(self, side: str) -> dict[str, str]:
        """Each one's wire."""
        return {n.partition("__")[2]: n for n in self.wires if n.startswith(f"{side}__")}

    def add(self, port: Port, name: str) -> None:
        self.wires[name], self.connections[port.name] = Wire(port.direction, port.width), name


def wiring_of(export: Export) -> Wiring:
    wiring, streams = Wiring(), {"i": {}, "o": {}}
    for port in (port for interface in core_interfaces(export) for port in interface.ports):
        side, member = _split(port.name)
        if member in ("reset", "core_reset"):
            wiring.connections[port.name] = _RESETS.get(side, f"dut_{member}")
        elif member == "aresetn":
            wiring.connections[port.name] = f"!{_RESETS[side]}"
        elif not side:
            wiring.add(port, member)
        elif member in ("clk", "aclk"):
            wiring.add(port, f"{side}_clk")
        elif side in streams:
            streams[side][member] = port
        else:
            wiring.add(port, f"{side}__{member}")
    for side, ports in streams.items():
        _add_stream(wiring, side, ports)
    return wiring


def _split(name: str) -> tuple[str, str]:
    for side, prefixes in _PREFIXES.items():
        for prefix in prefixes:
            if name.startswith(prefix):
                return side, name.removeprefix(prefix)
    return "", name


def _add_stream(wiring: Wiring, side: str, ports: dict[str, Port]) -> None:
    on_axi, payload = "tdata" in ports, f"{side}__payload"
    for member in ("valid", "ready"):
        wiring.add(ports["t" * on_axi + member], f"{side}__{member}")
    names = ("tdata", "tuser", "tlast") if on_axi else ("data", "startofpacket", "endofpacket")
    data, first, last = (ports[name] for name in names)
    empty, top = ports.get("empty"), data.width + 2
    spare = empty.width if empty else first.width - 1
    rest, start = f"{payload}[{top + spare - 1}:{top}]", f"{payload}[{data.width}]"
    wiring.wires[payload] = Wire(data.direction, top + spare)
    wiring.connections |= {
        data.name: f"{payload}[{data.width - 1}:0]",
        first.name: f"{{{rest}, {start}}}" if first.width > 1 else start,
        last.name: f"{payload}[{data.width + 1}]",
        **({empty.name: rest} if empty else {}),
    }
