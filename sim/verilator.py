"""From Verilog files to a shared library, through Verilator."""

import re
import shutil
import subprocess
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from ..hdl.lib.tap import PREFIX
from ..spec.errors import InputError
from .build import HARNESS, compile_library, recipe_of
from .cache import cached

UNKNOWNS_AS_GARBAGE = ("--x-assign", "unique", "--x-initial", "unique")
_OPTIONS = (
    *("--cc", "--prefix", "Vtop", "--Mdir", ".", "--no-timing"),
    *("-Wno-fatal", "-Wno-lint", "-Wno-style", "-Werror-MODDUP"),
)
_RUNTIME = ("verilated.cpp", "verilated_threads.cpp")
_TRACE = ("--trace", "--trace-max-width", "4096", "--trace-max-array", "0")
_PUBLIC_TAPS = f'`verilator_config\npublic_flat_rd -module "*" -var "{PREFIX}*"\n`verilog\n'
_PORT = re.compile(r"VL_(IN|OUT)(?:8|16|64|W)?\(&(\w+),(\d+),(\d+)")


def read_verilog(folder: Path, files: Sequence[str]) -> str:
    """The text of these files in `folder`, as one, with all that they include."""
    paths = [f"./{file}" for file in files]
    search = {f"-I{Path(path).parent}" for path in paths}
    return _verilator(folder, "-E", *sorted(search), *paths)


def build_verilog(
    verilog: str,
    top: str,
    *,
    clocks: Sequence[str] = ("clk",),
    harness: Path = HARNESS / "verilated_design.cc",
    options: Sequence[str] = UNKNOWNS_AS_GARBAGE,
    optimise: str = "-O1",
    waveform: bool = False,
) -> Path:
    """A shared library of the module `top`, as the class `Vtop`, and of the C++ in `harness`.
    `options` are Verilator's. It is cached by the text, so any edit is built afresh.

    The usual harness is for `Bench(..., library=)`. Then `top` has the ports that the bench knows,
    by their flattened names, and no inout.
    With `waveform`, the bench can trace it and record its taps.
    """
    runtime, defines = _RUNTIME, ()
    if waveform:
        runtime, defines = (*_RUNTIME, "verilated_vcd_c.cpp"), ("-DVM_TRACE",)
        verilog, options = _PUBLIC_TAPS + verilog, (*options, *_TRACE)

    def build(folder: Path) -> Path:
        (folder / "top.v").write_text(verilog, "utf-8")
        _verilator(folder, *_OPTIONS, *options, "--top-module", top, "top.v")
        (folder / "ports.inc").write_text(_port_list((folder / "Vtop.h").read_text(), clocks))
        for part in folder.glob("Vtop*.cpp"):  # So that an endless loop fails: see the prelude.
            part.write_bytes(re.sub(rb"(?m)^ *while \(", b"BOUNDED_WHILE(", part.read_bytes()))
        include = Path(_ask("--getenv", "VERILATOR_ROOT")) / "include"
        parts = [*(include / name for name in runtime), *sorted(folder.glob("Vtop*.cpp"))]
        (folder / "all.cc").write_text("".join(f'#include "{part}"\n' for part in parts))
        search = (f"-I{each}" for each in (".", HARNESS, include, include / "vltstd"))
        prelude = "-include", "verilated_prelude.h"
        return compile_library(
            folder, str(harness), optimise, *search, *prelude, *defines, "all.cc"
        )

    require_verilator()
    recipe = recipe_of(Path(__file__), harness, *sorted(HARNESS.glob("*.h")))
    recipe += [_ask("--version"), *options, optimise, top, *clocks, verilog]
    return cached("verilated.so", recipe, build)


def _port_list(header: str, clocks: Sequence[str]) -> str:
    lines = []
    for direction, member, high, low in _PORT.findall(header):
        name = member.replace("__05F", "_")  # Verilator's escape for a second underscore.
        kind = "clocks" if name in clocks else f"{direction.lower()}puts"
        lines.append(f'port({kind}, "{name}", top.{member}, {abs(int(high) - int(low)) + 1});\n')
    return "".join(lines)


def require_verilator() -> None:
    version = _ask("--version").split()[1]
    if int(version.partition(".")[0]) < 5:
        raise InputError(
            f"simulating Verilog needs Verilator 5 or later, and this is {version}; "
            "install a newer one (`conda install -c conda-forge verilator`)"
        )


@cache
def _ask(*arguments: str) -> str:
    return _verilator(Path(), *arguments).strip()


def _verilator(folder: Path, *arguments: str) -> str:
    if not shutil.which("verilator"):
        raise InputError(
            "simulating Verilog needs Verilator 5 or later, and `verilator` was not found; "
            "install it (`sudo apt install verilator`)"
        )
    result = subprocess.run(
        ["verilator", *arguments], cwd=folder, capture_output=True, text=True, errors="replace"
    )
    if result.returncode:
        cause = re.search(r"%Error[^:]*: (.*)", result.stderr)
        raise InputError(
            f"Verilator cannot build the Verilog: {cause[1] if cause else 'it failed'}"
        ) from RuntimeError(result.stderr[-4000:])
    return result.stdout
