"""A cocotb bench for the core's Verilog. Every input that carries nothing is driven with X."""

import os
import random
from collections import deque

import cocotb
import numpy as np
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles, RisingEdge
from cocotb.types import LogicArray

from bgseg.golden import framer, output
from bgseg.golden.core import Core
from bgseg.hdl.sdram.pins import PIN_REGISTERS, Command
from bgseg.spec.frames import Size
from bgseg.spec.parameters import Parameters
from bgseg.spec.registers import REGISTERS

SIZE = Size(17, 16)
VALUES = {"training_frames": 8, "min_area": 4, "cleanup": "open"}
CAS_LATENCY = 2


def unknown(port):
    port.value = LogicArray("X" * len(port))


def known(port):
    """Its value, which must have no X or Z."""
    value = port.value
    assert value.is_resolvable, f"{port._name} is {value}"
    return int(value)


async def source(dut, beats):
    lanes = beats.pixels.shape[1]
    for pixels, first, last in zip(*beats, strict=True):
        dut.i__valid.value = 1
        markers = int(first) | int(last) << 1
        dut.i__payload.value = int.from_bytes(pixels.tobytes(), "little") | markers << 8 * lanes
        await RisingEdge(dut.clk)
        while not known(dut.i__ready):
            await RisingEdge(dut.clk)
        dut.i__valid.value = 0
        unknown(dut.i__payload)
        if random.random() < 0.1:
            await RisingEdge(dut.clk)


async def sink(dut, count):
    words = []
    while len(words) < count:
        dut.o__ready.value = ready = random.random() > 0.1
        await RisingEdge(dut.clk)
        known(dut.irq)
        if known(dut.blobs__valid):
            known(dut.blobs__payload)
        if known(dut.o__valid) and ready:
            words.append(known(dut.o__payload))
    dut.o__ready.value = 0
    return words


async def read_register(dut, name):
    dut.registers__address.value, dut.registers__read.value = REGISTERS[name].address, 1
    await RisingEdge(dut.clk)
    while known(dut.registers__waitrequest):
        await RisingEdge(dut.clk)
    dut.registers__read.value = 0
    unknown(dut.registers__address)
    return known(dut.registers__readdata)


async def avalon_memory(dut):
    words, replies, burst = {}, deque(), iter(())
    word_bytes = len(dut.memory__writedata) // 8
    while True:
        dut.memory__waitrequest.value = waiting = random.random() < 0.1
        dut.memory__readdatavalid.value = bool(replies)
        unknown(dut.memory__readdata)
        if replies:
            dut.memory__readdata.value = replies.popleft()
        await RisingEdge(dut.clk)
        read, write = known(dut.memory__read), known(dut.memory__write)
        if (read or write) and not waiting:
            start = known(dut.memory__address) // word_bytes
            span = range(start, start + known(dut.memory__burstcount))
            known(dut.memory__byteenable)
            if read:
                replies.extend(words[address] for address in span)
                continue
            if (address := next(burst, None)) is None:
                address = next(burst := iter(span))
            words[address] = known(dut.memory__writedata)


async def sdram(dut):
    """Only stores data. The compiled chip model is the one that knows the rules."""
    words, rows = {}, {}
    replies = deque([None] * (PIN_REGISTERS + CAS_LATENCY - 1))
    while True:
        await RisingEdge(dut.clk)
        pins = {n: known(getattr(dut, f"sdram__{n}")) for n in ("ras", "cas", "we", "dq__oe")}
        command, reply = Command(pins["ras"] << 2 | pins["cas"] << 1 | pins["we"]), None
        if command is not Command.NOP:
            bank, address, _ = map(known, (dut.sdram__ba, dut.sdram__a, dut.sdram__dqm))
            if command is Command.ACTIVATE:
                rows[bank] = address
            elif command is Command.WRITE:
                words[bank, rows[bank], address] = known(dut.sdram__dq__o)
            elif command is Command.READ:
                reply = words[bank, rows[bank], address]
        replies.append(reply)
        unknown(dut.sdram__dq__i)
        if (due := replies.popleft()) is not None:
            dut.sdram__dq__i.value = due


@cocotb.test(timeout_time=1, timeout_unit="ms")
async def equals_golden_and_gives_no_x(dut):
    model, lanes = os.environ["MODEL"], int(os.environ["LANES"])
    golden = Core(Parameters(model, VALUES), SIZE)
    for port in (dut.i__valid, dut.o__ready, dut.registers__read, dut.registers__write):
        port.value = 0
    for port in (dut.i__payload, dut.registers__address, dut.registers__writedata):
        unknown(port)
    dut.rst.value, dut.core_reset.value, dut.size__request.value = 1, 0, 0
    Clock(dut.clk, 10, "ns").start(start_high=False)
    await ClockCycles(dut.clk, 2)
    dut.rst.value = 0
    cocotb.start_soon(sdram(dut) if hasattr(dut, "sdram__ras") else avalon_memory(dut))

    frames = np.random.default_rng(3).integers(100, 106, (10, *SIZE.shape), np.uint8)
    frames[8:, 4:13, 3:12] = 220
    for frame in frames:
        result = golden.process(frame)
        expected = output.result_beats(result, lanes).tolist()
        cocotb.start_soon(source(dut, framer.Beats.of(frame, lanes)))
        assert await sink(dut, len(expected)) == expected

    while await read_register(dut, "frames") < len(frames):
        pass
    found = {name: await read_register(dut, name) for name in REGISTERS}
    assert found.items() >= output.summary(result, lanes).items()
    assert (found["blobs_waiting"], found["blob_area"]) == (1, result.blobs[0].area)
