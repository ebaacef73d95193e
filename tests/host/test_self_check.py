from bgseg.boards.board import load_board
from bgseg.golden import pattern
from bgseg.host import build
from bgseg.host.self_check import signature
from bgseg.host.simulate import scenario_for
from bgseg.spec.frames import Size


def test_the_signature_allows_for_what_a_cpus_tracker_does_to_the_classes():
    """At a low frame rate the tracker begins to hold the mover before the verdict."""
    choices = build.Choices(
        "adaptive", {"training_frames": 8, "fps": 4}, Size(320, 240), cpu="nios2"
    )
    design = build.design_for(load_board("de10-lite"), choices)
    folded = 0
    for crc in scenario_for(design, None, frames=8 + 31).crcs:
        folded = (folded << 1 | folded >> 31) & 0xFFFFFFFF ^ crc
    core = design.system.core
    assert signature(design.system) == folded != pattern.signature(core.parameters, core.size)
