"""Quartus, where it is installed."""

import shlex
import subprocess
from pathlib import Path

from ...hdl.system.riscv import REGISTER_FILE_BLOCKS
from ...spec.errors import InputError
from ..design import Design
from ..flow import LOG, PRODUCTS, Flow, Outcome, Project
from . import reports
from .computer import Computer
from .memory_blocks import fit
from .project import BITSTREAM, BITSTREAMS, TIME_LIMITED, clock_names, programmer_arguments, scripts
from .quartus import find_quartus, tool_in
from .top import IntelTop


class IntelFlow(Flow):
    """Runs the project's build.tcl, which tries the seeds and judges the timing."""

    by_hand = "in that folder, run: quartus_sh -t build.tcl"

    def __init__(self, design: Design, computer: Computer | None, quartus: Path | None) -> None:
        self.design, self._computer, self._shell = design, computer, find_quartus(quartus)
        self.missing = None
        if not self._shell:
            self.missing = "Quartus was not found; install it, or name its folder with --quartus"
        elif computer:
            computer.cpu.check_supported(self._shell)

    def project(self, signature: int) -> Project:
        board, computer = self.design.board, self._computer
        verilog = IntelTop(self.design.signed(signature)).verilog()
        for_cpu = computer.memory_blocks(board.family) if computer else 0
        for_cpu += REGISTER_FILE_BLOCKS if self.design.program else 0  # Its RAM is in the Verilog.
        verilog, for_system = fit(verilog, board.family, board.memory_blocks - for_cpu)
        needed = for_cpu + for_system
        if needed > board.memory_blocks:
            raise InputError(
                f"this needs {needed} {board.family.block} blocks, and {board.name} has "
                f"{board.memory_blocks}; try a smaller --size or --max-width, or more binning"
            )
        files = {"top.v": verilog} | scripts(self.design, computer)
        return Project(files, {"memory_blocks": needed})

    def compile(self, folder: Path) -> Outcome:
        with (folder / LOG).open("wb") as log:
            status = subprocess.run(
                [str(self._shell), "-t", "build.tcl"],
                cwd=folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=subprocess.STDOUT,
            ).returncode
        printed = _read(folder / LOG)
        made = next((name for name in (BITSTREAM, TIME_LIMITED) if (folder / name).is_file()), None)
        bitstream = folder / made if made and not status else None
        failure = None
        if not bitstream:
            for name in BITSTREAMS:  # In case the script was killed before it could.
                (folder / name).unlink(missing_ok=True)
            cause = reports.first_error(printed) or f"exit status {status}, and no bitstream"
            failure = f"Quartus failed: {cause.removeprefix('Error: ')}; see {folder / LOG}"
        fmax = reports.fmax_mhz(_read(folder / PRODUCTS / "top.sta.rpt"))
        names = clock_names(self.design)
        return Outcome(
            bitstream,
            failure,
            {ours: fmax[names[ours]] for ours in self.design.clocks_mhz if names[ours] in fmax},
            reports.resources(_read(folder / PRODUCTS / "top.fit.rpt")),
            reports.seed(printed),
            self._licence_caveat() if bitstream and made == TIME_LIMITED else None,
        )

    def _licence_caveat(self) -> str:
        command = shlex.join(["quartus_pgm", *programmer_arguments(self.design, TIME_LIMITED)])
        return (
            "Quartus has no licence key for the CPU, so the bitstream is time-limited and runs "
            "only while the programmer stays open; get the key from Intel, or in the project's "
            f"folder run: {command}"
        )

    def programmer(self) -> list[str]:
        assert self._shell
        if not (tool := tool_in(self._shell.parent, "quartus_pgm")):
            raise InputError(f"--program needs quartus_pgm in {self._shell.parent}; install it")
        return [tool, *programmer_arguments(self.design)]


def _read(report: Path) -> str:
    """Empty if its stage never ran. Quartus writes its degree sign in Latin-1."""
    return report.read_text("latin-1") if report.exists() else ""
