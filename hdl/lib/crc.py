"""CRC-32, as zlib has it."""

import zlib
from functools import reduce
from operator import xor

from amaranth.hdl import Module, Mux, Signal
from amaranth.lib.wiring import In, Out

from .component import Component


class Crc32(Component):
    """Of the words that were `valid` since `start`, each low byte first. Latency 1.

    Amaranth's own CRC is the same circuit bit by bit, which takes a sixth of a simulation's time.
    """

    def __init__(self, *, word_bytes: int) -> None:
        self._bytes = word_bytes
        super().__init__(
            {"start": In(1), "valid": In(1), "data": In(8 * word_bytes), "crc": Out(32)}
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        bits = len(self.data)
        remainder = Signal(32, reset_less=True)

        def effect(word: int) -> int:
            return zlib.crc32(word.to_bytes(self._bytes, "little"))

        fed = remainder[:bits] ^ self.data
        terms = [Mux(fed[bit], effect(1 << bit) ^ effect(0), 0) for bit in range(bits)]
        with m.If(self.start):
            m.d.sync += remainder.eq(-1)
        with m.Elif(self.valid):
            m.d.sync += remainder.eq(reduce(xor, terms, remainder[bits:]))
        m.d.comb += self.crc.eq(~remainder)
        return m
