"""Compiles and runs any Amaranth top."""

from .bench import Bench
from .memories import AvalonMemory, AxiMemory, SdramChip
from .native import SimulationError
from .streams import Sink, Source

__all__ = ["AvalonMemory", "AxiMemory", "Bench", "SdramChip", "SimulationError", "Sink", "Source"]
