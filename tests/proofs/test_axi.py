from functools import partial

import pytest

from bgseg.hdl.config import CoreConfig
from bgseg.hdl.frontend.axi.lite import LiteBridge
from bgseg.hdl.frontend.axi.memory import MemoryBridge
from bgseg.hdl.frontend.top import FrontEnd
from bgseg.spec.parameters import Parameters
from proofs.axi import memory, registers, video

pytestmark = pytest.mark.slow

VIDEO = partial(video, CoreConfig(Parameters("paper"), labeller=False, cleanup=False))
MEMORY = partial(memory, 16, 4)  # Short bursts, so that a fault shows within a few clocks.
PROOFS = {"video": VIDEO, "registers": registers, "memory": MEMORY}


@pytest.mark.parametrize("name", PROOFS)
def test_the_port_keeps_the_rules(name, tmp_path):
    proof = PROOFS[name]()
    proof.prove(tmp_path)
    assert proof.reached(tmp_path, depth=8) == proof.covers


@pytest.mark.parametrize("width", [64, 1024])
def test_whole_bursts_keep_the_rules(width, tmp_path):
    memory(width, CoreConfig(Parameters("paper"), memory_width=width).burst_words).prove(tmp_path)


@pytest.mark.parametrize(
    ("rule", "build", "method", "old", "new"),
    [
        ("t is held", VIDEO, FrontEnd._send, "if self._ports.protocol.axi:", "if False:"),
        ("r is held", registers, LiteBridge.elaborate, "port.rvalid & port.rready", "port.rvalid"),
        ("wlast ends each burst", MEMORY, MemoryBridge.elaborate, "position.all()", "position[1]"),
        ("nothing passes a single write", MEMORY, MemoryBridge.elaborate, " | alone | ", " | "),
    ],
)
def test_a_planted_fault_is_found(rule, build, method, old, new, plant, tmp_path):
    plant(method, old, new)
    assert build().can_break(rule, tmp_path, clocks=range(8))
