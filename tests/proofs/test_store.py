import pytest
from amaranth.hdl import Fragment

from bgseg.hdl.config import CoreConfig
from bgseg.hdl.core import Core
from bgseg.hdl.dma import gearbox, reader, writer
from bgseg.hdl.dma.arbiter import Arbiter
from bgseg.hdl.dma.model_dma import ModelDma
from bgseg.spec.frames import MIN_SIZE
from bgseg.spec.parameters import Parameters
from proofs.store import store
from support.marks import exhaustive

pytestmark = pytest.mark.slow


class ShortBursts(CoreConfig):
    burst_words = 4


@pytest.fixture
def small(monkeypatch):
    """For searches from power-up, which cannot go deep enough to fill the real queues."""
    for module in (gearbox, reader, writer):
        monkeypatch.setattr(module, "ENTRIES", 16)
    return ShortBursts(Parameters("paper"), MIN_SIZE, memory_width=32, memory_bytes=128 << 10)


@pytest.mark.parametrize(
    ("model", "lanes", "memory_width"),
    [
        ("adaptive", 1, 16),
        ("adaptive", 4, 32),
        exhaustive("paper", 1, 16),
        exhaustive("paper", 8, 512),
    ],
)
def test_the_dma_keeps_the_rules(model, lanes, memory_width, tmp_path):
    config = CoreConfig(Parameters(model), lanes=lanes, memory_width=memory_width)
    Fragment.get(core := Core(config), None)
    store(config, core.dma._latency, words=lanes == 1).prove(tmp_path)


def test_the_proof_is_not_vacuous(small, tmp_path):
    proof = store(small)
    assert proof.reached(tmp_path, depth=40) == proof.covers


FAULTS = {
    "no read inside a write burst": (Arbiter._choose, "burst_words - 2", "burst_words - 3"),
    "the CPU is in the current buffer": (Arbiter._compose, "current ^ writing", "current ^ 1"),
    "reads are in the current buffer": (ModelDma.elaborate, "If(~cancelled)", "If(1)"),
    "writes are in the other buffer": (Arbiter._compose, "current ^ writing", "current"),
    "a job ends with the port quiet": (Arbiter.elaborate, " & ~cpu_waits", ""),
    "the write queue never overflows": (writer.Writer.elaborate, "level < self._limit", "1"),
    "the writer keeps the order of words": (gearbox.Gearbox.elaborate, "<= place", "< place"),
    "the reader keeps the order of words": (reader.Reader.elaborate, "(index, half)", "(1, half)"),
    "each burst has its own place and words": (Arbiter._compose, "self.writer.burst", "0"),
}


@pytest.mark.parametrize("rule", FAULTS)
def test_a_planted_fault_is_found(rule, small, plant, tmp_path):
    plant(*FAULTS[rule])
    assert store(small).can_break(rule, tmp_path, clocks=range(40))
