"""The DVI transmitter's bits, as a receiver finds and decodes them."""

import numpy as np
import pytest
from amaranth.hdl import Cat, ClockDomain, Module
from amaranth.sim import Simulator

from bgseg.hdl.system.display.dvi import CLOCK_RATIO, Dvi
from bgseg.sim.monitor import decode_tmds

VISIBLE = 1 << 26


def transmitted(words, phase):
    """The symbols of blue, green and red, cut from each lane's bits where the clock lane rises."""
    m, pairs = Module(), []
    m.domains += [ClockDomain("video"), ClockDomain("dvi", reset_less=True)]
    m.submodules.dvi = dvi = Dvi()
    vga = dvi.vga

    async def play(ctx):
        for word in words:
            ctx.set(Cat(vga.r, vga.g, vga.b, vga.hsync_n, vga.vsync_n, vga.blank_n), word)
            await ctx.tick("video")

    async def record(ctx):
        async for *_, lanes in ctx.tick("dvi").sample(dvi.lanes):
            pairs.append(list(lanes))

    simulator = Simulator(m)
    simulator.add_clock(CLOCK_RATIO * 8e-9, phase=phase * 8e-9, domain="video")
    simulator.add_clock(8e-9, domain="dvi")
    simulator.add_testbench(play)
    simulator.add_testbench(record, background=True)
    simulator.run()
    *data, clock = (np.array(pairs).T[..., None] >> np.arange(2) & 1).reshape(4, -1)
    starts = (np.flatnonzero(np.diff(clock) == 1) + 1)[3:-1]  # Once it is in step.
    places = starts[:, None] + np.arange(10)
    assert set(np.diff(starts)) == {10}
    assert (clock[places] == [1] * 5 + [0] * 5).all()
    return [lane[places] @ (1 << np.arange(10)) for lane in data]


def encoded(levels):
    """A line's symbols, by the flow chart in section 3.3.3 of the DVI 1.0 specification."""
    count = 0
    for level in levels:
        xnor = level.bit_count() > 4 or (level.bit_count() == 4 and not level & 1)
        q = level & 1
        for n in range(1, 8):
            q |= (q >> n - 1 & 1 ^ level >> n & 1 ^ xnor) << n
        excess = 2 * q.bit_count() - 8
        invert = xnor if count == 0 or excess == 0 else (count > 0) == (excess > 0)
        symbol = (q ^ 0xFF * invert) | (not xnor) << 8 | invert << 9
        count += 2 * symbol.bit_count() - 10
        yield symbol


@pytest.mark.parametrize("phase", [0.2, 1.5, 2.7, 3.4, 4.9])
def test_every_level_and_sync_arrives_at_any_phase_of_the_two_clocks(phase):
    random = np.random.default_rng(round(10 * phase))
    red, green, blue = (random.permutation(256) for _ in range(3))
    green[100:140] = 255  # Flat areas strain the balance most.
    line = (red | green << 8 | blue << 16 | 3 << 24 | VISIBLE).tolist()
    blanking = [syncs << 24 for syncs in (3, 2, 0, 1) for _ in range(3)]
    words = [*blanking, *line[:77], *blanking, *line[77:], *blanking]
    lanes = transmitted(words, phase)

    received = decode_tmds((lanes[0] | lanes[1] << 10 | lanes[2] << 20).astype(np.uint32)).tolist()
    lag = received.index(line[0] ^ VISIBLE) - len(blanking)
    assert received[lag + 6 :][:280] == [word & ~VISIBLE for word in words[6:286]]
    visible = np.flatnonzero(np.array(words) & VISIBLE) + lag
    for lane, levels in zip(lanes, (blue.tolist(), green.tolist(), red.tolist()), strict=True):
        assert lane[visible].tolist() == [*encoded(levels[:77]), *encoded(levels[77:])]
