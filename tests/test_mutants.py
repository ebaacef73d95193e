"""The tool behind `make mutants`."""

import pytest
from amaranth.hdl import Module, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from bgseg.host.hardware import Hardware
from bgseg.sim.bench import Bench
from bgseg.spec.errors import CheckError
from mutants import trials
from mutants.builds import CoreBuild
from mutants.draw import Mutant, draw
from mutants.liveness import live_pins
from mutants.netlist import Netlist
from mutants.planted import Planted, in_every_bench
from mutants.reasons import Finding, Reason, fate, misfits, read_reasons


class Step(wiring.Component):
    i: In(8)
    o: Out(8)

    def __init__(self, function):
        self.function = function
        super().__init__()

    def elaborate(self, platform):
        m = Module()
        wide = Signal(20, reset_less=True)
        m.d.sync += wide.eq(self.function(self.i))
        m.d.comb += self.o.eq(wide)
        return m


class Toy(wiring.Component):
    i: In(8)
    o: Out(8)

    def __init__(self, first=lambda i: i + 3):
        self.first = first
        super().__init__()

    def elaborate(self, platform):
        m = Module()
        m.submodules.first = first = Step(self.first)
        m.submodules.second = second = Step(lambda i: -i)
        m.d.comb += [first.i.eq(self.i), second.i.eq(first.o), self.o.eq(second.o)]
        return m


TOY = Toy()


@pytest.fixture(scope="module")
def netlist():
    return Netlist(TOY)


def names(netlist, count, seed="0", module=""):
    return {m.name for m in draw(netlist.cells, count, seed) if m.name.startswith(module)}


@pytest.mark.slow
def test_the_seed_alone_decides_the_draw(netlist):
    assert len(names(netlist, 20)) == 20
    assert names(netlist, 20) == names(Netlist(Toy()), 20) != names(netlist, 20, seed="1")


@pytest.mark.slow
def test_unused_bits_clocks_and_changes_of_nothing_are_never_drawn(netlist):
    everything = draw(netlist.cells, 10_000, "0")
    assert max(mutant.bit for mutant in everything) == 7
    assert "CLK" not in {mutant.port for mutant in everything}
    on_the_three = {m.mode for m in everything if m.name.startswith("first:add0.B[0]")}
    assert on_the_three == {"inv", "const0"}


@pytest.mark.slow
def test_an_edit_leaves_other_modules_mutants_and_digests_alone(netlist):
    edited = Netlist(Toy(lambda i: (i + 3) ^ (i - 5)))
    assert set() < names(edited, 40, module="second") <= names(netlist, 40, module="second")
    assert edited.digest("second") == netlist.digest("second")
    assert edited.digest("first") != netlist.digest("first")


@pytest.mark.slow
def test_only_the_chosen_bug_is_on(netlist):
    cells = {cell.name: cell for cell in netlist.cells}
    plus_two = Mutant(cells["first:add0"], "B", 0, "const0")
    flipped = Mutant(cells["second:dff0"], "Q", 7, "cnot1", 0)
    planted = Planted(netlist, [plus_two, flipped])

    def result(mutant, value):
        with in_every_bench(planted.library, mutant), Bench(TOY) as bench:
            bench.poke("i", value)
            bench.run(2)
            return bench.peek("o")

    assert [result(mutant, 10) for mutant in (0, 1, 2)] == [243, 244, 243 - 128]
    assert result(2, 11) == result(0, 11) == 242
    assert "test_mutants.py" in netlist.describe(*flipped[:3])


def test_a_survivor_is_missed_unless_its_reason_fits():
    findings = [
        Finding("fits", "1", None),
        Finding("changed", "2", None),
        Finding("caught", "1", "a wrong class"),
        Finding("unexplained", "1", None),
    ]
    reasons = dict.fromkeys(("fits", "changed", "caught", "gone"), Reason("timing", "1", "Why."))
    assert [fate(each, reasons) for each in findings] == ["timing", "missed", "caught", "missed"]
    assert [text.split()[0] for text in misfits(findings, reasons)] == ["changed", "caught", "gone"]


def test_a_reason_needs_a_known_kind(tmp_path):
    read_reasons()
    (tmp_path / "r.toml").write_text('a = { kind = "scale", logic = "1", why = "Because." }')
    assert read_reasons(tmp_path / "r.toml") == {"a": Reason("scale", "1", "Because.")}
    (tmp_path / "r.toml").write_text('a = { kind = "boring", logic = "1", why = "Because." }')
    with pytest.raises(ValueError, match="`kind` from"):
        read_reasons(tmp_path / "r.toml")


def test_a_bit_is_live_only_if_an_output_can_depend_on_it():
    def cell(kind, result, **inputs):
        directions = {"Y": "output", **dict.fromkeys(inputs, "input")}
        connections = {"Y": result, **inputs}
        return {
            "type": kind,
            "parameters": {},
            "connections": connections,
            "port_directions": directions,
        }

    cells = {
        "sum": cell("$add", [20, 21, 22], A=[1, 2, 3], B=[4, 5, 6]),
        "choice": cell("$mux", [30, 31, 32], A=[20, 21, 22], B=[7, 8, 9], S=[10]),
        "unread": cell("$not", [40], A=[1]),
    }
    live = live_pins({"cells": cells, "ports": {"o": {"direction": "output", "bits": [31]}}})
    assert live == {
        *(("choice", port, 1) for port in "ABY"),
        ("choice", "S", 0),
        ("sum", "Y", 1),
        *(("sum", port, bit) for port in "AB" for bit in (0, 1)),  # Bit 0 carries into bit 1.
    }


@pytest.mark.slow
def test_the_suite_catches_a_bug_in_the_core_and_the_verdict_is_kept(monkeypatch):
    def counts_nothing(cells, count, seed):
        (adder,) = (cell for cell in cells if cell.name.endswith("statistics.foreground:add0"))
        return [Mutant(adder, "B", 0, "const0")]

    build = CoreBuild("paper", Hardware())
    monkeypatch.setattr(build, "checks", lambda: [f"{build.name}/extremes"])
    monkeypatch.setattr(trials, "draw", counts_nothing)
    first = trials.Trials(build, 0)
    assert first.verdict(*first.mutants).endswith("last_frame_foreground")

    monkeypatch.setattr(build, "failure", lambda *_: "any new run fails")
    again = trials.Trials(build, 0)
    assert again.verdict(*again.mutants) == first.verdict(*first.mutants)
    monkeypatch.setattr(trials, "_sources", lambda: ["an edited suite"])
    with pytest.raises(CheckError, match="fails with no mutant"):
        trials.Trials(build, 0).verdict(*first.mutants)
