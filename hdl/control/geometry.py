"""Works out, from the size registers, how a frame lies in beats and in memory."""

from typing import Any

from amaranth.hdl import Cat, Module, Mux, Signal
from amaranth.lib import data
from amaranth.lib.wiring import In, Out
from amaranth.utils import ceil_log2, exact_log2

from ...spec.binning import smallest_frame
from ...spec.frames import MAX_SIZE
from ...spec.registers import GEOMETRY, PAGE_BYTES
from .. import layouts
from ..config import CoreConfig
from ..lib.component import Component
from ..lib.pipeline import stage

REQUEST = layouts.struct({register.name: register.fields["value"] for register in GEOMETRY})


def plan_layout(config: CoreConfig) -> data.StructLayout:
    return data.StructLayout(
        {
            "geometry": layouts.geometry(config.grid),
            "last_beat": range(config.most_word_beats),  # Beats of words in a frame, less 1.
            "base_page": range(config.memory_pages),
            "buffer_pages": range(config.memory_pages),
            "bad_size": 1,
            "bad_window": 1,
        }
    )


class FrameGeometry(Component):
    """Checks the size and window registers, and multiplies out the length of a frame."""

    def __init__(self, config: CoreConfig) -> None:
        self._config = config
        # It starts at -1, since a flip-flop returns to its initial value without logic.
        no_beats = (1 << ceil_log2(config.most_word_beats)) - 1
        super().__init__(
            {
                "request": In(REQUEST),  # The registers.
                # It changes only between `start` and `done`.
                "plan": Out(plan_layout(config), init={"last_beat": no_beats}),
                # Likewise. The geometry in `plan` is that of the model's grid.
                "input_geometry": Out(layouts.geometry(config)),
                "start": In(1),  # A pulse.
                "done": Out(1),  # A pulse, some 20 clocks later.
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        config, request, plan = self._config, self.request, self.plan
        geometry, least = plan.geometry, smallest_frame(config.binning)

        page_bits = ceil_log2(config.memory_pages + 1)
        base, pages = request.base_page[:page_bits], request.buffer_pages[:page_bits]
        huge = stage(m, Cat(request.base_page[page_bits:], request.buffer_pages[page_bits:]).any())
        outside = stage(m, stage(m, base + (pages << 1)) > config.memory_pages)
        illegal = [
            stage(m, (n < low) | (n > high), name="size_illegal")
            for n, low, high in (
                (request.width, least.width, config.max_width),
                (request.height, least.height, MAX_SIZE.height),
            )
        ]

        # By then the comparisons above have settled.
        self.capture = capture = stage(m, self.start, 2, reset=True)
        with m.If(capture):
            m.d.sync += [
                plan.base_page.eq(base),
                plan.buffer_pages.eq(pages),
                plan.bad_size.eq(Cat(illegal).any()),
                plan.bad_window.eq(huge | outside),
            ]
        self._measure(m, geometry, config.binning)
        if config.binning > 1:
            self._measure(m, self.input_geometry, 1)
        else:
            m.d.comb += self.input_geometry.eq(geometry)

        # A size changes seldom, so shift and add is fast enough: a bit of `rows` on each clock.
        self.places = places = Signal(len(geometry.rows))
        m.d.sync += places.eq(Cat(places[1:], capture))
        bit = stage(m, (geometry.rows & places).any())
        last_word = geometry.last_column[exact_log2(config.beats_per_word) :]
        addend = stage(m, Cat(bit, Mux(bit, last_word, 0)))  # With a carry in.
        adding = stage(m, places.any(), 2, reset=True)
        with m.If(capture):
            m.d.sync += plan.last_beat.eq(-1)
        with m.Elif(adding):
            m.d.sync += plan.last_beat.eq((Cat(1, 1, plan.last_beat) + addend)[1:])

        beats_per_page = PAGE_BYTES * 8 // config.beat_bits
        too_large = stage(m, plan.last_beat[exact_log2(beats_per_page) :] >= plan.buffer_pages)
        self.added = added = stage(m, places[0], 4, reset=True)
        m.d.sync += self.done.eq(added)
        with m.If(added & too_large):
            m.d.sync += plan.bad_size.eq(1)
        return m

    def _measure(self, m: Module, geometry: Any, block: int) -> None:
        """Captures the requested size, counted in whole blocks of that many pixels a side."""
        lanes, lane_bits = self._config.lanes, exact_log2(self._config.lanes)
        width, height = (n >> exact_log2(block) for n in (self.request.width, self.request.height))
        last_x = stage(m, (width - 1)[: len(geometry.last_column) + lane_bits])
        with m.If(self.capture):
            m.d.sync += [
                geometry.last_column.eq(last_x >> lane_bits),
                geometry.rows.eq(height),
                geometry.tail.eq(Cat(last_x[:lane_bits] >= n for n in range(lanes))),
            ]
