"""The word that a bare board must make of the test pattern."""

from ..golden import pattern
from ..hdl.system import SystemConfig
from ..spec.pattern import CHECKED_STEPS
from .media.colour import in_format
from .segmenter import Segmenter


def signature(system: SystemConfig) -> int:
    """A CPU's tracker keeps the zone map, which can change the classes."""
    core = system.core
    if not system.cpu:
        return pattern.signature(core.parameters, core.size)
    with Segmenter(core.parameters.model, **core.parameters.effective()) as golden:
        frames = pattern.frames(core.size, CHECKED_STEPS, lambda: golden.state()["trained"])
        return pattern.fold(golden.track(in_format(each, core.pixels)).classes for each in frames)
