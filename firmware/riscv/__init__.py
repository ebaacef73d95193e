"""The firmware as a program for a board's RISC-V CPU."""

import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from ...spec.errors import InputError
from ...spec.system import RISCV_REGISTERS_ADDRESS
from ..sources import Sources

# Debian's and Ubuntu's, xPack's, Homebrew's and Arch's, and RiscFree's.
_PREFIXES = ("riscv64-unknown-elf-", "riscv-none-elf-", "riscv64-elf-", "riscv32-unknown-elf-")
_OWN_FILES = ("start.c", "terminal_serial.c", "link.ld")
_OPTIONS = (
    # With -Os a crowd takes half as long again, and more than a frame's time.
    *("-march=rv32imc", "-mabi=ilp32", "-O2", "-flto", "-fstack-usage"),
    # No C library is needed, and Debian's compiler has none.
    *("-ffreestanding", "-nostdlib", "-fno-tree-loop-distribute-patterns"),
    *(
        "-I.",
        "-Tlink.ld",
        "-Wl,--gc-sections",
        f"-Wl,--defsym=__registers={RISCV_REGISTERS_ADDRESS}",
    ),
)
_SPARE_STACK = 128  # Bytes, for the compiler's own routines.


def compile_program(firmware: Sources) -> bytes:
    """What the RAM holds at power-up: code, data and room for the stack."""
    prefix = next((each for each in _PREFIXES if shutil.which(f"{each}gcc")), None)
    if not prefix:
        raise InputError(
            "--cpu riscv needs a RISC-V compiler; run: sudo apt install gcc-riscv64-unknown-elf"
        )
    files = {name: text for role in firmware for name, text in role.items()}
    del files["terminal_jtag.c"]
    files |= {name: Path(__file__).with_name(name).read_text("utf-8") for name in _OWN_FILES}
    with TemporaryDirectory() as name:
        folder = Path(name)
        for file, text in files.items():
            (folder / file).write_text(text, "utf-8")
        code = sorted(file for file in files if file.endswith(".c"))
        _run(folder, f"{prefix}gcc", *_OPTIONS, *code, "-lgcc", "-o", "program.elf")
        _run(folder, f"{prefix}objcopy", "-O", "binary", "program.elf", "program.bin")
        return (folder / "program.bin").read_bytes() + bytes(_stack_bytes(folder))


def _stack_bytes(folder: Path) -> int:
    """As if every function called every other: none recurses."""
    rows = [row for path in folder.glob("*.su") for row in path.read_text("utf-8").splitlines()]
    if not rows:
        raise InputError("the RISC-V compiler reports no stack usage; install GCC 11 or later")
    return _SPARE_STACK + sum(int(row.split("\t")[1]) for row in rows)


def _run(folder: Path, *command: str) -> None:
    if not shutil.which(command[0]):
        raise InputError(f"{command[0]} was not found; install the RISC-V compiler's binutils")
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    if done.returncode:
        cause = next((line for line in done.stderr.splitlines() if "error" in line), "no message")
        raise InputError(
            f"{command[0]} cannot build the firmware ({cause}); check that it supports rv32imc"
        ) from RuntimeError(done.stderr)
