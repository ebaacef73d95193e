"""`bgseg build --simulate`: a board's whole system in simulation, checked against golden."""

from .scenario import Scenario, scenario_for
from .simulation import PATTERNS, simulate

__all__ = ["PATTERNS", "Scenario", "scenario_for", "simulate"]
