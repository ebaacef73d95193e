import numpy as np
import pytest
from amaranth.hdl import Module
from amaranth.lib import data
from amaranth.sim import Simulator

from bgseg.hdl.lib.stream import AlmostFullFifo, SkidBuffer, WideSkidBuffer

BEATS = 200


def run(block, source, stall, clocks):
    """The beats that come out. The sink stalls in long runs, and checks that a beat is held."""
    random, taken = np.random.default_rng(2), []

    async def sink(ctx):
        ready, held = True, None
        for _ in range(clocks):
            ready ^= random.random() < stall
            ctx.set(block.o.ready, ready)
            *_, valid, payload = await ctx.tick().sample(block.o.valid, block.o.payload)
            assert held is None or (valid, payload) == (1, held)
            held = payload if valid and not ready else None
            taken.extend([payload] * (valid and ready))

    simulator = Simulator(block)
    simulator.add_clock(1e-8)
    simulator.add_testbench(source, background=True)
    simulator.add_testbench(sink)
    simulator.run()
    return taken


@pytest.mark.parametrize(("stall", "clocks"), [(0, BEATS + 1), (0.4, 4 * BEATS)])
def test_skid(stall, clocks):
    skid = SkidBuffer(8)

    async def source(ctx):
        ctx.set(skid.i.valid, 1)
        for beat in range(BEATS):
            ctx.set(skid.i.payload, beat)
            await ctx.tick().until(skid.i.ready)
        ctx.set(skid.i.valid, 0)

    assert run(skid, source, stall, clocks) == list(range(BEATS))


def test_the_wide_skid_does_as_the_plain_one_on_every_clock():
    layout, random = data.StructLayout({"first": 1, "pixels": 8}), np.random.default_rng(3)
    m = Module()
    m.submodules += (skids := (SkidBuffer(layout), WideSkidBuffer(layout)))

    async def bench(ctx):
        for valid, ready, first, erase, pixels in random.integers((2, 2, 2, 2, 256), size=(500, 5)):
            seen = []
            for skid in skids:
                ctx.set(skid.i.valid, int(valid))
                ctx.set(skid.i.payload, {"first": int(first), "pixels": int(pixels)})
                ctx.set(skid.erase.first, int(erase))
                ctx.set(skid.o.ready, int(ready))
                offer = ctx.get(skid.o.valid) and (ctx.get(skid.o.p),)
                seen.append((ctx.get(skid.i.ready), offer))
            assert seen[0] == seen[1]
            await ctx.tick()

    simulator = Simulator(m)
    simulator.add_clock(1e-8)
    simulator.add_testbench(bench)
    simulator.run()


@pytest.mark.parametrize("latency", [0, 2, 10, 11])
@pytest.mark.parametrize(("stall", "clocks"), [(0, BEATS + 15), (0.04, 6 * BEATS)])
def test_the_fifo_catches_all_that_is_in_flight(latency, stall, clocks):
    fifo = AlmostFullFifo(8, latency=latency)

    async def source(ctx):
        pipeline, waiting = [None] * latency, list(range(BEATS))
        while True:
            pipeline.append(waiting.pop(0) if waiting and ctx.get(fifo.room) else None)
            beat = pipeline.pop(0)
            ctx.set(fifo.i.valid, beat is not None)
            ctx.set(fifo.i.payload, beat or 0)
            await ctx.tick()

    assert run(fifo, source, stall, clocks) == list(range(BEATS))


def test_a_fifo_that_overflows_stops_the_simulation():
    fifo = AlmostFullFifo(8, latency=2)

    async def source(ctx):
        ctx.set(fifo.i.valid, 1)
        for _ in range(20):
            await ctx.tick()

    simulator = Simulator(fifo)
    simulator.add_clock(1e-8)
    simulator.add_testbench(source)
    with pytest.raises(AssertionError, match="FIFO overflow"):
        simulator.run()
