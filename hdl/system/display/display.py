"""The display's blocks, wired together across their two clock domains."""

from typing import Any

from amaranth.hdl import DomainRenamer, Module
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ....spec.site import draw_site
from ....spec.tracks import Box
from ... import layouts
from ...blobs.finder import BLOB_FLOW
from ...lib.cdc import synchronised
from ...lib.component import Component
from ...lib.pipeline import stage
from ..config import SystemConfig
from ..pins import VGA_PINS
from .boxes import BOX_FLOW, Boxes
from .frame_store import STORE_HOSTS, TAP, FrameStore
from .painter import Painter
from .timing import Timing
from .zones import ZoneOverlay

SHOWN_BLOBS, SHOWN_ALARMS = 16, 8


class Display(Component):
    """A VGA controller that shows the newest whole frame, tinted, with zones, boxes and alarms.

    Frames of another size, from a PC or a CPU, are drawn from the view's top left corner.
    """

    def __init__(self, config: SystemConfig) -> None:
        self._config = config
        super().__init__(
            {
                "tap": In(TAP),
                "size": In(layouts.SIZE),  # Of the core's frames.
                "blobs": In(BLOB_FLOW),
                "finished": In(1),  # A pulse after each frame's last result and last blob.
                "alarms": In(BOX_FLOW),
                "alarms_finished": In(1),  # A pulse that puts those on show.
                "shows_classes": In(1),  # In place of the picture.
                "memory": Out(config.store.port).array(STORE_HOSTS),
                "starved": Out(1),  # The memory has been too late for a line, since reset.
                "pins": Out(VGA_PINS),  # In domain `video`.
            }
        )

    def elaborate(self, platform: object) -> Module:
        m, core, view = Module(), self._config.core, self._config.store.view
        timing, painter = Timing(view), Painter(view)
        zones = ZoneOverlay(draw_site(core.parameters, core.size), view)
        for name, block in (("timing", timing), ("zones", zones), ("painter", painter)):
            m.submodules[name] = DomainRenamer("video")(block)
        m.submodules.store = store = FrameStore(self._config.store)
        m.submodules.blob_boxes = blobs = Boxes(view, SHOWN_BLOBS)
        m.submodules.alarm_boxes = alarms = Boxes(view, SHOWN_ALARMS)

        scan, reader = timing.scan, store.reader
        wiring.connect(m, scan, reader.scan, zones.scan, blobs.scan, alarms.scan, painter.scan)
        wiring.connect(m, wiring.flipped(self.tap), store.tap)
        wiring.connect(m, wiring.flipped(self.alarms), alarms.i)
        wiring.connect(m, painter.pins, wiring.flipped(self.pins))
        for inner, outer in zip(store.memory, self.memory, strict=True):
            wiring.connect(m, inner, wiring.flipped(outer))
        vsync = synchronised(m, scan.vsync)
        finished = stage(m, self.finished, store.LATENCY, reset=True)
        m.d.comb += [
            *(each.vsync.eq(vsync) for each in (store, blobs, alarms)),
            store.width.eq(self.size.width),
            store.finished.eq(finished),
            blobs.finished.eq(finished),
            blobs.i.valid.eq(self.blobs.valid),
            *(blobs.i.p[name].eq(self.blobs.p[name]) for name in Box._fields),
            alarms.finished.eq(self.alarms_finished),
            painter.covered.eq(self._covered(m, scan, reader.filled)),
            painter.shows_classes.eq(synchronised(m, self.shows_classes, "video")),
            painter.pixels.eq(reader.pixels),
            painter.classes.eq(reader.classes),
            painter.zone.eq(zones.outline),
            painter.on_box.eq(blobs.outline),
            painter.on_alarm.eq(alarms.outline),
            painter.in_alarm.eq(alarms.inside),
            self.starved.eq(synchronised(m, reader.starved)),
        ]
        return m

    def _covered(self, m: Module, scan: Any, filled: Any) -> Any:
        """The rest of the store is stale. A change of size may spoil a pixel as it crosses."""
        shrink = self._config.store.view.shrink
        width, height = (synchronised(m, n, "video") for n in (self.size.width, self.size.height))
        within = (scan.column << shrink < width) & (scan.row << shrink < height)
        return synchronised(m, filled, "video") & within
