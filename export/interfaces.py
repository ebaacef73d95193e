"""A component's interfaces, described once for its Verilog and for Platform Designer."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from amaranth.hdl import Shape
from amaranth.lib import wiring

from ..hdl.frontend.avalon.shared_sdram import PENDING_READS
from ..hdl.frontend.axi.memory import PENDING_WRITES
from ..hdl.lib.register_bank import REGISTER_BUS
from ..hdl.sdram.chips import Chip


class Port(NamedTuple):
    """A port of the exported Verilog module."""

    name: str
    role: str  # Its signal type within the interface, such as `waitrequest`.
    direction: str  # As Verilog has it.
    width: int
    inner: str | None = None  # The port of the Amaranth design that it drives or follows.


@dataclass(frozen=True)
class Interface:
    """A Platform Designer interface: a group of ports, and its settings in `_hw.tcl`."""

    name: str
    kind: str
    ports: list[Port]
    properties: Mapping[str, object] = field(default_factory=dict)
    assignments: Mapping[str, object] = field(default_factory=dict)

    @property
    def is_axi(self) -> bool:
        return self.kind.startswith("axi")

    @property
    def clock(self) -> object:
        """The name of its clock's interface, if it has one."""
        return self.properties.get("associatedClock")


_CLOCKED = {"associatedClock": "clock", "associatedReset": "reset"}
_MAPPED = {**_CLOCKED, "bitsPerSymbol": 8, "timingUnits": "Cycles", "readLatency": 0}
_NO_FIXED_WAITS = {"readWaitTime": 0, "writeWaitTime": 0}  # `waitrequest` sets the pace.
_BURSTS = {
    "burstcountUnits": "WORDS",
    "burstOnBurstBoundariesOnly": "false",
    "constantBurstBehavior": "false",
    "linewrapBursts": "false",
}
_AGENT = {**_MAPPED, **_NO_FIXED_WAITS, "addressUnits": "WORDS"}


def ports_of(name: str, signature: Any, inner: str | None = None) -> list[Port]:
    """For a signature whose members are named by their roles."""
    return [
        Port(
            f"{name}_{role}",
            role,
            "input" if member.flow == wiring.In else "output",
            Shape.cast(member.shape).width,
            f"{inner or name}__{role}",
        )
        for role, member in signature.members.items()
    ]


def clock_and_reset() -> list[Interface]:
    return [
        Interface("clock", "clock end", [Port("clk", "clk", "input", 1, "clk")], {"clockRate": 0}),
        _reset("reset", "rst", "DEASSERT"),
    ]


def core_reset() -> Interface:
    """Both of its edges must be synchronous, since the memory port keeps running through it."""
    return _reset("core_reset", "core_reset", "BOTH")


def _reset(name: str, inner: str, edges: str) -> Interface:
    properties = {"associatedClock": "clock", "synchronousEdges": edges}
    return Interface(name, "reset end", [Port(name, "reset", "input", 1, inner)], properties)


def with_own_clock(domain: str, group: list[Interface]) -> list[Interface]:
    """A clock and a reset named after the group's first interface, and the group on them."""
    name = group[0].name
    clock, reset = f"{name}_clock", f"{name}_reset"
    clock_port = Port(f"{name}_clk", "clk", "input", 1, f"{domain}_clk")
    reset_port = Port(reset, "reset", "input", 1, f"{domain}_rst")
    if group[0].is_axi:
        clock_port = clock_port._replace(name=f"{name}_aclk")
        reset_port = reset_port._replace(name=f"{name}_aresetn", role="reset_n")
    edges = {"associatedClock": clock, "synchronousEdges": "BOTH"}
    own = {"associatedClock": clock, "associatedReset": reset}
    return [
        Interface(clock, "clock end", [clock_port], {"clockRate": 0}),
        Interface(reset, "reset end", [reset_port], edges),
        *(replace(each, properties={**each.properties, **own}) for each in group),
    ]


def registers_and_irq(signature: wiring.Signature = REGISTER_BUS) -> list[Interface]:
    bus = ports_of("registers", signature.flip())
    return [
        Interface("registers", "avalon end", bus, {**_AGENT, "maximumPendingReadTransactions": 0}),
        _irq("registers"),
    ]


def axi_registers_and_irq(signature: Any) -> list[Interface]:
    limits = {f"{kind}AcceptanceCapability": 1 for kind in ("read", "write", "combined")}
    bus = ports_of("s_axi", signature, "registers")
    return [Interface("s_axi", "axi4lite end", bus, _CLOCKED | limits), _irq("s_axi")]


def _irq(bus: str) -> Interface:
    sender = {**_CLOCKED, "associatedAddressablePoint": bus}
    return Interface("irq", "interrupt end", [Port("irq", "irq", "output", 1, "irq")], sender)


def axi_video(inner: str, signature: Any) -> Interface:
    name, end = {"din": ("s_axis_video", "end"), "dout": ("m_axis_video", "start")}[inner]
    return Interface(name, f"axi4stream {end}", ports_of(name, signature, inner), _CLOCKED)


def axi_memory(signature: Any) -> Interface:
    limits = {f"{kind}IssuingCapability": PENDING_WRITES for kind in ("read", "write", "combined")}
    return Interface(
        "m_axi", "axi4 start", ports_of("m_axi", signature, "memory"), _CLOCKED | limits
    )


def video(name: str, signature: Any, *, ready_latency: int) -> Interface:
    ports = ports_of(name, signature)
    data = next(port for port in ports if port.role == "data")
    # The first pixel is in the low bits. So it is in Intel's video cores, but they declare the
    # opposite, and Platform Designer reverses each beat between ports that declare differently.
    high_first = bool(ready_latency) or data.width == 8
    properties = {
        **_CLOCKED,
        "dataBitsPerSymbol": 8,
        "symbolsPerBeat": data.width // 8,
        "firstSymbolInHighOrderBits": str(high_first).lower(),
        "maxChannel": 0,
        "readyLatency": ready_latency,
    }
    end = "end" if data.direction == "input" else "start"
    return Interface(name, f"avalon_streaming {end}", ports, properties)


def memory_host(name: str, signature: wiring.Signature) -> Interface:
    properties = {**_MAPPED, **_BURSTS, "addressUnits": "SYMBOLS"}
    return Interface(name, "avalon start", ports_of(name, signature), properties)


def memory_agent(name: str, signature: wiring.Signature, *, for_linker: bool) -> Interface:
    properties = {**_AGENT, **_BURSTS, "maximumPendingReadTransactions": PENDING_READS}
    assignments = {"embeddedsw.configuration.isMemoryDevice": int(for_linker)}
    return Interface(name, "avalon end", ports_of(name, signature), properties, assignments)


def sdram_pins(chip: Chip) -> Interface:
    """Named as on Intel's own controller, so that ours drops into its place."""
    widths = {
        "addr": (chip.rows - 1).bit_length(),
        "ba": 2,
        **dict.fromkeys(("cke", "cs_n", "ras_n", "cas_n", "we_n"), 1),
        "dqm": chip.data_width // 8,
    }
    ports = [Port(f"sdram_{role}", role, "output", width) for role, width in widths.items()]
    return Interface(
        "sdram", "conduit end", [*ports, Port("sdram_dq", "dq", "inout", chip.data_width)]
    )
