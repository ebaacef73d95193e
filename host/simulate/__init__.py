"""`bgseg build --simulate`: a board's whole system in simulation, checked against golden."""

from .scenario import Scenario, scenario_for
from .simulation import PATTERNS, forecast, simulate

__all__ = ["PATTERNS", "Scenario", "forecast", "scenario_for", "simulate"]
