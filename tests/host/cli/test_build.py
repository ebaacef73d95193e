"""`bgseg build`, with stand-ins for the vendors' tools. tests/boards looks into the projects."""

import json
import os
import shutil
import subprocess
from types import SimpleNamespace

import pytest
from amaranth.hdl import Fragment, Module

from bgseg.boards.board import CATALOG
from bgseg.boards.lattice import ecp5, netlist
from bgseg.boards.top import Top
from bgseg.golden import pattern
from bgseg.host import Segmenter
from bgseg.spec.frames import Size
from bgseg.spec.parameters import Parameters
from support import quartus
from support.commands import bgseg, refused, succeeds


@pytest.fixture(autouse=True)
def designs(monkeypatch):
    """Those that were built. Their Verilog, which takes seconds to write, is one small memory."""
    built = []

    def verilog(top):
        Fragment.get(top, None)  # Or Amaranth warns that it was never used.
        built.append(top.design)
        return "reg [7:0] words [2047:0];"

    monkeypatch.setattr(Top, "elaborate", lambda *_: Module())
    monkeypatch.setattr(Top, "verilog", verilog)
    monkeypatch.delenv("QUARTUS_ROOTDIR", raising=False)
    others = [each for each in os.get_exec_path() if not shutil.which("quartus_sh", path=each)]
    monkeypatch.setenv("PATH", os.pathsep.join(others))
    return built


@pytest.fixture
def out(tmp_path):
    return tmp_path / "my [project] $HOME {x"


def command(out, *options, board="de0-nano"):
    return "build", board, "-o", out, "--model", "paper", "--size", "32x16", *options


def fails(*arguments):
    """What `--json` prints, and the last line on stderr."""
    status, out, err = bgseg(*arguments, "--json")
    assert status == 1, err
    return json.loads(out), err.splitlines()[-1]


IGNORED = (
    "Warning (332174): Ignored filter at {}.sdc(9): sdram_cke could not be matched with a port"
)


def edit(path, old, new):
    path.write_text(path.read_text("latin-1").replace(old, new), "latin-1")


def calls(out):
    return [line.split() for line in (out.parent / "calls").read_text().splitlines()]


def test_without_quartus_there_is_a_project_and_no_claim(out):
    summary = succeeds(*command(out))
    assert (summary["board"], summary["bitstream"]) == ("de0-nano", None)
    assert summary["clocks"][0] == {"name": "core", "target_mhz": 100, "fmax_mhz": None}
    assert summary["resources"] == {"memory_blocks": 2}
    files = {path.name: path.read_text() for path in out.iterdir() if path.is_file()}
    assert sorted(files) == ["build.tcl", "top.qpf", "top.qsf", "top.sdc", "top.v"]
    assert not any(out.parent.name in text for text in files.values())
    printed = bgseg(*command(out))[1]
    assert "bitstream: none" in printed
    assert "quartus_sh -t build.tcl" in printed


def test_options_reach_the_design(out, designs):
    options = ("--clock-mhz", 50, "--sdram-phase-ps", -2000, "--max-width", 800, "--no-labeller")
    summary = succeeds(*command(out, *options, "--set", "training_frames=8", "--baud", 115200))
    (design,) = designs
    system, core = design.system, design.system.core
    assert (system.clock_mhz, design.pll.sdram_phase_ps, system.baud) == (50, -2000, 115200)
    assert (core.size, core.max_width, core.labeller) == (Size(32, 16), 800, False)
    assert core.parameters["fps"] == pytest.approx(system.frame_rate, abs=0.01)
    assert system.signature == pattern.signature(
        Parameters("paper", {"training_frames": 8}), Size(32, 16)
    )
    assert summary["warnings"] == []


@pytest.mark.filterwarnings("error")
def test_the_parameters_reported_make_a_segmenter_like_the_hardware(out, designs):
    options = "--model", "adaptive", "--size", "64x32", "--set", "binning=2", "--set", "cell=8"
    summary = succeeds(*command(out, *options, "--set", "ignore_zones=0,0,9,9"))
    theirs = Segmenter(summary["model"], **summary["parameters"]).parameters
    assert theirs.effective() == designs[0].system.core.parameters.effective()
    assert summary["max_fps"] == designs[0].system.capacity.max_fps


def test_a_cpu_displaces_the_cleanup_filter_unless_that_is_on(out):
    for options, built in (((), False), (("--set", "cleanup=open"), True)):
        summary = succeeds(*command(out, "--cpu", "niosv", *options))
        assert summary["hardware"]["cleanup"] == built


def test_a_phase_of_zero_gets_a_warning_and_no_multicycle_path(out):
    assert "we expect only" in succeeds(*command(out, "--sdram-phase-ps", 0))["warnings"][0]
    assert "multicycle" not in (out / "top.sdc").read_text()


@pytest.mark.parametrize(
    ("board", "options", "complaint"),
    [
        ("de0-nano", ["--require-bitstream"], "Quartus was not found"),
        ("de0-nano", ["--program"], "Quartus was not found"),
        ("de0-nano", ["--quartus", "nowhere"], "no quartus_sh in nowhere"),
        ("de0-nano", ["--lanes", "4"], "one lane"),
        ("de0-nano", ["--memory", "avalon"], "has 16-bit SDRAM"),
        ("de2-115", ["--memory-width", "16"], "has 32-bit SDRAM"),
        ("de0-nano", ["--clock-mhz", "200"], "cannot run at 200 MHz"),
        ("de0-nano", ["--clock-mhz", "nan"], "cannot run at nan MHz"),
        ("de0-nano", ["--max-width", "20"], "wider than"),
        ("de0-nano", ["--size", "4096x2160"], "need 70778880 bytes"),
        ("de0-nano", ["--set", "zones=[0,0,99,9]"], "not inside the frame"),
        ("de0-nano", ["--set", "zones=[0,0,9,9]"], "add --cpu"),
        ("de0-nano", ["--cpu", "nios2", "--no-labeller"], "drop --cpu or --no-labeller"),
        ("ulx3s", ["--cpu", "nios2"], "is not one; use --cpu riscv"),
        ("ulx3s", ["--baud", "4000000"], "stops at 3000000 baud"),
        ("ulx3s", ["--quartus", "."], "--quartus is for Intel boards"),
        ("de10", [], "no board or file"),
    ],
)
def test_a_refusal_writes_nothing(out, board, options, complaint):
    assert complaint in refused(*command(out, *options, board=board))
    assert not out.exists()


def test_a_closed_window_is_only_a_warning(out):
    summary = succeeds(*command(out, board="de0-cv"))
    assert (summary["hardware"]["sdram_phase_ps"], summary["warnings"]) == (-4250, [])
    (warning,) = succeeds(*command(out, "--clock-mhz", 133, board="de0-cv"))["warnings"]
    assert "no phase of the SDRAM's clock is sure" in warning


def test_a_rate_that_ftdi_cannot_make_gets_a_warning(out):
    assert "cannot make 2500000" in succeeds(*command(out, "--baud", 2_500_000))["warnings"][0]
    assert succeeds(*command(out, "--baud", 2_000_000))["warnings"] == []


def test_a_board_without_a_serial_port_has_no_baud(out, tmp_path):
    mine = tmp_path / "mine.toml"
    mine.write_text('platform = "de0nano"\n[sdram]\nchip = "IS42S16160B-7"')
    assert "has no serial port" in refused(*command(out, "--baud", 115200, board=mine))
    assert succeeds(*command(out, board=mine))["hardware"]["baud"] is None


def test_a_users_board_is_built_if_it_has_room(out, tmp_path):
    mine = tmp_path / "my [exit] board.toml"
    mine.write_text(CATALOG["de0-nano"].read_text().replace("= 66", "= 30"))
    assert succeeds(*command(out, board=mine))["board"] == "my [exit] board"
    assert not any("[exit]" in path.read_text() for path in out.glob("*.*") if path.is_file())
    assert "needs 37 M9K blocks" in refused(*command(out, "--cpu", "nios2", board=mine))


def test_quartus_compiles_and_programs(out, tmp_path):
    root = quartus.install(tmp_path / "intel fpga")
    for _ in range(2):  # What Quartus leaves behind is not in the way of the next build.
        summary = succeeds(*command(out, "--quartus", root.parent, "--program"))
    assert (summary["bitstream"], summary["programmed"]) == (f"{out}/output_files/top.sof", True)
    assert [clock["fmax_mhz"] for clock in summary["clocks"]] == [114.29, 150.5, 250]
    assert summary["resources"] == {"logic_elements": 9876, "flip_flops": 6467, "memory_blocks": 25}
    assert calls(out)[-1] == ["quartus_pgm", "-m", "jtag", "-o", "p;output_files/top.sof@1"]

    succeeds(*command(out, "--quartus", root, "--program", board="de1-soc"))
    assert calls(out)[-1][-1].endswith("@2")
    quartus.stand_in(root / "bin/quartus_pgm", "echo 'Error (213013): no cable'; echo bye; exit 3")
    summary, why = fails(*command(out, "--quartus", root, "--program"))
    assert summary["bitstream"] and not summary["programmed"] and "no cable" in why


def test_quartus_is_found_as_windows_lays_it_out(out, tmp_path):
    root = quartus.install(tmp_path)
    for tool in list((root / "bin").rename(root / "bin64").iterdir()):
        tool.rename(tool.with_suffix(".exe"))
    assert succeeds(*command(out, "--quartus", root, "--program"))["programmed"]


@pytest.mark.slow
def test_a_raised_hold_gets_a_warning(out):
    summary = succeeds(*command(out, "--model", "adaptive", "--set", "hold_frames=100"))
    assert "hold_frames was raised from 100" in summary["warnings"][0]


def test_the_option_comes_before_the_variable_and_that_before_the_path(out, tmp_path, monkeypatch):
    roots = [quartus.install(tmp_path / name) for name in "abc"]
    for root in roots:
        (root / "results/top.sof").write_text(root.parent.name)

    def used(*options):
        succeeds(*command(out, *options))
        return (out / "output_files/top.sof").read_text()

    monkeypatch.setenv("PATH", str(roots[0] / "bin"), prepend=os.pathsep)
    assert used() == "a"
    monkeypatch.setenv("QUARTUS_ROOTDIR", str(roots[1]))
    assert (used(), used("--quartus", roots[2])) == ("b", "c")


@pytest.mark.parametrize(
    ("spoil", "complaint"),
    [
        (lambda r: edit(r / "top.sta.summary", "sdram_clk", "other"), "pins were not timed"),
        (lambda r: (r / "top.sta.rpt").write_text(IGNORED.format("top")), "sdram_cke could not"),
        (lambda r: (r / "top.sta.summary").write_text(""), "no timing checks"),
        (lambda r: (r / "top.sof").unlink(), "left no bitstream"),
        (shutil.rmtree, "Can't fit design"),
    ],
)
def test_a_failure_leaves_no_bitstream_and_loads_none(out, tmp_path, spoil, complaint):
    root = quartus.install(tmp_path)
    assert succeeds(*command(out, "--quartus", root))["bitstream"]
    spoil(root / "results")
    summary, why = fails(*command(out, "--quartus", root, "--program"))
    assert summary["bitstream"] is None and complaint in why
    assert not [*out.rglob("*.sof"), *tmp_path.glob("calls")]


def results_of_seeds(root, *slacks, check="setup", ends=("core|a", "core|b")):
    for seed, slack in enumerate(slacks, 1):
        folder = root / ("results" if seed == 1 else f"seed-{seed}")
        folder.mkdir(exist_ok=True)
        (folder / "top.sof").write_text(f"seed {seed}")
        (folder / "top.sta.summary").write_text(quartus.sta_summary(**{check: slack}))
        report = quartus.sta_report((100, 100 - seed)) + quartus.path_table(slack, *ends)
        (folder / "top.sta.rpt").write_text(report + IGNORED.format("nios"), newline="\r\n")


def bitstreams(out):
    return {path.name: path.read_text() for path in out.rglob("*.sof")}


def test_quartus_tries_more_seeds_after_a_small_miss_and_keeps_the_best(out, tmp_path):
    root = quartus.install(tmp_path)
    results_of_seeds(root, -0.3, -0.1, -0.2)
    summary, why = fails(*command(out, "--quartus", root, "--program"))
    assert (summary["bitstream"], summary["seed"]) == (None, 2)
    assert summary["clocks"][0]["fmax_mhz"] == 98
    assert "after 3 seed(s)" in why and "-0.100 ns of slack, from core|a to core|b; lower" in why
    assert bitstreams(out) == {"top.failed-timing.sof": "seed 2"} and "top.failed-timing.sof" in why
    assert not (tmp_path / "calls").exists()

    results_of_seeds(root, -0.3, 0.1, 0.2)
    assert succeeds(*command(out, "--quartus", root))["seed"] == 2
    assert bitstreams(out) == {"top.sof": "seed 2"}
    assert "SEED" not in (out / "top.qsf").read_text()

    results_of_seeds(root, -2, 0.1)
    assert "after 1 seed(s)" in fails(*command(out, "--quartus", root))[1]


@pytest.mark.parametrize(
    ("check", "start", "cure"),
    [
        ("setup", "sdram_dq[3]", "--sdram-phase-ps more negative than -3250"),
        ("hold", "sdram_dq[3]", "--sdram-phase-ps less negative than -3250"),
        ("setup", "computer:computer|cpu|pc[2]", "the CPU is the limit, so try --clock-mhz 75"),
    ],
)
def test_the_cure_follows_from_the_worst_path(out, tmp_path, check, start, cure):
    root = quartus.install(tmp_path)
    results_of_seeds(root, -1.5, check=check, ends=(start, "a_register[3]"))
    why = fails(*command(out, "--quartus", root))[1]
    assert f"from {start} to a_register[3]" in why and cure in why


def test_an_unlicensed_cpu_gives_a_time_limited_bitstream_and_says_so(out, tmp_path):
    root = quartus.install(tmp_path)
    (root / "results/top.sof").rename(root / "results/top_time_limited.sof")
    summary = succeeds(*command(out, "--cpu", "niosv", "--quartus", root))
    assert summary["bitstream"] == f"{out}/output_files/top_time_limited.sof"
    assert "no licence key" in summary["warnings"][0]
    assert "p;output_files/top_time_limited.sof@1" in (out / "output_files/top.log").read_text()
    assert "not loaded" in fails(*command(out, "--cpu", "niosv", "--quartus", root, "--program"))[1]
    results_of_seeds(root, -2)
    (root / "results/top.sof").unlink()
    fails(*command(out, "--cpu", "niosv", "--quartus", root))
    assert list(bitstreams(out)) == ["top.failed-timing.sof"]


@pytest.mark.parametrize(("version", "hold"), [("23.1std", 0.1), ("23.1std", -0.1), ("24.1std", 1)])
def test_the_script_alone_gives_the_verdict(out, tmp_path, version, hold):
    succeeds(*command(out, "--cpu", "nios2"))
    moved, shell = out.rename(tmp_path / "moved"), quartus.install(tmp_path, version, hold)
    done = subprocess.run([shell / "bin/quartus_sh", "-t", "moved/build.tcl"], cwd=tmp_path)
    good = hold > 0 and version == "23.1std"
    assert (done.returncode == 0, (moved / "output_files/top.sof").exists()) == (good, good)


@pytest.mark.parametrize(
    ("cpu", "tools"),
    [
        ("nios2", ["nios2_command_shell.sh"] * 3),
        ("niosv", ["niosv-bsp", "niosv-app", "cmake", "cmake", "elf2hex"]),
    ],
)
def test_a_cpu_gets_its_system_and_firmware(out, tmp_path, cpu, tools):
    assert succeeds(*command(out, "--cpu", cpu, "--quartus", quartus.install(tmp_path)))[
        "bitstream"
    ]
    assert [call[0] for call in calls(out)] == ["qsys-script", "qsys-generate", *tools]
    assert (out / "firmware.hex").exists()
    succeeds(*command(out))
    assert not [*out.glob("ip/**/*.*"), *out.glob("computer.tcl"), *out.rglob("*.sof")]


@pytest.mark.parametrize(("cpu", "version"), [("nios2", "24.1std"), ("niosv", "22.1")])
def test_a_quartus_without_that_cpu_is_refused(out, tmp_path, cpu, version):
    root = quartus.install(tmp_path, version)
    assert f"this is {version[:4]}" in refused(*command(out, "--cpu", cpu, "--quartus", root))
    assert not out.exists()


@pytest.mark.parametrize("name", ["top.qsf", "output_files/top.sof", "computer.qsys"])
def test_someone_elses_file_is_kept(out, name):
    (out / name).parent.mkdir(parents=True)
    (out / name).write_text("mine")
    assert "in the way" in refused(*command(out, "--cpu", "nios2"))
    assert (out / name).read_text() == "mine"


@pytest.fixture
def fmax_by_seed(monkeypatch):
    """Stand-ins for the open tools, which reach these frequencies in turn."""
    reached = []

    def route(folder, *options, device):
        assert device == ("--85k", "--package=CABGA381", "--speed=6")
        (folder / "top.log").write_text(f"reached {reached[0]}")
        nets = {"clk": reached.pop(0), "system.camera.video_clk": 60, "camera_pclk$IN": 70}
        nets["dvi.dvi_clk"] = 200
        (folder / "top.config").write_text(f"placed for {nets['clk']}")
        edges = dict.fromkeys(("from", "to"), "posedge $glbnet$clk")
        return {
            "fmax": {f"$glbnet${net}": {"achieved": mhz} for net, mhz in nets.items()},
            "critical_paths": [edges | {"path": [{"to": {"cell": cell}} for cell in "abc"]}],
        }

    def pack(_tool, folder, *words):
        shutil.copy(folder / words[-2], folder / words[-1])

    monkeypatch.setattr(ecp5, "missing", lambda _: None)
    monkeypatch.setattr(netlist, "synthesise", lambda *_: ecp5.Area(10, 20, 3, 0))
    monkeypatch.setattr(ecp5, "route", route)
    monkeypatch.setattr(ecp5, "run_tool", pack)
    return reached


def test_seeds_are_tried_until_timing_is_met(out, fmax_by_seed, tmp_path, monkeypatch):
    quartus.stand_in(tmp_path / "bin/openFPGALoader")
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    fmax_by_seed += [97, 99.9, 101, 120]
    summary = succeeds(*command(out, "--program", board="ulx3s"))
    assert summary["seed"] == 3
    assert [clock["fmax_mhz"] for clock in summary["clocks"]] == [101, 60, 70, 200]
    assert calls(out) == [["openFPGALoader", "--board", "ulx3s", "output_files/top.bit"]]

    fmax_by_seed[:] = [90, 99, *[95] * 20]
    summary, why = fails(*command(out, board="ulx3s"))
    assert summary["bitstream"] is None and "reaches 99.0 MHz of 100.0" in why
    assert "from a to c; lower --clock-mhz" in why
    kept = {path.name: path.read_text() for path in out.glob("output_files/*")}
    assert kept == {"top.log": "reached 99", "top.failed-timing.bit": "placed for 99"}

    fmax_by_seed[:] = [50, 120]
    assert "1 seed" in fails(*command(out, board="ulx3s"))[1]


def test_a_warning_comes_once_and_before_the_tools_run(out, fmax_by_seed):
    fmax_by_seed.append(120)
    status, _, err = bgseg(*command(out, "--baud", 2_500_000, board="ulx3s"))
    assert (status, err.count("cannot make")) == (0, 1)
    assert err.index("cannot make") < err.index("compiling")


def test_ctrl_c_leaves_no_part_of_a_bitstream(out, fmax_by_seed, monkeypatch):
    def interrupted(_source, target):
        target.write_text("half")
        raise KeyboardInterrupt

    fmax_by_seed.append(120)
    tools = SimpleNamespace(**vars(shutil) | {"move": interrupted})
    monkeypatch.setattr("bgseg.boards.lattice.flow.shutil", tools)
    assert bgseg(*command(out, board="ulx3s"))[0] == 130
    assert [path.name for path in out.glob("output_files/*")] == ["top.log"]


def test_without_the_open_tools_there_is_a_project(out, monkeypatch):
    monkeypatch.setattr(ecp5.importlib.util, "find_spec", lambda _: None)
    assert "bgseg[ecp5]" in refused(*command(out, "--require-bitstream", board="ulx3s"))
    assert succeeds(*command(out, board="ulx3s"))["bitstream"] is None
    assert 'LOCATE COMP "sdram_dq[15]" SITE "J17";' in (out / "top.lpf").read_text()
