"""What Platform Designer would be told, against the Verilog that it would be given."""

import re
import shutil
import sys
import tomllib
from pathlib import Path

import pytest

from bgseg.export import bridge_files
from bgseg.firmware.sources import sources
from bgseg.spec.parameters import Parameters
from support.exports import AXI, DEFAULT, PLAIN, VIP, exported, load, passes, run

WIDEST = ("--lanes", "8", "--memory", "avalon", "--size", "4096x16", "--chip", "2xIS42S16320B-7")
COMPONENTS = [(DEFAULT, "bgseg"), (DEFAULT, "bgseg_sdram"), (PLAIN, "Yard_2")]
COMPONENTS += [(AXI, "bgseg")]
COMPONENTS += [
    pytest.param(*case, marks=pytest.mark.slow)
    for case in ((VIP, "door"), (WIDEST, "bgseg"), (WIDEST, "bgseg_sdram"))
]


def verilog_ports(path, name):
    """As Icarus compiled them."""
    compiled = passes("iverilog", "-g2001", "-s", name, "-o", "/dev/stdout", path)
    top = compiled.split(f'.scope module, "{name}"')[1].split(".scope")[0]
    kinds = {"INPUT": "Input", "OUTPUT": "Output", "INOUT": "Bidir"}
    found = re.findall(r'\.port_info \d+ /(\w+) (\d+) "(\w+)"', top)
    return {port: (kinds[kind], width) for kind, width, port in found}


def check_component(folder, name):
    calls, verilog = load(folder / f"{name}_hw.tcl"), folder / f"hdl/{name}.v"
    declared = {port: (way, bits) for _, port, _, way, bits in calls["add_interface_port"]}
    assert declared == verilog_ports(verilog, name)
    assert ("NAME", name) in calls["set_module_property"]
    assert [kind for _, kind, *_ in calls["add_fileset"]] == ["QUARTUS_SYNTH", "SIM_VERILOG"]
    assert [top for *_, top in calls["set_fileset_property"]] == [name] * 2
    files = [folder / path for _, kind, _, path, *_ in calls["add_fileset_file"] if kind != "SDC"]
    assert files == [verilog] * 2
    passes("verilator", "--lint-only", verilog.name, cwd=verilog.parent)
    modules = re.findall(r"^module ([^ (]+)", verilog.read_text(), re.MULTILINE)
    assert all(re.fullmatch(rf"{name}(__\w+)?", module) for module in modules)


@pytest.mark.parametrize(("options", "name"), COMPONENTS)
def test_the_script_describes_verilog_that_lints(options, name):
    check_component(exported(*options)[0], name)


def test_the_default_export_keeps_the_files_and_ports_of_the_last_release():
    released = tomllib.loads((Path(__file__).parent / "stored/release-0.1.toml").read_text())
    folder, summary = exported(*DEFAULT)
    assert set(released["files"]) <= set(summary["files"])
    for name, ports in released["ports"].items():
        found = verilog_ports(folder / f"hdl/{name}.v", name)
        assert {port: " ".join(shape) for port, shape in found.items()} == ports


def test_the_bridge_passes_each_signal_out(tmp_path):
    for path, text in bridge_files("far", sources(Parameters("paper"))).items():
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_text(text)
    check_component(tmp_path, "far")
    assert ("hw_class_name", "far") in load(tmp_path / "far_sw.tcl")["set_sw_property"]
    wires = re.findall(r"assign (\w+) = (\w+);", (tmp_path / "hdl/far.v").read_text())
    outward, inward = ("address", "read", "write", "writedata"), ("readdata", "waitrequest")
    assert set(wires) == {
        *((f"core_{role}", f"registers_{role}") for role in outward),
        *((f"registers_{role}", f"core_{role}") for role in inward),
        ("irq", "core_irq"),
    }


@pytest.mark.parametrize(
    ("options", "latency", "symbols", "high_first"), [(VIP, 1, 1, "true"), (PLAIN, 0, 2, "false")]
)
def test_each_video_convention_is_declared(options, latency, symbols, high_first):
    folder, summary = exported(*options)
    properties = load(folder / f"{summary['name']}_hw.tcl")["set_interface_property"]
    for port in ("din", "dout"):
        assert (port, "readyLatency", str(latency)) in properties
        assert (port, "symbolsPerBeat", str(symbols)) in properties
        assert (port, "firstSymbolInHighOrderBits", high_first) in properties


def test_each_port_is_declared_on_its_own_clock():
    calls = load(exported(*AXI)[0] / "bgseg_hw.tcl")
    pins = {interface: port for interface, port, *_ in calls["add_interface_port"]}
    for key, core, suffix in (("Clock", "clk", "_aclk"), ("Reset", "reset", "_aresetn")):
        on = {n: pins[v] for n, k, v in calls["set_interface_property"] if k == f"associated{key}"}
        own = {name: name + suffix for name in ("s_axis_video", "m_axis_video", "s_axi")}
        assert on.items() >= (own | {"irq": own["s_axi"], "m_axi": core}).items()
    assert ("bgseg.sdc", "SDC", "PATH", "bgseg.sdc") in calls["add_fileset_file"]


def test_the_linker_is_offered_only_the_cpus_half():
    assignments = load(exported(*VIP)[0] / "door_sdram_hw.tcl")["set_interface_assignment"]
    assert {agent: value for agent, _, value in assignments} == {"cpu": "1", "model": "0"}


def messages(script, **system):
    return " ".join(": ".join(call) for call in load(script, **system).get("send_message", []))


@pytest.mark.parametrize("name", ["bgseg", "bgseg_sdram"])
def test_another_clock_than_the_sdrams_is_an_error(name):
    script = exported(*DEFAULT)[0] / f"{name}_hw.tcl"
    assert messages(script, CLOCK_RATE=100_000_000) == ""
    assert messages(script, CLOCK_RATE=0).startswith("warning")
    assert re.match("error: .* --clock-mhz 133.0", messages(script, CLOCK_RATE=133_000_000))


@pytest.mark.parametrize(
    ("options", "agent", "start", "end", "expected"),
    [
        (VIP, "sdram.model", 0, 32 << 20, ""),
        (VIP, "sdram.cpu", 0, 32 << 20, "error: sdram.cpu may hold a program"),
        (VIP, "sdram.model", 32 << 20, 64 << 20, "error: No agent"),
        (VIP, "sdram.model", 0, 16 << 20, "error: No agent"),
        (PLAIN, "ddr.s1", 0x8000_0000, 0x1_0000_0000, ""),
        (AXI, "hps.f2sdram", 0x8000_0000, 0x1_0000_0000, ""),
        (AXI, "hps.f2sdram", 0, 0x8000_0000, "error: No agent"),
        (PLAIN, "ram.s1", 0, 0x8000, "error: No agent"),
    ],
)
def test_a_window_where_a_program_may_be_is_an_error(options, agent, start, end, expected):
    folder, summary = exported(*options)
    found = f"<address-map><slave name='{agent}' start='{start:#x}' end='{end:#x}' /></address-map>"
    said = messages(folder / f"{summary['name']}_hw.tcl", ADDRESS_MAP=found)
    assert said.startswith(expected) if expected else not said


@pytest.mark.parametrize(
    ("script", "right", "wrong"),
    [
        ("hw", "set_module_property GROUP", "set_module_group"),
        ("hw", "set_module_property GROUP", "set_module_property FAMILY"),
        ("hw", "din readyLatency", "din readLatency"),
        ("hw", "addressUnits WORDS", "addressUnits BYTES"),
        ("hw", "associatedClock clock", "associatedClock clk"),
        ("hw", "din_startofpacket startofpacket", "din_startofpacket sop"),
        ("hw", "din_ready ready Output", "din_ready ready Input"),
        ("hw", "dout avalon_streaming start", "dout avalon_streaming end"),
        ("hw", "PATH hdl/", "PATH rtl/"),
        ("sw", "auto_initialize", "auto_initialise"),
        ("sw", "HAL/src/", "src/"),
    ],
)
def test_the_stand_ins_refuse_a_planted_mistake(tmp_path, script, right, wrong):
    path = shutil.copytree(exported(*VIP)[0], tmp_path / "ip") / f"door_{script}.tcl"
    load(path)
    path.write_text(path.read_text().replace(right, wrong))
    with pytest.raises(AssertionError):
        load(path)


def test_no_file_names_the_machine_that_made_it():
    folder, summary = exported(*DEFAULT)
    places = (folder.parent, Path(__file__).parents[2], sys.prefix, "site-packages", ".py:")
    for path in summary["files"]:
        text = (folder / path).read_text()
        assert not [place for place in places if str(place) in text], path


def test_two_exports_compile_together(tmp_path):
    files = [path for options in (VIP, PLAIN) for path in exported(*options)[0].rglob("*.v")]
    done = run("iverilog", "-o", tmp_path / "both", *files)
    assert (len(files), done.returncode, done.stderr) == (6, 0, "")
