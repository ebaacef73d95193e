"""Exports, each made once, and the tools that look at them."""

import functools
import json
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from support.commands import succeeds

_SCRATCH = tempfile.TemporaryDirectory(prefix="bgseg-exports-")

DEFAULT = ()
# The slow clock shortens the SDRAM's power-up.
_SMALL = ("--model", "paper", "--size", "32x16", "--memory", "avalon", "--clock-mhz", "10")
VIP = (*_SMALL, "--name", "door")
PLAIN = (*_SMALL, "--name", "Yard_2", "--video", "plain", "--lanes", "2")
PLAIN += ("--memory-base", "0x80003000")
SMALL = ("--model", "paper", "--size", "32x16", "--no-labeller")
AXI = (*SMALL, "--video", "axis", "--bus", "axi", "--memory", "axi", "--memory-base", "0x80003000")
AXI += ("--pixels", "ycbcr422", "--range", "limited", "--matrix", "bt709", "--out", "overlay")
AXI += ("--separate-clocks",)
HD = (*AXI[len(SMALL) :], "--size", "1920x1080", "--set", "fps=60", "--clock-mhz", "133")
_COLOUR = ("--pixels", "ycbcr422", "--out", "overlay")
KINDS = {
    "axi": AXI,
    "vip": ("--model", "paper", "--size", "64x32", "--lanes", "4", "--separate-clocks", *_COLOUR),
    "plain": (*PLAIN, "--max-width", "200"),
    "live": (*SMALL, "--video", "vvp", "--live", "--size", "71x40", "--set", "binning=2"),
    "adaptive": ("--size", "96x48", "--set", "cell=8", "--set", "binning=2", "--bus", "axi"),
}
"""Between them, every port of each side, and each option that changes the Verilog."""


@functools.cache
def exported(*options):
    """The folder, and what `--json` printed. Change nothing in it."""
    folder = Path(tempfile.mkdtemp(dir=_SCRATCH.name)) / "ip folder"
    return folder, succeeds("export", "-o", folder, *options)


def run(*command, **options):
    return subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)


def passes(*command, **options):
    done = run(*command, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def load(script, **system):
    """Runs a `_hw.tcl` or `_sw.tcl`. Gives the arguments of each command's calls, by its name."""
    stand_ins, calls = Path(__file__).with_name("platform_designer.tcl"), {}
    words = [word for pair in system.items() for word in pair]
    for line in passes("tclsh", stand_ins, script, *words).splitlines():
        command, *arguments = line.split("\t")
        calls.setdefault(command, []).append(tuple(arguments))
    return calls


def edited(folder, scratch, pattern, replacement):
    """A copy of an export, with a change to its core's Verilog."""
    copy = shutil.copytree(folder, scratch / "edited")
    core = copy / f"hdl/{json.loads((copy / 'export.json').read_text())['name']}.v"
    text, count = re.subn(pattern, replacement, core.read_text(), flags=re.DOTALL)
    assert count
    core.write_text(text)
    return copy


def cut(block):
    """The edit that leaves 32 words of the memory in that block."""
    return rf"(module \w+__{block}\w*\((?:(?!endmodule).)*? words )\[\d+:0\]", r"\1[31:0]"
