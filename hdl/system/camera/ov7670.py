"""Finds an OV7670, sets it up, and locks its exposure."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from typing import Any

from amaranth.hdl import Cat, Module, Signal
from amaranth.lib.wiring import In, Out

from ...lib.component import Component
from ...lib.timer import every
from ..config import Sensor, SystemConfig
from ..pins import SETUP_PINS
from .sccb import Sccb

_WRITE, _READ = 0x42, 0x43
_PID, _OUR_PID = 0x0A, 0x76
_COM7, _RESET = 0x12, 0x80
_COM8, _AUTOMATIC = 0x13, 0x07  # Gain, white balance and exposure.
_FAST_STEPS, _BANDING_FILTER = 0xC0, 0x20  # In COM8.
_LONGEST_EXPOSURE = 508  # In lines.
_PIPELINE_FRAMES = 2  # A new exposure shows in the frame after next.

_COLOUR = {
    0x3D: 0xC0,  # COM13: gamma, and Cb before Cr.
    # MTX1 to MTX6, then their signs: the maker's matrix from the sensor's RGB to Cr and Cb.
    **dict(zip(range(0x4F, 0x55), (128, 128, 0, 34, 94, 128), strict=True)),
    0x58: 0x9E,
    0x41: 0x08,  # COM16: apply the white balance's gains.
    0x6F: 0x9F,  # AWBCTR0: the simple kind of white balance, which needs no tuning for the lens.
    0xB0: 0x84,  # Reserved, but the maker's settings have it, and without it hues are wrong.
}


def _banding_settings(pclk_mhz: float) -> dict[int, int]:
    """Exposure in whole half-cycles of the mains, so that a lamp's flicker draws no bands."""
    lines_per_second = pclk_mhz * 1e6 / (2 * Sensor.total.width)
    step_50, step_60 = (round(lines_per_second / (2 * hertz)) for hertz in (50, 60))
    return {
        0x9D: step_50,  # BD50ST: the lines in a half-cycle at 50 Hz,
        0x9E: step_60,  # BD60ST: and at 60 Hz.
        0xA5: _LONGEST_EXPOSURE // step_50 - 1,  # BD50MAX: the most half-cycles, less one.
        0xAB: _LONGEST_EXPOSURE // step_60 - 1,  # BD60MAX
        0x3B: 0x12,  # COM11: detect 50 or 60 Hz, and allow less than a step in bright light.
    }


def _settings(xclk_mhz: float, divider: int) -> dict[int, int]:
    """By address: what differs from the sensor's own defaults, or matters too much to assume."""
    left, right, top, bottom = 158, 14, 10, 490  # The maker's VGA window; columns wrap at 784.
    return {
        0x11: 0x80 | divider - 1,  # CLKRC: PCLK is XCLK over `divider`.
        0x3A: 0x04,  # TSLB: luma before chroma, and the window below.
        _COM7: 0x00,  # VGA, in YUV.
        0x40: 0xC0,  # COM15: all of 0 to 255.
        0x17: left >> 3,  # HSTART
        0x18: right >> 3,  # HSTOP
        0x32: 0x80 | (right & 7) << 3 | left & 7,  # HREF
        0x19: top >> 2,  # VSTART
        0x1A: bottom >> 2,  # VSTOP
        0x03: (bottom & 3) << 2 | top & 3,  # VREF
        **_COLOUR,
        **_banding_settings(xclk_mhz / divider),
        _COM8: _FAST_STEPS | _BANDING_FILTER | _AUTOMATIC,
    }


class Ov7670(Component):
    """The camera's set-up sequence: a state machine that resets the sensor, reads its product ID,
    writes its registers, waits for automatic exposure to settle, and then turns that off."""

    vsync: Signal  # The sensor's, to count frames by.
    restart: Signal  # Runs the sequence again. Heeded only once `locked` or `absent` is high.
    found: Signal  # The product ID was right.
    locked: Signal  # The sequence is over, and exposure is fixed.
    absent: Signal  # The sequence is over, and no camera answered.

    def __init__(self, config: SystemConfig) -> None:
        self._config = config
        super().__init__(
            {
                "pins": Out(SETUP_PINS),
                **dict.fromkeys(("vsync", "restart"), In(1)),
                **dict.fromkeys(("found", "locked", "absent"), Out(1)),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        config, pins = self._config, self.pins
        m.submodules.sccb = sccb = Sccb(config.video_mhz)
        m.d.comb += [
            pins.sioc.eq(sccb.sioc),
            pins.siod_low.eq(sccb.siod_low),
            sccb.siod.eq(pins.siod),
        ]

        numbers = count()
        advance = Signal()
        was_vsync = Signal()
        millisecond = every(m, round(1000 * config.video_mhz), restart=advance)
        frame = self.vsync & ~was_vsync
        waited = Signal(range(max(config.sensor.settling_frames, 8)))
        m.d.sync += was_vsync.eq(self.vsync)

        @contextmanager
        def step(until: Any) -> Iterator[None]:
            number = next(numbers)
            with m.State(f"step {number}"):
                yield
                with m.If(until):
                    m.d.comb += advance.eq(1)
                    m.d.sync += waited.eq(0)
                    m.next = f"step {number + 1}"

        def wait(times: int, event: Any) -> None:
            with step(event & (waited == times - 1)):
                m.d.sync += waited.eq(waited + event)

        def send(*phases: int) -> None:
            with step(sccb.i.ready):
                m.d.comb += [sccb.i.valid.eq(1), sccb.i.p.short.eq(len(phases) == 2)]
                m.d.comb += [sccb.i.p.phases[n].eq(phase) for n, phase in enumerate(phases)]

        with m.FSM():
            with step(~self.restart):
                m.d.sync += Cat(pins.reset_n, self.found, self.locked, self.absent).eq(0)
            wait(1, millisecond)
            with step(1):
                m.d.sync += pins.reset_n.eq(1)
            wait(3, millisecond)
            send(_WRITE, _PID)
            send(_READ, 0xFF)
            with step(sccb.read_data == _OUR_PID):
                m.d.sync += self.found.eq(sccb.read_data == _OUR_PID)
                m.next = "done"
            send(_WRITE, _COM7, _RESET)  # The RESET pin may not be wired.
            wait(5, millisecond)
            for address, value in _settings(config.video_mhz, config.camera_divider).items():
                send(_WRITE, address, value)
            wait(config.sensor.settling_frames, frame)
            send(_WRITE, _COM8, _FAST_STEPS | _BANDING_FILTER)
            wait(_PIPELINE_FRAMES, frame)
            with m.State(f"step {next(numbers)}"):
                m.next = "done"
            with m.State("done"):
                m.d.sync += [self.locked.eq(self.found), self.absent.eq(~self.found)]
                with m.If(self.restart):
                    m.next = "step 0"
        return m
