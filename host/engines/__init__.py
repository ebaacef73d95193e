"""Engines turn frames into results: the golden model, or the hardware through its driver."""

from contextlib import ExitStack, closing
from typing import Any

from ...spec.errors import InputError
from ...spec.frames import Size
from ...spec.parameters import Parameters
from ...spec.pixels import GREY, PixelFormat
from ..hardware import Hardware
from ..links.board import Board
from ..links.waveform import Waveform
from .engine import Engine
from .golden import GoldenEngine

__all__ = ["ENGINES", "Board", "Engine", "Waveform", "built_with", "check_engine", "open_engine"]

ENGINES = ("golden", "rtl", "board")


def check_engine(name: str, hardware: Hardware | Board | None, waveform: Waveform | None) -> None:
    if name not in ENGINES:
        raise InputError(f"there is no engine {name!r}; choose {' or '.join(ENGINES)}")
    if (name == "board") != isinstance(hardware, Board):
        raise InputError("engine='board' and hardware=Board(port) go together; give both")
    if (name == "golden" and hardware) or (name != "rtl" and waveform):
        unused = "a waveform" if waveform else "hardware options"
        raise InputError(f"the {name} engine has no use for {unused}; choose the rtl engine")


def built_with(board: Board) -> tuple[dict[str, int], PixelFormat]:
    """The parameters that a board's build has fixed, and the format of its pixels."""
    from ..links.serial import SerialLink

    with closing(SerialLink(board)) as link:
        return link.fixed, link.pixels


def open_engine(
    name: str,
    parameters: Parameters,
    size: Size,
    hardware: Hardware | Board | None = None,
    waveform: Waveform | None = None,
    pixels: PixelFormat = GREY,
) -> Engine:
    """Its frames must be in the format `pixels`."""
    check_engine(name, hardware, waveform)
    if name == "golden":
        return GoldenEngine(parameters, size)
    # Only hardware needs these. Amaranth is slow to load.
    from ..driver import Driver

    with ExitStack() as on_error:
        if isinstance(hardware, Board):
            from ..links.serial import SerialLink

            link = on_error.enter_context(closing(SerialLink(hardware)))
            link.require(parameters, size)
        else:
            from ..links.simulated import SimulatedLink

            hardware = hardware or Hardware()
            parameters = parameters.for_size(size)
            hardware.config(parameters).check_fits(size)
            build: dict[str, Any] = parameters.fixed | {"pixels": pixels}
            link = SimulatedLink(parameters.model, hardware, waveform=waveform, **build)
            on_error.callback(link.close)
        driver = Driver(link, parameters, size)
        on_error.pop_all()
    return driver
