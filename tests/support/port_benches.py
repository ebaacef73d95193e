"""cocotb benches for every kind of exported port.

The bus models are cocotbext-axi's and cocotbext-avalon's, not ours. Names, packing and the order of
components are written out here as the standards have them, and are not taken from the design.
"""

import os
import random
from itertools import repeat
from pathlib import Path

import cocotb
import numpy as np
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles, RisingEdge, Timer, gather
from cocotbext import avalon, axi

from bgseg.golden import video
from bgseg.golden.core import Core
from bgseg.golden.framer import split
from bgseg.host.export import read_export
from bgseg.spec.beats import to_lanes
from bgseg.spec.frames import PixelClass, Size
from bgseg.spec.pixels import GREY, pack_pixels
from bgseg.spec.registers import IDENTITY, REGISTERS

SIZE = Size(19, 16)
TRAINING = {"training_frames": 8, "decimation": 1}
CORE_PS = 8000
CHROMA_LOWEST = ("vip", "vvp")


def pauses(chance):
    while True:
        yield random.random() < chance


class Window:
    """A memory that has nothing outside the export's window. `failing` accesses raise errors."""

    def __init__(self, base, size):
        self._base, self._bytes = base, bytearray(random.randbytes(1 << 12) * (size >> 12))
        self.failing, self.strays = None, 0

    def _span(self, kind, address, length):
        self.strays += not 0 <= address - self._base <= len(self._bytes) - length
        if self.failing == kind:
            self.failing = None
            raise OSError(f"a {kind} fails")
        return slice(address - self._base, address - self._base + length)

    def read(self, address, length):
        return bytes(self._bytes[self._span("read", address, length)])

    def write(self, address, data):
        self._bytes[self._span("write", address, len(data))] = data


class Awaited:
    def __init__(self, window):
        self._window = window

    async def read(self, address, length):
        return self._window.read(address, length)

    async def write(self, address, data):
        self._window.write(address, data)


class Domain:
    def __init__(self, clock, reset, *, active, period_ps):
        self.clock, self.reset, self.active = clock, reset, active
        reset.value = active
        self.driver = Clock(clock, period_ps, "ps")
        self.driver.start(start_high=False)

    @property
    def axi(self):
        return self.clock, self.reset, bool(self.active)

    async def pulse(self, clocks):
        await RisingEdge(self.clock)
        self.reset.value = self.active
        await ClockCycles(self.clock, clocks)
        self.reset.value = 1 - self.active


class Rig:
    """The exported core with a model on each port. `periods` are din's, dout's and the CPU's."""

    async def start(self, dut, periods=None, stalls=0.25):
        self.dut, self.export = dut, read_export(Path(os.environ["EXPORT"]))
        self.config, ports = self.export.core, self.export.ports
        self.axis = ports.video in ("axis", "vvp")
        self.parameters = self.config.parameters.replace(**TRAINING)
        self.size = Size(*(side * self.config.binning for side in SIZE))
        self.golden = Core(self.parameters, self.size)

        dut.core_reset.value = 0
        self.domains = {"core": Domain(dut.clk, dut.reset, active=1, period_ps=CORE_PS)}
        names = ["s_axis_video", "m_axis_video"] if self.axis else ["din", "dout"]
        names.append("s_axi" if ports.bus == "axi" else "registers")
        periods = periods or [2 * int(CORE_PS / 2 * 2.5 ** random.uniform(-1, 1)) for _ in names]
        for name, period in zip(names, periods, strict=True):
            if ports.separate_clocks:
                low = "axi" in name
                pins = (name + end for end in (("_clk", "_reset"), ("_aclk", "_aresetn"))[low])
                self.domains[name] = Domain(
                    *(getattr(dut, pin) for pin in pins), active=int(not low), period_ps=period
                )
        self.din, self.dout, self.cpu = (self.domains.get(n, self.domains["core"]) for n in names)
        await Timer(1, "ns")  # Stream models made at time 0 hang under Icarus.
        self._attach_video()
        self._attach_buses()
        for model in (self.source, self.sink, *self.channels):
            model.set_pause_generator(pauses(stalls))
        await gather(*(each.pulse(random.randrange(2, 30)) for each in self.domains.values()))
        await self.configure()
        return self

    def _attach_video(self):
        dut, config = self.dut, self.config
        if self.axis:
            buses = (axi.AxiStreamBus.from_prefix(dut, f"{end}_axis_video") for end in "sm")
            self.source = axi.AxiStreamSource(next(buses), *self.din.axi)
            self.sink = axi.AxiStreamSink(next(buses), *self.dout.axi)
            return
        rules = {"ready_latency": int(self.export.video == "vip"), "strict_ready_latency": True}

        def model(kind, name, pixels, domain):
            symbols = avalon.AvalonFormat(symbols_per_beat=config.lanes * pixels.bits // 8)
            return kind(avalon.AvalonSTBus(dut, name), symbols, domain.clock, domain.reset, **rules)

        self.source = model(avalon.AvalonSTSource, "din", config.pixels, self.din)
        self.sink = model(avalon.AvalonSTSink, "dout", config.output_pixels, self.dout)

    def _attach_buses(self):
        dut, core, self.channels = self.dut, self.domains["core"], []
        self.window = Window(self.export.window.base, self.config.memory_bytes)
        if self.export.ports.bus == "axi":
            self.host = axi.AxiLiteMaster(axi.AxiLiteBus.from_prefix(dut, "s_axi"), *self.cpu.axi)
            self._add_channels(self.host)
        else:
            bus = dut, "registers", self.cpu.clock, self.cpu.reset
            self.host = avalon.AvalonMMMasterBFM.from_prefix(*bus)
            self.host.start()
        if self.export.ports.memory == "axi":
            bus = axi.AxiBus.from_prefix(dut, "m_axi")
            self.memory = axi.AxiSlave(bus, core.clock, core.reset, Awaited(self.window))
            self._add_channels(self.memory)
        else:
            self.memory = avalon.AvalonMMMemoryBFM.from_prefix(
                dut, "memory", core.clock, core.reset, memory=self.window, read_latency=5
            ).start()
            self.channels.append(self.memory)

    def _add_channels(self, model):
        self.channels += [getattr(model.write_if, f"{name}_channel") for name in ("aw", "w", "b")]
        self.channels += [getattr(model.read_if, f"{name}_channel") for name in ("ar", "r")]

    async def read(self, name):
        if self.export.ports.bus == "axi":
            reply = await self.host.read(4 * REGISTERS[name].address, 4)
            assert reply.resp == axi.AxiResp.OKAY
            return int.from_bytes(reply.data, "little")
        return await self.host.read(REGISTERS[name].address)

    async def write(self, name, value):
        if self.export.ports.bus == "axi":
            reply = await self.host.write(4 * REGISTERS[name].address, value.to_bytes(4, "little"))
            assert reply.resp == axi.AxiResp.OKAY
        else:
            await self.host.write(REGISTERS[name].address, value)

    async def configure(self):
        size = {} if self.export.video == "vip" else self.size._asdict()
        at_reset = self.config.resets
        for name, value in (self.parameters.encode() | size).items():
            if value != at_reset[name]:
                await self.write(name, value)

    async def counts(self):
        """Once the core is idle: frames out, damaged and refused."""
        while await self.read("status") & 1:
            pass
        return [await self.read(name) for name in ("frames", "damaged_frames", "refused_frames")]

    def frame(self, busy=True):
        """Noise, and if `busy` an object beside a band of fading shadow and light."""
        (height, width), n = self.size.shape, self.config.binning
        rng, shape = np.random.default_rng(random.getrandbits(32)), (height, width, 2)
        frame = np.random.default_rng(0).integers(120, 136, shape) + rng.integers(-1, 2, shape)
        if busy:
            frame[n : 10 * n, rng.integers(5) :][:, : 10 * n] = 20, 90
            frame[12 * n :, :, 0] += np.linspace(-36, 36, width).astype(int)
        return (frame[..., 0] if self.config.pixels == GREY else frame).astype(np.uint8)

    def packets(self, picture):
        """Each as its bytes. On AXI they are lines, with the beats that they fill."""
        lanes, kind = self.config.lanes, self.export.video
        if picture.ndim == 3 and kind in CHROMA_LOWEST:
            picture = picture[..., ::-1]
        if self.axis:
            beats = to_lanes(pack_pixels(picture), lanes).view(np.uint8)
            if kind == "vvp" and beats.shape[1] == 1:
                beats = np.pad(beats, ((0, 0), (0, 1)))
            return [line.tobytes() for line in beats.reshape(len(picture), -1)]
        if kind == "plain":
            return [picture.tobytes()]
        symbols, (width, height) = lanes * (picture.ndim - 1), self.size
        nibbles = bytes(int(digit, 16) for digit in f"{width:04x}{height:04x}3")
        control = b"\x0f".ljust(symbols, b"\0") + nibbles + bytes(-9 % symbols)
        return [control, bytes(symbols) + picture.tobytes()]

    def send(self, packets, *, start=True, user=0):
        for index, packet in enumerate(packets):
            if self.axis:
                first = [user | (start and not index)] * self.source.byte_lanes
                self.source.send_nowait(axi.AxiStreamFrame(packet, tuser=[*first, user]))
            else:
                self.source.send_nowait(packet)

    async def receive(self):
        """The packets of the next frame."""
        if not self.axis:
            return [bytes(await self.sink.recv()) for _ in range(1 + (self.export.video == "vip"))]
        lines = [await self.sink.recv(compact=False) for _ in range(self.size.height)]
        users = [user for line in lines for user in line.tuser[:: self.sink.byte_lanes]]
        assert users == [1] + [0] * (len(users) - 1)
        return [bytes(line.tdata) for line in lines]

    def expect(self, frame, damaged=False):
        colours = self.config.colours
        result = self.golden.process(video.to_core(frame, colours), damaged=damaged, blobs=False)
        self.classes = result.classes
        return self.packets(
            video.output(frame, result.classes, colours, overlay=self.config.overlay)
        )

    async def exact(self, frames):
        """A live source sends a frame only when the last is out. Any other sends all at once."""
        live = self.export.ports.live
        for frame in [] if live else frames:
            self.send(self.packets(frame))
        for frame in frames:
            self.send(self.packets(frame) if live else [])
            assert await self.receive() == self.expect(frame)

    async def train(self):
        await self.exact([self.frame(busy=n >= 8) for n in range(10)])
        assert {PixelClass.SHADOW, PixelClass.FOREGROUND} <= set(self.classes.flat)


async def keep_reading(rig, task):
    while not task.done():
        assert await rig.read("identity") == IDENTITY
        await ClockCycles(rig.cpu.clock, random.randrange(1, 60))
    await task


bench = cocotb.test(timeout_time=2, timeout_unit="ms")


@bench
async def segments(dut):
    """Trains and classifies while the CPU is busy, which then takes an interrupt."""
    rig = await Rig().start(dut)
    await rig.write("interrupt_enable", 1)
    assert not dut.irq.value
    await keep_reading(rig, cocotb.start_soon(rig.train()))
    assert await rig.counts() == [10, 0, 0]
    assert dut.irq.value
    await rig.write("events", 1)
    await ClockCycles(dut.clk, 4)
    await ClockCycles(rig.cpu.clock, 4)
    assert not dut.irq.value

    await rig.write("run", 0)
    words = [random.getrandbits(16) for _ in range(6)]
    for offset, word in enumerate(words):
        await rig.write("model_data", word)
        await rig.write("model_offset", offset)
        assert await rig.read("model_data") == word
    assert (rig.window.strays, await rig.read("memory_errors")) == (0, 0)


@bench
async def short_packets(dut):
    """On Avalon-ST, what a frame lacks is black in the port's own range."""
    rig = await Rig().start(dut)
    frame = rig.frame()
    *control, pixels = rig.packets(frame)
    for missing in (1, rig.size.width + 3, 100):
        rig.send([*control, pixels[: -missing * (frame.ndim - 1)]])
        padded = frame.copy()
        pack_pixels(padded).ravel()[-missing:] = rig.config.colours.blank(rig.config.pixels)
        assert await rig.receive() == rig.expect(padded, damaged=True)
    assert await rig.counts() == [3, 3, 0]


@bench
async def malformed_lines(dut):
    rig = await Rig().start(dut)
    await rig.train()
    lanes, step = rig.config.lanes, rig.source.byte_lanes
    good = rig.frame()
    lines, tail = rig.packets(good), rig.size.height - 1

    def changed(y, beats):
        line = lines[y][: beats * step] if beats < 0 else lines[y] + lines[0][: beats * step]
        return [*lines[:y], line, *lines[y + 1 :]]

    cases = [(changed(y, beats), True) for y in (0, 7, tail) for beats in (-1, 1)]
    cases += [(lines[:-1], True), (lines + lines[:2], True), (lines[3:], False), (lines, True)]
    pixels, users, lasts = [], [], []
    for packets, start in cases:
        rig.send(packets, start=start)
        if rig.export.video == "vvp":
            rig.send(lines[:2], user=0b10)
        for y, line in enumerate(packets):
            beats = np.frombuffer(line, np.uint8).reshape(-1, step)[:, : lanes * (good.ndim - 1)]
            if good.ndim == 3:
                beats = beats.view(">u2" if rig.export.video in CHROMA_LOWEST else "<u2")
            pixels += list(beats)
            users += [start and not y] + [0] * (len(beats) - 1)
            lasts += [0] * (len(beats) - 1) + [1]
    pixels = np.array(pixels, pack_pixels(good).dtype)
    beats = video.from_lines(pixels, np.array(users), np.array(lasts), rig.size)
    frames = list(split(beats, rig.size, rig.config.colours.blank(rig.config.pixels)))
    for frame in filter(None, frames):
        assert await rig.receive() == rig.expect(*frame)
    assert await rig.counts() == [19, 7, 1]


@bench
async def memory_errors(dut):
    """A frame whose burst fails is not committed, and none is before its writes are answered."""
    rig = await Rig().start(dut)
    blank = [rig.frame(busy=False) for _ in range(4)]
    await rig.exact(blank[:2])
    for count, kind in enumerate(("read", "write"), 1):
        await rig.counts()
        rig.window.failing = kind
        rig.send(rig.packets(rig.frame()))
        await rig.receive()
        assert await rig.counts() == [2 + count, count, 0]
        assert await rig.read("memory_errors") == count

    responses, before = rig.memory.write_if.b_channel, await rig.read("status")
    responses.queue_occupancy_limit = -1
    responses.set_pause_generator(repeat(True))
    await rig.exact(blank[2:3])
    await ClockCycles(dut.clk, 600)
    assert (await rig.read("frames"), await rig.read("status")) == (4, before | 1)
    responses.set_pause_generator(pauses(0.5))
    await rig.exact([*blank, blank[0], rig.frame(), rig.frame()])
    assert await rig.counts() == [12, 2, 0]


@bench
async def partial_writes(dut):
    rig = await Rig().start(dut)
    reply = await rig.host.write(4 * REGISTERS["width"].address, b"\x55")
    assert (reply.resp, await rig.read("width")) == (axi.AxiResp.SLVERR, rig.size.width)
    both = await gather(*(f for n in range(8) for f in (rig.read("identity"), rig.write("run", n))))
    assert (both[::2], await rig.read("run")) == ((IDENTITY,) * 8, 1)


@bench
async def resets(dut):
    """Each reset, of any length and in mid-frame, spoils only what is under way."""
    rig = await Rig().start(dut)
    domains = list(rig.domains.values())
    for chosen in [*([each] for each in domains), random.sample(domains, 2), domains]:
        rig.send(rig.packets(rig.frame()))
        if rig.cpu in chosen:
            rig.host.init_read(0, 4)
        await ClockCycles(dut.clk, random.choice((3, 12, 150)))
        await gather(*(each.pulse(random.choice((1, 2, 40))) for each in chosen))
        await rig.source.wait()
        await ClockCycles(dut.clk, 200)
        await rig.configure()
        await rig.write("command", 0b11)  # Train, and abort.
        await rig.counts()
        await ClockCycles(rig.dout.clock, 60)
        while not rig.sink.empty():
            rig.sink.recv_nowait()
        rig.sink.assert_reset()  # It may hold part of a line.
        frame = rig.frame()
        rig.golden = Core(rig.parameters, rig.size)
        await rig.exact([frame])
    rig.golden = Core(rig.parameters, rig.size)
    await rig.write("command", 0b01)
    await rig.train()


@bench
async def full_rate(dut):
    """The slowest clock moves a beat on every cycle: first the source's, then the sink's."""
    rig = await Rig().start(dut, periods=[CORE_PS + 202, CORE_PS + 100, 3 * CORE_PS], stalls=0)
    await ClockCycles(dut.clk, 100)
    rig.send(rig.packets(rig.frame()))
    await RisingEdge(dut.s_axis_video_tvalid)
    await RisingEdge(rig.din.clock)
    while dut.s_axis_video_tvalid.value:
        assert dut.s_axis_video_tready.value
        await RisingEdge(rig.din.clock)
    await rig.receive()
    await rig.counts()

    rig.dout.driver.stop()
    Clock(rig.dout.clock, CORE_PS + 404, "ps").start()
    rig.send(rig.packets(rig.frame()))
    await RisingEdge(dut.m_axis_video_tvalid)
    await ClockCycles(rig.dout.clock, 40)
    for _ in range(rig.size.height * -(-rig.size.width // rig.config.lanes) - 41):
        await RisingEdge(rig.dout.clock)
        assert dut.m_axis_video_tvalid.value


@bench
async def overflow(dut):
    """A live source is never stalled. What meets a full FIFO is counted, and does no harm."""
    rig = await Rig().start(dut, periods=[2 * CORE_PS, CORE_PS - 200, CORE_PS])
    rig.source.set_pause_generator(pauses(0.7))
    ready = dut.s_axis_video_tready if rig.axis else dut.din_ready
    stalled = cocotb.start_soon(falls(ready))
    await rig.train()

    for lost in (0, 2):
        before = await rig.counts()
        rig.sink.set_pause_generator(repeat(True))
        for _ in range(1 + lost):
            rig.send(rig.packets(rig.frame()))
        await rig.source.wait()
        rig.sink.set_pause_generator(pauses(0.25))
        await rig.receive()
        assert await rig.counts() == [
            n + more for n, more in zip(before, (1, 1, lost), strict=True)
        ]
        await rig.exact([rig.frame()])
    assert not stalled.done()


async def falls(signal):
    await signal.falling_edge
