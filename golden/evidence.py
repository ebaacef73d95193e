"""Edge evidence: whether an outline is in the picture or in the model."""

import numpy as np
from numpy.typing import NDArray

from ..spec.blobs import CHROMA_SPAN, EDGE_MARGIN, EDGE_SPAN, Edge
from ..spec.frames import Image
from .arrays import components


def edge_evidence(pixels: Image, background: Image) -> Image:
    """An `Edge` code for each pixel, from itself and earlier pixels of its line."""
    lead = _contrast(pixels) - _contrast(background)
    evidence = np.zeros(pixels.shape[:2], np.uint8)
    evidence[:, EDGE_SPAN:] |= (lead > EDGE_MARGIN) * np.uint8(Edge.IN_PICTURE)
    evidence[:, EDGE_SPAN:] |= (lead < -EDGE_MARGIN) * np.uint8(Edge.IN_MODEL)
    return evidence


def count_detail(luma: Image) -> int:
    """The pixels with a clear step in luma. A covered or dazzled camera has few."""
    return int(np.count_nonzero(_step(luma, EDGE_SPAN) > EDGE_MARGIN))


def _contrast(frame: Image) -> NDArray[np.int16]:
    luma, *chroma = components(frame)
    steps = _step(luma, EDGE_SPAN).astype(np.int16)
    if chroma:
        steps += _step(chroma[0], CHROMA_SPAN)
    return steps


def _step(plane: Image, span: int) -> Image:
    """For the columns from `EDGE_SPAN` on."""
    left, right = plane[:, EDGE_SPAN - span : -span], plane[:, EDGE_SPAN:]
    return np.maximum(left, right) - np.minimum(left, right)
