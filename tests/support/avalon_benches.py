"""cocotb benches for exported Verilog. The bus models are cocotbext-avalon's, not ours."""

import json
import os
import random

import cocotb
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles, RisingEdge, Timer, gather
from cocotbext import avalon

from bgseg.golden.core import Core
from bgseg.host.vectors import story
from bgseg.spec.frames import CLASS_GREYS, Size
from bgseg.spec.parameters import Parameters
from bgseg.spec.registers import IDENTITY, REGISTERS


def vip_packets(frame, lanes):
    """A control packet and a video packet. The type has a beat to itself."""
    height, width = frame.shape
    nibbles = bytes([*(int(digit, 16) for digit in f"{width:04x}{height:04x}"), 0b0011])
    control, video = (bytes([kind]).ljust(lanes, b"\0") for kind in (0xF, 0x0))
    return [control + nibbles + bytes(-len(nibbles) % lanes), video + frame.tobytes()]


class Window:
    """A memory that has nothing outside the export's window."""

    def __init__(self, base, size):
        self._base, self._bytes = base, bytearray(random.randbytes(1 << 12) * (size >> 12))

    def _span(self, address, length):
        assert 0 <= address - self._base <= len(self._bytes) - length, hex(address)
        return slice(address - self._base, address - self._base + length)

    def read(self, address, length):
        return bytes(self._bytes[self._span(address, length)])

    def write(self, address, data):
        self._bytes[self._span(address, len(data))] = data


def pauses(chance):
    while True:
        yield random.random() < chance


async def start(dut):
    """Gives the export's summary, with a few clocks of reset still to come."""

    async def release():
        await ClockCycles(dut.clk, 4)
        dut.reset.value = 0

    dut.reset.value = 1
    if "core_reset" in dir(dut):
        dut.core_reset.value = 0
    Clock(dut.clk, 8, "ns").start()
    cocotb.start_soon(release())
    await Timer(1, "ns")  # Stream models made at time 0 hang under Icarus.
    return json.loads(os.environ["EXPORT"])


def host_on(dut, prefix):
    host = avalon.AvalonMMMasterBFM.from_prefix(dut, prefix, dut.clk, dut.reset)
    host.start()
    return host


async def segment(dut, export):
    """Trains and classifies, while a CPU keeps reading a register. Start it in reset."""
    vip, lanes, size = export["video"] == "vip", export["hardware"]["lanes"], Size(17, 17)
    stream = avalon.AvalonFormat(symbols_per_beat=lanes), dut.clk, dut.reset
    rules = {"ready_latency": int(vip), "strict_ready_latency": True}
    source = avalon.AvalonSTSource(avalon.AvalonSTBus(dut, "din"), *stream, **rules)
    sink = avalon.AvalonSTSink(avalon.AvalonSTBus(dut, "dout"), *stream, **rules)
    avalon.AvalonSTMonitor(avalon.AvalonSTBus(dut, "dout"), *stream, **rules)
    for model in (source, sink):
        model.set_pause_generator(pauses(0.25))
    cpu = host_on(dut, "registers")
    await cpu.wait_reset_release()

    parameters = Parameters(export["model"], {"training_frames": 8})
    writes = {**parameters.encode(), "interrupt_enable": 1, **({} if vip else size._asdict())}
    for name, value in writes.items():
        await cpu.write(REGISTERS[name].address, value)
    assert not dut.irq.value

    def packets(picture):
        return vip_packets(picture, lanes) if vip else [picture.tobytes()]

    golden, expected = Core(parameters, size), []
    for frame in story(size)[:9]:
        for packet in [b"\x03user data"] * vip + packets(frame):
            source.send_nowait(packet)
        expected += packets(CLASS_GREYS[golden.process(frame, blobs=False).classes])
    while sink.count() < len(expected):
        assert await cpu.read(REGISTERS["identity"].address) == IDENTITY
        await ClockCycles(dut.clk, random.randrange(1, 60))
    assert [bytes(sink.recv_nowait()) for _ in expected] == expected

    if not dut.irq.value:
        await RisingEdge(dut.irq)
    await cpu.write(REGISTERS["events"].address, 1)
    await ClockCycles(dut.clk, 4)
    assert not dut.irq.value


async def use_memory(host, rounds):
    """Writes bytes and reads words, at the start of each half of an agent."""
    bits, size = host.bus.data_width, host.bus.byteenable_width
    places = [half << host.bus.address_width - 1 | n for half in (0, 1) for n in (0, 1, 1024)]
    mirror = {place: random.getrandbits(bits) for place in places}
    await host.wait_reset_release()
    for place, word in mirror.items():
        await host.write(place, word)
    for _ in rounds:
        place, word, lane = random.choice(places), random.getrandbits(bits), random.randrange(size)
        await host.write(place, word, byteenable=1 << lane)
        mirror[place] ^= (mirror[place] ^ word) & 0xFF << 8 * lane
        await ClockCycles(host.clock, random.randrange(1, 8))
        place = random.choice(places)
        assert await host.read(place) == mirror[place]


@cocotb.test(timeout_time=200, timeout_unit="us")
async def own_memory(dut):
    export = await start(dut)
    window = Window(export["memory_base"], export["memory_bytes"])
    avalon.AvalonMMMemoryBFM.from_prefix(
        dut, "memory", dut.clk, dut.reset, memory=window, read_latency=5
    ).start().set_pause_generator(pauses(0.25))
    await segment(dut, export)


@cocotb.test(timeout_time=200, timeout_unit="us")
async def two_hosts(dut):
    await start(dut)
    await gather(*(use_memory(host_on(dut, agent), range(60)) for agent in ("cpu", "model")))


@cocotb.test(timeout_time=400, timeout_unit="us")
async def core_and_cpu(dut):
    export = await start(dut)
    core = cocotb.start_soon(segment(dut, export))
    await use_memory(host_on(dut, "cpu"), iter(core.done, True))
    await core
