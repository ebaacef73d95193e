"""Lets the CPU read and write the model, 16 bits at a time, while no frame is under way."""

from typing import Any

from amaranth.hdl import Module, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import exact_log2

from ...spec.registers import PAGE_BYTES, REGISTERS
from ..config import CoreConfig
from ..lib.component import Component
from ..lib.pipeline import stage

_OFFSET = REGISTERS["model_offset"].fields["value"]

MODEL_ACCESS = wiring.Signature(
    {
        "allowed": Out(1),  # The core is stopped.
        "seek": Out(1),  # A pulse: set `offset` to `value`.
        "read": Out(1),  # A pulse.
        "write": Out(1),  # A pulse.
        "value": Out(_OFFSET),  # It holds until `done`.
        "offset": In(_OFFSET),  # In halves of 16 bits. A read or write advances it.
        "data": In(16),  # What was read.
        "done": In(1),  # A pulse for each read or write.
        "refused": In(1),  # With `done`: it was not allowed, or past the buffer's end.
    }
)
"""From the CSRs to the CPU port."""


def single_access(config: CoreConfig) -> wiring.Signature:
    """From the CPU port to the arbiter: a request for 16 bits, and the word read."""
    return wiring.Signature(
        {
            "valid": Out(1),
            "writes": Out(1),
            "offset": Out(range(config.memory_bytes // 4)),  # Halves, into the model's buffer.
            "value": Out(16),
            "grant": In(1),
            "arrived": In(1),
            "word": In(config.memory_width),
        }
    )


class CpuPort(Component):
    """Turns the CPU's accesses to `model_data` into single accesses to memory."""

    def __init__(self, config: CoreConfig) -> None:
        super().__init__(
            {
                "csr": In(MODEL_ACCESS),
                "pages": In(range(config.memory_pages)),  # In a buffer.
                "access": Out(single_access(config)),  # To the DMA.
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        csr, access = self.csr, self.access
        inside = stage(m, csr.offset[exact_log2(PAGE_BYTES // 2) :] < self.pages)
        self.reading = reading = Signal()
        m.d.comb += [access.offset.eq(csr.offset), access.value.eq(csr.value)]
        m.d.sync += [csr.done.eq(0), csr.refused.eq(0)]

        with m.If(csr.read | csr.write):
            with m.If(csr.allowed & inside):
                m.d.sync += [access.valid.eq(1), access.writes.eq(csr.write)]
            with m.Else():
                m.d.sync += [csr.done.eq(1), csr.refused.eq(1)]
        with m.If(access.grant & access.valid):  # A reset may have come since it asked.
            m.d.sync += [
                access.valid.eq(0),
                reading.eq(~access.writes),
                csr.done.eq(access.writes),
            ]
        half, arrived = self._pick_half(m)
        with m.If(reading & arrived):
            m.d.sync += [reading.eq(0), csr.done.eq(1)]
        with m.If(reading):
            m.d.sync += csr.data.eq(half)

        with m.If(csr.seek):
            m.d.sync += csr.offset.eq(csr.value)
        with m.Elif(csr.done & ~csr.refused):
            m.d.sync += csr.offset.eq(csr.offset + 1)
        return m

    def _pick_half(self, m: Module) -> tuple[Any, Any]:
        """The 16 bits at `offset`, and when they have come. A wide word takes a few clocks."""
        word, arrived = self.access.word, self.access.arrived
        while len(word) > 16:
            bits = max(len(word) // 4, 16)
            part = stage(m, self.csr.offset[exact_log2(bits // 16) : exact_log2(len(word) // 16)])
            word, arrived = stage(m, word.word_select(part, bits)), stage(m, arrived, reset=True)
        return word, arrived
