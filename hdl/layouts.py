"""The payloads that flow through the core. Lane 0 is the leftmost pixel of a beat."""

from typing import Any

from amaranth.hdl import Value, unsigned
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from ..spec.beats import pixel_fields, result_fields
from ..spec.blobs import AREA_FLOOR
from ..spec.fields import Fields
from ..spec.frames import MAX_SIZE
from ..spec.parameters import settings_of
from ..spec.passes import Pass
from ..spec.pixels import GREY, PixelFormat
from ..spec.zones import ZONE
from .config import CoreConfig


def struct(fields: Fields) -> data.StructLayout:
    return data.StructLayout(dict(fields))


def per_lane(bits: int, lanes: int) -> data.ArrayLayout:
    return data.ArrayLayout(unsigned(bits), lanes)


def pixel_beat(lanes: int, pixel: PixelFormat = GREY) -> data.StructLayout:
    return data.StructLayout({**pixel_fields(lanes, pixel), "pixels": per_lane(pixel.bits, lanes)})


def result_beat(lanes: int) -> data.StructLayout:
    return data.StructLayout({**result_fields(lanes), "classes": per_lane(2, lanes)})


def output_beat(config: CoreConfig) -> data.StructLayout:
    """A result, and with an overlay its tinted pixels."""
    pixels = {"pixels": per_lane(config.pixels.bits, config.lanes)} if config.overlay else {}
    return data.StructLayout({**result_beat(config.lanes).members, **pixels})


SIZE = data.StructLayout({"width": 16, "height": 16})

SIZE_PORT = wiring.Signature(
    {
        "request": Out(1),
        "override": Out(1),
        "wanted": Out(SIZE),
        "grant": In(1),
        "latched": In(SIZE),
    }
)
"""How a front end learns a frame's size before it sends the frame. Seen from the front end.

It raises `request`, and lowers it between the pulse on `grant` and the frame's first beat. With
`override`, the core first writes `wanted` to its size registers. From `grant` until that frame
has come out or been refused, `latched` is its size, whatever the CPU writes meanwhile.
"""

RESPONSES = wiring.Signature(
    {
        "pending": Out(1),  # A write that the memory port took over a clock ago has no answer yet.
        "errors": Out(2),  # How many bursts have just failed. It comes before `pending` falls.
    }
)
"""From a front end whose memory answers writes later, and may fail."""

LOSSES = wiring.Signature({"lost": Out(1), "idle": In(1)})
"""From a front end that drops frames: a pulse for each. While `idle`, no frame is under way."""

TAG = data.StructLayout({"first": 1, "last": 1, "line_end": 1})
"""A beat's place in its frame. Behind the framer every frame is whole, and one is in flight."""


def geometry(config: CoreConfig) -> data.StructLayout:
    """The frame's size in beats, steady from a frame's start to its commit."""
    return data.StructLayout(
        {
            "last_column": range(config.beats_per_line(config.max_width)),  # Beats a line, less 1.
            "rows": range(MAX_SIZE.height + 1),
            "tail": config.lanes,  # The lanes that hold pixels in a line's last beat.
        }
    )


def live_lanes(tag: Any, geometry: Any) -> Value:
    """The lanes of a beat that hold pixels."""
    return geometry.tail | (~tag.line_end).replicate(len(geometry.tail))


def settings(config: CoreConfig) -> data.StructLayout:
    return struct({name: s.bits for name, s in settings_of(config.format.name).items()})


def frame_control(config: CoreConfig) -> wiring.Signature:
    """What the control blocks tell the pipeline about the frame under way."""
    return wiring.Signature(
        {
            "start": Out(1),  # A pulse, before the first beat.
            "finish": Out(1),  # A pulse, once every block is done.
            "pass_": Out(Pass),  # This and the next four are steady from `start` to `finish`.
            "geometry": Out(geometry(config.grid)),
            "input_geometry": Out(geometry(config)),  # The same, unless the core bins.
            "settings": Out(settings(config)),
            "area_floor": Out(AREA_FLOOR["area_floor"]),
            "damaged": Out(1),  # It was padded or cut. Valid from its last beat.
        }
    )


def framed_beat(config: CoreConfig) -> data.StructLayout:
    return data.StructLayout({"tag": TAG, "pixels": per_lane(config.pixels.bits, config.lanes)})


def words(config: CoreConfig) -> data.ArrayLayout:
    """A beat of the model's words. A half-width word is in the low half of its place."""
    layout = config.format.training
    return per_lane(layout.word_bits, layout.words_per_beat(config.lanes))


def model_input(config: CoreConfig) -> data.StructLayout:
    """A word comes with each beat that has pixels of it. What a pass does not read is undefined."""
    pixels = framed_beat(config).members
    return data.StructLayout({**pixels, "words": words(config), "zone": struct(ZONE)})


def class_beat(lanes: int) -> data.StructLayout:
    return data.StructLayout({"tag": TAG, "classes": per_lane(2, lanes)})


def verdict(config: CoreConfig) -> data.StructLayout:
    """A model's output. Lanes past the end of a line are undefined."""
    pixels = per_lane(config.pixels.bits, config.lanes)
    classes = class_beat(config.lanes).members
    return data.StructLayout({**classes, "pixels": pixels, "backgrounds": pixels})
