"""The parts whose shape depends on the frame's size, at sizes that the system's tests lack."""

import numpy as np
import pytest
from amaranth.sim import Simulator

from bgseg.golden import output, pattern
from bgseg.golden.core import Result
from bgseg.hdl.system.camera.capture import Capture
from bgseg.hdl.system.display.display import Display
from bgseg.hdl.system.display.view import View
from bgseg.hdl.system.pattern import Pattern
from bgseg.sim import Bench
from bgseg.spec.blobs import Blob
from bgseg.spec.frames import Size
from bgseg.spec.passes import Pass
from support.blobs import pack_blob
from support.system import VIDEO_MHZ, expected_screen, screen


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
            assert pixels == pattern.frame(size, index, step).ravel().tolist()

    simulate(top, bench)


def test_the_capture_thins_a_large_picture_and_takes_its_middle():
    sensor, size = Size(23, 15), Size(9, 5)
    top, beats = Capture(sensor, size), []
    picture = np.random.default_rng(1).integers(0, 256, sensor.shape)
    sync = [(0, 0, 1)] * 4 + [(0, 0, 0)] * 3
    wires = [*sync]
    for row in picture.tolist():
        wires += [(byte, 1, 0) for luma in row for byte in (luma, 128)] + [(0, 0, 0)] * 3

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
    assert [beat.pixels[0] for beat in beats] == picture[2:12:2, 2:20:2].ravel().tolist()
    assert [n for n, beat in enumerate(beats) if beat.first or beat.last] == [0, 44]


@pytest.mark.parametrize(
    ("frame", "stored", "columns", "rows"),
    [
        (Size(640, 480), Size(640, 480), range(640), range(480)),
        (Size(320, 240), Size(320, 240), range(640), range(480)),
        (Size(641, 99), Size(321, 50), range(159, 480), range(215, 265)),
        (Size(1920, 1080), Size(480, 270), range(80, 560), range(105, 375)),
    ],
)
def test_any_frame_fits_the_screen(frame, stored, columns, rows):
    assert (View(frame).stored, View(frame).spans) == (stored, (columns, rows))


@pytest.mark.slow
def test_the_display_thins_a_wide_frame_and_shows_its_first_sixteen_boxes():
    size, random = Size(1301, 99), np.random.default_rng(1)
    bench = Bench(Display(size), clock_mhz=30, clocks={"video": VIDEO_MHZ})
    for count in (5, 20):
        blobs = tuple(
            Blob(60 * n + count, n, 65 * n + 30, 98 - n, 1, 0, 0, 0) for n in range(count)
        )
        result = Result(random.integers(0, 4, size.shape, np.uint8), Pass.CLASSIFY, blobs=blobs)
        bench.source("results").send(output.result_beats(result, 1))
        length = 4 * bench.source("blobs").words
        records = b"".join(pack_blob(blob).to_bytes(length, "little") for blob in blobs)
        bench.source("blobs").send(np.frombuffer(records, "<u4").reshape(count, -1))
        bench.run(result.classes.size + 10)
        bench.tape("finished").play([1, 0])
        bench.run(100)
    assert np.array_equal(screen(bench, 30, "pins"), expected_screen(result, shrink=4))
