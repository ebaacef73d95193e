"""Gives each pixel its part of its word, and its cell's colour in the picture."""

from typing import Any

from amaranth.hdl import Array, Cat, Module, Mux, Signal, Value
from amaranth.lib import data

from ....spec.pixels import NEUTRAL
from ....spec.zones import ZONE
from ... import layouts
from ...config import CoreConfig
from ...lib.pipeline import Pipeline, flow, stage
from ...lib.raster import beat_index
from ...lib.window import Lagging, Neighbours, beats, forward
from .layouts import OWN, Layouts, fields_of


class Unpacker(Lagging):
    """In colour, a cell that spans several beats has to wait for the last of them."""

    def __init__(self, config: CoreConfig, constants: Any) -> None:
        self._shapes = shapes = Layouts(config)
        i, o = flow(layouts.model_input(config)), beats(shapes.pixel, config.lanes)
        super().__init__(config, i, o)
        self._m = m = Module()
        pixels = self._split_words(m, constants)
        if not shapes.in_colour:
            forward(m, self.i, self.o, pixels, 1)
            self.latency = 1
            return
        ahead = max(shapes.cell - config.lanes, 0)
        marked = data.StructLayout({"pixel": shapes.pixel, "line_end": 1})
        self.adopt(m, cell=(cell := Neighbours(config, marked, left=1, right=ahead)))
        line_end = stage(m, self.i.p.tag.line_end)
        forward(m, self.i, cell.i, [Cat(pixel, line_end) for pixel in pixels], 1)
        self.latency = 1 + cell.latency + self._add_colours(m, cell)

    def elaborate(self, platform: object) -> Module:
        return self._m

    def _split_words(self, m: Module, constants: Any) -> list[Any]:
        """A clock later. Lanes past the end of a line have neutral chroma."""
        shapes, beat, pixels = self._shapes, self.i.p, []
        index = beat_index(m, self.i.valid, beat.tag.line_end, shapes.beats_per_cell, "word_part")
        live = layouts.live_lanes(beat.tag, self.geometry)
        for lane in range(shapes.lanes):
            word: Any = shapes.word(beat.words[lane // shapes.cell][: shapes.word.size])
            places = range(lane % shapes.cell, shapes.cell, shapes.lanes)
            own = OWN(Value.cast(Array(word.own[place].as_value() for place in places)[index]))
            stored = {**fields_of(own), **{name: word[name] for name in shapes.shared}}
            given = fields_of(layouts.struct(self.config.pixels.fields)(beat.pixels[lane]))
            if shapes.in_colour:
                given["chroma"] = Mux(live[lane], given["chroma"], NEUTRAL)
            given |= fields_of(layouts.struct(ZONE)(beat.zone))
            pixel: Any = Signal(shapes.pixel, name=f"unpacked_{lane}", reset_less=True)
            m.d.sync += [pixel[name].eq(Mux(constants.seeds, 0, v)) for name, v in stored.items()]
            m.d.sync += [pixel[name].eq(value) for name, value in given.items()]
            pixels.append(pixel)
        return pixels

    def _add_colours(self, m: Module, cell: Neighbours) -> int:
        """Drives the output, and returns the clocks that it takes."""
        shapes, lanes, beat = self._shapes, self._shapes.lanes, cell.o.p
        index = beat_index(m, cell.o.valid, beat.tag.line_end, shapes.beats_per_cell, "cell_part")
        previous, *strip = beat.cells
        samples = [  # Later beats may be another line's.
            Mux(Cat(e.line_end for e in strip[: n - n % lanes]).any(), NEUTRAL, each.pixel.chroma)
            for n, each in enumerate(strip)
        ]
        p = Pipeline(m, valid=cell.o.valid, cell_start=index == 0)

        if lanes == 1:
            cb = Mux(index[0], previous.pixel.chroma, samples[0])
            pairs = [(cb, Mux(index[0], samples[0], samples[1]))]
        else:
            pairs = [(samples[lane & ~1], samples[lane | 1]) for lane in range(lanes)]
        p.stage(**{f"pair_{lane}": Cat(pair) for lane, pair in enumerate(pairs)})
        if shapes.cell > 2:
            cb, cr = (self._average(m, p, samples[n::2], f"c{'br'[n]}") for n in range(2))
            p.let(cell_colour=Cat(cb, cr))

        pixels = []
        for lane in range(lanes):
            pixel: Any = Signal(shapes.pixel, name=f"coloured_{lane}")
            pair = p[f"pair_{lane}"]
            m.d.comb += pixel.eq(stage(m, strip[lane].pixel, p.clock, name=f"pixel_{lane}"))
            m.d.comb += Cat(pixel.cell_cb, pixel.cell_cr).eq(
                p.cell_colour if shapes.cell > 2 else pair
            )
            if shapes.cell > 2:
                m.d.comb += Cat(pixel.pair_cb, pixel.pair_cr).eq(pair)
            pixels.append(pixel)
        forward(m, cell.o, self.o, pixels, p.clock)
        return p.clock

    def _average(self, m: Module, p: Pipeline, samples: list[Any], name: str) -> Any:
        """Of a cell's four samples. It is worked out on the cell's first beat, and kept."""
        p.branch("valid")
        p.stage(**{f"{name}_{n}": sample for n, sample in enumerate(samples)})
        a, b, c, d = (p[f"{name}_{n}"] for n in range(len(samples)))
        # A one below each operand carries a one in. The two round the average.
        p.stage(**{f"{name}_left": (Cat(1, a) + Cat(1, b))[1:]})
        p.let(**{f"{name}_right": stage(m, (Cat(1, c) + Cat(1, d))[1:], name=f"{name}_right")})
        average = Signal(8, name=f"cell_{name}", reset_less=True)
        with m.If(p.valid & p.cell_start):
            m.d.sync += average.eq(p[f"{name}_left"] + p[f"{name}_right"] >> 2)
        p.stage()
        return average
