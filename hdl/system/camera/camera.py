"""The camera's blocks, wired together across their three clock domains."""

from amaranth.hdl import DomainRenamer, Module
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from ....spec.pixels import YCBCR422
from ... import layouts
from ...lib.cdc import CdcFifo, synchronised
from ...lib.component import Component
from ...lib.pipeline import stage
from ..config import SystemConfig
from ..pins import CAMERA_PINS
from .capture import Capture
from .ov7670 import Ov7670

FIFO_PIXELS = 512  # One block RAM. It covers the time for which the screen has the SDRAM.

CAMERA_CONTROL = wiring.Signature(
    {
        "restart": Out(1),  # Hold it until `locked` and `absent` are low.
        "found": In(1),  # A camera has answered.
        "locked": In(1),  # Frames are coming.
        "absent": In(1),  # No camera answered.
        "lost": In(1),  # A frame was cut short since the last restart.
    }
)


class Camera(Component):
    """An OV7670 interface: set-up, capture, and a FIFO into the core's clock domain."""

    def __init__(self, config: SystemConfig) -> None:
        self._config = config
        super().__init__(
            {
                "pins": Out(CAMERA_PINS),
                "control": In(CAMERA_CONTROL),  # See `CAMERA_CONTROL`.
                # Pixels, in frames of the core's size.
                "o": Out(stream.Signature(layouts.pixel_beat(1, YCBCR422))),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        config, control = self._config, self.control
        if not config.has_camera:
            m.d.comb += control.absent.eq(~control.restart)
            return m

        setup, capture = Ov7670(config), Capture(config.sensor.size, config.core.size)
        m.submodules.setup = DomainRenamer("video")(setup)
        m.submodules.capture = DomainRenamer("camera")(capture)
        m.submodules.fifo = fifo = CdcFifo(
            layouts.pixel_beat(1, YCBCR422), depth=FIFO_PIXELS, source="camera", sink="sync"
        )
        for part in (setup, capture):
            for name, member in part.pins.signature.members.items():
                inner, outer = getattr(part.pins, name), getattr(self.pins, name)
                m.d.comb += outer.eq(inner) if member.flow == Out else inner.eq(outer)
        wiring.connect(m, capture.o, fifo.i)
        wiring.connect(m, fifo.o, wiring.flipped(self.o))
        m.d.comb += [
            setup.restart.eq(synchronised(m, stage(m, control.restart), "video")),
            setup.vsync.eq(synchronised(m, capture.vsync, "video")),
            capture.enable.eq(synchronised(m, setup.locked, "camera")),
            control.found.eq(synchronised(m, setup.found)),
            control.locked.eq(synchronised(m, setup.locked)),
            control.absent.eq(synchronised(m, setup.absent)),
            control.lost.eq(synchronised(m, capture.lost) & control.locked),
        ]
        return m
