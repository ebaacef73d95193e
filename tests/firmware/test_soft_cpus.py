"""Does the machine code suit the smallest CPUs: their instructions, their RAM and their speed?"""

import re

import numpy as np
import pytest

from bgseg.firmware.sources import sources
from bgseg.host.hardware import Hardware
from bgseg.host.links.simulated import SimulatedLink
from bgseg.spec.frames import Size
from bgseg.spec.parameters import Parameters
from bgseg.spec.registers import QUEUED_BLOBS
from support.cpu import Cpu
from support.programs import compile_program
from support.surveillance import INSTRUCTIONS_PER_FRAME, watch

pytestmark = pytest.mark.slow

RAM, LEFT_FOR_THE_HAL = 32 << 10, 4608
SOURCES = sources(Parameters("adaptive"), Size(640, 480))
WHOLE_DRIVER = "-Wl,--no-gc-sections"


def lacking_in_nios2e(program):
    """QEMU would run these without complaint."""
    mnemonics = set(re.findall(r"^ +\w+:\t\w{8} \t(\w+)", program.inspect("objdump", "-d"), re.M))
    assert "addi" in mnemonics
    return {name for name in mnemonics if name.startswith(("mul", "div", "custom"))}


def test_every_instruction_is_in_the_nios2e(tmp_path):
    assert not lacking_in_nios2e(compile_program(SOURCES, tmp_path, "nios2", WHOLE_DRIVER))


def test_code_for_a_larger_core_is_caught(tmp_path):
    program = compile_program(SOURCES, tmp_path, "nios2", "-mhw-mul", "-mhw-div")
    assert {"mul", "divu"} <= lacking_in_nios2e(program)


@pytest.mark.parametrize("target", ["nios2", "rv32i"])
def test_there_is_no_floating_point_and_no_heap(tmp_path, target):
    symbols = compile_program(SOURCES, tmp_path, target, WHOLE_DRIVER).inspect("nm")
    assert "bgseg_restore" in symbols
    assert not re.findall(r"__\w+[sd]f\w*|\w*alloc", symbols)


@pytest.mark.parametrize("target", ["nios2", "rv32i"])
def test_it_fits_the_ram_with_room_for_the_hal(tmp_path, target):
    program = compile_program(SOURCES, tmp_path, target)
    code, data, zeros = map(int, program.inspect("size").splitlines()[1].split()[:3])
    frames = [
        row.split("\t") for su in tmp_path.glob("*.su") for row in su.read_text().splitlines()
    ]
    assert {kind for _, _, kind in frames} == {"static"}
    linked = {row.split()[-1].split(".")[0] for row in program.inspect("nm").splitlines()}
    # As if all were nested: nothing recurses.
    stack = sum(int(n) for place, n, _ in frames if place.split(":")[-1].split(".")[0] in linked)
    print(f"\n{target}: code {code}, data {data + zeros}, stack under {stack}")
    assert code + data + zeros + stack <= RAM - LEFT_FOR_THE_HAL


def crowd(size, blobs, seed=1):
    """Training, then blobs on a grid, which flicker and jitter."""
    random = np.random.default_rng(seed)
    yield from np.full((8, *size.shape), 50, np.uint8)
    for _ in range(12):
        pixels = np.full(size.shape, 50, np.uint8)
        for index in range(blobs):
            y, x = np.multiply(divmod(index, 16), 8) + random.integers(0, 3, 2)
            pixels[y : y + random.integers(2, 6), x : x + random.integers(2, 6)] = 250
        yield pixels


@pytest.mark.parametrize("target", ["nios2", "rv32i"])
@pytest.mark.parametrize("blobs", [8, 32, QUEUED_BLOBS])
def test_a_nios2e_has_time_for_a_crowd(tmp_path, blobs, target):
    """At 4 frames/s, and with no need of a carrier, the specks soon become things to watch."""
    values = {"training_frames": 8, "min_area": 1, "fps": 4, "needs_carrier": False}
    size, parameters = Size(128, 64), Parameters("paper", values)
    program = compile_program(sources(parameters, size), tmp_path, target)
    link = SimulatedLink("paper", Hardware())
    with Cpu(program, link.bench, trace=tmp_path / "trace") as cpu:
        cpu.run_until_idle()
        spent = [cpu.instructions() for _ in watch(link, cpu, size, crowd(size, blobs))]
    link.close()
    (tmp_path / "trace").unlink()
    print(f"\n{blobs} blobs: at most {max(spent)} of {INSTRUCTIONS_PER_FRAME} instructions")
    assert 100 * blobs < max(spent) < INSTRUCTIONS_PER_FRAME
