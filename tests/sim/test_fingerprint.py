import gc
import importlib
import os
import subprocess
import sys
import warnings
from pathlib import Path

import pytest
from amaranth.hdl import Module, UnusedElaboratable
from amaranth.lib import enum

from bgseg.hdl import core
from bgseg.hdl.config import CoreConfig
from bgseg.hdl.lib import crc
from bgseg.hdl.lib.crc import Crc32
from bgseg.hdl.sdram.chips import CHIPS
from bgseg.hdl.sdram_core import SdramCore
from bgseg.sim import Bench, build
from bgseg.sim.fingerprint import fingerprint
from bgseg.spec import registers
from bgseg.spec.parameters import Parameters
from bgseg.spec.zones import free_zones


@pytest.fixture(autouse=True)
def unused_designs():
    """Amaranth warns of each when it is collected, which must not be in some later test."""
    with warnings.catch_warnings(action="ignore", category=UnusedElaboratable):
        yield
        gc.collect()


def digest(clock_mhz=100, **config):
    config = CoreConfig(Parameters("adaptive"), **config)
    return fingerprint(SdramCore(config, CHIPS["IS42S16320D-7"], clock_mhz)).digest


def test_another_process_finds_the_same():
    program = f"import runpy; print(runpy.run_path({__file__!r})['digest']())"
    environment = os.environ | {"PYTHONHASHSEED": "1"}
    printed = subprocess.check_output([sys.executable, "-c", program], env=environment, text=True)
    assert printed.strip() == digest() == digest()


def test_every_argument_counts():
    zones = free_zones()
    zones[3, 5] = 1
    digests = digest(), digest(101), digest(lanes=2), digest(labeller=False), digest(zones=zones)
    assert len(set(digests)) == len(digests)


@pytest.mark.parametrize(
    ("owner", "name", "value"),
    [
        (Crc32, "elaborate", lambda self, platform: Module()),
        (Crc32.elaborate, "__code__", (lambda self, platform: None).__code__),
        (crc, "xor", lambda a, b: a | b),
        (core, "Framer", Crc32),
        (registers, "IDENTITY", 1),
        (CoreConfig, "most_beats", property(lambda self: 1 << 30)),
    ],
    ids=["method", "code", "function", "class", "constant", "property"],
)
def test_a_patch_in_memory_counts(owner, name, value, monkeypatch):
    before = digest()
    monkeypatch.setattr(owner, name, value)
    assert digest() != before


def test_what_only_a_closure_or_a_made_class_holds_counts():
    def adder(step):
        return lambda value: value + step

    assert fingerprint(adder(1)).digest == fingerprint(adder(1)).digest
    assert fingerprint(adder(1)).digest != fingerprint(adder(2)).digest
    made = [enum.Enum("State", names, module="enum") for names in ("A B", "B A")]
    assert fingerprint(made[0]).digest != fingerprint(made[1]).digest


def test_what_depends_on_more_than_memory_has_none():
    def imports():
        import json

        return json

    with Path(__file__).open() as file:
        readers = lambda: Path("a").read_text(), lambda: os.environ["A"]
        for thing in (file, imports, lambda: importlib.import_module("json"), *readers):
            assert fingerprint([thing]) is None


def test_a_block_is_elaborated_again_only_if_it_has_changed(monkeypatch):
    def crc_of_a_word():
        with Bench(Crc32(word_bytes=2)) as bench:
            bench.poke("valid", 1)
            bench.poke("data", 0x5A)
            bench.run(1)
            return bench.peek("crc")

    right = crc_of_a_word()
    with (
        monkeypatch.context() as patch,
        warnings.catch_warnings(record=True, action="always") as caught,
    ):
        patch.setattr(build, "build_netlist", None)
        assert crc_of_a_word() == right
        build.build_design.cache_clear()
        crc_of_a_word()
        gc.collect()
    assert not [each for each in caught if "Crc32" in str(each.message)]
    monkeypatch.setattr(crc, "xor", lambda a, b: a | b)
    assert crc_of_a_word() != right
