"""The test pattern's script: a mover crosses a still scene, and leaves a parcel behind."""

from typing import NamedTuple

from .frames import Size

# Grey levels. The scene is FLOOR plus the low TEXTURE_BITS of x ^ y.
FLOOR, MOVER, PARCEL = 80, 16, 224
TEXTURE_BITS = 6
# The scene's Cb is this plus as many bits of y, and its Cr the same with x. Objects are grey.
CHROMA_FLOOR = 96

# A Galois LFSR steps once a pixel, and its low bits are added to every pixel.
LFSR_BITS, LFSR_TAPS, LFSR_SEED = 16, 0xB400, 1
NOISE_BITS = 2

# The mover takes a step after each frame that leaves the core trained, so training is clear.
CHECKED_STEPS = 32  # The self-check covers training and these.


class Script(NamedTuple):
    """At step n the mover ends just left of column n * speed.

    Under it is a fringe that sweeps from darker to brighter than the scene, and so crosses every
    threshold. The parcel shows wherever the mover has gone by.
    """

    speed: int
    mover_width: int
    mover_rows: range
    fringe_rows: range
    parcel_columns: range
    parcel_rows: range

    @classmethod
    def of(cls, size: Size) -> "Script":
        width, height = size
        ground = 2 * height // 3
        return cls(
            speed=-(-width // 160),
            mover_width=width // 6,
            mover_rows=range(height // 4, ground),
            fringe_rows=range(ground, ground + height // 16),
            parcel_columns=range(width // 2, width // 2 + width // 7),
            parcel_rows=range(ground - height // 5, ground),
        )


def crossing_steps(size: Size) -> int:
    """Until the mover has gone."""
    script = Script.of(size)
    return -(-(size.width + script.mover_width) // script.speed)
