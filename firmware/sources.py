"""Every C file of the firmware, by role. They include each other by bare name."""

from pathlib import Path
from typing import NamedTuple

from ..spec.frames import Size
from ..spec.parameters import Parameters
from .header import config_header, register_header

Files = dict[str, str]
"""Each file's name and text."""


class Sources(NamedTuple):
    registers: Files  # A component's inc/.
    driver_headers: Files  # Its HAL/inc/.
    driver_sources: Files  # Its HAL/src/.
    application: Files  # Sources and headers, with `main`. It needs the driver in its BSP.


def sources(parameters: Parameters, size: Size | None = None, *, on_board: bool = False) -> Sources:
    """The driver is the same for every build, and serves any number of cores.

    `on_board`, the application also has the LED and the screen of a board's system.
    """
    return Sources(
        registers={"bgseg_regs.h": register_header()},
        driver_headers=_read("bgseg.h", "bgseg_internal.h", "bgseg_port.h"),
        driver_sources=_read("bgseg.c", "bgseg_model.c", "bgseg_migrate.c"),
        application=_read("surveillance.c", "tracker.c", "tracker.h")
        | _read("terminal.c", "terminal.h", "terminal_jtag.c")
        | {"bgseg_config.h": config_header(parameters, size, on_board=on_board)},
    )


def _read(*names: str) -> Files:
    return {name: Path(__file__).with_name(name).read_text("utf-8") for name in names}
