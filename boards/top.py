"""The system with a board's pins and clocks round it. A vendor's subclass adds the primitives."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

from amaranth.hdl import (
    Cat,
    ClockDomain,
    ClockSignal,
    Instance,
    IOPort,
    Module,
    Mux,
    ResetSignal,
    Signal,
    Value,
    ValueLike,
)
from amaranth.lib import io, wiring
from amaranth.lib.cdc import FFSynchronizer

from ..hdl.lib.verilog import to_verilog
from ..hdl.system import System
from ..hdl.system.riscv import RiscvComputer, picorv32_verilog
from .design import Design

_FIRST_DQM_ADDRESS = 11


class Clocks(NamedTuple):
    """The PLL's outputs, in order."""

    core: Signal
    sdram: Signal
    video: Signal
    cpu: Signal  # Only with the RISC-V CPU.


class Top(wiring.Component, ABC):
    """A board's top module: the system, a PLL, resets and I/O buffers.

    Its only ports are `design.ports`. The PLL is the instance `pll`, which constraints name.
    """

    def __init__(self, design: Design) -> None:
        self.design = design
        self._pads = {name: IOPort(len(p.pins), name=name) for name, p in design.ports.items()}
        super().__init__({})

    @abstractmethod
    def pll(self, reference: Value, clocks: Clocks, locked: Signal) -> Instance: ...

    @abstractmethod
    def clock_output(self, clock: Value, pad: IOPort, high: int) -> Instance:
        """A DDR output register that copies `clock` to a pin, inverted if `high` is 0."""

    def pin_registers(self, buffer: io.FFBuffer) -> Any:
        """The buffer, with its registers in the I/O cells. By default constraints see to that."""
        return buffer

    def attach_cpu(self, m: Module, system: System) -> None:
        """The vendor's own."""
        raise NotImplementedError

    def attach_dvi(self, m: Module, vga: Any) -> None:
        raise NotImplementedError

    def verilog(self) -> str:
        cpu = picorv32_verilog() if self.design.program else ""
        return cpu + to_verilog(self, "top")

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.system = system = System(self.design.system)
        self._clocks(m)
        self._sdram(m, system.sdram)
        if self.design.system.baud:
            m.d.comb += system.uart.rx.eq(self._buffer(m, "uart_rx").i)
            self._drive(m, "uart_tx", system.uart.tx)
        self._drive(m, "leds", system.leds)
        self._drive(m, "tied_low", 0)
        self._drive(m, "tied_high", -1)
        if "button" in self._pads:
            m.d.comb += system.button.eq(self._buffer(m, "button").i)
        if self.design.has_camera:
            self._camera(m, system.camera)
        if self.design.system.vga:
            self._vga(m, system.vga)
        if self.design.system.dvi:
            self.attach_dvi(m, system.vga)
        if self.design.program:
            m.submodules.riscv = riscv = RiscvComputer(self.design.program)
            wiring.connect(m, riscv.bus, system.registers)
        elif self.design.system.cpu:
            self.attach_cpu(m, system)
        return m

    def _clocks(self, m: Module) -> None:
        clocks = Clocks(*(Signal(name=f"{n}_clock") for n in Clocks._fields))
        locked = Signal()
        m.submodules.pll = self.pll(self._buffer(m, "clock").i, clocks, locked)
        m.domains.camera = ClockDomain(reset_less=True)
        domains = {"sync": clocks.core, "video": clocks.video}
        if self.design.program:
            domains["cpu"] = clocks.cpu
        for domain, clock in domains.items():
            m.domains += ClockDomain(domain)
            m.d.comb += ClockSignal(domain).eq(clock)
            m.submodules[f"{domain}_reset"] = FFSynchronizer(
                ~locked, ResetSignal(domain), o_domain=domain, init=1, stages=3
            )
        # Through an output register, it is delayed just as the commands are.
        self._forward(m, "sdram_clk", clocks.sdram)

    def _sdram(self, m: Module, sdram: Any) -> None:
        outputs = {"cke": sdram.clk_en, "ba": sdram.ba, "a": sdram.a, "dqm": sdram.dqm}
        outputs |= {f"{name}_n": ~getattr(sdram, name) for name in ("cs", "ras", "cas", "we")}
        if "sdram_dqm" not in self._pads:
            # DQM is tied low or, on MiSTer's modules, wired to A11 and A12. The chip reads those
            # as an address only while RAS is active, so at other times they carry the mask.
            low, shared = sdram.a[:_FIRST_DQM_ADDRESS], sdram.a[_FIRST_DQM_ADDRESS:]
            outputs["a"] = Cat(low, Mux(sdram.ras, shared, sdram.dqm))
        for name, value in outputs.items():
            self._drive(m, f"sdram_{name}", value, registered=True)
        dq = self._buffer(m, "sdram_dq", registered=True)
        m.d.comb += [dq.o.eq(sdram.dq.o), dq.oe.eq(sdram.dq.oe), sdram.dq.i.eq(dq.i)]

    def _camera(self, m: Module, camera: Any) -> None:
        self._forward(m, "camera_xclk", ClockSignal("video"))
        m.d.comb += ClockSignal("camera").eq(self._buffer(m, "camera_pclk").i)
        for name in ("data", "href", "vsync"):
            m.d.comb += getattr(camera, name).eq(self._buffer(m, f"camera_{name}").i)
        self._drive(m, "camera_reset_n", camera.reset_n)
        self._drive(m, "camera_sioc", camera.sioc)
        self._drive(m, "camera_pwdn", 0)
        siod = self._buffer(m, "camera_siod")
        m.d.comb += [siod.o.eq(0), siod.oe.eq(camera.siod_low), camera.siod.eq(siod.i)]

    def _vga(self, m: Module, vga: Any) -> None:
        for name in ("r", "g", "b"):
            self._drive(m, f"vga_{name}", getattr(vga, name)[-len(self._pads[f"vga_{name}"]) :])
        for name in ("hsync_n", "vsync_n", "blank_n"):
            self._drive(m, f"vga_{name}", getattr(vga, name))
        if "vga_clk" in self._pads:  # Inverted, so that the DAC samples in the middle of a pixel.
            self._forward(m, "vga_clk", ClockSignal("video"), high=0)

    def _forward(self, m: Module, name: str, clock: Value, high: int = 1) -> None:
        m.submodules[f"{name}_buffer"] = self.clock_output(clock, self._pads[name], high)

    def _drive(self, m: Module, name: str, value: ValueLike, *, registered: bool = False) -> None:
        """Drives an output pin, if the board has it."""
        if name in self._pads:
            m.d.comb += self._buffer(m, name, registered=registered).o.eq(value)

    def _buffer(self, m: Module, name: str, *, registered: bool = False) -> Any:
        port = self.design.ports[name]
        direction = io.Direction(port.direction)
        pad = io.SingleEndedPort(self._pads[name], invert=port.active_low, direction=direction)
        buffer = (io.FFBuffer if registered else io.Buffer)(direction, pad)
        in_cells = self.pin_registers(buffer) if isinstance(buffer, io.FFBuffer) else buffer
        m.submodules[f"{name}_buffer"] = in_cells
        return buffer
