"""The labeller between the pipeline, which cannot stall, and the CPU, which may be slow."""

from amaranth.hdl import Module, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import exact_log2

from ...spec.blobs import AREA_FLOOR, BLOB
from ...spec.frames import MAX_SIZE
from .. import layouts
from ..config import CoreConfig
from ..lib.component import Component
from ..lib.pipeline import Pipeline, flow, stage
from ..lib.stream import AlmostFullFifo
from .area_floor import AreaFloor
from .labeller import Labeller
from .labeller.row_buffer import mask_beat
from .queue import QUEUE_ACCESS, BlobQueue
from .scaler import BlobScaler

BLOB_FLOW = flow(layouts.struct(BLOB))


class BlobFinder(Component):
    """The labeller, with a FIFO before it and the CPU's queue after it.

    It works on the model's grid, and gives blobs in the input's pixels. `latency` is the number
    of beats that may still come after `room` falls.
    """

    room: Signal  # More beats may be started.
    done: Signal  # The frame's last blob is out.

    def __init__(self, config: CoreConfig, *, latency: int) -> None:
        self._config, self._latency = config, latency
        super().__init__(
            {
                "i": In(flow(mask_beat(config.lanes))),  # The mask, with edge evidence.
                # Every blob as it is found, those too that are not queued.
                "blobs": Out(BLOB_FLOW),
                "queue": In(QUEUE_ACCESS),  # The CPU's side of the queue.
                # The frame's size, settings, start and finish.
                "frame": In(layouts.frame_control(config)),
                **dict.fromkeys(("room", "done"), Out(1)),
                "next_area_floor": Out(AREA_FLOOR["area_floor"]),  # Valid with `done`.
            }
        )

    def elaborate(self, platform: object) -> Module:
        m, config, frame = Module(), self._config, self.frame
        m.submodules.labeller = labeller = Labeller(config.grid, MAX_SIZE.height // config.binning)
        m.submodules.area_floor = floor = AreaFloor()
        m.submodules.queue = queue = BlobQueue(config.max_width)
        self._feed(m, labeller)

        p = Pipeline(m, valid=labeller.o.valid, blob=labeller.o.p)
        p.let(1, wanted_valid=floor.reaches)
        if config.binning > 1:
            m.submodules.scaler = scaler = BlobScaler(config.binning)
            m.d.comb += scaler.i.eq(p.blob)
            p.let(BlobScaler.LATENCY, blob=scaler.o)
        p.wait_for("blob", "wanted_valid")

        block = config.binning**2
        min_area = stage(m, (frame.settings.min_area + block - 1) >> exact_log2(block))
        settled = stage(m, labeller.done, p.clock + AreaFloor.LATENCY, reset=True)
        wiring.connect(m, wiring.flipped(self.queue), queue.access)
        m.d.comb += [
            labeller.geometry.eq(frame.geometry),
            labeller.min_area.eq(min_area),
            labeller.start.eq(frame.start),
            floor.i.valid.eq(labeller.o.valid),
            floor.i.payload.eq(labeller.o.p.area),
            floor.start.eq(frame.start),
            floor.overflowed.eq(queue.overflowed),
            floor.min_area.eq(min_area),
            floor.floor.eq(frame.area_floor),
            queue.i.valid.eq(p.wanted_valid),
            queue.i.payload.eq(p.blob),
            queue.finish.eq(frame.finish),
            self.blobs.valid.eq(p.valid),
            self.blobs.payload.eq(p.blob),
            self.next_area_floor.eq(floor.next_floor),
            self.done.eq(labeller.done & settled),
        ]
        return m

    def _feed(self, m: Module, labeller: Labeller) -> None:
        if self._config.lanes == 1:  # It never stalls.
            m.d.comb += [
                labeller.i.valid.eq(self.i.valid),
                labeller.i.payload.eq(self.i.payload),
                self.room.eq(1),
            ]
            return
        m.submodules.fifo = fifo = AlmostFullFifo(self.i.payload.shape(), latency=self._latency)
        wiring.connect(m, wiring.flipped(self.i), fifo.i)
        wiring.connect(m, fifo.o, labeller.i)
        m.d.comb += self.room.eq(fifo.room)
