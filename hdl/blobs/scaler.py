"""Blobs from the model's grid to the input's pixels."""

from amaranth.hdl import Module
from amaranth.lib.wiring import In, Out
from amaranth.utils import exact_log2

from ...spec.blobs import BLOB
from .. import layouts
from ..lib.component import Component
from ..lib.pipeline import Pipeline


class BlobScaler(Component):
    """Gives the blob in which each pixel is a block of n x n."""

    LATENCY = 2

    def __init__(self, binning: int) -> None:
        self._binning = binning
        super().__init__({"i": In(layouts.struct(BLOB)), "o": Out(layouts.struct(BLOB))})

    def elaborate(self, platform: object) -> Module:
        m, n = Module(), self._binning
        shift = exact_log2(n)
        p = Pipeline(m, blob=self.i)
        # The offsets within a block sum to n * n * (n - 1) / 2, along either axis.
        p.stage(offsets=((p.blob.area << shift) - p.blob.area).as_unsigned() << 2 * shift - 1)
        p.stage(**{name: (p.blob[name] << 3 * shift) + p.offsets for name in ("sum_x", "sum_y")})
        out = self.o
        m.d.comb += [
            *(out[name].eq(p.blob[name] << shift) for name in ("x0", "y0", "edges")),
            *(out[name].eq(p.blob[name] << shift | n - 1) for name in ("x1", "y1")),
            *(out[name].eq(p[name]) for name in ("sum_x", "sum_y")),
            out.area.eq(p.blob.area << 2 * shift),
        ]
        return m
