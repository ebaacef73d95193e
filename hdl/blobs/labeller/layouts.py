"""The sizes and payloads inside the labeller.

A *run* is a horizontal stretch of foreground: *new* in the line being scanned, *old* in the line
above. A *segment* is a stretch of columns with foreground in either line; all of it is connected.
A *cell* is two columns, so it meets at most one segment, one old run and one new run.
"""

from dataclasses import dataclass

from amaranth.lib import data

from ....spec.beats import beats_per_line
from ....spec.blobs import EDGE_BITS, blob_fields
from ...config import CoreConfig
from ...layouts import per_lane
from ...lib.deep_ram import DeepRam
from ...lib.ram import Ram, WriteThroughRam

# The pipeline's schedule, in clocks after a step leaves the serialiser.
FLAGS_AT = WriteThroughRam.LATENCY  # The old run's flags have been read.
ACTION_AT = FLAGS_AT + Ram.LATENCY  # The merge stack has been read.
FETCHED_AT = FLAGS_AT + DeepRam.LATENCY  # The component to merge with has been read.
MERGED_AT = FETCHED_AT + 1  # It has been merged, and is written back.

ENDS = data.StructLayout({"old_run": 1, "new_run": 1, "segment": 1})
"""What has its last pixel in a cell."""

OUTLINE = data.StructLayout({"left": EDGE_BITS, "right": EDGE_BITS})
"""The evidence at the start and at the end of a new run, or zero away from them."""

CELL = data.StructLayout({"new": 2, "ends": ENDS, "outline": OUTLINE})

_PLACE = {"line_end": 1, "last": 1}  # `last` closes the blank line that follows the frame.


@dataclass(frozen=True)
class Shapes:
    """The layouts that depend on the lanes and the largest frame."""

    config: CoreConfig
    max_height: int

    @property
    def lanes(self) -> int:
        """Single pixels are paired, which leaves the scan spare clocks at each line's end."""
        return max(self.config.lanes, 2)

    @property
    def columns(self) -> int:
        return beats_per_line(self.config.max_width, self.lanes)

    @property
    def cells_per_beat(self) -> int:
        return self.lanes // 2

    @property
    def cells(self) -> int:
        return self.columns * self.cells_per_beat

    @property
    def deepest_nesting(self) -> int:
        """A component needs two runs to enclose another."""
        return self.cells // 2

    @property
    def row_pair(self) -> data.StructLayout:
        """A beat with the one above it."""
        return data.StructLayout(
            {
                "new": self.lanes,
                "old": self.lanes,
                "evidence": per_lane(EDGE_BITS, self.lanes),
                "column": range(self.columns),
                **_PLACE,
            }
        )

    @property
    def cell_beat(self) -> data.StructLayout:
        """A beat as cells. `cuts` marks each cell at which a step must end."""
        return data.StructLayout(
            {
                "cells": data.ArrayLayout(CELL, self.cells_per_beat),
                "cuts": self.cells_per_beat,
                "column": range(self.columns),
                **_PLACE,
            }
        )

    @property
    def step(self) -> data.StructLayout:
        """One clock's work: a beat's cells up to `cell`, whose `new` lanes are all of one run.

        On an idle clock everything but `cell` is zero.
        """
        return data.StructLayout(
            {
                "valid": 1,
                "cell": range(self.cells),
                "new": self.lanes,
                "ends": ENDS,
                "outline": OUTLINE,
                **_PLACE,
            }
        )

    @property
    def features(self) -> data.StructLayout:
        """A blob so far. Its last line is known from when it ends."""
        fields = blob_fields(self.config.max_width, self.max_height)
        return data.StructLayout({name: bits for name, bits in fields.items() if name != "y1"})

    @property
    def members(self) -> data.StructLayout:
        """A component's new runs so far, each by the cell that it ends in."""
        cell = range(self.cells)
        return data.StructLayout({"exist": 1, "first": cell, "last": cell, "last_led": 1})

    @property
    def component(self) -> data.StructLayout:
        return data.StructLayout({"features": self.features, "members": self.members})
