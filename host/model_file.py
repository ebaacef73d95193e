"""Saved models: a NumPy .npz of the words and a JSON header. Nothing in it is pickled."""

import io
import json
import operator
import textwrap
import zipfile
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..golden.core import Snapshot
from ..golden.migration import migrate
from ..spec import version_1
from ..spec.binning import check_binned_size, grid_size
from ..spec.errors import InputError
from ..spec.fields import total_bits
from ..spec.frames import MAX_SIZE, Size, check_size
from ..spec.parameters import Parameters, parameters_of
from ..spec.parameters.schema import Applies
from ..spec.passes import Pass
from ..spec.registers import state_fields
from ..spec.site import draw_site
from .media.levels import UNSTATED, Levels, full_scale
from .support.whole_file import write_whole
from .watch_state import WatchState, parse_watch

VERSION = 2
_HEADER, _WORDS = "bgseg_model", "words"
_PROGRESS = {"trained", "samples", "skips"}  # Every file has these in its state.
_MOST_BYTES = {_HEADER: 1 << 18, _WORDS: 4 * MAX_SIZE.width * MAX_SIZE.height + 4096}
_LARGEST_FILE = sum(_MOST_BYTES.values()) + 4096


@dataclass(frozen=True)
class SavedModel:
    """The snapshot of a file of version 1 is still in that form. `snapshot_for` migrates it."""

    snapshot: Snapshot
    parameters: Parameters
    levels: Levels | None = None  # How its input was brought to 8 bits.
    watch: WatchState | None = None
    version: int = VERSION

    def parameters_with(self, model: str | None, overrides: Mapping[str, object]) -> Parameters:
        """The saved parameters but for `overrides`, which must not contradict the training."""
        if model not in (None, self.snapshot.model):
            raise InputError(f"the saved model is {self.snapshot.model}, not {model}; drop --model")
        parameters = self.parameters.replace(**overrides).for_size(self.snapshot.size)
        fixed = self.parameters.fixed if self.version > 1 else {}
        for name, value in (training_parameters(self.parameters) | fixed).items():
            if parameters[name] != value:
                raise InputError(
                    f"the saved model was trained with {name}={value}, not {parameters[name]}; "
                    f"use it with {name}={value}, or train a new model"
                )
        check_binned_size(self.snapshot.size, parameters["binning"])
        return parameters

    def snapshot_for(self, parameters: Parameters) -> Snapshot:
        """`parameters` are from `parameters_with`."""
        if self.version > 1:
            return self.snapshot
        return migrate(self.snapshot, parameters.get("cell", 1), parameters["binning"])


def training_parameters(parameters: Parameters) -> dict[str, Any]:
    """Those that only a new training can change."""
    declared = parameters_of(parameters.model)
    return {n: v for n, v in parameters.items() if declared[n].applies is Applies.TRAINING}


def check_destination(path: Path) -> None:
    """Only an earlier model may be overwritten."""
    if not path.parent.is_dir():
        raise InputError(f"there is no folder {path.parent} to save the model in; make it")
    if path.exists() and not (path.is_file() and _is_model(path)):
        raise InputError(f"{path} exists and is not a saved model; choose another name")


def write_model(path: Path, saved: SavedModel) -> None:
    """Atomic: after any failure the file is as it was."""
    check_destination(path)
    header = {
        "version": VERSION,
        "model": saved.snapshot.model,
        "size": saved.snapshot.size,
        "parameters": dict(saved.parameters),
        "state": {name: int(value) for name, value in saved.snapshot.state.items()},
        "levels": saved.levels and saved.levels._asdict(),
        "watch": saved.watch and saved.watch.as_json(),
    }
    members: dict[str, Any] = {
        _HEADER: json.dumps(header),
        _WORDS: saved.snapshot.words.astype("<u4"),
    }
    np.savez(content := io.BytesIO(), **members)
    write_whole(path, content.getvalue())


def read_model(path: Path) -> SavedModel:
    if not path.is_file():
        raise InputError(f"there is no file {path}; check the path")
    try:
        with _open(path) as archive:
            header = json.loads(_array(archive, _HEADER).tobytes())  # It detects the UTF-32.
            if (version := header["version"]) not in range(1, VERSION + 1):
                raise ValueError(f"it is of version {version}, and this is {VERSION}")
            words = _array(archive, _WORDS)
        if words.dtype != np.uint32 or words.ndim != 2:
            raise ValueError("its words are not a two-dimensional array of uint32")
        size = Size(*map(operator.index, header["size"])) if version > 1 else Size.of(words)
        check_size(size)
        implied = {} if version > 1 else version_1.PARAMETERS.get(header["model"], {})
        given = {**implied, **header["parameters"]}
        parameters = Parameters(header["model"], given).for_size(size)
        # A field that is newer than the file has its value at reset.
        encoded = parameters.encode()
        newer = state_fields(parameters.model).keys() - _PROGRESS
        state = {name: encoded.get(name, 0) for name in newer}
        snapshot = Snapshot(parameters.model, words, state | dict(header["state"]), size)
        watch = header.get("watch")
        watch = parse_watch(watch, draw_site(parameters, size)) if watch else None
        saved = SavedModel(snapshot, parameters, _levels(header), watch, version)
        _check(saved)
    except Exception as error:  # zipfile, NumPy and json each have a dozen ways to fail.
        cause = f"{error} is missing" if isinstance(error, KeyError) else str(error).split(";")[0]
        cause = textwrap.shorten("".join(c if c.isprintable() else " " for c in cause), 160)
        raise InputError(f"cannot load {path} as a model ({cause}); save it again") from error
    return saved


def _levels(header: Mapping[str, Any]) -> Levels | None:
    if "levels" not in header:  # Its writer scaled all 16-bit input alike.
        return full_scale(UNSTATED)
    if header["levels"] is None:
        return None
    levels = Levels(**header["levels"])
    if any(type(n) is not int or abs(n) > UNSTATED for n in levels) or levels.low >= levels.high:
        raise ValueError("its levels are out of range")
    return levels


def _open(path: Path) -> zipfile.ZipFile:
    if path.stat().st_size > _LARGEST_FILE:
        raise ValueError("it is larger than any model")
    with suppress(zipfile.BadZipFile, NotImplementedError, ValueError):
        archive = zipfile.ZipFile(path)
        if f"{_HEADER}.npy" in archive.namelist():
            return archive
        archive.close()
    raise ValueError("it is truncated, or another kind of file")


def _is_model(path: Path) -> bool:
    try:
        with _open(path):
            return True
    except ValueError:
        return False


def _array(archive: zipfile.ZipFile, name: str) -> Any:
    """`np.load` would allocate whatever the file claims to hold."""
    if f"{name}.npy" not in archive.namelist():
        raise KeyError(name)
    member = archive.getinfo(f"{name}.npy")
    if member.file_size > _MOST_BYTES[name]:
        raise ValueError("it is larger than any model")
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("it is damaged, or compressed in a way that NumPy never uses")
    with archive.open(member) as file:
        content = io.BytesIO(file.read(member.file_size))  # At its end, the CRC is checked.
    if np.lib.format.read_magic(content) != (1, 0):
        raise ValueError(f"{name} is in an unknown format")
    shape, by_column, kind = np.lib.format.read_array_header_1_0(content)
    array = np.frombuffer(content.read(), kind)
    return array.reshape(shape, order="F" if by_column else "C").copy()


def _check(saved: SavedModel) -> None:
    """Refuse what no core could have saved: hardware and model would not agree on it."""
    words, state, parameters = saved.snapshot.words, saved.snapshot.state, saved.parameters
    layout = parameters.format
    fields, encoded = state_fields(parameters.model), parameters.encode()
    if odd := state.keys() ^ fields.keys():
        raise ValueError(f"its state does not match this model's at {min(odd)}")
    for name, bits in fields.items():
        if type(state[name]) is not int or not 0 <= state[name] < 1 << bits:
            raise ValueError(f"{name} is out of range")
        if state[name] != encoded.get(name, state[name]):
            raise ValueError(f"{name} contradicts its parameters")

    samples = parameters["training_frames"]
    most_untrained = samples if Pass.FINALISE in layout.passes else samples - 1
    possible = [samples] if state["trained"] else range(1, most_untrained + 1)
    if state["samples"] not in possible or state["skips"] >= parameters["decimation"]:
        raise ValueError("the progress of its training is out of range")

    memory, size = layout.layout(state["trained"]), saved.snapshot.size
    check_binned_size(size, parameters["binning"])
    if saved.version == 1:
        bits = total_bits(version_1.ADAPTIVE_WORD) if layout.learns else memory.word_bits
    else:
        bits, grid = min(memory.word_bits, 32), grid_size(size, parameters["binning"])
        if words.shape != (grid.height, 8 * memory.line_bytes(grid.width, 1) // bits):
            raise ValueError("its words do not fit its size, cell and binning")
    if int(words.max()) >> bits:
        raise ValueError("a word is out of range")
