"""Block RAM that is safe at full speed."""

from amaranth.hdl import Module, Mux
from amaranth.lib import memory
from amaranth.lib.wiring import In, Out

from .component import Component
from .pipeline import stage

# A few flags fit LUT RAM, whose register can lie beside the logic that it feeds.
_WIDEST_IN_LUTS, _DEEPEST_IN_LUTS = 2, 512


class Ram(Component):
    """One write port and one read port.

    `read_data` is the word at `read_address` two clocks earlier: a block RAM's output is too slow
    to feed any logic, so it goes straight to a register. A word read on the clock that it is
    written is undefined, which spares the bypass logic.
    """

    LATENCY = 2

    def __init__(self, *, width: int, depth: int) -> None:
        self._width, self._depth = width, depth
        super().__init__(
            {
                "write": In(1),
                "write_address": In(range(depth)),
                "write_data": In(width),
                "read_address": In(range(depth)),
                "read_data": Out(width),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        attrs = {"no_rw_check": "1", "ramstyle": "no_rw_check"}  # For Yosys, and for Quartus.
        if self._width <= _WIDEST_IN_LUTS and self._depth <= _DEEPEST_IN_LUTS:
            attrs["ram_style"] = "distributed"
        m.submodules.words = words = memory.Memory(
            shape=self._width,
            depth=self._depth,
            init=[],
            attrs=attrs,
        )
        writer = words.write_port()
        reader = words.read_port()
        m.d.comb += [
            writer.en.eq(self.write),
            writer.addr.eq(self.write_address),
            writer.data.eq(self.write_data),
            reader.addr.eq(self.read_address),
            self.read_data.eq(stage(m, reader.data)),
        ]
        return m


class WriteThroughRam(Ram):
    """A `Ram` that takes a clock longer to read, and gives a word that is written as it is read.

    The second register can lie beside the logic that it feeds, wherever the block is.
    """

    LATENCY = Ram.LATENCY + 1

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.ram = ram = Ram(width=self._width, depth=self._depth)
        collides = stage(m, self.write & (self.write_address == self.read_address), Ram.LATENCY)
        written = stage(m, self.write_data, Ram.LATENCY)
        m.d.comb += [
            ram.write.eq(self.write),
            ram.write_address.eq(self.write_address),
            ram.write_data.eq(self.write_data),
            ram.read_address.eq(self.read_address),
            self.read_data.eq(stage(m, Mux(collides, written, ram.read_data))),
        ]
        return m
