"""Binning: from the input's pixels to the model's grid."""

from typing import Any

from amaranth.hdl import Cat, Module, Mux, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import ceil_log2, exact_log2

from .. import layouts
from ..config import CoreConfig
from ..lib.block_fifo import BlockFifo
from ..lib.component import Component
from ..lib.pipeline import Pipeline
from ..lib.ram import Ram
from ..lib.raster import raster_tag
from ..lib.stream import AlmostFullFifo, SkidBuffer
from ..lib.tap import tap
from ..lib.window import total


class Binner(Component):
    """Gives the rounded mean of each block of n x n pixels, and takes a beat on every clock.

    A *group* is the fewest whole beats that hold whole blocks. Each group is summed along its
    line, and added to the sums of the lines above, which wait in a RAM. The last line of a row of
    blocks gives the means. Columns and rows that fill no block are dropped.
    """

    def __init__(self, config: CoreConfig) -> None:
        self._config = config
        self._group_pixels = max(config.lanes, config.binning)
        self._group_shift = exact_log2(self._group_pixels // config.lanes)  # From beats to groups.
        beats = stream.Signature(layouts.framed_beat(config))
        super().__init__(
            {
                "i": In(beats),
                "o": Out(beats),  # With the same lanes.
                "geometry": In(layouts.geometry(config.grid)),  # Of the model's grid.
                "start": In(1),
                # Falls on `start`, and rises when the input's last beat has been taken.
                "done": Out(1),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        p = Pipeline(m)
        p.stage(valid=self.i.valid & self.i.ready, tag=self.i.p.tag, pixels=self.i.p.pixels)
        tap(m, "video_input", p.valid, pixels=p.pixels)
        with m.If(self.start | (p.valid & p.tag.last)):
            m.d.sync += self.done.eq(~self.start)
        self._gather(m, p)
        self._sum_down(m, p, self._sum_across(m, p))
        beat = Signal(self.o.payload.shape())
        valid = self._pack(m, p, beat)

        if self._config.queues_binned_line:
            line = self._config.beats_per_line(self._config.grid.max_width)
            fifo = BlockFifo(beat.shape(), depth=line, latency=p.clock + 1)
        else:
            fifo = AlmostFullFifo(beat.shape(), latency=p.clock + 1)
        m.submodules.fifo = fifo
        m.submodules.skid = skid = SkidBuffer(beat.shape())
        wiring.connect(m, fifo.o, skid.i)
        wiring.connect(m, skid.o, wiring.flipped(self.o))
        m.d.comb += [fifo.i.valid.eq(valid), fifo.i.payload.eq(beat), self.i.ready.eq(fifo.room)]
        return m

    def _gather(self, m: Module, p: Pipeline) -> None:
        """Collects a group's pixels. A line's last group may be cut short."""
        config, shift = self._config, self._group_shift
        column = Signal(ceil_log2(config.beats_per_line(config.max_width)))
        line = Signal(range(config.binning))  # Within the row of blocks.
        group: Any = Signal(
            layouts.per_lane(config.pixels.bits, self._group_pixels), reset_less=True
        )
        with m.If(p.valid):
            m.d.sync += column.eq(Mux(p.tag.line_end, 0, column + 1))
            m.d.sync += line.eq(Mux(p.tag.last, 0, line + p.tag.line_end))
            beat = p.pixels.as_value()
            m.d.sync += group.as_value().word_select(column[:shift], len(beat)).eq(beat)
        p.stage(
            group_valid=p.valid & (column[:shift].all() | p.tag.line_end),
            index=column[shift:],
            top=line == 0,
            bottom=line.all(),
            line_end=p.tag.line_end,
        )
        p.let(group=group)

    def _sum_across(self, m: Module, p: Pipeline) -> list[str]:
        """Sums each component of each block along the line. Gives the names of the sums."""
        fields, n = self._config.pixels.fields, self._config.binning
        pixels = [layouts.struct(fields)(pixel) for pixel in p.group]
        sums = {}
        for block, x in enumerate(range(0, len(pixels), n)):
            sums[f"luma_{block}"] = [pixel.luma for pixel in pixels[x : x + n]], 255
            if "chroma" in fields:
                # Cb for the model's even columns, Cr for the odd. A sample stands for two pixels.
                odd = p.index[0] if len(pixels) == n else block % 2
                pairs = (pixels[pair : pair + 2] for pair in range(x, x + n, 2))
                samples = [Mux(odd, cr.chroma, cb.chroma) << 1 for cb, cr in pairs]
                sums[f"chroma_{block}"] = samples, 2 * 255
        for name, (samples, most) in sums.items():
            p.let(exact_log2(len(samples)), **{name: total(m, samples, most)})
        return list(sums)

    def _sum_down(self, m: Module, p: Pipeline, names: list[str]) -> None:
        """Gives `means`. A line has at least four beats, so a sum is written before it is read."""
        config, n = self._config, self._config.binning
        fraction = 2 * exact_log2(n)
        sums = layouts.per_lane(8 + fraction, len(names))
        # The last 1 of the rounding is the bottom line's carry in. For n = 2 that saves the RAM a
        # bit, so that luma and chroma fit a block of 18.
        rounding = n * n // 2 - 1
        stored = layouts.per_lane(((n - 1) * n * 255 + rounding).bit_length(), len(names))
        groups = -(-config.max_width // self._group_pixels)
        m.submodules.ram = ram = Ram(width=stored.size, depth=groups)
        m.d.comb += ram.read_address.eq(p.index)
        p.let(Ram.LATENCY, above=stored(ram.read_data))
        p.wait_for("above", *names)
        added = (
            (Cat(1, Mux(p.top, rounding, above)) + Cat(p.bottom, p[name]))[1:][: 8 + fraction]
            for above, name in zip(p.above, names, strict=True)
        )
        p.stage(sums=sums(Cat(added)))
        m.d.comb += [
            ram.write.eq(p.group_valid),
            ram.write_address.eq(p.index),
            *(stored(ram.write_data)[n].eq(each) for n, each in enumerate(p.sums)),
        ]
        p.let(means=Cat(each[fraction:] for each in p.sums))

    def _pack(self, m: Module, p: Pipeline, beat: Any) -> Any:
        """Fills `beat` with the means of consecutive groups. Gives a strobe for each full beat."""
        pixels = Signal(len(beat.pixels.as_value()), reset_less=True)
        m.d.comb += beat.pixels.eq(pixels)
        place = p.index[: exact_log2(len(pixels) // len(p.means))]
        with m.If(p.group_valid):
            m.d.sync += pixels.word_select(place, len(p.means)).eq(p.means)
        p.stage(beat_valid=p.group_valid & p.bottom & (place.all() | p.line_end))

        left_over = Signal()  # The model's line has ended, and the input's has not.
        valid = p.beat_valid & ~left_over
        m.d.comb += beat.tag.eq(raster_tag(m, self.geometry, valid))
        goes_on = ~p.line_end
        with m.If(p.beat_valid):
            m.d.sync += left_over.eq((left_over | beat.tag.line_end) & goes_on)
        return valid
