"""DVI 1.0: the VGA signals as three TMDS channels and a clock."""

from typing import Any

from amaranth.hdl import Array, Cat, Const, DomainRenamer, Module, Mux, Signal, signed
from amaranth.lib.wiring import In, Out

from ... import layouts
from ...lib.cdc import synchronised
from ...lib.component import Component
from ...lib.pipeline import Pipeline
from ..pins import VGA_PINS

_SYMBOL_BITS = 10
CLOCK_RATIO = _SYMBOL_BITS // 2
"""Of the `dvi` clock to the `video` clock. Two bits go out on each of its cycles."""

_CONTROL_SYMBOLS = (0b1101010100, 0b0010101011, 0b0101010100, 0b1010101011)
_CLOCK_SYMBOL = 0b0000011111


class TmdsEncoder(Component):
    """Codes a byte as ten bits with few transitions and, over time, as many ones as zeros."""

    def __init__(self) -> None:
        super().__init__(
            {
                "visible": In(1),  # Send `data`, and not `control`.
                "data": In(8),
                "control": In(2),
                "symbol": Out(_SYMBOL_BITS),  # Bit 0 is sent first.
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        p = Pipeline(m, visible=self.visible, data=self.data, control=self.control)
        ones: Any = sum(p.data)
        p.stage(xnor=(ones > 4) | ((ones == 4) & ~p.data[0]))
        p.stage(bits=Cat(p.data[: n + 1].xor() ^ (p.xnor & n % 2) for n in range(8)))
        p.stage(excess=(sum(p.bits) - Const(4))[:4].as_signed())  # Half of ones less zeros.

        disparity = Signal(signed(5))  # The same, of all that has been sent since the blanking.
        balanced = (disparity == 0) | (p.excess == 0)
        invert = Mux(balanced, p.xnor, disparity[-1] == p.excess[-1])
        of_flags = invert - p.xnor  # The last two bits are the inverse of `xnor`, and `invert`.
        data_symbol = Cat(p.bits ^ invert.replicate(8), ~p.xnor, invert)
        control_symbol = Array(Const(each, _SYMBOL_BITS) for each in _CONTROL_SYMBOLS)[p.control]
        m.d.sync += [
            self.symbol.eq(Mux(p.visible, data_symbol, control_symbol)),
            disparity.eq(
                Mux(p.visible, disparity + Mux(invert, -p.excess, p.excess) + of_flags, 0)
            ),
        ]
        return m


class Dvi(Component):
    """A DVI transmitter, for double data rate output registers.

    Domain `dvi` runs at exactly `CLOCK_RATIO` times `video`, in any phase, and needs no reset.
    """

    def __init__(self) -> None:
        super().__init__(
            {
                "vga": In(VGA_PINS),  # In domain `video`.
                # In domain `dvi`, the next two bits of blue, green, red and the clock, low first.
                "lanes": Out(layouts.per_lane(2, 4)),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m, vga = Module(), self.vga
        symbols: list[Any] = []
        for name, control in (("b", Cat(vga.hsync_n, vga.vsync_n)), ("g", 0), ("r", 0)):
            encoder = TmdsEncoder()
            m.submodules[name] = DomainRenamer("video")(encoder)
            m.d.comb += [
                encoder.visible.eq(vga.blank_n),
                encoder.data.eq(getattr(vga, name)),
                encoder.control.eq(control),
            ]
            symbols.append(encoder.symbol)

        load = self._time_loads(m)
        for lane, symbol in zip(self.lanes, (*symbols, _CLOCK_SYMBOL), strict=True):
            shifter = Signal(_SYMBOL_BITS, reset_less=True)
            m.d.dvi += shifter.eq(Mux(load, symbol, shifter >> len(lane)))
            m.d.comb += lane.eq(shifter)
        return m

    def _time_loads(self, m: Module) -> Any:
        """A pulse in every `CLOCK_RATIO` clocks, while the symbols are steady.

        A synchroniser may see the `video` clock's edge a clock early or late, so the ring counter
        runs freely, and is set only if it is further out than that.
        """
        toggle = Signal(reset_less=True)
        m.d.video += toggle.eq(~toggle)
        seen = synchronised(m, toggle, "dvi")
        seen_before = Signal(reset_less=True)
        ring = Signal(CLOCK_RATIO, init=1, reset_less=True)
        far_out = (seen != seen_before) & ~(ring[-1] | ring[0] | ring[1])
        m.d.dvi += [seen_before.eq(seen), ring.eq(Mux(far_out, 0b10, ring.rotate_left(1)))]
        return ring[0]
