"""A board in the simulator: the system, its SDRAM, an OV7670, a monitor and a serial cable."""

from functools import cache
from itertools import cycle

from amaranth.hdl import Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In

from bgseg.golden import pattern
from bgseg.hdl.config import CoreConfig
from bgseg.hdl.lib.pipeline import stage
from bgseg.hdl.sdram.chips import DEFAULT_CHIP
from bgseg.hdl.system import Sensor, System, SystemConfig
from bgseg.hdl.system.pins import LEDS
from bgseg.sim import Bench, SdramChip
from bgseg.sim.ov7670 import Ov7670
from bgseg.spec.fields import unpack
from bgseg.spec.frames import Size
from bgseg.spec.parameters import Parameters
from bgseg.spec.registers import REGISTERS
from support.screen import VIDEO_MHZ

XCLK_MHZ = 25.09  # A real PCLK follows XCLK, but nothing may rely on that.


def system_config(parameters, size, chip=DEFAULT_CHIP, **others):
    core = CoreConfig(parameters, size, size.width, 1, chip.data_width, chip.bytes)
    return SystemConfig(core, chip, pattern.signature(parameters, size), **others)


@cache
def small_config(model="paper"):
    """By default, the one build of the quick tests. It has as little time to spare as VGA."""
    values = {"training_frames": 8, "fps": 10, "unattended_seconds": 3}
    sensor = Sensor(Size(66, 50), total=Size(102, 54), settling_frames=3)
    return system_config(
        Parameters(model, values),
        Size(64, 48),
        clock_mhz=50,
        cpu=True,
        baud=6_250_000,
        sensor=sensor,
        long_press_seconds=1e-3,
    )


class FaultyBoard(wiring.Component):
    """The system, with inputs that spoil the SDRAM's wiring. While they are 0 it is sound."""

    def __init__(self, config):
        self._system = System(config)
        masks = dict.fromkeys(("dq_low", "dq_flaky", "dq_slow"), In(config.chip.data_width))
        faults = masks | {"a_low": In(13), "dq_late": In(1)}
        super().__init__({**self._system.signature.members, **faults})
        vars(self).update(
            {n: getattr(self._system, n) for n in self._system.signature.members if n != "sdram"}
        )

    def elaborate(self, platform):
        m = Module()
        m.submodules.system = self._system
        inner, outer = self._system.sdram, self.sdram
        wiring.connect(m, inner, wiring.flipped(outer))
        clock = Signal(range(13))
        m.d.sync += clock.eq(Mux(clock == 12, 0, clock + 1))
        reads = inner.cas & ~inner.ras & ~inner.we
        in_burst = stage(m, reads & stage(m, reads), 4)
        flips = Mux(clock == 0, self.dq_flaky, 0) | Mux(in_burst, self.dq_slow, 0)
        data = Mux(self.dq_late, stage(m, outer.dq.i), outer.dq.i)
        m.d.comb += [
            inner.dq.i.eq(data & ~self.dq_low ^ flips),
            outer.a.eq(inner.a & ~self.a_low),
        ]
        return m


@cache
def _small_top():
    return FaultyBoard(small_config())


class SystemBench(Bench):
    """With no camera, until `Camera` is given it."""

    def __init__(self, config=None, seed=0):
        top = FaultyBoard(config) if config else _small_top()
        self.config = config = config or small_config()
        super().__init__(
            top,
            clock_mhz=config.clock_mhz,
            clocks={"video": VIDEO_MHZ, "camera": 0},
            memory=SdramChip(config.chip),
            seed=seed,
        )
        self.frame_clocks = round(config.clock_mhz * 1e6 / config.frame_rate)

    @property
    def leds(self):
        """Those that are lit."""
        lit = LEDS.from_bits(self.peek("leds"))
        return {name for name, _ in LEDS if lit[name]}

    def register(self, name):
        register = REGISTERS[name]
        value = self.read(register.address)
        return value if register.plain else unpack(register.fields, value)

    def wait_for(self, condition, milliseconds, step=1000):
        for _ in range(round(milliseconds * self.config.clock_mhz * 1000 / step)):
            if condition():
                return
            self.run(step)
        raise AssertionError(f"still waiting after {milliseconds} ms; the LEDs are {self.leds}")

    def press_button(self, share=0.1):
        """For that share of a long press. It bounces."""
        long = self.config.long_press_clocks
        for level, clocks in zip(cycle((1, 0)), (*[1] * 4, 1000 * share, *[1] * 4, 30)):
            self.poke("button", level)
            self.run(round(clocks * long / 1000))


class Camera:
    """The model of an OV7670, on a simulated board's pins."""

    def __init__(self, board):
        self._board, self._sensor = board, Ov7670(board.config.sensor)
        self._sccb = board.sccb_device("camera")
        self._sccb.answer(0x0A, 0x76)
        self._tape = board.tape("camera__data", "camera__href", "camera__vsync", domain="camera")
        self.writes = []

    def _take_writes(self):
        for write in self._sccb.writes():
            self.writes.append(write)
            self._sensor.write(*write)

    @property
    def registers(self):
        self._take_writes()
        return self._sensor.registers

    def film(self, picture, *, haste=1, spoil=lambda rows: rows):
        """One frame, from the end of VSYNC to the end of the next.

        `spoil` may change the words, [line, PCLK]. `haste` speeds PCLK up.
        """
        self._take_writes()
        config = self._board.config
        rows = self._sensor.frame(picture).reshape(config.sensor.total.height, -1)
        mhz = haste * XCLK_MHZ / self._sensor.divider
        self._board.set_clock("camera", mhz)
        self._tape.play(spoil(rows).ravel())
        self._board.run(int(self._tape.pending * config.clock_mhz / mhz))
