"""Takes what the voter does not need round it."""

from amaranth.hdl import Module, Mux, ShapeLike, Value
from amaranth.lib.wiring import In, Out

from ...lib.component import Component
from ...lib.deep_ram import DeepRam
from ...lib.pipeline import flow

_PAGE_BITS = 9  # A block of RAM holds at least such a page, so the depth is rounded up for free.


class DelayFifo(Component):
    """A queue of at least `depth` words, with no checks. What `take` asks for is on `o` `LATENCY`
    clocks later. Several lines in one queue fill blocks of RAM better than a line buffer does.
    """

    LATENCY = DeepRam.LATENCY

    def __init__(self, word: ShapeLike, depth: int) -> None:
        self._pages = -(-depth >> _PAGE_BITS)
        super().__init__({"i": In(flow(word)), "take": In(1), "o": Out(word)})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        width, depth = len(Value.cast(self.o)), self._pages << _PAGE_BITS
        m.submodules.ram = ram = DeepRam(width=width, depth=depth)
        m.d.comb += [
            ram.write.eq(self.i.valid),
            ram.write_data.eq(self.i.p),
            self.o.eq(ram.read_data),
        ]
        for address, used in ((ram.write_address, self.i.valid), (ram.read_address, self.take)):
            with m.If(used):
                m.d.sync += address.eq(Mux(address == depth - 1, 0, address + 1))
        return m
