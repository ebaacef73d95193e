"""Yosys, nextpnr and ecppack, from PyPI."""

import json
import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

from ...spec.errors import InputError
from ..design import Design
from ..flow import FAILED_TIMING, LOG, PRODUCTS, Flow, Outcome, Project
from . import ecp5, netlist
from .top import LatticeTop

BITSTREAM = f"{PRODUCTS}/top.bit"
SEEDS = range(1, 9)
_WITHIN_REACH = 0.85  # Of the target. From further off, no other seed will close the gap.


class _Timing(NamedTuple):
    """One clock's, after routing."""

    fmax_mhz: float
    critical_path: str  # Its two ends.


class LatticeFlow(Flow):
    """Synthesises once, then places and routes with one seed after another until timing is met."""

    by_hand = "run this command again, or give top.v and top.lpf to Yosys and nextpnr-ecp5"

    def __init__(self, design: Design) -> None:
        self.design = design
        self.missing = ecp5.missing("yosys") or ecp5.missing("nextpnr_ecp5")

    def project(self, signature: int) -> Project:
        verilog = LatticeTop(self.design.signed(signature)).verilog()
        return Project({"top.v": verilog, "top.lpf": "".join(_preferences(self.design))})

    def compile(self, folder: Path) -> Outcome:
        with tempfile.TemporaryDirectory() as name:
            scratch = Path(name)
            shutil.copy(folder / "top.lpf", scratch)
            try:
                return self._compile(scratch, folder)
            except (RuntimeError, json.JSONDecodeError) as error:
                _check_room(scratch)
                (folder / LOG).write_text(str(error), "utf-8")
                causes = (line for line in str(error).splitlines() if "ERROR" in line)
                cause = next(causes, "a tool failed, perhaps for lack of memory or disk space")
                return Outcome(failure=f"{cause}; see {folder / LOG}")

    def programmer(self) -> list[str]:
        board = self.design.board
        if not board.loader:
            raise InputError(f"--program needs the key `loader` in the file of {board.name}")
        if not (tool := shutil.which("openFPGALoader")):
            raise InputError("--program needs openFPGALoader; install it, or drop --program")
        return [str(Path(tool).absolute()), "--board", board.loader, BITSTREAM]

    def _compile(self, scratch: Path, folder: Path) -> Outcome:
        resources = asdict(netlist.synthesise((folder / "top.v").read_text("utf-8"), scratch))
        resources["memory_blocks"] = resources.pop("block_rams")
        targets, tries = self.design.clocks_mhz, []
        for seed in SEEDS:
            timing = self._route(scratch, seed)
            margin, clock = min((timing[name].fmax_mhz / targets[name], name) for name in timing)
            if margin >= max(tries, default=[0])[0]:
                shutil.copy(scratch / "top.log", folder / LOG)
                (scratch / "top.config").replace(scratch / "best.config")
            tries.append((margin, seed, clock, timing))
            if margin >= 1 or max(tries)[0] < _WITHIN_REACH:
                break
        margin, seed, clock, timing = max(tries)
        fmax = {name: each.fmax_mhz for name, each in timing.items()}
        bitstream = folder / (BITSTREAM if margin >= 1 else f"{FAILED_TIMING}.bit")
        ecp5.run_tool("ecppack", scratch, "--compress", "best.config", "top.bit")
        _check_room(scratch)
        shutil.move(scratch / "top.bit", bitstream)
        if margin >= 1:
            return Outcome(bitstream, None, fmax, resources, seed)
        failure = (
            f"timing is not met: the {clock} clock reaches {fmax[clock]:.1f} MHz of "
            f"{targets[clock]:.1f}, at best over {len(tries)} seed(s), "
            f"{timing[clock].critical_path}; lower --clock-mhz; "
            f"the bitstream is kept as {bitstream}; see {folder / LOG}"
        )
        return Outcome(None, failure, fmax, resources, seed)

    def _route(self, scratch: Path, seed: int) -> dict[str, _Timing]:
        board = self.design.board
        part: Any = board.family.devices.fullmatch(board.device)
        device = (
            f"--{part['size']}k",
            f"--package=CABGA{part['balls']}",
            f"--speed={part['speed']}",
        )
        files = ("--lpf=top.lpf", "--textcfg=top.config", "--log=top.log")
        report = ecp5.route(scratch, *files, f"--seed={seed}", device=device)
        clocks: dict[str, _Timing] = {}
        for net, fmax in report["fmax"].items():
            wire = net.rpartition(".")[2]  # nextpnr picks a name from any level of the design.
            clock = next(
                (name for name in ("camera", "video", "cpu", "dvi") if name in wire), "core"
            )
            timing = _Timing(round(fmax["achieved"], 2), _critical_path(report, net))
            clocks[clock] = min(timing, clocks.get(clock, timing))
        return clocks


def _critical_path(report: dict[str, Any], net: str) -> str:
    for path in report["critical_paths"]:
        if path["from"] == path["to"] == f"posedge {net}":
            return f"from {path['path'][0]['to']['cell']} to {path['path'][-1]['to']['cell']}"
    return "on a path that the log lists"


def _check_room(scratch: Path) -> None:
    """The tools ignore a write that fails, and leave their files cut short."""
    if not shutil.disk_usage(scratch).free:
        raise InputError(f"{scratch.parent} is full; make room, or name another folder in TMPDIR")


def _preferences(design: Design) -> Iterator[str]:
    """nextpnr works out the PLL's clocks from its reference. It does not time pins."""
    yield f'FREQUENCY PORT "clock" {design.board.clock_mhz:g} MHZ;\n'
    if design.has_camera:
        yield f'FREQUENCY PORT "camera_pclk" {design.clocks_mhz["camera"]:g} MHZ;\n'
    for name, port in design.ports.items():
        if name.startswith("sdram"):
            style = "PULLMODE=NONE SLEWRATE=FAST"
        elif name.startswith("dvi"):
            style = "DRIVE=4"
        elif port.direction == "o" or name == "clock":
            style = "PULLMODE=NONE"
        else:
            style = "PULLMODE=UP" if port.pull_up or port.active_low else "PULLMODE=DOWN"
        for bit, pin in port.bits.items():
            yield f'LOCATE COMP "{bit}" SITE "{pin}";\n'
            yield f'IOBUF PORT "{bit}" IO_TYPE={port.io_standard} {style};\n'
