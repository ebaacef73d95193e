"""From the model's grid back to the input's pixels."""

from amaranth.hdl import Cat, Module, Mux, Signal
from amaranth.lib.wiring import In, Out
from amaranth.utils import ceil_log2, exact_log2

from .. import layouts
from ..config import CoreConfig
from ..lib.component import Component
from ..lib.pipeline import Pipeline, flow, less, stage
from ..lib.ram import Ram
from ..lib.raster import raster_tag

_LEVEL_CLOCKS = 2  # From a pointer of the ring buffer to the flags that follow from it.


class Upscaler(Component):
    """Repeats each class n times across and down. What fills no block comes out as background.

    A ring buffer holds two of the model's lines, so that one comes in while the other goes out.
    `latency` is the beats that may still come after `room` falls.
    """

    LATENCY = Ram.LATENCY + 3  # The beats that may still go out after `output_room` falls.

    input_done: Signal  # The last lines wait for this, as only then is the frame known to be whole.

    def __init__(self, config: CoreConfig, *, latency: int) -> None:
        self._config = config
        two_lines = 2 * config.beats_per_line(config.grid.max_width)
        in_flight = latency + _LEVEL_CLOCKS + 1
        self._depth = 1 << ceil_log2(two_lines + in_flight)
        self._limit = self._depth - in_flight
        beats = flow(layouts.class_beat(config.lanes))
        super().__init__(
            {
                "i": In(beats),  # Lanes past the end of a line must be background.
                "o": Out(beats),
                "room": Out(1),
                **dict.fromkeys(("output_room", "input_done"), In(1)),
                "frame": In(layouts.frame_control(config)),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        lanes, n = self._config.lanes, self._config.binning
        m.submodules.ram = ram = Ram(width=2 * lanes, depth=self._depth)
        last_column = stage(m, self.frame.geometry.last_column)
        tail = Signal(range(self._depth))
        head = Signal(range(self._depth))  # The start of the line that is going out.
        level = stage(m, (tail - head)[: len(tail)], reset=True)
        has_line = stage(m, less(last_column, level), reset=True)
        m.d.sync += self.room.eq(less(level, self._limit))
        m.d.comb += [
            ram.write.eq(self.i.valid),
            ram.write_address.eq(tail),
            ram.write_data.eq(self.i.p.classes),
        ]
        with m.If(self.i.valid):
            m.d.sync += tail.eq(tail + 1)

        # Between two lines of the output it rests, until `has_line` is up to date.
        sending = Signal()
        resting = Signal()
        blank = Signal()  # The line is below the last row of blocks.
        all_stored = Signal()  # The model's last line has come in.
        step = sending & stage(m, self.output_room, reset=True)
        tag = raster_tag(m, self.frame.input_geometry, step)
        column = Signal(len(self.frame.input_geometry.last_column))
        repeat = Signal(range(n))
        line_sent = stage(m, step & tag.line_end, reset=True)
        with m.If(stage(m, self.i.valid & self.i.p.tag.last, _LEVEL_CLOCKS, reset=True)):
            m.d.sync += all_stored.eq(1)
        with m.If(~sending & ~resting & Mux(all_stored, self.input_done, has_line)):
            m.d.sync += [sending.eq(1), blank.eq(~has_line), column.eq(0)]
        with m.If(step):
            m.d.sync += column.eq(column + 1)
        with m.If(step & tag.line_end):
            m.d.sync += [sending.eq(0), resting.eq(1)]
        with m.If(step & tag.last):
            m.d.sync += all_stored.eq(0)
        with m.If(line_sent):
            m.d.sync += repeat.eq(repeat + 1)
            with m.If(repeat.all()):
                m.d.sync += head.eq(head + last_column + 1)
        with m.If(stage(m, line_sent, _LEVEL_CLOCKS, reset=True)):
            m.d.sync += resting.eq(0)
        with m.If(self.frame.start):
            m.d.sync += repeat.eq(0)

        part, source = column[: exact_log2(n)], column[exact_log2(n) :]
        p = Pipeline(m, valid=step, tag=tag, part=part)
        p.stage(address=(head + source)[: len(head)], outside=blank | less(last_column, source))
        m.d.comb += ram.read_address.eq(p.address)
        p.let(Ram.LATENCY, stored=layouts.per_lane(2, lanes)(ram.read_data))
        p.wait_for("stored")
        repeated = Cat(class_.replicate(n) for class_ in p.stored)
        p.stage(classes=Mux(p.outside, 0, repeated.word_select(p.part, 2 * lanes)))
        m.d.comb += [
            self.o.valid.eq(p.valid),
            self.o.p.tag.eq(p.tag),
            self.o.p.classes.eq(p.classes),
        ]
        return m
