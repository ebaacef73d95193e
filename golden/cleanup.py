"""The clean-up filter: 3x3 morphology on the foreground."""

import numpy as np

from ..spec.frames import Image, PixelClass
from ..spec.parameters.cleanup import QUORUMS
from ..spec.parameters.schema import Settings
from .window import window_sum


def clean(classes: Image, settings: Settings) -> Image:
    """What stops being foreground becomes background; shadow and highlight are left alone."""
    quorums = QUORUMS.get(settings["cleanup"], ())
    if not quorums:
        return classes
    before = after = (classes == PixelClass.FOREGROUND.value).view(np.uint8)
    for quorum in quorums:
        after = (window_sum(after, 1, 1) >= quorum).view(np.uint8)
    return classes * (1 - before) | after * np.uint8(PixelClass.FOREGROUND)
