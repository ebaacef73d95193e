"""Picture files that hold many frames: TIFF stacks, and animated GIF, PNG and WebP."""

import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from itertools import count, islice
from pathlib import Path
from typing import Any

import numpy as np
import PIL.Image

from .levels import UNSTATED
from .pictures import UNREADABLE, cause_of, samples_of
from .source import Item, Loss, Picture, Source
from .timeline import FASTEST_FPS, SLOWEST_FPS, rate_of

_FORMATS = ("TIFF", "GIF", "PNG", "WEBP")
_SUBFILE_TYPE, _DESCRIPTION = 254, 270  # TIFF tags.
_DEEP_COLOUR = re.compile(r"(RGB[AX]?;16)([LBN])")  # Pillow's raw modes, with their byte order.
_OTHER_ORDER = {"L": "B", "B": "L", "N": "B" if sys.byteorder == "little" else "L"}
_TIMED_FRAMES = 256  # An animation shows its delays only as it is decoded, so only so many count.


def is_stack(path: Path) -> bool:
    with suppress(*UNREADABLE), _open(path) as image:
        return len(list(islice(_pages(image), 2))) > 1
    return False


def open_stack(path: Path, colour: bool) -> Source:
    def read() -> Iterator[Item]:
        with _open(path) as image, _open(path) as twin:
            yield from _frames(image, twin, path, colour)

    with _open(path) as image:
        if image.format == "TIFF":
            return Source(read, _imagej_rate(image))
    first = (item for item in islice(read(), _TIMED_FRAMES) if isinstance(item, Picture))
    stamps = [picture.stamp for picture in first if picture.stamp is not None]
    return Source(read, rate_of(stamps))


@contextmanager
def _open(path: Path) -> Iterator[PIL.Image.Image]:
    # Damage is reported once, as a loss.
    warnings.filterwarnings("ignore", module=r"PIL\.(Tiff|Png)ImagePlugin")
    with path.open("rb") as file, PIL.Image.open(file, formats=_FORMATS) as image:
        yield image


def _pages(image: PIL.Image.Image) -> Iterator[int]:
    """Turns to each frame. A TIFF's thumbnails are none, and nor is an animated PNG's poster."""
    for page in count(int(image.info.get("default_image", False))):
        try:
            image.seek(page)
        except EOFError:
            return
        if not getattr(image, "tag_v2", {}).get(_SUBFILE_TYPE, 0) & 1:
            yield page


def _frames(
    image: PIL.Image.Image, twin: PIL.Image.Image, path: Path, colour: bool
) -> Iterator[Item]:
    stamp = 0.0
    try:
        for page in _pages(image):
            label = f"page {page + 1} of {path}"
            try:
                samples, white = _deep_colour(image, twin) or samples_of(image, colour)
            except UNREADABLE as error:
                yield Loss(1, f"cannot read {label} ({cause_of(error)})", numbered=True)
                if image.format == "TIFF":
                    continue
                return  # Each frame of an animation is drawn over the last.
            delay = image.info.get("duration", 0) / 1000
            yield Picture(samples, white, label, stamp if delay else None)
            stamp += delay
    except UNREADABLE:
        yield Loss(1, f"{path} is cut short")


def _deep_colour(image: Any, twin: Any) -> tuple[np.ndarray, int] | None:
    """A TIFF's page of 16-bit colour. Pillow keeps only each sample's high byte, so `twin`, the
    same file, reads the page in the other byte order for the low one."""
    deep = image.format == "TIFF" and image.tile and _DEEP_COLOUR.fullmatch(image.tile[0].args[0])
    if not deep:
        return None
    twin.seek(image.tell())
    mode = deep[1] + _OTHER_ORDER[deep[2]]
    twin.tile = [tile._replace(args=(mode, *tile.args[1:])) for tile in twin.tile]
    high, low = (samples_of(each, colour=True)[0].astype(np.uint16) for each in (image, twin))
    return high << 8 | low, UNSTATED


def _imagej_rate(image: PIL.Image.Image) -> Fraction | None:
    """TIFF has no field for a rate. ImageJ, which most stacks pass through, writes it as text."""
    text = str(getattr(image, "tag_v2", {}).get(_DESCRIPTION, ""))
    fields = dict(re.findall(r"(?m)^(\w+)=(.*)$", text))
    with suppress(KeyError, ValueError, ZeroDivisionError):
        if "finterval" in fields:
            unit = {"sec": 1, "s": 1, "ms": Fraction(1, 1000), "min": 60}
            rate = 1 / (Fraction(fields["finterval"]) * unit[fields.get("tunit", "sec")])
        else:
            rate = Fraction(fields["fps"])
        return rate if SLOWEST_FPS <= rate <= FASTEST_FPS else None
    return None
