"""The colour of each pixel on the screen."""

from typing import Any

from amaranth.hdl import Array, Cat, Const, Module, Mux, Signal
from amaranth.lib.wiring import In, Out

from ....spec.colours import MATRICES
from ....spec.frames import CLASS_GREYS
from ....spec.pixels import NEUTRAL, YCBCR422
from ... import layouts
from ...lib.component import Component
from ...lib.pipeline import Pipeline
from ...video.tint import tinted
from ..pins import VGA_PINS
from .boxes import Boxes
from .row_reader import PAIR, RowReader
from .timing import scan_signature
from .view import View
from .zones import Outline, ZoneOverlay

# Red, green and blue.
BORDER_COLOUR, BOX_COLOUR, ALARM_COLOUR = (0, 0, 96), (0, 255, 0), (255, 0, 0)
ZONE_COLOURS = {Outline.WATCHED: (64, 104, 255), Outline.IGNORED: (192, 40, 232)}
ALARM_TINT = (96, 224)
"""The Cb and Cr of all that is in an alarm's box."""

_FRACTION = 8


class Painter(Component):
    """Tints the picture, turns it into RGB, and lays the overlays on it.

    Each input comes as long after `scan` as the block that makes it takes.
    """

    def __init__(self, view: View) -> None:
        super().__init__(
            {
                "scan": In(scan_signature(view)),
                "covered": In(1),  # With `scan`: a frame covers that pixel of the view.
                "shows_classes": In(1),  # In greys, and not the picture.
                **{name: In(shape) for name, shape in PAIR.items()},
                **dict.fromkeys(("on_box", "on_alarm", "in_alarm"), In(1)),
                "zone": In(Outline),
                "pins": Out(VGA_PINS),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m, scan, pins = Module(), self.scan, self.pins
        p = Pipeline(m, hsync=scan.hsync, vsync=scan.vsync, visible=scan.visible)
        p.let(framed=scan.framed & self.covered, odd=scan.column[0])
        p.let(RowReader.LATENCY, pixels=self.pixels, classes=self.classes)
        p.let(Boxes.LATENCY, on_box=self.on_box, on_alarm=self.on_alarm, in_alarm=self.in_alarm)
        p.let(ZoneOverlay.LATENCY, zone=self.zone)
        p.wait_for("pixels")
        p.stage(**self._choose_colour(p))
        p.wait_for("in_alarm")
        cb, cr = (
            Mux(p.in_alarm, red, p[n]) for red, n in zip(ALARM_TINT, ("cb", "cr"), strict=True)
        )
        p.stage(blue=(cb - NEUTRAL)[:8].as_signed(), red=(cr - NEUTRAL)[:8].as_signed())
        rgb = _to_rgb(p)

        colour = Signal(layouts.per_lane(8, 3))
        layers = [  # From the bottom up.
            *((p.zone == kind, each) for kind, each in ZONE_COLOURS.items()),
            (p.on_box, BOX_COLOUR),
            (p.on_alarm, ALARM_COLOUR),
            (~p.framed, BORDER_COLOUR),
            (~p.visible, (0, 0, 0)),
        ]
        m.d.comb += colour.eq(rgb)
        for covers, paint in layers:
            with m.If(covers):
                m.d.comb += colour.eq(colour.shape().const(paint))
        m.d.sync += [
            Cat(pins.r, pins.g, pins.b).eq(colour),
            pins.hsync_n.eq(~p.hsync),
            pins.vsync_n.eq(~p.vsync),
            pins.blank_n.eq(p.visible),
        ]
        return m

    def _choose_colour(self, p: Pipeline) -> dict[str, Any]:
        """Of one pixel of the pair. Each is tinted by its own class, in both Cb and Cr."""
        class_, pixel = p.classes[p.odd], layouts.struct(YCBCR422.fields)
        cb, cr = (pixel(tinted(each, class_, odd)).chroma for odd, each in enumerate(p.pixels))
        grey = Array(Const(level, 8) for level in CLASS_GREYS.tolist())[class_]
        return {
            "luma": Mux(self.shows_classes, grey, pixel(p.pixels[p.odd]).luma),
            "cb": Mux(self.shows_classes, NEUTRAL, cb),
            "cr": Mux(self.shows_classes, NEUTRAL, cr),
        }


def _to_rgb(p: Pipeline) -> Any:
    """From `luma` and the signed differences `blue` and `red`, in the full range of BT.601."""
    red, blue = MATRICES["bt601"]
    green = 1 - red - blue
    factors = {
        "r": (0, 2 - 2 * red),
        "g": (-blue * (2 - 2 * blue) / green, -red * (2 - 2 * red) / green),
        "b": (2 - 2 * blue, 0),
    }

    def level(*row: float) -> Any:
        of_blue, of_red = (round(factor * (1 << _FRACTION)) for factor in row)
        total = (
            Cat(Const(1 << _FRACTION - 1, _FRACTION), p.luma) + p.blue * of_blue + p.red * of_red
        )
        return total[_FRACTION : _FRACTION + 10]  # From -256 to 511, in two's complement.

    p.stage(**{name: level(*row) for name, row in factors.items()})
    return Cat(Mux(p[name][9], 0, Mux(p[name][8], 255, p[name][:8])) for name in factors)
