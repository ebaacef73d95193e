"""The adaptive model as version 1 saved it: a 32-bit word for each of the input's pixels.

The paper's words have not changed, and the fields of the state have kept their names.
"""

from .fields import Fields

ADAPTIVE_WORD: Fields = {"mean": 10, "deviation": 7, "streak": 3, "age": 6, "doubt": 5}
"""Each has the meaning that it has in `spec.adaptive`, but belongs to one pixel."""

DEVIATION_EIGHTHS = 5
"""What is kept of its deviations, whose distances forgave no neighbour's level. With less,
rippling water becomes foreground."""

CHROMA_DEVIATION = 15
"""It knew nothing of colour's noise. The greatest is assumed until the true one is learnt."""

PARAMETERS = {"adaptive": {"binning": 1, "remove_shadows": False}, "paper": {"binning": 1}}
"""How each model behaved, in the terms of parameters that it did not have."""
