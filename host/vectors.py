"""Golden vectors for the exported bench: a short story in small frames, and what must come out."""

import numpy as np

from ..export import Vectors
from ..golden.binning import upscale
from ..golden.core import Core
from ..golden.output import class_counts
from ..hdl.config import CoreConfig
from ..spec import registers
from ..spec.fields import pack
from ..spec.frames import CLASS_GREYS, MIN_SIZE, Image, Size

_WIDTH = 19  # Odd, so that lines end within a beat.
_QUICK_TRAINING = {"training_frames": 8, "decimation": 1}
_BUSY_FRAMES = 3
_VIDEO, _CONTROL, _PROGRESSIVE = 0x0, 0xF, 0b0011


def vip_packets(frame: Image, lanes: int) -> list[bytes]:
    """A control packet and a video packet. The type has a beat to itself."""
    height, width = frame.shape
    nibbles = bytes([*(int(digit, 16) for digit in f"{width:04x}{height:04x}"), _PROGRESSIVE])
    control, video = (bytes([kind]).ljust(lanes, b"\0") for kind in (_CONTROL, _VIDEO))
    return [control + nibbles + bytes(-len(nibbles) % lanes), video + frame.tobytes()]


def story(size: Size) -> list[Image]:
    """A clear view to train on. Then an object moves, beside a band of fading shadow and light."""
    rng = np.random.default_rng(0)
    background = rng.integers(120, 136, size.shape)
    frames = []
    for time in range(-_QUICK_TRAINING["training_frames"], _BUSY_FRAMES):
        frame = background + rng.integers(-1, 2, size.shape)
        if time >= 0:
            frame[1:10, 1 + time : 11 + time] = 20
            frame[12:] += np.linspace(-36, 36, size.width).astype(int)
        frames.append(frame.astype(np.uint8))
    return frames


def golden_vectors(config: CoreConfig, video: str) -> Vectors:
    """Parameters that the bench does not write are checked as they are at reset."""
    size = Size(min(_WIDTH * config.binning, config.max_width), MIN_SIZE.height * config.binning)
    parameters = config.parameters.replace(**_QUICK_TRAINING)
    settings = parameters.encode()
    at_reset = config.parameters.encode()
    core = Core(parameters, size, labeller=config.labeller)
    frames = [upscale(frame, config.binning, size) for frame in story(core.grid)]
    core.zones = config.zones
    results = [core.process(frame, blobs=config.labeller) for frame in frames]

    def packets(pictures: list[Image]) -> list[bytes]:
        if video == "plain":
            return [picture.tobytes() for picture in pictures]
        return [packet for picture in pictures for packet in vip_packets(picture, config.lanes)]

    events = registers.REGISTERS["interrupt_enable"].fields
    last = results[-1]
    return Vectors(
        writes={
            **(size._asdict() if video == "plain" else {}),
            **{name: value for name, value in settings.items() if value != at_reset[name]},
            "interrupt_enable": pack(events, dict.fromkeys(events, 0) | {"trained": 1}),
        },
        din=packets(frames),
        dout=packets([CLASS_GREYS[result.classes] for result in results]),
        reads={
            "identity": registers.IDENTITY,
            **size._asdict(),
            "frames": len(frames),
            "damaged_frames": 0,
            **class_counts(last),
            "blobs_waiting": len(last.blobs),
        },
    )
