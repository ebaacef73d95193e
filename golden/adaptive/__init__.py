"""The adaptive model, which docs/adaptive.md explains. `>>` rounds down.

Some plain ways are ten times slower in NumPy, and are avoided: `np.where` (a choice is a product
with a mask), `&` or `np.minimum` with a scalar, comparing with an enum, and arithmetic on strides.
"""

from .model import AdaptiveModel

__all__ = ["AdaptiveModel"]
