"""A frame's result as the core gives it out: its beats, and the registers that describe it."""

import zlib

import numpy as np
from numpy.typing import NDArray

from ..spec.beats import beats_per_line, pack_classes, result_fields
from ..spec.blobs import Blob
from ..spec.fields import pack
from ..spec.frames import Image, PixelClass
from ..spec.registers import BLOB_RECORD, blob_slices
from .core import Result


def result_beats(result: Result, lanes: int) -> NDArray[np.uint32]:
    classes = pack_classes(result.classes, lanes).astype(np.uint32)
    first, last, line_end = np.zeros((3, len(classes)), np.uint32)
    columns = beats_per_line(result.classes.shape[1], lanes)
    first[0] = last[-1] = line_end[columns - 1 :: columns] = 1
    markers = {"first": first, "last": last, "line_end": line_end}
    return pack(
        result_fields(lanes), {"classes": classes, "damaged": last * result.damaged} | markers
    )


def crc(classes: Image, lanes: int) -> int:
    return zlib.crc32(pack_classes(classes, lanes).astype("<u2" if lanes == 8 else "u1").tobytes())


def class_counts(result: Result) -> dict[str, int]:
    """By register."""
    return {
        f"last_frame_{kind.name.lower()}": int(np.count_nonzero(result.classes == kind.value))
        for kind in PixelClass
    }


def summary(result: Result, lanes: int) -> dict[str, int]:
    return class_counts(result) | {"last_frame_crc": crc(result.classes, lanes)}


def blob_registers(blob: Blob) -> dict[str, int]:
    """While it is at the head of the queue."""
    fields = {register.name: {} for register in BLOB_RECORD}
    for register, part, name, offset in blob_slices():
        fields[register.name][part.name] = (getattr(blob, name) >> offset) % (1 << part.bits)
    return {register.name: pack(register.fields, fields[register.name]) for register in BLOB_RECORD}
