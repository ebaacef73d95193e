import re

import pytest
from amaranth.hdl import Module, Signal
from amaranth.lib import wiring

from bgseg.hdl import CoreConfig
from bgseg.hdl.frontend.top import FrontEnd
from bgseg.hdl.lib import tap
from bgseg.hdl.lib.verilog import to_verilog
from bgseg.hdl.sdram.chips import DEFAULT_CHIP
from bgseg.spec.colours import Colours
from bgseg.spec.models import FORMATS
from bgseg.spec.parameters import Parameters
from bgseg.spec.pixels import YCBCR422
from bgseg.spec.ports import Ports
from support.exports import passes


class Resting(wiring.Component):
    """Its output follows from a register that never leaves its initial value."""

    go: wiring.In(1)
    o: wiring.Out(2)

    def elaborate(self, platform):
        m, gone = Module(), Signal()
        m.submodules.inner = inner = Module()
        m.d.sync += gone.eq(self.go)
        with inner.If(~gone):
            inner.d.comb += self.o.eq(2)
        return m


def test_module_names_need_no_escape():
    assert re.findall(r"^module ([^(]+)", to_verilog(Resting(), "it"), re.M) == ["it", "it__inner"]


@pytest.mark.parametrize("standard", ["-g2001", "-g2012"])
def test_nothing_starts_as_x(standard, tmp_path):
    bench = "module tb; wire [1:0] o; it dut(.o(o)); initial #1 $display(o); endmodule"
    (tmp_path / "all.v").write_text(to_verilog(Resting(), "it") + bench)
    passes("iverilog", standard, "all.v", cwd=tmp_path)
    assert passes("vvp", "a.out", cwd=tmp_path).strip() == "2"


def on_an_sdram(model):
    config = CoreConfig(Parameters(model), max_width=640, lanes=2)
    return FrontEnd(config, Ports(), sdram=(DEFAULT_CHIP, 100))


def on_axi(model):
    video = {"pixels": YCBCR422, "colours": Colours("limited", "bt709"), "overlay": True}
    config = CoreConfig(Parameters(model), max_width=640, labeller=False, **video)
    return FrontEnd(config, Ports("axis", "axi", "axi", separate_clocks=True, live=True))


@pytest.mark.parametrize(
    ("design", "model"), [*((on_an_sdram, model) for model in FORMATS), (on_axi, "paper")]
)
def test_registers_have_names_and_only_taps_are_unread(design, model):
    text = to_verilog(design(model), "it")
    assert "assert" not in text

    unnamed, dead = [], []
    for name, body in re.findall(r"^module (\w+)(.*?)^endmodule", text, re.M | re.S):
        registers = re.findall(r"(?m)(?:^ *|\) |else )(\S+) +<= ", body)
        unnamed += [f"{name}.{r}" for r in registers if re.match(r"\\\$|register(_d\d+)?$", r)]
        read = set(re.findall(r"\\\S+|[\w$]+", re.sub(r"(?m)^  (wire .*|assign \S+)", "", body)))
        dead += {*re.findall(r"^  wire (?:\[\S+\] )?(\S+) ?;", body, re.M)} - read
    assert not unnamed
    assert dead and all(wire.startswith(tap.PREFIX) for wire in dead)
