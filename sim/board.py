"""A whole board under Verilator: the FPGA's own Verilog, and the chips and cables on its pins."""

import ctypes
import struct
import weakref
from collections.abc import Iterator, Mapping
from ctypes import c_char_p, c_int, c_uint64, c_void_p
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from ..hdl.system import SystemConfig
from ..hdl.system.pins import LEDS
from ..spec.frames import Image
from .build import HARNESS
from .memories import datasheet
from .monitor import Monitor, decode_tmds
from .native import SimulationError
from .ov7670 import Ov7670
from .verilator import build_verilog

_CLOCKS = ("core", "video", "cpu", "dvi")
_Record = IntEnum("_Record", "SERIAL SCCB SCREEN CRCS", start=0)
_PCLK_RISES = 1 << 10
_SIGNATURES = {
    "board_create": (c_void_p, c_char_p),
    "board_destroy": (None, c_void_p),
    "board_run": (c_char_p, c_void_p, c_void_p, c_uint64),
    "board_receive": (None, c_void_p, c_char_p, c_uint64),
    **dict.fromkeys(("board_cycle", "board_leds", "board_starved"), (c_uint64, c_void_p)),
    "board_count": (c_uint64, c_void_p, c_int),
    "board_take": (None, c_void_p, c_int, c_void_p),
}
_FOR_SPEED = ("-O3", "--x-assign", "fast", "--x-initial", "fast")
_LONGEST_SET_UP = 0.1  # Seconds.


class SimulatedBoard:
    """Raises `SimulationError` as soon as the design breaks a rule of a chip or a cable.

    `verilog` and `periods` are from `boards.simulation`.
    """

    def __init__(
        self,
        verilog: str,
        periods: Mapping[str, int],
        config: SystemConfig,
        *,
        camera: bool,
        screen: bool,
    ) -> None:
        self._config, self._is_dvi = config, "dvi" in periods
        path = build_verilog(verilog, "board", harness=HARNESS / "board.cc", options=_FOR_SPEED)
        self._library = library = ctypes.CDLL(str(path))
        for name, (result, *arguments) in _SIGNATURES.items():
            function = getattr(library, name)
            function.restype, function.argtypes = result, arguments
        settings = datasheet(config.chip, config.clock_mhz) + struct.pack(
            "4Qd2Q",
            *(periods.get(name, 0) for name in _CLOCKS),
            *(config.clock_mhz * 1e6 / (config.baud or 1), camera, screen),
        )
        self._handle = library.board_create(settings)
        weakref.finalize(self, library.board_destroy, self._handle)
        self._camera, self._monitor = Ov7670(config.sensor), Monitor()
        self.crcs: list[int] = []
        """Of the classes of each frame that the core has finished."""
        self.serial = b""
        """All that the serial port has sent."""

    @property
    def cycle(self) -> int:
        return self._library.board_cycle(self._handle)

    @property
    def seconds(self) -> float:
        return self.cycle / (self._config.clock_mhz * 1e6)

    @property
    def leds(self) -> list[str]:
        """Those that are lit."""
        lit = LEDS.from_bits(self._library.board_leds(self._handle))
        return [str(name) for name, _ in LEDS if lit[name]]

    @property
    def starved(self) -> bool:
        """The display has needed a pixel that had not come from the SDRAM."""
        return bool(self._library.board_starved(self._handle))

    def wait(self, seconds: float) -> None:
        """With the camera's pins still."""
        self._run(np.zeros(round(seconds * self._config.video_mhz * 1e6), np.uint16))

    def receive(self, data: bytes) -> None:
        """Queues bytes for the serial port to receive."""
        self._library.board_receive(self._handle, data, len(data))

    def settle_camera(self) -> None:
        """Until the design has set the camera up and locked it, and will take the next frame."""
        deadline = self.seconds + _LONGEST_SET_UP
        while not self._camera.locked:
            if self.seconds > deadline:
                raise SimulationError("the camera has not been set up and locked", self.cycle)
            self._send(self._camera.empty_frame())
        self._send(self._camera.last_empty_frames())

    def film(self, picture: Image) -> None:
        """One frame of the camera. The picture is in 4:2:2, and of the sensor's size."""
        self._send(self._camera.frame(picture))

    def screens(self) -> Iterator[Image]:
        """The RGB pictures that the monitor has shown since the last call."""
        words = self._take(_Record.SCREEN)
        try:
            yield from self._monitor.feed(decode_tmds(words) if self._is_dvi else words)
        except ValueError as error:
            raise SimulationError(str(error), self.cycle) from None

    def _send(self, levels: NDArray[np.uint16]) -> None:
        words = np.zeros((len(levels), self._camera.divider), np.uint16)
        words[:, 0] = levels | _PCLK_RISES
        self._run(words)

    def _run(self, words: NDArray[np.uint16]) -> None:
        if rule := self._library.board_run(self._handle, words.ctypes.data, words.size):
            raise SimulationError(rule.decode(errors="replace"), self.cycle)
        self.crcs += self._take(_Record.CRCS).tolist()
        self.serial += bytes(self._take(_Record.SERIAL).tolist())
        for write in self._take(_Record.SCCB).tolist():
            self._camera.write(*divmod(write, 256))

    def _take(self, record: int) -> NDArray[np.uint32]:
        words = np.empty(self._library.board_count(self._handle, record), np.uint32)
        self._library.board_take(self._handle, record, words.ctypes.data)
        return words
