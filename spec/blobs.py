"""Blobs: the 8-connected components of a frame's foreground."""

from enum import IntFlag
from typing import NamedTuple

from .fields import Fields, unpack
from .frames import MAX_SIZE


class Edge(IntFlag):
    """A pixel's evidence: where the step in grey level just left of it is clearly larger."""

    IN_PICTURE = 1
    IN_MODEL = 2


EDGE_BITS = 2
EDGE_SPAN = 7
"""Pixel x is compared with pixel x - EDGE_SPAN, so the first columns have no evidence."""
CHROMA_SPAN = 6
"""In colour its chroma is compared too, with the nearest sample of the same kind in that span."""
EDGE_MARGIN = 8
"""One step must beat the other by more grey levels than this."""
EDGE_LAG = EDGE_SPAN // 2
"""An outline between x - 1 and x is in the middle of the span of pixel x + EDGE_LAG."""


class Blob(NamedTuple):
    """The box is inclusive, and the centroid is (sum_x / area, sum_y / area).

    Both ends of each horizontal run vote in `edges`: +1 if the outline is in the picture (a thing
    put down), -1 if it is in the model (a thing taken away), else 0.
    """

    x0: int
    y0: int
    x1: int
    y1: int
    area: int
    sum_x: int
    sum_y: int
    edges: int


def blob_fields(max_width: int, max_height: int = MAX_SIZE.height) -> Fields:
    """Wide enough for any blob of a frame no larger than this. `edges` is two's complement."""
    last_x, last_y = max_width - 1, max_height - 1
    area = max_width * max_height
    largest = Blob(last_x, last_y, last_x, last_y, area, area * last_x // 2, area * last_y // 2, 0)
    bits = {name: value.bit_length() for name, value in largest._asdict().items()}
    return bits | {"edges": bits["area"] + 1}


BLOB = blob_fields(MAX_SIZE.width)

QUEUED_EDGES = range(-(1 << 15), 1 << 15)
"""The CPU's queue saturates `edges` to this, which saves RAM. A plain outline has under 4,321."""


AREA_FLOOR: Fields = {"area_floor": 16}
"""State: blobs of fewer of the model's pixels are not queued. It is 0 until the queue fills."""


def as_queued(blob: Blob) -> Blob:
    return blob._replace(edges=min(max(blob.edges, QUEUED_EDGES[0]), QUEUED_EDGES[-1]))


def unpack_blob(word: int) -> Blob:
    blob, sign = Blob(**unpack(BLOB, word)), 1 << BLOB["edges"] - 1
    return blob._replace(edges=(blob.edges ^ sign) - sign)
