"""The one register map. Registers are 32 bits wide, and addresses count them."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

from .blobs import AREA_FLOOR
from .fields import Fields
from .models import FORMATS
from .parameters import GROUPS, settings_of
from .parameters.schema import Applies
from .passes import PROGRESS, Pass

IDENTITY = int.from_bytes(b"BGSG", "big")
VERSION = 1
ADDRESS_BITS = 7
PAGE_BYTES = 4096
STATE_WORDS = 8
QUEUED_BLOBS = 128
MODEL_CODES = {"paper": 0, "adaptive": 1}


class Access(Enum):
    READ = "read only"
    STORE = "read and write"
    SHARED = "read and write; the core changes it too"
    COMMAND = "write 1 to act; reads 0"
    EVENTS = "write 1 to clear"


class Field(NamedTuple):
    name: str
    bits: int
    meaning: str


@dataclass(frozen=True)
class Register:
    name: str
    address: int
    access: Access
    meaning: str
    parts: tuple[Field, ...]  # Least significant first. A plain number has one, named `value`.

    @property
    def fields(self) -> Fields:
        return {part.name: part.bits for part in self.parts}

    @property
    def plain(self) -> bool:
        return self.parts[0].name == "value"


# Saved models hold the state record as it lies, so a field that is not listed here goes last.
_STATE_ORDER = (
    *("samples", "skips", "trained", "blind_pixels"),
    *("frame", "hold_timer", "light", "darker", "jumped", "settling", "recovery"),
    *("training_frames", "decimation", "reach_gain", "inner_ratio", "min_range"),
    *("area_floor", "changes", "gain_shift", "gain_falls", "drift"),
)


def state_fields(model: str) -> Fields:
    """What the `state` registers hold, from bit 0 of the first."""
    settings = settings_of(model).values()
    latched = {s.name: s.bits for s in settings if s.applies is Applies.TRAINING}
    fields = {**PROGRESS, **FORMATS[model].state, **latched, **AREA_FLOOR}
    return {name: fields[name] for name in _STATE_ORDER if name in fields} | fields


def _number(address: int, name: str, access: Access, bits: int, meaning: str) -> Register:
    return Register(name, address, access, meaning, (Field("value", bits, meaning),))


def _record(address: int, name: str, access: Access, meaning: str, *parts: Field) -> Register:
    return Register(name, address, access, meaning, parts)


_PASSES = ", ".join(f"{pass_.value}: {pass_.name.lower()}" for pass_ in Pass)
_MODELS = ", ".join(f"{code}: {name}" for name, code in MODEL_CODES.items())
_EVENTS = (
    Field("trained", 1, "Training has ended."),
    Field("frame_done", 1, "A frame has come out, and the `last_frame` registers describe it."),
    Field("scene_change", 1, "The lights or the exposure changed at once."),
    Field("damaged_frame", 1, "A frame was padded or cut."),
    Field("refused_frame", 1, "A frame was dropped at its start."),
    Field("bad_access", 1, "An access to `model_data` or `state` was refused."),
)

_BUILD = (
    _number(0, "identity", Access.READ, 32, f"Always {IDENTITY:#x}."),
    _number(1, "version", Access.READ, 8, "Of this register map."),
    _record(
        2,
        "build",
        Access.READ,
        "What was fixed when the hardware was generated.",
        Field("max_width", 16, "The widest frame."),
        Field("lanes", 4, "Pixels in a beat."),
        Field("model", 4, _MODELS),
        Field("labeller", 1, "It finds blobs."),
        Field("cleanup", 1, "It has the clean-up filter."),
        Field("binning", 2, "The model runs on blocks that are 2 to this power wide and high."),
        Field("cell", 2, "2 to this power of the model's pixels share a word."),
        Field("colour", 1, "Pixels come as YCbCr 4:2:2, and not as grey."),
    ),
    _number(3, "memory_pages", Access.READ, 21, "The memory window, in pages of 4 KiB."),
)

_CONTROL = (
    _number(4, "run", Access.STORE, 1, "While 0, new frames are refused. It is 1 after reset."),
    _record(
        5,
        "command",
        Access.COMMAND,
        "Things to do.",
        Field("train", 1, "Forget the model once the frame under way is done, and train again."),
        Field("abort", 1, "End the frame under way as damaged, without waiting for its pixels."),
        Field("next_blob", 1, "Drop the blob at the head of the queue."),
    ),
    _record(
        6,
        "status",
        Access.READ,
        "How the core stands now.",
        Field("busy", 1, "A frame is under way, or a new size is being checked."),
        Field("trained", 1, "Training has ended."),
        Field("bad_size", 1, "Frames are refused: their size is past a limit or `buffer_pages`."),
        Field("bad_window", 1, "Frames are refused: the buffers lie outside the memory window."),
        Field("buffer", 1, "Which of the two buffers holds the model."),
    ),
    _record(7, "events", Access.EVENTS, "What has happened.", *_EVENTS),
    _record(8, "interrupt_enable", Access.STORE, "The events that raise the interrupt.", *_EVENTS),
)

GEOMETRY = (
    _number(9, "width", Access.STORE, 16, "Of a frame. A change starts a training."),
    _number(10, "height", Access.STORE, 16, "Of a frame. A change starts a training."),
    _number(
        11, "base_page", Access.STORE, 20, "Where buffer 0 starts. A change starts a training."
    ),
    _number(
        12,
        "buffer_pages",
        Access.STORE,
        20,
        "The size of each buffer; buffer 1 follows buffer 0. A change starts a training.",
    ),
)

_COUNTS = (
    _number(13, "frames", Access.READ, 32, "Frames that came out, damaged ones too. It wraps."),
    _number(14, "damaged_frames", Access.READ, 16, "Frames that were padded or cut. It wraps."),
    _number(15, "refused_frames", Access.READ, 16, "Frames dropped at their start. It wraps."),
    _record(
        16,
        "last_frame",
        Access.READ,
        "The last frame that came out.",
        Field("pass", 3, _PASSES),
        Field("damaged", 1, "It was padded or cut, and changed nothing."),
        Field("scene_change", 1, "The lights or the exposure changed at once."),
    ),
    _number(17, "last_frame_background", Access.READ, 24, "Its background pixels."),
    _number(18, "last_frame_shadow", Access.READ, 24, "Its shadow pixels."),
    _number(19, "last_frame_highlight", Access.READ, 24, "Its highlight pixels."),
    _number(20, "last_frame_foreground", Access.READ, 24, "Its foreground pixels."),
    _number(
        21,
        "last_frame_crc",
        Access.READ,
        32,
        "CRC-32 of its classes, as zlib has it: each beat is a byte, or two at 8 lanes.",
    ),
)

_MODEL = (
    _number(22, "model_offset", Access.SHARED, 31, "Which 16 bits of the model are next."),
    _number(
        23,
        "model_data",
        Access.SHARED,
        16,
        "Reads or writes the model at `model_offset`, and advances that. "
        "Refused unless `run` and `status.busy` are 0.",
    ),
    *(
        _number(
            24 + word,
            f"state_{word}",
            Access.SHARED,
            32,
            "What a saved model needs beside its words. "
            "A write is refused unless `run` and `status.busy` are 0.",
        )
        for word in range(STATE_WORDS)
    ),
)

BLOB_RECORD = (
    _record(
        34,
        "blob_x",
        Access.READ,
        "The blob at the head of the queue: its columns.",
        Field("x0", 16, "The first."),
        Field("x1", 16, "The last."),
    ),
    _record(
        35,
        "blob_y",
        Access.READ,
        "Its rows.",
        Field("y0", 16, "The first."),
        Field("y1", 16, "The last."),
    ),
    _number(36, "blob_area", Access.READ, 24, "Its pixels."),
    _number(37, "blob_sum_x", Access.READ, 32, "The sum of their x: the low bits."),
    _number(38, "blob_sum_y", Access.READ, 32, "The sum of their y: the low bits."),
    _record(
        39,
        "blob_rest",
        Access.READ,
        "The rest of it.",
        Field("sum_x", 4, "The high bits."),
        Field("sum_y", 3, "The high bits."),
        Field("edges", 25, "Signed: above 0 if its outline is in the picture, not in the model."),
    ),
)

_BLOBS = (
    _number(
        32,
        "blobs_waiting",
        Access.READ,
        8,
        f"In the queue. Each frame's end replaces them with its first {QUEUED_BLOBS}.",
    ),
    _number(33, "last_frame_lost_blobs", Access.READ, 22, "Its blobs that found the queue full."),
    *BLOB_RECORD,
    _number(
        40,
        "last_frame_detail",
        Access.READ,
        24,
        "The model's pixels with a clear step in luma. 0 without the labeller.",
    ),
    _number(
        41,
        "last_frame_luma_sum",
        Access.READ,
        32,
        "The sum of luma over the model's pixels. 0 without the labeller.",
    ),
)

_ZONES = (
    _number(
        42,
        "zone_index",
        Access.SHARED,
        8,
        "Which word of the zone map is next: 8 x the tile's row + its column / 8. It wraps.",
    ),
    _number(
        43,
        "zone_data",
        Access.SHARED,
        32,
        "Reads or writes the 8 tiles at `zone_index`, and advances that. The leftmost is in the "
        "lowest 4 bits. From the next frame.",
    ),
)

_ERRORS = (
    _number(
        44,
        "memory_errors",
        Access.READ,
        16,
        "Bursts that an AXI memory answered with an error. Each damages its frame. It wraps.",
    ),
)

# An address is never moved or reused: a new setting takes the next free one.
_SETTING_ADDRESSES = {
    "training_frames": 64,
    "decimation": 65,
    "freeze": 66,
    "reach_gain": 67,
    "inner_ratio": 68,
    "min_range": 69,
    "threshold": 70,
    "noise_weight": 71,
    "votes": 72,
    "learning_frames": 73,
    "follow_light": 74,
    "clear_ghosts": 75,
    "ghost_frames": 76,
    "hold_period": 77,
    "cleanup": 78,
    "min_area": 79,
    "remove_shadows": 80,
    "fast_video": 81,
}

_SETTINGS = tuple(
    _number(
        _SETTING_ADDRESSES[s.name],
        s.name,
        Access.STORE,
        s.bits,
        f"{s.meaning} From the {s.applies.value}.",
    )
    for group in GROUPS
    for s in group.settings
)

_GROUPS = (_BUILD, _CONTROL, GEOMETRY, _COUNTS, _MODEL, _BLOBS, _ZONES, _ERRORS, _SETTINGS)
REGISTERS = {register.name: register for group in _GROUPS for register in group}


def blob_slices() -> Iterator[tuple[Register, Field, str, int]]:
    """Each field of the blob registers, with the `Blob` field and the bit that it starts at."""
    taken = Counter[str]()
    for register in BLOB_RECORD:
        for part in register.parts:
            name = register.name.removeprefix("blob_") if register.plain else part.name
            yield register, part, name, taken[name]
            taken[name] += part.bits


def registers_of(model: str) -> list[Register]:
    """Another model's settings read 0."""
    return [r for r in REGISTERS.values() if r not in _SETTINGS or r.name in settings_of(model)]
