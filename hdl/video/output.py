"""The end of the pipeline: the output FIFO."""

from amaranth.hdl import Module, Mux, Signal
from amaranth.lib import data, stream
from amaranth.lib.wiring import In, Out

from .. import layouts
from ..config import CoreConfig
from ..control.statistics import shown_beat
from ..lib.component import Component
from ..lib.pipeline import flow, stage
from ..lib.stream import AlmostFullFifo


class OutputStage(Component):
    """Queues the classes for the core's output, which may stall.

    `latency` is the beats that may still come after `room` falls.
    """

    def __init__(self, config: CoreConfig, *, latency: int) -> None:
        self._lanes, self._latency = config.lanes, latency
        super().__init__(
            {
                "i": In(flow(layouts.class_beat(config.lanes))),
                "o": Out(stream.Signature(layouts.result_beat(config.lanes))),
                "room": Out(1),
                "frame": In(layouts.frame_control(config)),
                # Falls at the frame's start, and rises when its last beat has been taken.
                "done": Out(1),
                # Each beat a clock after it enters the FIFO.
                "shown": Out(shown_beat(config.lanes)),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        # `first` and `damaged` are worked out after the FIFO, which is then narrower.
        queued = {"classes": layouts.per_lane(2, self._lanes), "line_end": 1, "last": 1}
        m.submodules.fifo = fifo = AlmostFullFifo(data.StructLayout(queued), latency=self._latency)
        tag = self.i.p.tag
        live = layouts.live_lanes(tag, self.frame.input_geometry)
        m.d.comb += [
            fifo.i.valid.eq(self.i.valid),
            fifo.i.p.classes.eq(self.i.p.classes),
            fifo.i.p.line_end.eq(tag.line_end),
            fifo.i.p.last.eq(tag.last),
            self.room.eq(fifo.room),
            self.shown.classes.eq(stage(m, self.i.p.classes)),
            self.shown.live.eq(stage(m, Mux(self.i.valid, live, 0))),
        ]

        first = Signal(init=1)
        taken = self.o.valid & self.o.ready
        with m.If(taken):
            m.d.sync += first.eq(self.o.p.last)
        m.d.comb += [
            self.o.valid.eq(fifo.o.valid),
            fifo.o.ready.eq(self.o.ready),
            *(self.o.p[name].eq(fifo.o.p[name]) for name in queued),
            self.o.p.first.eq(first),
            self.o.p.damaged.eq(fifo.o.p.last & self.frame.damaged),
        ]
        with m.If(self.frame.start | stage(m, taken & self.o.p.last, reset=True)):
            m.d.sync += self.done.eq(~self.frame.start)
        return m
