"""Edge evidence: whether an outline is in the picture or in the model."""

from collections.abc import Sequence
from typing import Any

from amaranth.hdl import Cat, Module, Mux, Signal
from amaranth.lib.wiring import In, Out

from ...spec.blobs import CHROMA_SPAN, EDGE_BITS, EDGE_MARGIN, EDGE_SPAN
from .. import layouts
from ..config import CoreConfig
from ..lib.component import Component
from ..lib.pipeline import flow, stage
from ..lib.window import total

_SPANS = {"luma": EDGE_SPAN, "chroma": CHROMA_SPAN}
_STEP_CLOCKS = 2


class EdgeEvidence(Component):
    """Edge detector: says whether the picture or the model has the stronger horizontal edge.

    It looks only backwards along a line, so it needs no flush.
    """

    def __init__(self, config: CoreConfig) -> None:
        self._config = config
        self.latency = _STEP_CLOCKS + len(config.pixels.fields) + 1
        super().__init__(
            {
                "i": In(flow(layouts.verdict(config))),  # The model's verdicts.
                # An `Edge` code for each lane, `latency` clocks later.
                "edges": Out(layouts.per_lane(EDGE_BITS, config.lanes)),
                # The lanes whose picture has a clear step in luma, likewise.
                "detailed": Out(config.lanes),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m, beat, lanes = Module(), self.i.p, self._config.lanes
        in_line = Signal(EDGE_SPAN)  # Which of the remembered pixels are of this line.
        reaches = Cat(in_line, *[1] * lanes)
        with m.If(self.i.valid):
            m.d.sync += in_line.eq(Mux(beat.tag.line_end, 0, reaches[lanes:]))
        counts = stage(m, reaches[:lanes], self.latency - 1)

        picture, model = self._steps(m, beat.pixels), self._steps(m, beat.backgrounds)
        for lane in range(lanes):
            lead = stage(m, total(m, picture[lane], 255) - total(m, model[lane], 255))
            edge = Cat(lead > EDGE_MARGIN, lead < -EDGE_MARGIN)
            sharp = stage(m, picture[lane][0] > EDGE_MARGIN, self.latency - _STEP_CLOCKS - 1)
            m.d.comb += [
                self.edges[lane].eq(stage(m, Mux(counts[lane], edge, 0))),
                self.detailed[lane].eq(stage(m, counts[lane] & sharp)),
            ]
        return m

    def _steps(self, m: Module, pixels: Any) -> list[tuple[Any, ...]]:
        """For each lane, the step in each component, luma first."""
        pixel = layouts.struct(self._config.pixels.fields)
        components = (
            self._distances(m, [pixel(each)[name] for each in pixels], _SPANS[name])
            for name, _ in pixel
        )
        return list(zip(*components, strict=True))

    def _distances(self, m: Module, levels: Sequence[Any], span: int) -> list[Any]:
        """How far each lane is from the pixel a span before it, `_STEP_CLOCKS` later."""
        earlier = [Signal(8, name=f"earlier_{n}", reset_less=True) for n in range(span)]
        line = [*earlier, *levels]
        with m.If(self.i.valid):
            m.d.sync += [level.eq(line[n + len(levels)]) for n, level in enumerate(earlier)]
        changes = [stage(m, level - line[lane]) for lane, level in enumerate(levels)]
        return [stage(m, abs(change)[:8], name="step") for change in changes]
