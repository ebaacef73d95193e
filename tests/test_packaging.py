"""What users install. A file that pyproject.toml does not list drops out of the wheel silently."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from support.marks import exhaustive

ROOT = Path(__file__).parents[1]
FOLDERS = [path.parent.name for path in ROOT.glob("*/__init__.py")]


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A copy, since a build leaves files behind that a later one would pick up."""
    copy = tmp_path_factory.mktemp("source")
    litter = shutil.ignore_patterns("__pycache__", ".*", "*~")
    for folder in FOLDERS:
        shutil.copytree(ROOT / folder, copy / folder, ignore=litter)
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, copy)
    return copy


@pytest.fixture(scope="module")
def wheel(source, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "build", "--wheel", shutil.copytree(source, folder / "source"))
    return next(folder.glob("source/dist/*.whl"))


@pytest.fixture
def git_url(source, tmp_path):
    repository = shutil.copytree(source, tmp_path / "repository")
    git = ("git", "-C", repository, "-c", "user.name=test", "-c", "user.email=test@example.invalid")
    for command in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Test"]):
        run(*git, *command)
    return f"git+{repository.as_uri()}"


def test_the_wheel_holds_every_source_and_data_file(source, wheel):
    files = [path for folder in FOLDERS for path in (source / folder).rglob("*") if path.is_file()]
    expected = {f"bgseg/{path.relative_to(source).as_posix()}" for path in files}
    assert "bgseg/host/cli/run.py" in expected
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if name.startswith("bgseg/")} == expected


@pytest.mark.slow
@pytest.mark.parametrize("origin", ["wheel", exhaustive("git_url")])
def test_the_demo_works_once_installed(request, tmp_path, origin):
    run(sys.executable, "-m", "venv", tmp_path / "venv")
    run(tmp_path / "venv/bin/pip", "install", "--no-compile", request.getfixturevalue(origin))
    cold_cache = os.environ | {"XDG_CACHE_HOME": str(tmp_path / "cache")}
    printed = run(tmp_path / "venv/bin/bgseg", "demo", "--json", cwd=tmp_path, env=cold_cache)
    assert json.loads(printed)["passed"]
    assert (tmp_path / "out/demo/paper/overlay.mp4").exists()
