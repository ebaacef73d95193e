"""Makes whole frames of whatever arrives."""

from amaranth.hdl import Const, Module, Mux, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from .. import layouts
from ..config import CoreConfig
from ..lib.component import Component
from ..lib.raster import raster_tag
from ..lib.stream import SkidBuffer, WideSkidBuffer


class Framer(Component):
    """Makes each frame exactly the set size, by padding it with blank pixels or cutting it."""

    def __init__(self, config: CoreConfig) -> None:
        self._config = config
        super().__init__(
            {
                # Pixels, as they come.
                "i": In(stream.Signature(layouts.pixel_beat(config.lanes, config.pixels))),
                # Whole frames, each beat tagged with its place.
                "o": Out(stream.Signature(layouts.framed_beat(config))),
                "geometry": In(layouts.geometry(config)),
                "waiting": Out(1),  # A frame's first beat waits for a pulse on `admit` or `refuse`.
                "admit": In(1),
                "refuse": In(1),
                "abort": In(1),  # Pad the frame under way, without waiting for its pixels.
                # A pulse for each frame dropped, on `refuse` or because it has no start.
                "refused": Out(1),
                # It was padded or cut. Valid from its last beat until the next `admit`.
                "damaged": Out(1),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m, config = Module(), self._config
        skid = WideSkidBuffer if config.lanes > 2 else SkidBuffer  # The plain one is smaller.
        m.submodules.skid_in = skid_in = skid(self.i.payload.shape())
        m.submodules.skid_out = skid_out = skid(self.o.payload.shape())
        wiring.connect(m, wiring.flipped(self.i), skid_in.i)
        wiring.connect(m, skid_out.o, wiring.flipped(self.o))
        beat, out = skid_in.o, skid_out.i

        # The two sides end a frame at different times if it is short or long. Beats that are taken
        # but not copied are dropped.
        taking = Signal()
        copying = Signal()
        padding = Signal()
        # An admitted frame's `first` is erased, so a `first` here always means the next frame.
        marked = beat.p.first
        copies = copying & beat.valid & ~marked
        blank = Const(config.colours.blank(config.pixels), config.pixels.bits)
        tag = raster_tag(m, self.geometry, step=out.valid & out.ready)
        if config.line_ends:  # A misplaced one spoils the frame, which then lasts until a `first`.
            wrong = beat.p.last != tag.line_end
            stops, ends = wrong, copying & tag.last & beat.p.last
        else:
            wrong = beat.p.last != tag.last
            stops = ends = beat.p.last
        m.d.comb += [
            skid_in.erase.first.eq(self.admit | self.refuse),
            beat.ready.eq(taking & ~marked & out.ready),
            out.valid.eq(copies | padding),
            out.p.tag.eq(tag),
            out.p.pixels.eq(Mux(padding, blank.replicate(config.lanes), beat.p.pixels)),
        ]

        between = ~taking & ~padding & beat.valid
        stray = between & ~marked
        m.d.sync += [
            self.waiting.eq(between & marked & ~self.admit & ~self.refuse),
            self.refused.eq(stray | self.refuse),
        ]
        with m.If(beat.valid & (marked | (ends & out.ready))):
            m.d.sync += taking.eq(0)
        with m.If(padding & out.ready & tag.last):
            m.d.sync += padding.eq(0)

        with m.If(copies & out.ready & (tag.last | stops)):
            m.d.sync += [
                copying.eq(0),
                padding.eq(~tag.last),
                self.damaged.eq(wrong),
            ]
        with m.Elif(copying & ((beat.valid & marked) | self.abort)):
            m.d.sync += [copying.eq(0), padding.eq(1), self.damaged.eq(1)]

        with m.If(self.admit):
            m.d.sync += [copying.eq(1), self.damaged.eq(0)]
        with m.If(self.admit | self.refuse | stray):
            m.d.sync += taking.eq(1)
        return m
