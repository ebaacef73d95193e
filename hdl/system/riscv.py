"""A RISC-V computer: PicoRV32, a RAM that holds its program, and a bridge to the registers."""

from pathlib import Path
from typing import Any

import pythondata_cpu_picorv32
from amaranth.hdl import Array, Cat, ClockSignal, Instance, Module, Mux, ResetSignal, Signal
from amaranth.lib import memory
from amaranth.lib.wiring import Out
from amaranth.utils import exact_log2

from ...spec.system import RISCV_REGISTERS_ADDRESS
from ..lib.cdc import synchronised
from ..lib.component import Component
from .cpu_registers import CPU_BUS

REGISTER_FILE_BLOCKS = 2  # PicoRV32 reads two registers at once.
_WORD_BYTES = 4
_BANK_WORDS = 2048  # A byte lane of a bank fills one block of an ECP5, or two of Intel's.
_RAM_STEP = 1024 * _WORD_BYTES  # In bytes: one of Intel's blocks for each lane.


def picorv32_verilog() -> str:
    """The module that `RiscvComputer` instantiates, as its authors published it."""
    return Path(pythondata_cpu_picorv32.data_file("picorv32.v")).read_text("utf-8")


class RiscvComputer(Component):
    """An RV32IMC CPU in the domain `cpu`, with its `bus` in `sync`. It has no interrupts.

    The RAM starts with `program`, which must include room for the stack: that begins at the RAM's
    top. An illegal instruction or a misaligned access starts the program again.
    """

    def __init__(self, program: bytes) -> None:
        self._image = program + bytes(-len(program) % _RAM_STEP)
        super().__init__({"bus": Out(CPU_BUS)})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        valid = Signal()
        ready = Signal()
        address = Signal(32)
        next_address = Signal(32)
        strobes = Signal(_WORD_BYTES)
        write_data = Signal(32)
        read_data = Signal(32, reset_less=True)
        trap = Signal()
        m.submodules.picorv32 = Instance(
            "picorv32",
            p_COMPRESSED_ISA=1,
            p_BARREL_SHIFTER=1,
            p_ENABLE_FAST_MUL=1,
            p_ENABLE_DIV=1,
            p_ENABLE_COUNTERS=0,
            p_STACKADDR=len(self._image),
            i_clk=ClockSignal("cpu"),
            i_resetn=~(ResetSignal("cpu") | trap),
            o_trap=trap,
            o_mem_valid=valid,
            i_mem_ready=ready,
            o_mem_addr=address,
            o_mem_la_addr=next_address,
            o_mem_wstrb=strobes,
            o_mem_wdata=write_data,
            i_mem_rdata=read_data,
            **{f"i_{unused}": 0 for unused in ("pcpi_wr", "pcpi_wait", "pcpi_ready")},
            **{f"i_{unused}": Signal(32, name=unused) for unused in ("pcpi_rd", "irq")},
        )
        outside = address[exact_log2(RISCV_REGISTERS_ADDRESS)]
        word = self._ram(m, next_address, address, Mux(valid & ~outside, strobes, 0), write_data)
        asks = valid & ~ready
        answered, answer = self._bridge(m, asks & outside, address, strobes.any(), write_data)
        # This register costs a wait state. Without it an ECP5 barely decodes at 50 MHz.
        m.d.cpu += [
            ready.eq(Mux(outside, answered, asks)),
            read_data.eq(Mux(outside, answer, word)),
        ]
        return m

    def _ram(
        self, m: Module, next_address: Signal, address: Signal, strobes: Any, write_data: Signal
    ) -> Any:
        """The word at `address`, which the CPU has given as `next_address` a clock before."""
        bank_bytes = _BANK_WORDS * _WORD_BYTES
        bank = address[exact_log2(bank_bytes) : (len(self._image) - 1).bit_length()]
        words = []
        for index, start in enumerate(range(0, len(self._image), bank_bytes)):
            lanes = []
            for lane in range(_WORD_BYTES):
                contents = self._image[start + lane : start + bank_bytes : _WORD_BYTES]
                m.submodules[f"bank_{index}_lane_{lane}"] = ram = memory.Memory(
                    shape=8,
                    depth=len(contents),
                    init=contents,
                    attrs={"no_rw_check": "1", "ramstyle": "no_rw_check"},
                )
                writer, reader = ram.write_port(domain="cpu"), ram.read_port(domain="cpu")
                m.d.comb += [
                    writer.en.eq(strobes[lane] & (bank == index)),
                    writer.addr.eq(address[2:]),
                    writer.data.eq(write_data.word_select(lane, 8)),
                    reader.addr.eq(next_address[2:]),
                ]
                lanes.append(reader.data)
            words.append(Cat(lanes))
        return Array(words)[bank]

    def _bridge(
        self, m: Module, asks: Any, address: Signal, writes: Any, write_data: Signal
    ) -> tuple[Any, Signal]:
        """A two-phase handshake between the clocks. Each side's data are steady while the other
        reads them. Gives a pulse that ends the CPU's access, and the word that was read."""
        bus = self.bus
        request = Signal(reset_less=True)
        acknowledge = Signal(reset_less=True)
        answer = Signal(32, reset_less=True)
        waiting = Signal()
        answered = Signal()
        with m.If(request == synchronised(m, acknowledge, "cpu")):
            m.d.cpu += [waiting.eq(asks & ~waiting), request.eq(request ^ (asks & ~waiting))]
            m.d.comb += answered.eq(waiting)

        requested = synchronised(m, request) != acknowledge
        with m.If(~(bus.read | bus.write)):
            m.d.sync += [bus.address.eq(address[2:]), bus.writedata.eq(write_data)]
            m.d.sync += [bus.read.eq(requested & ~writes), bus.write.eq(requested & writes)]
        with m.Else():
            m.d.sync += answer.eq(bus.readdata)
            with m.If(~bus.waitrequest):
                m.d.sync += [bus.read.eq(0), bus.write.eq(0), acknowledge.eq(~acknowledge)]
        return answered, answer
