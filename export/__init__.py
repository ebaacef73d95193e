"""The core, packaged for someone else's system. Each function gives texts by relative path."""

from .bench import Vectors, bench_files
from .bridge import bridge_files
from .components import core_files, sdram_files
from .description import description_files
from .driver import Firmware, firmware_files
from .export import Export, PinTiming, Window

__all__ = [
    "Export",
    "Firmware",
    "PinTiming",
    "Vectors",
    "Window",
    "bench_files",
    "bridge_files",
    "core_files",
    "description_files",
    "firmware_files",
    "sdram_files",
]
