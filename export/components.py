"""The two Platform Designer components: the core, and the SDRAM controller."""

from typing import Any

from amaranth.lib import wiring

from ..hdl.frontend.avalon.shared_sdram import SharedSdram
from ..hdl.frontend.top import standard_ports
from ..hdl.lib.verilog import to_verilog
from . import interfaces
from .export import Export, PinTiming
from .files import Files
from .interfaces import Interface
from .render import render


def core_interfaces(export: Export) -> list[Interface]:
    """The exported core's ports, grouped as Platform Designer shows them. The memory is last."""
    ports, protocol = export.ports, export.ports.protocol
    sides = {name: each.signature for name, each in standard_ports(export.core, ports).items()}
    if ports.bus == "axi":
        bus = interfaces.axi_registers_and_irq(sides["registers"])
    else:
        bus = interfaces.registers_and_irq()
    groups = {"registers": bus}
    for name in ("din", "dout"):
        if protocol.axi:
            groups[name] = [interfaces.axi_video(name, sides[name])]
        else:
            latency = protocol.ready_latency
            groups[name] = [interfaces.video(name, sides[name], ready_latency=latency)]
    if ports.separate_clocks:
        groups = {name: interfaces.with_own_clock(name, group) for name, group in groups.items()}

    if ports.memory == "sdram":
        memory = interfaces.sdram_pins(export.chip)
    elif ports.memory == "axi":
        memory = interfaces.axi_memory(sides["memory"])
    else:
        memory = interfaces.memory_host("memory", sides["memory"])
    clock_and_resets = *interfaces.clock_and_reset(), interfaces.core_reset()
    return [*clock_and_resets, *(each for group in groups.values() for each in group), memory]


def core_files(export: Export) -> Files:
    config, crosses = export.core, export.ports.separate_clocks
    constraints = {f"{export.name}.sdc": render("clocks.sdc", export=export)} if crosses else {}
    return constraints | _component(
        export.name,
        export.design(),
        core_interfaces(export),
        title="Background segmentation",
        description=f"The {config.format.name} model, for {export.video} video of {config.size}"
        f" at reset and up to {config.max_width} wide.",
        export=export,
        window=export.window,
        has_sdc=crosses,
    )


def sdram_files(export: Export, timing: PinTiming) -> Files:
    name, top = f"{export.name}_sdram", SharedSdram(export.chip, export.clock_mhz)
    described = [
        *interfaces.clock_and_reset(),
        interfaces.memory_agent("cpu", top.cpu.signature, for_linker=True),
        interfaces.memory_agent("model", top.model.signature, for_linker=False),
        interfaces.sdram_pins(export.chip),
    ]
    return {f"{name}.sdc": render("sdram.sdc", export=export, timing=timing)} | _component(
        name,
        top,
        described,
        title="Shared SDRAM controller",
        description=f"{export.chip.name} at {export.clock_mhz:g} MHz: half of it for a CPU, "
        "and half for a background model.",
        export=export,
        window=None,
    )


def _component(
    name: str, top: wiring.Component, described: list[Interface], **context: Any
) -> Files:
    pins = any(interface.name == "sdram" for interface in described)
    context |= {"name": name, "interfaces": described, "has_sdram": pins}
    return {
        f"hdl/{name}.v": render("top.v", **context) + to_verilog(top, f"{name}__inner"),
        f"{name}_hw.tcl": render("hw.tcl", **context),
    }
