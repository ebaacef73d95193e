"""The tables about the golden models and the simulator. Times are CPU times."""

import time
from collections import deque
from collections.abc import Callable
from functools import partial
from itertools import cycle, islice, product
from typing import Any

import cv2
from amaranth.sim import Simulator

from bgseg.host import Segmenter
from bgseg.host.cli.output import table
from bgseg.host.demo import Scene
from bgseg.host.engines import open_engine
from bgseg.host.hardware import Hardware
from bgseg.host.links.simulated import simulated_core
from bgseg.host.media.colour import chroma_of, to_rgb
from bgseg.spec.frames import Image, Size
from bgseg.spec.models import FORMATS
from bgseg.spec.parameters import Parameters

QVGA = Size(320, 240)


def golden() -> list[str]:
    cv2.setNumThreads(1)
    rows = []
    for size, rounds in ((QVGA, 75), (Size(1920, 1080), 5)):
        scene = Scene(size, colour=True)
        empty, busy = ([_bgr(scene.frame(i)) for i in part] for part in (range(4), range(80, 88)))
        methods = {model: Segmenter(model).apply for model in FORMATS}
        methods["MOG2"] = cv2.createBackgroundSubtractorMOG2().apply
        for apply in methods.values():
            deque(map(apply, islice(cycle(empty), 34)), 0)
        each = dict.fromkeys(methods, 0.0)
        for _, (name, apply) in product(range(rounds), methods.items()):  # They take turns.
            each[name] += _seconds(partial(deque, map(apply, busy), 0)) / (rounds * len(busy))
        peer = each.pop("MOG2")
        for model, ours in each.items():
            times = f"{ours * 1e3:.2f}", f"{peer * 1e3:.2f}"
            rows.append([f"`{model}`", str(size), *times, f"**{peer / ours:.2f}x**"])
    return table(["Model", "Size", "ms per frame", "MOG2", "Speed"], rows)


def _bgr(frame: Image) -> Image:
    return to_rgb(frame[..., 0], chroma_of(frame))[..., ::-1].copy()


def simulation() -> list[str]:
    def row(model: str) -> list[str]:
        compiled, interpreted = _compiled_rate(model), _interpreted_rate(model)
        figures = (
            f"**{compiled / 1e6:.2f}**",
            f"{interpreted:.0f}",
            f"{compiled / interpreted:.0f}x",
        )
        return [f"`{model}`", *figures]

    header = ["Model", "Compiled, million cycles/s", "Amaranth, cycles/s", "Ratio"]
    return table(header, map(row, FORMATS))


def _compiled_rate(model: str) -> float:
    scene = Scene(QVGA)
    frames = [scene.frame(index) for index in (*range(8), *range(80, 100))]
    with open_engine("rtl", Parameters(model, {"training_frames": 8}), QVGA) as engine:
        seconds = _seconds(lambda: [engine.process(frame) for frame in frames])
        return engine.report()["cycles"] / seconds


def _interpreted_rate(model: str, cycles: int = 3000) -> float:
    """In the first pass, which only writes and so needs no chip. A slow clock powers up sooner."""
    top = simulated_core(model, Hardware(clock_mhz=10), size=QVGA)
    pixels, elapsed = Scene(QVGA).frame(0).ravel().tolist(), []

    async def bench(ctx: Any) -> None:
        await ctx.tick().repeat(2500)
        ctx.set(top.o.ready, 1)
        ctx.set(top.i.valid, 1)
        began, sent = time.process_time(), 0
        for _ in range(cycles):
            ctx.set(top.i.payload, {"pixels": [pixels[sent]], "first": sent == 0})
            *_, ready = await ctx.tick().sample(top.i.ready)
            sent += ready
        elapsed.append(time.process_time() - began)

    simulator = Simulator(top)
    simulator.add_clock(1e-7)
    simulator.add_testbench(bench)
    simulator.run()
    return cycles / elapsed[0]


def _seconds(work: Callable[[], object]) -> float:
    began = time.process_time()
    work()
    return time.process_time() - began
