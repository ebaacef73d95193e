"""The catalogue against amaranth-boards, and files as users write them."""

import importlib
import re
import tomllib
from dataclasses import replace
from pathlib import Path

import pytest

from bgseg.boards.board import CATALOG, load_board
from bgseg.hdl.sdram.chips import CHIPS, worst_case
from bgseg.spec.errors import InputError

LITE = CATALOG["de10-lite"].read_text()
PLATFORMS = {
    "de10-lite": "de10_lite.DE10LitePlatform",
    "de0-cv": "de0_cv.DE0CVPlatform",
    "de0-nano": "de0nano.DE0NanoPlatform",
    "de1-soc": "de1_soc.DE1SoCPlatform",
    "ulx3s": "ulx3s.ULX3S_85F_Platform",
}
THEIR_NAMES = {"clk_en": "cke", "hs": "hsync_n", "vs": "vsync_n"}
THEIR_NAMES |= {name: f"{name}_n" for name in ("cs", "ras", "cas", "we")}
HEADER = {"camera_pclk": [1], "camera_xclk": [2], "camera_vsync": [3], "camera_href": [4]}
HEADER |= {"camera_sioc": [5], "camera_siod": [6], "camera_reset_n": [7], "camera_pwdn": [8]}
HEADER |= {"camera_data": range(13, 21), "uart_rx": [39], "uart_tx": [40]}


def saved(tmp_path, text, encoding="utf-8"):
    (tmp_path / "mine.toml").write_bytes(text.encode(encoding))
    return load_board(str(tmp_path / "mine.toml"))


def test_the_catalogue_has_seven_boards():
    assert sorted(CATALOG) == sorted([*PLATFORMS, "de2-115", "mister"])
    assert len(load_board("DE2_115").ports["sdram_dq"].pins) == 32


@pytest.mark.parametrize("name", PLATFORMS)
def test_pins_agree_with_amaranth_boards(name):
    module, title = PLATFORMS[name].split(".")
    platform = getattr(importlib.import_module(f"amaranth_boards.{module}"), title)
    resources = {(each.name, each.number): each for each in platform.resources}
    theirs = {
        "clock": resources[platform.default_clk, 0].ios[0].names,
        "button": resources["button", 0].ios[0].names,
        "leds": [resources["led", n].ios[0].names[0] for n in range(8)],
    }
    for group in ("sdram", "vga"):
        for signal in resources[group, 0].ios if (group, 0) in resources else ():
            theirs[f"{group}_{THEIR_NAMES.get(signal.name, signal.name)}"] = signal.ios[0].names
    header = list(platform.connectors[0].mapping.values())
    if name == "ulx3s":
        theirs |= {port: header[n : n + 1] for n, port in enumerate(list(HEADER)[:8])}
        theirs["camera_data"] = header[8:16]
    else:
        numbers = [n for n in range(1, 41) if n not in (11, 12, 29, 30)]  # Those are power.
        pins = dict(zip(numbers, header, strict=True))
        theirs |= {port: [pins[n] for n in places] for port, places in HEADER.items()}

    board = load_board(name)
    assert {port: list(board.ports[port].pins) for port in theirs} == theirs
    assert board.device.startswith(platform.device)
    assert board.ports["button"].active_low == resources["button", 0].ios[0].invert


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (LITE.replace("\n", "\r\n"), "utf-8-sig"),
        (LITE.replace('"T21 T22"', '["T21", "T22"]'), "utf-8"),
        (LITE.replace('"T21 T22"', '" pin_t21,\\tPIN_T22 "'), "utf-8"),
        (LITE.replace("10M50DAF484C7G", "10m50daf484c7g ").replace("= 50", "= 50.0"), "utf-8"),
    ],
)
def test_a_file_as_people_write_it_is_the_same_board(tmp_path, text, encoding):
    assert saved(tmp_path, text, encoding) == replace(load_board("de10-lite"), name="mine")


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ('"L14"', '"N22"', "sdram_clk and sdram_cke are both on pin N22"),
        ('"T21 T22"', '"T21 T21"', r"sdram_ba\[0\] and sdram_ba\[1\] are both"),
        ('"T21 T22"', '"T21"', "sdram.ba must be 2 pins"),
        ('"IS42S16320D-7"', '"2xIS42S16320D-7"', "sdram.dqm must be 4 pins"),
        ('"IS42S16320D-7"', '"W9825"', "sdram.chip must be one of IS42"),
        ("cas_n", "cas", "sdram.cas_n is missing"),
        ("cke", "clk_en", "sdram.clk_en means nothing here; the keys are chip"),
        ("[vga]", "[hdmi]", "hdmi means nothing here"),
        ("[uart]", "[serial]", "serial means nothing here"),
        ('"IS42S16320D-7"', "[]", "sdram.chip must be one of IS42"),
        ('"IS42S16320D-7"', '["IS42S16320D-7", "IS42S16400F-7"]', "rows or widths differ"),
        ("memory_blocks", 'loader = "x"\nmemory_blocks', "loader means nothing"),
        ("mhz = 50", "mhz = 50000000", "clock.mhz must be a number from 10 to 200"),
        ("mhz = 50", "mhz = nan", "clock.mhz must be"),
        ("active_low = true", 'active_low = "no"', "must be true or false"),
        ('"10M50DAF484C7G"', '"XC7A35T"', "device must be a part such as"),
        ('"L14"', "L14", "line 12"),
        ("[vga]", '[dvi]\ndata = "A1 A2 A3"\nclk = "A4"\n[vga]', "only for an ECP5"),
        # Each of these would mean something to Tcl.
        ('"L14"', '"L14;exit"', "sdram.clk must be one pin"),
        ('"10M50DAF484C7G"', '"10M50[exit]"', "device must be"),
        ('"3.3-V LVTTL"', '"3.3-V $LVTTL"', "io_standard must be"),
        ('"3.3-V LVTTL"', '"3.3-V\\nexit"', "io_standard must be"),
    ],
)
def test_a_mistake_is_named(tmp_path, old, new, complaint):
    with pytest.raises(InputError, match=f"mine.toml: .*{complaint}"):
        saved(tmp_path, LITE.replace(old, new, 1))


def test_other_encodings_and_names_are_refused(tmp_path):
    with pytest.raises(InputError, match="save it as UTF-8"):
        saved(tmp_path, LITE, "utf-16")
    with pytest.raises(InputError, match=r"no board or file called de10; .* de10-lite"):
        load_board("de10")


def test_only_the_clock_the_sdram_and_the_leds_are_needed(tmp_path):
    board = saved(tmp_path, re.sub(r"\[(camera|uart|button|vga)\][^[]*", "", LITE))
    assert {name.split("_")[0] for name in board.ports} == {"clock", "sdram", "leds"}


def test_a_32_bit_sdram_needs_its_byte_masks(tmp_path):
    with pytest.raises(InputError, match=r"sdram\.dqm is missing"):
        saved(tmp_path, re.sub(r"dqm = .*", "", CATALOG["de2-115"].read_text()))


@pytest.mark.parametrize("name", [*PLATFORMS, "de2-115"])
def test_a_file_of_the_first_release_loads_unchanged(name):
    path = Path(__file__).with_name("stored") / f"{name}.toml"
    board, tables = load_board(str(path)), tomllib.loads(path.read_text())
    assert (board.device, board.memory_blocks) == (tables["device"], tables["memory_blocks"])
    assert (board.chip.name, board.clock_mhz) == (tables["sdram"]["chip"], tables["clock"]["mhz"])
    assert board.jtag_position == tables.get("jtag_position", 1)
    written = [
        pin
        for table in tables.values()
        if isinstance(table, dict)
        for key, pins in table.items()
        if key not in ("chip", "io_standard") and isinstance(pins, str)
        for pin in pins.split()
    ]
    assert sorted(pin for port in board.ports.values() for pin in port.pins) == sorted(written)
    assert board.ports == {n: p for n, p in load_board(name).ports.items() if "dvi" not in n}


@pytest.mark.parametrize(
    ("name", "fitted"),
    [
        ("de0-nano", ["IS42S16160B-7", "IS42S16160G-7"]),
        ("de2-115", ["2xIS42S16320B-7", "2xIS42S16320D-7"]),
        ("mister", ["AS4C32M16SB-6", "AS4C32M16SB-7", "W9825G6KH-6"]),
        ("ulx3s", ["MT48LC16M16A2-75", "IS42S16160G-7", "AS4C32M16SB-7", "W9825G6KH-6"]),
    ],
)
def test_a_board_is_timed_for_every_chip_that_it_ships_with(name, fitted):
    chip = load_board(name).chip
    assert replace(worst_case([chip, *map(CHIPS.get, fitted)]), name=chip.name) == chip


@pytest.mark.parametrize("name", CATALOG)
def test_the_device_tells_how_many_block_rams_it_has(name):
    board = load_board(name)
    assert board.family.memory_blocks(board.device) == board.memory_blocks


OWN_CHIP = (
    re.sub(r"chip = .*\n", "", LITE)
    + """
[sdram.chip]
name = "MT48LC32M16A2-75"
rows = 8192
columns = 1024
tCK2 = 10
tCK3 = 7.5
tRCD = 20
tRP = 20
tRAS = 44
tRC = 66
tRFC = 66
tRRD = 15
tWR = 15
tMRD = 15
tOH = 2.7
"""
)


def test_a_file_may_describe_its_own_chip(tmp_path):
    sibling = replace(CHIPS["MT48LC16M16A2-75"], name="MT48LC32M16A2-75", columns=1024)
    assert saved(tmp_path, OWN_CHIP).chip == sibling


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("tRP = 20", "", r"sdram\.chip\.tRP is missing"),
        ("tRCD = 20", "tRCD = 2", "tRCD must be a number from 10 to 50 ns"),  # In clocks.
        ("tRC = 66", "tRC = 66000", "tRC must be a number from 30 to 150 ns"),
        ("tRC = 66", "tRC = nan", "tRC must be"),
        ("tOH = 2.7", "tREF = 64", "tREF must be a number from 16000000"),
        ("tOH", "tOh", "tOh means nothing here"),
        ("rows = 8192", "rows = 13", "must have 2048, 4096 or 8192 rows"),
        ("rows = 8192", "rows = 4096", "sdram.a must be 12 pins"),
        ("MT48LC32M16A2-75", "a [exit]", "name must be a part number"),
    ],
)
def test_a_mistake_in_a_chip_is_named(tmp_path, old, new, complaint):
    with pytest.raises(InputError, match=f"mine.toml: .*{complaint}"):
        saved(tmp_path, OWN_CHIP.replace(old, new, 1))
