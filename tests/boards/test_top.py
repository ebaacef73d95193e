"""A board's top under Icarus: clock phase, pin registers and CAS latency must all agree."""

from dataclasses import replace
from pathlib import Path

import pytest
from amaranth.hdl import Module, Mux, Signal
from amaranth.lib import wiring

from bgseg.boards import top
from bgseg.boards.board import load_board
from bgseg.boards.intel.top import IntelTop
from bgseg.boards.lattice.top import LatticeTop
from bgseg.golden import pattern
from bgseg.hdl.sdram.controller import SdramController
from bgseg.hdl.system import Sensor, System
from bgseg.host.build import Choices, design_for
from bgseg.spec.frames import Size
from support.exports import passes, run
from support.marks import exhaustive

WORDS = 8


class WriteAndRead(System):
    """Lights LED 0 if two bursts read back as written, else LED 1. Its other outputs are fixed.

    The second is in another bank's last row, so that A11 and A12 go high just after a read.
    """

    def elaborate(self, platform):
        m = Module()
        chip = self.config.chip
        hasty = replace(chip, timings=replace(chip.timings, power_up=500))
        m.submodules.sdram = sdram = SdramController(hasty, self.config.clock_mhz, max_burst=WORDS)
        wiring.connect(m, sdram.sdram, wiring.flipped(self.sdram))
        port, sent, got, asked = sdram.port, Signal(8), Signal(8), Signal(2)
        m.d.comb += [
            port.burstcount.eq(WORDS),
            port.address.eq(Mux((sent // WORDS == 1) | asked[0], chip.bytes - 256, 0)),
            port.byteenable.eq(-1),
            port.writedata.eq(0x9E3779B1 * (sent + 1)),
            port.write.eq((sent < 2 * WORDS) & ~self.button),
            port.read.eq((sent == 2 * WORDS) & (asked < 2)),
            self.leds.passed.eq(got == 2 * WORDS),
            self.camera.siod_low.eq(1),
        ]
        with m.If(~port.waitrequest):
            m.d.sync += [sent.eq(sent + port.write), asked.eq(asked + port.read)]
        with m.If(port.readdatavalid):
            expected = (0x9E3779B1 * (got + 1))[: chip.data_width]
            m.d.sync += [got.eq(got + 1), self.leds.failed.eq(port.readdata != expected)]
        if self.config.vga:
            m.d.comb += [self.vga.r.eq(0xA5), self.vga.g.eq(0x3C), self.vga.hsync_n.eq(0)]
        return m


def simulate(design, folder, *, patience_ns=20_000, probes=()):
    kind = IntelTop if design.board.family.vendor == "intel" else LatticeTop
    (folder / "top.v").write_text(kind(design).verilog())
    times, (fastest, slowest) = design.board.chip.timings, design.board.family.pin_delay
    macros = {
        "DATA_END": times.tOH + 0.3 + fastest,  # With the traces.
        "DATA_START_2": times.tAC2 + 0.6 + slowest,
        "DATA_START_3": times.tAC3 + 0.6 + slowest,
        **({"MISTER": 1} if design.board.name == "mister" else {}),
        **({"SERIAL": 1} if design.system.baud else {}),
        "BITS": design.board.chip.data_width,
        "RELEASED": f"1'b{design.ports['button'].active_low:d}",
        "PATIENCE": patience_ns,
        "PROBE": "".join(f'$display("{name} %h", fpga.{name});' for name in probes),
    }
    defines = (f"-D{name}={value}" for name, value in macros.items())
    board = Path(__file__).with_name("board.v")
    passes("iverilog", "-s", "board", "-o", "board", *defines, board, "top.v", cwd=folder)
    return run("vvp", "-n", "board", cwd=folder).stdout


@pytest.fixture
def pins_only(monkeypatch):
    monkeypatch.setattr(top, "System", WriteAndRead)


@pytest.mark.parametrize(
    ("board", "mhz", "pins"),
    [
        ("de10-lite", 50, {"vga_r": "a", "vga_g": "3", "vga_hsync_n": "0", "vga_vsync_n": "1"}),
        ("de2-115", 100, {"vga_r": "a5", "tied_low": "0", "camera_siod": "0", "camera_pwdn": "0"}),
        ("de0-cv", 100, {"camera_sioc": "1", "camera_reset_n": "0", "uart_tx": "1"}),
        ("mister", 100, {"vga_r": "29"}),
        ("ulx3s", 133.3, {"tied_high": "1"}),
    ],
)
def test_the_default_phase_catches_read_data(pins_only, tmp_path, board, mhz, pins):
    design = design_for(load_board(board), Choices("paper", clock_mhz=mhz))
    printed = simulate(design, tmp_path, probes=pins).splitlines()
    expected = [f"clock {mhz:.1f} MHz", "leds 01", *(f"{n} {level}" for n, level in pins.items())]
    assert printed[: len(expected)] == expected


@pytest.mark.parametrize(
    ("board", "mhz", "phase", "symptom"),
    [
        ("de0-nano", 100, -500, "hold time"),
        ("de0-nano", 100, -5500, "leds x0"),
        ("ulx3s", 133, -3500, "leds x0"),
        ("de0-cv", 100, -3000, "leds x0"),
    ],
)
def test_a_phase_just_outside_the_window_fails(pins_only, tmp_path, board, mhz, phase, symptom):
    design = design_for(load_board(board), Choices("paper", clock_mhz=mhz, sdram_phase_ps=phase))
    assert symptom in simulate(design, tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "left_out"),
    [("de10-lite", ()), exhaustive("ulx3s", ()), exhaustive("mister", ("uart",))],
)
def test_a_bare_board_passes_its_self_check(tmp_path, name, left_out):
    size, quick = Size(16, 16), {"training_frames": 8}
    board = load_board(name)
    ports = {name: port for name, port in board.ports.items() if not name.startswith(left_out)}
    design = design_for(replace(board, ports=ports), Choices("paper", quick, size))
    system = replace(
        design.system,
        signature=pattern.signature(design.system.core.parameters, size),
        sensor=Sensor(Size(8, 8), total=Size(8, 8)),  # Too small to be used, and sets no pace.
    )
    assert "leds 01" in simulate(replace(design, system=system), tmp_path, patience_ns=2_000_000)
