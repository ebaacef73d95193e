"""The proofs are slow, but a renamed register should not wait for them to be noticed."""

import pytest

from bgseg.hdl.config import CoreConfig
from bgseg.hdl.sdram.chips import DEFAULT_CHIP
from bgseg.spec.parameters import Parameters
from proofs.axi import memory, registers
from proofs.control import control
from proofs.sdram import controller
from proofs.store import store
from proofs.streams import fifo, skid

CONFIG = CoreConfig(Parameters("paper"))
PROOFS = {
    "skid": skid,
    "fifo": lambda: fifo(4),
    "sdram": lambda: controller(DEFAULT_CHIP, 133, 2, aligned=True),
    "store": lambda: store(CONFIG),
    "control": lambda: control(CONFIG),
    "axi registers": registers,
    "axi memory": lambda: memory(16, 4),
}


@pytest.mark.parametrize("name", PROOFS)
def test_the_proof_still_fits_the_design(name):
    netlist = PROOFS[name]().netlist
    assert "<check:" in netlist
    assert "<cover:" in netlist
