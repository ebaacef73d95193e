"""What can be checked of a Quartus project without Quartus: its files, against one another."""

import re
from functools import cache

import pytest

from bgseg.boards.board import CATALOG, load_board
from bgseg.boards.families import CYCLONE_IV, CYCLONE_V
from bgseg.boards.intel.computer import CPUS
from bgseg.boards.intel.memory_blocks import Memory, blocks, fit, memories
from bgseg.host.build import Choices, design_for, flow_for
from bgseg.spec.models import DEFAULT_MODEL, FORMATS
from support.marks import exhaustive, slow
from support.quartus import commands

QUICK = [
    ("de0-nano", "paper", "niosv"),
    ("mister", "paper", "nios2"),
    ("de10-lite", DEFAULT_MODEL, None),
    ("de2-115", "paper", "riscv"),
]
FULLEST = [
    (board, DEFAULT_MODEL, cpu)
    for board, cpu in (("de0-nano", "niosv"), ("de0-cv", "riscv"), ("de1-soc", "nios2"))
]
EVERY = [
    (board, model, cpu)
    for board in CATALOG
    for model in FORMATS
    for cpu in (None, *CPUS, "riscv")
    if board != "ulx3s"
]
BUILDS = [*QUICK, *map(slow, FULLEST), *(exhaustive(b) for b in EVERY if b not in QUICK + FULLEST)]


@cache
def project(board, model, cpu):
    return flow_for(design_for(load_board(board), Choices(model, cpu=cpu)), cpu).project(0)


def top_module(files):
    return re.search(r"^module top\(.*?^endmodule", files["top.v"], re.M | re.S)[0]


def port_bits(files):
    """Each bit's direction."""
    ports = re.findall(r"^  (input|output|inout) (?:\[(\d+):0\] )?(\w+);", top_module(files), re.M)
    return {
        f"{name}[{n}]" if top else name: direction
        for direction, top, name in ports
        for n in range(int(top or 0) + 1)
    }


@pytest.mark.parametrize("build", BUILDS, ids=str)
def test_the_project_hangs_together(build):
    files, board = project(*build).files, load_board(build[0])
    check_settings(files, board)
    check_constraints(files, board, pll_outputs=3 + (build[2] == "riscv"))
    check_memories(files["top.v"])
    used = project(*build).resources["memory_blocks"]
    print(build, used)  # For docs/boards.md.
    assert 0 < used <= board.memory_blocks * (1 if board.name == "de0-nano" else 0.9)
    if build[2] in CPUS:
        check_computer(files)
    if build[2] == "riscv":
        assert "module picorv32 " in files["top.v"] and "computer.tcl" not in files


def test_so_does_a_bare_cyclone_10_lp_with_a_winbond_chip(tmp_path):
    text = re.sub(r"\[(camera|uart|button)\][^[]*", "", CATALOG["de0-nano"].read_text())
    text = text.replace("EP4CE22F17C6", "10CL025YU256I7G").replace("IS42S16160B-7", "W9825G6KH-6")
    (path := tmp_path / "mine.toml").write_text(text.replace("memory_blocks = 66", ""))
    files, board = project(str(path), "paper", None).files, load_board(str(path))
    check_settings(files, board)
    check_constraints(files, board)
    assert 'FAMILY "Cyclone 10 LP"' in files["top.qsf"] and board.memory_blocks == 66
    assert "uart" not in files["top.v"] and "-from [get_ports {}]" not in files["top.sdc"]


def check_settings(files, board):
    calls, bits = commands(files["top.qsf"]), port_bits(files)
    places = [(c[3], c[1]) for c in calls if c[0] == "set_location_assignment"]
    assert sorted(bit for bit, _ in places) == sorted(bits)
    assert len({pin for _, pin in places}) == len(bits)

    def marked(name):
        return sorted(c[5] for c in calls if c[:3] == ["set_instance_assignment", "-name", name])

    assert marked("IO_STANDARD") == sorted(bits)
    sdram = sorted(bit for bit in bits if bit.startswith("sdram") and bit != "sdram_clk")
    data = [bit for bit in sdram if bits[bit] == "inout"]
    assert len(data) == board.chip.data_width
    assert marked("FAST_OUTPUT_REGISTER") == marked("FAST_OUTPUT_ENABLE_REGISTER") == sdram
    assert marked("FAST_INPUT_REGISTER") == data

    settings = {c[2]: c[3] for c in calls if c[0] == "set_global_assignment"}
    assert {settings["VERILOG_FILE"], settings["SDC_FILE"]} <= files.keys()
    assert (settings["DEVICE"], settings["TOP_LEVEL_ENTITY"]) == (board.device, "top")
    assert settings["SYNTH_RESOURCE_AWARE_INFERENCE_FOR_BLOCK_RAM"] == "OFF"
    assert settings["TIMEQUEST_REPORT_WORST_CASE_TIMING_PATHS"] == "ON"
    has_eram = settings.get("INTERNAL_FLASH_UPDATE_MODE") == "SINGLE IMAGE WITH ERAM"
    assert has_eram == board.device.startswith("10M")


def check_constraints(files, board, pll_outputs=3):
    """Every name exists, and every port is a clock, is timed, or is said not to be."""
    calls, bits = commands(files["top.sdc"]), port_bits(files)
    primitive = "altera_pll" if board.family is CYCLONE_V else "altpll"
    assert re.search(rf"^  {primitive} #\([^;]*\) pll \(", top_module(files), re.M)
    pattern = "pll|auto_generated|pll1|clk[{}]"
    if primitive == "altera_pll":
        pattern = "pll|general[{}].gpll~PLL_OUTPUT_COUNTER|divclk"
    outputs = {pattern.format(n) for n in range(pll_outputs)}
    assert len(re.findall(r"duty_cycle\d?\(", top_module(files))) == pll_outputs
    clocks, covered = set(outputs), {"input": set(), "output": set()}
    for command, *arguments in calls:
        ports = set()
        for argument in arguments:
            kind, _, names = argument.partition(":")
            for name in names.split():
                if kind == "get_ports":
                    found = {bit for bit in bits if re.sub(r"\[\d+\]", "[*]", bit) == name}
                    assert found, name
                    ports |= found
                else:
                    assert name in {"get_pins": outputs, "get_clocks": clocks}[kind]
        if command.startswith("create_"):
            clocks.add(arguments[1])
        if command.endswith("_delay"):
            assert arguments[1] in clocks
        inward = command in ("create_clock", "set_input_delay") or arguments[:1] == ["-from"]
        covered["input" if inward else "output"] |= ports
    for side, named in covered.items():
        assert named == {bit for bit, direction in bits.items() if direction in (side, "inout")}
    (groups,) = (c for c in calls if c[0] == "set_clock_groups")
    grouped = " ".join(groups[3::2]).replace("get_clocks:", "").split()
    assert sorted(grouped) == sorted(clocks - {"clock"})


def check_memories(verilog):
    """Quartus's pattern for a two-port RAM: one write, and one read into a bare register."""
    found = 0
    for module in verilog.split("endmodule"):
        for name in re.findall(r"^ *reg \[\d+:0\] (\S+) +\[\d+:0\];", module, re.M):
            word, edge = re.escape(name) + r" ?\[[^;]*\]", r"always @\(posedge \S+ ?\) begin\s+"
            enable = r"(?:if \([^;]*\)(?: begin)?\s+)?"
            body = re.sub(r"initial begin.*?\n  end\n", "", module, flags=re.S)
            assert len(re.findall(rf"\s{word}", body)) == 3  # With the declaration.
            assert re.search(rf"{edge}{enable}{word} <= [^;]+;\s+end", body)
            register = re.search(rf"{edge}{enable}(\S+) +<= {word};\s+end", body)[1]
            assert body.count(f" {register} <=") == 1
            assert re.search(
                rf'ramstyle = "(no_rw_check|logic)".*\*\)\s+reg \S+ {re.escape(name)} ', body
            )
            found += 1
    assert found == len(memories(verilog)) > 5


def check_computer(files):
    """The script uses only what the component has, and exports the ports that the top expects."""
    calls, component = commands(files["computer.tcl"]), commands(files["ip/bgseg/bgseg_hw.tcl"])
    instances = {c[1]: c[2] for c in calls if c[0] == "add_instance"}
    assert ["set_module_property", "NAME", instances["core"]] in component
    exports = {c[1]: c[3] for c in calls if c[0] == "set_interface_property"}
    ends = {end for c in calls if c[0] == "add_connection" for end in c[1:]} | {*exports.values()}
    assert {end.split(".")[0] for end in ends} == instances.keys()
    offered = {f"core.{c[1]}" for c in component if c[0] == "add_interface"}
    assert {end for end in ends if end.startswith("core.")} == offered

    roles = [c[3] for c in component if c[:2] == ["add_interface_port", "core"]]
    instance = re.search(r"computer computer \((.*?)\);", top_module(files), re.S)[1]
    expected = {"clk_clk", "reset_reset_n", *(f"core_{role}" for role in roles)}
    assert (set(re.findall(r"\.(\w+)\(", instance)), *exports) == (expected, "clk", "reset", "core")
    assert any("int main" in text for name, text in files.items() if "/app/" in name)


@pytest.mark.parametrize(
    ("memory", "family", "count"),
    [
        (Memory(16, 37), CYCLONE_IV, 2),
        (Memory(16, 37), CYCLONE_V, 1),
        (Memory(640, 20), CYCLONE_IV, 3),
        (Memory(8192, 32), CYCLONE_V, 32),
        (Memory(640 * 480, 2), CYCLONE_IV, 76),
    ],
)
def test_blocks_are_counted_by_shape(memory, family, count):
    assert blocks(memory, family) == count


def test_memories_give_way_cheapest_first_and_only_as_far_as_needed():
    shapes = ("[5:0] a [127:0]", "[43:0] b [2047:0]", "[0:0] c [319:0]", "[31:0] d [255:0]")
    verilog = "".join(f'  (* ramstyle = "no_rw_check" *)\n  reg {shape};\n' for shape in shapes)
    assert fit(verilog, CYCLONE_IV, 14) == (verilog, 14)

    def changes(available):
        text, count = fit(verilog, CYCLONE_IV, available)
        return count, re.findall(r'(max_depth = \d+|logic)"? \*\)\s+reg \S+ (\w)', text)

    assert changes(12) == (12, [("max_depth = 1024", "b"), ("logic", "c")])
    assert changes(5) == (11, [("logic", "a"), ("max_depth = 1024", "b"), ("logic", "c")])
