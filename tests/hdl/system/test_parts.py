"""The parts whose shape depends on the frame's size, at sizes that the system's tests lack."""

import numpy as np
import pytest
from amaranth.sim import Simulator

from bgseg.golden import pattern
from bgseg.hdl.system.button import Button
from bgseg.hdl.system.camera.capture import Capture
from bgseg.hdl.system.pattern import Pattern
from bgseg.spec.frames import Size
from bgseg.spec.pixels import pack_pixels


def simulate(top, bench):
    simulator = Simulator(top)
    simulator.add_clock(1e-8)
    simulator.add_testbench(bench)
    simulator.run()


@pytest.mark.parametrize("size", [Size(17, 19), Size(163, 16)], ids=str)
def test_the_pattern_is_its_golden_twin_under_stalls(size):
    top, random = Pattern(size), np.random.default_rng(1)

    async def pulse(ctx, signal):
        ctx.set(signal, 1)
        await ctx.tick()
        ctx.set(signal, 0)
        await ctx.tick()

    async def bench(ctx):
        await pulse(ctx, top.control.rewind)
        done = 0
        for index, step in enumerate([size.width // 3 + 6, 200]):
            for _ in range(step - done):
                await pulse(ctx, top.control.advance)
            done, pixels = step, []
            await pulse(ctx, top.control.start)
            while len(pixels) < size.width * size.height:
                ctx.set(top.o.ready, ready := random.random() < 0.9)
                *_, valid, beat = await ctx.tick().sample(top.o.valid, top.o.payload)
                pixels += [beat.pixels[0]] * (valid and ready)
            assert beat.last
            assert pixels == pack_pixels(pattern.frame(size, index, step)).ravel().tolist()

    simulate(top, bench)


@pytest.mark.parametrize(
    ("size", "rows", "columns", "cr"),
    [
        (Size(9, 5), slice(2, 12, 2), slice(4, 22, 2), slice(5, 21, 4)),
        (Size(20, 12), slice(1, 13), slice(2, 22), slice(3, 22, 2)),  # And not from column 3.
    ],
)
def test_the_capture_thins_and_crops_and_keeps_cb_and_cr_apart(size, rows, columns, cr):
    sensor = Size(26, 15)
    top, beats = Capture(sensor, size), []
    picture = np.random.default_rng(1).integers(0, 256, (*sensor.shape, 2), np.uint8)
    sync = [(0, 0, 1)] * 4 + [(0, 0, 0)] * 3
    wires = [*sync]
    for row in picture.tolist():
        wires += [(byte, 1, 0) for pixel in row for byte in pixel] + [(0, 0, 0)] * 3

    async def bench(ctx):
        ctx.set(top.enable, 1)
        ctx.set(top.o.ready, 1)
        for levels in wires + sync:
            for pin, level in zip(
                (top.pins.data, top.pins.href, top.pins.vsync), levels, strict=True
            ):
                ctx.set(pin, level)
            *_, valid, beat = await ctx.tick().sample(top.o.valid, top.o.payload)
            beats.extend([beat] * valid)

    simulate(top, bench)
    expected = picture[rows, columns].copy()
    expected[:, 1::2, 1] = picture[rows, cr, 1]
    assert [beat.pixels[0] for beat in beats] == pack_pixels(expected).ravel().tolist()
    assert [n for n, beat in enumerate(beats) if beat.first or beat.last] == [0, len(beats) - 1]


def test_a_press_is_short_or_long_however_it_bounces():
    top, events = Button(640), []

    async def bench(ctx):
        for clocks in (30, 620, 660, 2000):
            events.append([])
            for level in [1, 0, 1, 1, 0, *[1] * clocks, 0, 1, 0, 0, 1, *[0] * 33]:
                ctx.set(top.pin, level)
                await ctx.tick()
                events[-1] += [n for n in ("short", "long", "released") if ctx.get(getattr(top, n))]

    simulate(top, bench)
    assert events == [["short", "released"]] * 2 + [["long", "released"]] * 2
