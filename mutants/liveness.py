"""Which bits of a netlist can reach its outputs at all. Synthesis removes the others."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

Pin = tuple[str, str, int]  # A cell, one of its ports, and a bit of that.

_BIT_FOR_BIT = ("$and", "$or", "$xor", "$not", "$mux", "$pmux", "$dff", "$sdff", "$adff")
_WITH_CARRY = ("$add", "$sub", "$neg", "$mul")
_DATA = ("A", "B", "D")


def live_pins(module: Mapping[str, Any]) -> set[Pin]:
    """Of a flat module in Yosys's JSON. The search runs back from the outputs."""
    cells, drivers, writers = module["cells"], {}, defaultdict(list)
    for name, cell in cells.items():
        if cell["type"].startswith("$memwr"):
            writers[cell["parameters"]["MEMID"]].append(name)
        for port, bits in cell["connections"].items():
            if cell["port_directions"][port] == "output":
                drivers |= {bit: (name, port, index) for index, bit in enumerate(bits)}

    outputs = (port for port in module["ports"].values() if port["direction"] == "output")
    nets, live = [bit for port in outputs for bit in port["bits"]], set[Pin]()
    while nets:
        if driver := drivers.pop(nets.pop(), None):
            live.add(driver)
            name, _, index = driver
            for each in (name, *writers[cells[name]["parameters"].get("MEMID")]):
                for port, bit in _inputs_of(cells[each], index):
                    live.add((each, port, bit))
                    nets.append(cells[each]["connections"][port][bit])
    return live


def _inputs_of(cell: Mapping[str, Any], index: int) -> Iterator[tuple[str, int]]:
    """Those that one bit of its result, or of its memory's words, may depend on."""
    kind, ports = cell["type"], cell["connections"]
    width = len(ports.get("Y") or ports.get("Q") or ())
    for port, bits in ports.items():
        chosen: Iterable[int] = range(len(bits))
        if cell["port_directions"][port] == "output":
            continue
        if kind.startswith("$memwr") and port in ("DATA", "EN"):
            chosen = [index]
        elif kind.startswith(_BIT_FOR_BIT) and port in _DATA:  # A narrow one may be extended.
            chosen = range(min(index, len(bits) - 1), len(bits), width) if bits else ()
        elif kind in _WITH_CARRY:
            chosen = range(min(index + 1, len(bits)))
        yield from ((port, bit) for bit in chosen)
