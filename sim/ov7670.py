"""A model of the OV7670's picture pins, whose byte order and rate follow its registers."""

import numpy as np
from numpy.typing import NDArray

from ..hdl.system import Sensor
from ..spec.errors import CheckError
from ..spec.frames import Image

HREF, VSYNC = 1 << 8, 1 << 9
"""In the word for each PCLK, above the data."""

CLKRC, COM7, COM8, TSLB, COM13, COM15 = 0x11, 0x12, 0x13, 0x3A, 0x3D, 0x40
_DEFAULTS = {CLKRC: 0x80, COM7: 0x00, COM8: 0x8F, TSLB: 0x0D, COM13: 0x88, COM15: 0xC0}
_RESET = 0x80  # In COM7.
_AUTOMATIC = 0x07  # In COM8: gain, white balance and exposure.
_PULSE, _PAUSE = 32, 512  # PCLKs of a frame with no lines.
_PIPELINE_FRAMES = 2  # A new exposure shows in the frame after next.


class Ov7670:
    """The sensor takes two seconds to settle. To save that time, frames can be sent that are
    only a VSYNC pulse."""

    def __init__(self, sensor: Sensor) -> None:
        self._sensor = sensor
        self._random = np.random.default_rng(7)
        self._was_automatic = False
        self.registers = dict(_DEFAULTS)

    def write(self, address: int, value: int) -> None:
        self.registers[address] = value
        if address == COM7 and value & _RESET:
            self.registers, self._was_automatic = dict(_DEFAULTS), False
        self._was_automatic |= address == COM8 and bool(value & _AUTOMATIC)

    @property
    def locked(self) -> bool:
        """Automatic exposure has been turned on, and then off."""
        return self._was_automatic and not self.registers[COM8] & _AUTOMATIC

    @property
    def divider(self) -> int:
        """XCLK over PCLK."""
        return (self.registers[CLKRC] & 0x3F) + 1

    def empty_frame(self) -> NDArray[np.uint16]:
        return np.repeat(np.array([VSYNC, 0], np.uint16), (_PULSE, _PAUSE))

    def last_empty_frames(self) -> NDArray[np.uint16]:
        """Those that were exposed before the lock. Like `frame`, they end with their VSYNC."""
        return np.tile(self.empty_frame()[::-1], _PIPELINE_FRAMES)

    def frame(self, picture: Image) -> NDArray[np.uint16]:
        """From the end of one VSYNC to the end of the next. Outside HREF the data are noise."""
        registers = self.registers
        if (registers[COM7], registers[COM15]) != (0x00, 0xC0):
            raise CheckError("the camera's model has only VGA, in YUV of the full range")
        if registers[COM8] & _AUTOMATIC:  # It keeps hunting.
            picture = (picture * (self._random.uniform(0.5, 1), 1)).astype(np.uint8)
        (width, height), total = self._sensor.size, self._sensor.total
        pairs = picture.reshape(height, width // 2, 2, 2)  # [y, pair, pixel, component]
        if registers[COM13] & 1:
            pairs = np.stack([pairs[..., 0], pairs[..., ::-1, 1]], axis=-1)
        if registers[TSLB] >> 3 & 1:
            pairs = pairs[..., ::-1]
        rows = self._random.integers(0, 256, (total.height, 2 * total.width), np.uint16)
        blank = total.height - height
        top, sync = blank * 17 // 30, max(blank // 10, 1)  # Of 30 lines: 17, 10 after, then 3.
        rows[top : top + height, : 2 * width] = pairs.reshape(height, -1) | np.uint16(HREF)
        rows[-sync:] |= VSYNC
        return rows.ravel()
