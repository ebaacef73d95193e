from dataclasses import replace

import numpy as np
import pytest
from amaranth.sim import Simulator

from bgseg.golden.evidence import count_detail, edge_evidence
from bgseg.hdl.blobs.evidence import EdgeEvidence
from bgseg.hdl.config import LANES
from bgseg.spec.beats import beats_per_line, from_lanes, to_lanes
from bgseg.spec.frames import Size
from bgseg.spec.pixels import GREY, YCBCR422, luma, pack_pixels
from support.labeller import core_config


@pytest.mark.parametrize("format_", [GREY, YCBCR422], ids=["grey", "colour"])
@pytest.mark.parametrize("lanes", LANES)
def test_matches_golden_at_a_fixed_latency(lanes, format_):
    rng, size = np.random.default_rng(lanes), Size(27, 16)
    design = EdgeEvidence(replace(core_config(lanes), pixels=format_))
    spread = np.resize([256, 24], (size.height, 1, 1))  # Steps of any size, and near the margin.
    frames = rng.integers(0, spread, (2, *size.shape, 2)).astype(np.uint8)
    pixels, background = frames if format_ == YCBCR422 else frames[..., 0]
    planes = {"pixels": pack_pixels(pixels), "backgrounds": pack_pixels(background)}
    columns = beats_per_line(size.width, lanes)
    sent, outputs = [], []

    async def bench(ctx):
        for clock in range(2 * columns * size.height):
            n = len(sent)
            valid = n < columns * size.height and rng.random() < 0.75
            beat = {name: rng.integers(0, 256, lanes).tolist() for name in planes}
            if valid:
                beat = {name: to_lanes(plane, lanes)[n].tolist() for name, plane in planes.items()}
                sent.append(clock)
            ctx.set(design.i.valid, valid)
            ctx.set(design.i.p, beat | {"tag": {"line_end": (n + 1) % columns == 0}})
            *_, edges, detailed = await ctx.tick().sample(design.edges, design.detailed)
            outputs.append((list(edges), [detailed >> lane & 1 for lane in range(lanes)]))

    simulator = Simulator(design)
    simulator.add_clock(1e-8)
    simulator.add_testbench(bench)
    simulator.run()

    edges, detailed = np.array(outputs)[np.add(sent, design.latency)].swapaxes(0, 1)
    assert np.array_equal(from_lanes(edges, size), edge_evidence(pixels, background))
    assert from_lanes(detailed, size).sum() == count_detail(luma(pixels))
