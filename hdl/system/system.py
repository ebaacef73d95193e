"""Everything on a board but its pins and PLLs."""

from typing import Any

from amaranth.hdl import Module, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import exact_log2

from ...spec.frames import PixelClass
from ...spec.registers import REGISTERS
from ...spec.system import SYSTEM_REGISTERS, SYSTEM_VERSION
from ..core import Core
from ..layouts import struct
from ..lib.bus_arbiter import Arbiter
from ..lib.component import Component
from ..lib.pipeline import stage
from ..lib.register_bank import RegisterBank
from ..sdram.pins import SdramPins
from .button import Button
from .camera.camera import Camera
from .config import SystemConfig
from .cpu_registers import CPU_BUS, CpuRegisters
from .display.display import Display
from .memory import Memory
from .pattern import Pattern
from .pins import CAMERA_PINS, LEDS, UART_PINS, VGA_PINS
from .register_sequencer import RegisterSequencer
from .serial.bridge import Bridge
from .serial.packet_buffer import PacketBuffer
from .source_mux import SourceMux
from .supervisor import Supervisor


class System(Component):
    """The core and its SDRAM, with a camera, a test pattern, a screen, a serial bridge and LEDs.

    Whoever wraps it supplies three unrelated clock domains, all on the rising edge:

    - `sync`, at `config.clock_mhz`: the core, the SDRAM, the serial port and the CPU's port.
    - `video`, at `config.video_mhz`: VGA and the camera's set-up. The wrapper also sends this
      clock to the camera's XCLK and to a video DAC, and ties the camera's PWDN low.
    - `camera`, from the PCLK pin, at `config.video_mhz` at most. It may never run, and needs no
      reset. It is unused unless `config.has_camera`.

    `sync` and `video` need synchronous resets, in any order. Registers must power up at their
    initial values. Every path between two domains may be cut in timing constraints.

    The wrapper holds exactly one register each way on every `sdram` pin, and makes the SDRAM's
    clock. All other pins are registered or synchronised in here, and take plain buffers. `button`
    is high while pressed, and may bounce. `leds` are high when lit. `uart.rx` and `camera.siod`
    need pull-ups.

    `vga` exists if `config.screen`, and `uart` if `config.baud`. `registers`, for a CPU, and the
    core's `irq` exist if `config.cpu`.
    """

    def __init__(self, config: SystemConfig) -> None:
        self.config = config
        super().__init__(
            {
                "sdram": Out(SdramPins(config.chip)),
                "camera": Out(CAMERA_PINS),
                "button": In(1),
                "leds": Out(LEDS),
                **({"uart": Out(UART_PINS)} if config.baud else {}),
                **({"vga": Out(VGA_PINS)} if config.screen else {}),
                **({"registers": In(CPU_BUS), "irq": Out(1)} if config.cpu else {}),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        config = self.config
        m.submodules.core = core = Core(config.core)
        m.submodules.memory = memory = Memory(config)
        m.submodules.button = button = Button(config.long_press_clocks)
        m.submodules.supervisor = supervisor = Supervisor(config)
        m.submodules.sequencer = sequencer = RegisterSequencer(config.core)
        m.submodules.camera = camera = Camera(config)
        m.submodules.pattern = pattern = Pattern(config.core.size)
        m.submodules.source_mux = source_mux = SourceMux(config.core.pixels)
        m.submodules.arbiter = arbiter = Arbiter(hosts=2 + config.cpu)
        cpu = CpuRegisters() if config.cpu else None
        display = Display(config) if config.screen else None

        for one, other in (
            # Pins.
            (memory.sdram, wiring.flipped(self.sdram)),
            (camera.pins, wiring.flipped(self.camera)),
            # Pixels, results and the model.
            (camera.o, source_mux.camera),
            (pattern.o, source_mux.pattern),
            (source_mux.to_core, core.i),
            (core.o, source_mux.from_core),
            (core.memory, memory.core),
            # Registers.
            (sequencer.bus, arbiter.hosts[0]),
            (arbiter.agent, core.registers),
            # Control.
            (supervisor.camera, camera.control),
            (supervisor.pattern, pattern.control),
            (supervisor.sequencer, sequencer.control),
        ):
            wiring.connect(m, one, other)
        results = source_mux.tap.results
        m.d.comb += [
            source_mux.source.eq(supervisor.source),
            button.pin.eq(self.button),
            supervisor.button.eq(button.short if config.screen else button.released),
            supervisor.frame_out.eq(results.valid & results.p.last),
        ]

        if config.baud:
            m.submodules.packet_buffer = packet_buffer = PacketBuffer(config.clocks_per_bit)
            m.submodules.bridge = bridge = Bridge()
            wiring.connect(m, packet_buffer.uart, wiring.flipped(self.uart))
            wiring.connect(m, packet_buffer.transaction, bridge.transaction)
            wiring.connect(m, bridge.session, supervisor.session)
            wiring.connect(m, bridge.core, arbiter.hosts[1])
            wiring.connect(m, bridge.pixels, source_mux.host)
            wiring.connect(m, source_mux.to_host, bridge.results)
            self._system_registers(m, bridge.system, supervisor)
            if cpu:
                wiring.connect(m, cpu.text, packet_buffer.text)
        elif cpu:
            m.d.comb += cpu.text.ready.eq(1)
        if display:
            m.submodules.display = display
            wiring.connect(m, source_mux.tap, display.tap)
            wiring.connect(m, core.blobs, display.blobs)
            wiring.connect(m, display.pins, wiring.flipped(self.vga))
            for host, port in zip(display.memory, memory.store, strict=True):
                wiring.connect(m, host, port)
            m.d.comb += [
                display.finished.eq(supervisor.finished),
                display.size.eq(core.size.latched),
            ]
            m.d.sync += display.shows_classes.eq(display.shows_classes ^ button.long)
            if cpu:  # While a PC has the core the CPU waits, so its alarms would stay.
                wiring.connect(m, cpu.alarms, display.alarms)
                m.d.comb += display.alarms_finished.eq(
                    cpu.alarms_finished | supervisor.session.ready
                )
        if cpu:
            m.submodules.cpu_registers = cpu
            wiring.connect(m, wiring.flipped(self.registers), cpu.bus)
            wiring.connect(m, cpu.core, arbiter.hosts[2])
            m.d.comb += [self.irq.eq(core.irq), arbiter.barred[2].eq(supervisor.session.open)]
            m.d.sync += supervisor.disturbed.eq(_disturbs(m, cpu.core))
        alarm, starved = cpu.alarm if cpu else 0, display.starved if display else 0
        self._drive_leds(m, supervisor, results, alarm=alarm, starved=starved)
        return m

    def _system_registers(self, m: Module, bus: Any, supervisor: Supervisor) -> None:
        """What a PC reads to learn how the system was built, and to run the test pattern."""
        config = self.config
        m.submodules.bank = bank = RegisterBank(
            list(SYSTEM_REGISTERS.values()), resets={}, slow=("pattern_crc",), loadable=struct({})
        )
        wiring.connect(m, bus, bank.bus)
        m.d.comb += [
            bank.values.system.version.eq(SYSTEM_VERSION),
            bank.values.system.clock_khz.eq(round(1000 * config.clock_mhz)),
            bank.values.sdram.data_width.eq(config.chip.data_width),
            bank.values.sdram.column_bits.eq(exact_log2(config.chip.columns)),
            bank.values.sdram.row_bits.eq(exact_log2(config.chip.rows)),
            bank.values.pattern_crc.eq(supervisor.sequencer.crc),
            supervisor.pattern_wanted.eq(bank.read.pattern_crc | bank.written.pattern_crc),
            bank.slow_done.eq(supervisor.pattern_served),
        ]

    def _drive_leds(
        self, m: Module, supervisor: Supervisor, shown: Any, *, alarm: Any, starved: Any
    ) -> None:
        leds = self.leds
        frames = Signal(5)
        seen = Signal()
        with m.If(supervisor.finished):
            m.d.sync += [frames.eq(frames + 1), leds.foreground.eq(seen), seen.eq(0)]
        with m.Elif(shown.valid & (shown.p.classes[0] == PixelClass.FOREGROUND)):
            m.d.sync += seen.eq(1)
        m.d.sync += [
            leds.passed.eq(supervisor.passed),
            leds.failed.eq(supervisor.failed),
            leds.heartbeat.eq(frames[-1]),
            leds.trained.eq(supervisor.sequencer.trained),
            leds.camera.eq(supervisor.camera.found),
            leds.alarm_or_host.eq(alarm | supervisor.session.open),
            leds.lost.eq(supervisor.camera.lost | starved),
        ]


def _disturbs(m: Module, bus: Any) -> Any:
    """High after a write that makes the core skip, cut or forget frames."""
    command: Any = struct(REGISTERS["command"].fields)(stage(m, bus.writedata[:3]))
    orders, runs = (
        stage(m, bus.write & (bus.address == REGISTERS[name].address), reset=True)
        for name in ("command", "run")
    )
    return orders & (command.train | command.abort) | runs & ~command.as_value()[0]
