"""Which folder may import which. The hardware must never reach the golden model's arithmetic."""

import ast
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]

DECLARATIONS = ("golden.parameters", "golden.formats", "golden.errors")
MAY_IMPORT = {
    "golden": (),
    "hdl": DECLARATIONS,
    "sim": ("hdl", *DECLARATIONS),
    "boards": ("hdl", *DECLARATIONS),
    "firmware": DECLARATIONS,
    "host": ("golden", "hdl", "sim", "boards", "firmware"),
}
BARRED_LIBRARIES = {
    "golden": ("amaranth", "av", "PIL", "io", "os", "pathlib", "shutil"),  # No hardware, no files.
    "hdl": ("amaranth.sim",),
}


def within(name, packages):
    return any(f"{name}.".startswith(f"{package}.") for package in packages)


def imports(source, package):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{base}.{alias.name}" for alias in node.names)


def breaches(path, source):
    """The names that the file at `path`, relative to the root, must not import."""
    folder, package = path.parts[0], ".".join(path.parent.parts)
    # Or the declarations could pass the arithmetic on.
    declares = within(".".join(path.with_suffix("").parts), DECLARATIONS)
    allowed = DECLARATIONS if declares else (folder, *MAY_IMPORT[folder])
    return [
        name
        for name in imports(source, f"bgseg.{package}")
        if within(name, (*MAY_IMPORT, *BARRED_LIBRARIES.get(folder, ())))
        or (within(name, ["bgseg"]) and not within(name.removeprefix("bgseg."), allowed))
    ]


def test_every_package_has_a_rule():
    assert {path.parent.name for path in ROOT.glob("*/__init__.py")} <= MAY_IMPORT.keys()


def test_the_source_keeps_the_rules():
    paths = [path for folder in MAY_IMPORT for path in (ROOT / folder).rglob("*.py")]
    found = {path: breaches(path.relative_to(ROOT), path.read_text("utf-8")) for path in paths}
    assert ROOT / "golden/core.py" in found
    assert not {path: names for path, names in found.items() if names}


@pytest.mark.parametrize(
    ("path", "source"),
    [
        ("hdl/core.py", "from ..golden.paper import accumulate"),
        ("hdl/core.py", "from ..golden import paper"),
        ("hdl/core.py", "from .. import golden"),
        ("hdl/core.py", "import bgseg.golden.core"),
        ("hdl/core.py", "import golden.core"),
        ("hdl/core.py", "from amaranth import sim"),
        ("hdl/paper/__init__.py", "def late():\n    from ...sim import build"),
        ("golden/core.py", "from amaranth.hdl import Signal"),
        ("golden/core.py", "from pathlib import Path"),
        ("golden/core.py", "from ..hdl import config"),
        ("golden/formats/paper.py", "from ..paper import accumulate"),
        ("sim/bench.py", "from ..golden.core import Core"),
        ("boards/pll.py", "from ..host.video import open_clip"),
    ],
)
def test_a_planted_import_is_caught(path, source):
    assert breaches(Path(path), source)
