"""The single-pass labeller."""

from typing import Any

from amaranth.hdl import Module, Mux, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from ....spec.blobs import BLOB
from ....spec.frames import MAX_SIZE
from ... import layouts
from ...config import CoreConfig
from ...lib.component import Component
from ...lib.pipeline import flow, stage
from ...lib.stream import AlmostFullFifo
from .component_ram import ComponentRam
from .features import RunFeatures, nothing, union
from .layouts import ACTION_AT, MERGED_AT, Shapes
from .merge_stack import MergeStack
from .row_buffer import RowBuffer, mask_beat
from .run_detector import RunDetector
from .run_flags import RunFlags
from .serialiser import Serialiser

_BLOB_AT = MERGED_AT + 2  # A register after the merge, and one for the test of the area.


class Labeller(Component):
    """Single-pass connected-component labeller: gives a frame's 8-connected blobs.

    With one lane `i.ready` never falls during a frame. With more, it does when lines need more
    steps than they have beats.
    """

    def __init__(self, config: CoreConfig, max_height: int = MAX_SIZE.height) -> None:
        self._shapes = Shapes(config, max_height)
        super().__init__(
            {
                "i": In(stream.Signature(mask_beat(config.lanes))),  # The mask, with edge evidence.
                # Blobs, in raster order of their last pixels.
                "o": Out(flow(layouts.struct(BLOB))),
                # The frame's size, steady from `start` to `done`.
                "geometry": In(layouts.geometry(config)),
                "min_area": In(BLOB["area"]),  # Smaller blobs are dropped. It is steady too.
                "start": In(1),  # A pulse before each frame, which must wait for `done`.
                # Falls the clock after `start`, and rises once the last blob is out.
                "done": Out(1, init=1),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        step = self._scan(m)
        self._emit(m, step, *self._merge(m, step))
        return m

    def _scan(self, m: Module) -> Any:
        """From beats to steps. Nothing after this can stall."""
        shapes = self._shapes
        m.submodules.rows = rows = RowBuffer(shapes)
        m.submodules.runs = runs = RunDetector(shapes)
        m.submodules.fifo = fifo = AlmostFullFifo(
            shapes.cell_beat, latency=RowBuffer.LATENCY + runs.latency
        )
        m.submodules.serialiser = serialiser = Serialiser(shapes, line_gap=RunFlags.SETTLED - 1)
        wiring.connect(m, wiring.flipped(self.i), rows.i)
        wiring.connect(m, rows.o, runs.i)
        wiring.connect(m, runs.o, fifo.i)
        wiring.connect(m, fifo.o, serialiser.i)
        m.d.comb += [rows.geometry.eq(self.geometry), rows.room.eq(fifo.room)]
        return serialiser.step

    def _merge(self, m: Module, step: Any) -> tuple[Any, Any]:
        """At `MERGED_AT`: a pulse for a component that has ended, and its features."""
        shapes = self._shapes
        m.submodules.flags = flags = RunFlags(shapes)
        m.submodules.stack = stack = MergeStack(shapes)
        m.submodules.components = components = ComponentRam(shapes)
        m.submodules.run_features = run_features = RunFeatures(shapes)

        arriving = stage(m, union(components.fetched.features, run_features.features))
        none = nothing(shapes.features)
        so_far = Signal(shapes.features, init=none, reset_less=True)
        merged = components.merged.features
        m.d.sync += so_far.eq(Mux(components.fresh, none, merged))

        closes = stage(m, stack.action.close, MERGED_AT - ACTION_AT, reset=True)
        m.d.comb += [part.step.eq(step) for part in (flags, stack, components, run_features)]
        m.d.comb += [
            stack.first.eq(flags.first),
            stack.last.eq(flags.last),
            components.first.eq(flags.first),
            components.pushes.eq(stack.pushes),
            components.pops.eq(stack.pops),
            components.action.eq(stack.action),
            components.clear.eq(stage(m, self.start, _BLOB_AT, reset=True)),
            merged.eq(union(so_far, arriving)),
            components.merged.members.eq(flags.members),
            flags.parked.eq(components.fetched.members),
            flags.fresh.eq(components.fresh),
            flags.closes.eq(closes),
        ]
        return closes & ~flags.members.exist, merged

    def _emit(self, m: Module, step: Any, complete: Any, features: Any) -> None:
        complete, features = stage(m, complete, reset=True), stage(m, features)
        blob = stage(m, features, name="blob")
        m.d.sync += self.o.valid.eq(complete & (features.area >= self.min_area))
        m.d.comb += [self.o.p[name].eq(blob[name]) for name, _ in blob.shape() if name != "edges"]
        m.d.comb += self.o.p.edges.eq(blob.edges.as_signed())

        line_end = stage(m, step.line_end, _BLOB_AT, reset=True)
        last = stage(m, step.last, _BLOB_AT, reset=True)
        old_line = Signal(BLOB["y1"], init=(1 << BLOB["y1"]) - 1)
        m.d.comb += self.o.p.y1.eq(old_line)
        with m.If(line_end):
            m.d.sync += old_line.eq(Mux(last, old_line.init, old_line + 1))
        m.d.sync += self.done.eq(last | self.done & ~self.start)
