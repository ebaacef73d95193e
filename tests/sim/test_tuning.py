from itertools import pairwise

import numpy as np
import pytest
from amaranth.hdl import Cat, ClockDomain, Module, Mux, ResetSignal, Signal
from amaranth.lib import data, memory, wiring
from amaranth.lib.wiring import In, Out
from amaranth.sim import Simulator

from bgseg.host.hardware import Hardware
from bgseg.host.regress.simulated import check
from bgseg.host.regress.suite import cases_of
from bgseg.sim import Bench
from bgseg.sim.bench import RESET_CLOCKS

PAIR = data.StructLayout({"first": 8, "second": 8})


class Web(wiring.Component):
    """Registers that read each other at random, in chains and loops, among every other kind of
    state, and a struct that crosses into a submodule and back."""

    noise: In(8)
    clear: In(1)
    head: Out(8)
    state: Out(8 * 40)
    shuffled: Out(8 * 40)

    def elaborate(self, platform):
        m, rng = Module(), np.random.default_rng(0)
        registers = [Signal(8, init=n, reset_less=n % 3 == 0) for n in range(40)]
        pair, mixed, halves = Signal(PAIR), Signal(8, reset_less=True), Signal(8)

        m.submodules.inner = inner = Module()
        inner.d.comb += pair.second.eq(pair.first + 1)
        m.d.comb += pair.first.eq(registers[0] ^ self.noise)

        m.submodules.words = words = memory.Memory(shape=8, depth=4, init=[1, 2, 3, 4])
        write = words.write_port()
        reads = [words.read_port(transparent_for=[write]), words.read_port(domain="comb")]
        m.d.comb += [write.en.eq(self.noise), write.addr.eq(registers[1]), write.data.eq(mixed)]
        m.d.comb += [read.addr.eq(registers[2]) for read in reads]

        m.d.comb += [halves[:4].eq(registers[3]), self.state.eq(Cat(registers))]
        m.d.sync += [
            halves[4:].eq(registers[4]),
            mixed.eq(Cat(registers[5][:4], Mux(ResetSignal(), 5, registers[6][:4]))),
            self.head.eq(registers[7]),
        ]
        others = [self.noise, self.head, pair.second, mixed, halves, *(read.data for read in reads)]
        for n, register in enumerate(registers):
            a, b, c = (registers[index] for index in rng.integers(40, size=3))
            with m.If(c[0] if n % 2 else 1):
                m.d.sync += register.eq(a if n % 5 == 0 else a + b + others[n % len(others)])
            with m.If(self.clear if n % 4 else 0):  # A second reset, which loses to the first.
                m.d.sync += register.eq(200 - n)

        cuts = [0, 1, 31, 32, 33, 64, 70, 95, 160, 161, 200, 287, 320]  # At and across words' ends.
        fields = [self.state[start:stop] for start, stop in pairwise(cuts)]
        shuffled = Cat(fields[index] for index in rng.permutation(len(fields)))
        m.d.comb += self.shuffled[:45].eq(~shuffled[:45])
        m.d.sync += self.shuffled[45:250].eq(shuffled[45:])
        m.d.comb += self.shuffled[250:].eq(~shuffled[250:])
        return m


@pytest.mark.parametrize("setting", ["1", "0"], ids=["tuned", "untuned"])
def test_the_build_agrees_with_amaranths_simulator(setting, monkeypatch):
    monkeypatch.setenv("BGSEG_TUNING", setting)
    rng = np.random.default_rng(1)
    stimulus = [(int(rng.integers(256)), int(rng.random() < 0.05), n % 7 == 0) for n in range(300)]

    actual = []
    with Bench(Web()) as bench:
        assert bench.settles_in_one_pass == (setting == "1")
        for noise, reset, clear in stimulus:
            bench.poke("noise", noise)
            bench.poke("rst", reset)
            bench.poke("clear", clear)
            bench.run(1)
            actual.append(tuple(map(bench.peek, ("head", "state", "shuffled"))))

    expected, m = [], Module()
    m.domains.sync = sync = ClockDomain()
    m.submodules.web = web = Web()

    async def reference(ctx):
        for noise, reset, clear in [(0, 1, 0)] * RESET_CLOCKS + stimulus:
            ctx.set(web.noise, noise)
            ctx.set(sync.rst, reset)
            ctx.set(web.clear, clear)
            await ctx.tick()
            expected.append(tuple(map(ctx.get, (web.head, web.state, web.shuffled))))

    simulator = Simulator(m)
    simulator.add_clock(1e-8)
    simulator.add_testbench(reference)
    simulator.run()
    assert actual == expected[RESET_CLOCKS:]
    assert len(set(actual)) > 200


@pytest.mark.slow
def test_an_untuned_core_equals_golden_in_the_same_clocks(monkeypatch):
    (case,) = (c for c in cases_of("paper", hardware=Hardware()) if c.name.endswith("control"))
    tuned = check(case)
    monkeypatch.setenv("BGSEG_TUNING", "0")
    assert tuned.passed
    assert check(case) == tuned
