"""A Platform Designer bridge to the registers and interrupt of a core outside the CPU's system."""

from ..hdl.system.cpu_registers import CPU_BUS
from . import interfaces
from .driver import Firmware, firmware_files
from .files import Files
from .interfaces import Interface, Port
from .names import check_name
from .render import render


def bridge_files(name: str, firmware: Firmware) -> Files:
    """The component `name`, with the driver and the application.

    Connect `clock`, `reset`, `registers` and `irq`, and export the conduit `core`. Its roles are
    `irq` and the members of `CPU_BUS`, and the core must share the component's clock.
    """
    check_name(name)
    inside = interfaces.registers_and_irq(CPU_BUS)
    outside = [*interfaces.ports_of("core", CPU_BUS), Port("core_irq", "irq", "input", 1)]
    context = {
        "name": name,
        "title": "Background segmentation, outside the system",
        "description": "The registers and the interrupt of a core that is wired up elsewhere.",
        "interfaces": [
            *interfaces.clock_and_reset(),
            *inside,
            Interface("core", "conduit end", outside),
        ],
        "has_sdram": False,
        "window": None,
    }
    wires = zip((port for each in inside for port in each.ports), outside, strict=True)
    return firmware_files(name, firmware) | {
        f"hdl/{name}.v": render("bridge.v", wires=wires, **context),
        f"{name}_hw.tcl": render("hw.tcl", **context),
    }
