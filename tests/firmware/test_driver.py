"""The C driver's calls, made one at a time against the simulated core."""

import re
import struct
from collections import deque
from contextlib import ExitStack
from enum import IntEnum
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from bgseg.firmware.sources import sources
from bgseg.golden.core import Core, Snapshot
from bgseg.golden.framer import Beats
from bgseg.golden.migration import migrate
from bgseg.host.driver import Driver
from bgseg.host.hardware import Hardware
from bgseg.host.links.simulated import SimulatedLink
from bgseg.spec.binning import grid_size
from bgseg.spec.blobs import Blob
from bgseg.spec.fields import pack, unpack
from bgseg.spec.frames import Size
from bgseg.spec.parameters import GROUPS, Parameters
from bgseg.spec.passes import Pass
from bgseg.spec.registers import IDENTITY, MODEL_CODES, QUEUED_BLOBS, REGISTERS, state_fields
from bgseg.spec.zones import Action, zone_words
from support.cpu import CORE_BASE, MOST_ACCESSES, Cpu
from support.programs import EVERY_TARGET, compile_program

SHELL = Path(__file__).with_name("driver_shell.c").read_text("utf-8")
SOURCES = sources(Parameters("paper"))._replace(application={"driver_shell.c": SHELL})
MAILBOX_BASE, SPARE_BASE = 0x30000, 0x40000
SIZE = Size(70, 16)  # A line is more than one piece, and not a whole number of them.
SETTINGS = [setting.name for group in GROUPS for setting in group.settings]
PAGE = 4096


def c_enum(name, text):
    members = re.search(rf"enum {name} \{{(.*?)\}}", text, re.DOTALL)[1]
    return IntEnum(name, members.replace("BGSEG_", ""), start=0)


Call, Status = c_enum("call", SHELL), c_enum("bgseg_status", SOURCES.driver_headers["bgseg.h"])


def events(*names):
    fields = REGISTERS["events"].fields
    return pack(fields, {name: name in names for name in fields})


class Mailbox:
    WORD, RESULT, STORAGE, ROOM = range(4)

    def __init__(self, words, storage, room):
        self.given, self.stored, self.room = deque(words), bytearray(storage), room
        self.out, self.result = [], None

    def read(self, register):
        if register == self.STORAGE:
            half, self.stored, self.room = self.stored[:2], self.stored[2:], self.room - 2
            return int.from_bytes(half, "little")
        return self.room if register == self.ROOM else self.given.popleft()

    def write(self, register, value):
        if register == self.STORAGE:
            self.stored += value.to_bytes(2, "little")
            self.room -= 2
        elif register == self.RESULT:
            self.result = value
        else:
            self.out.append(value)


class System:
    """A running core with the shell on its registers, and its golden twin."""

    def __init__(self, stack, program, model="paper", lanes=1, size=SIZE, **fixed):
        self.parameters = Parameters(model, {"training_frames": 8, "min_area": 1, **fixed})
        self.link = SimulatedLink(model, Hardware(lanes=lanes), **fixed)
        stack.callback(self.link.close)
        self.pc = Driver(self.link, self.parameters, size)
        self.golden = Core(self.parameters, size)
        self.cpu = stack.enter_context(Cpu(program, self.link.bench))
        self.random = np.random.default_rng(1)
        self.scene = self.random.integers(90, 120, size.shape, np.uint8)
        assert self.call(Call.STATUS) == Status.OK

    def call(self, call, a=0, b=0, *more, storage=b"", room=0):
        self.cpu.devices[MAILBOX_BASE] = self.mailbox = Mailbox((call, a, b, *more), storage, room)
        for _ in range(MOST_ACCESSES):
            self.cpu.step()
            if self.mailbox.result is not None:
                return self.mailbox.result
        raise AssertionError(f"{call.name} hangs")

    def frame(self, objects=0):
        pixels = self.scene + self.random.integers(0, 3, self.scene.shape, np.uint8)
        for index in range(objects):
            pixels[3 + index : 11 + index, 10 + 20 * index :][:, :10] = 250
        return pixels

    def play(self, pixels):
        """Checks the classes, and leaves the blobs to the firmware."""
        result, expected = self.pc.process(pixels, blobs=False), self.golden.process(pixels)
        assert result.pass_ == expected.pass_
        assert np.array_equal(result.classes, expected.classes)
        return expected

    def train(self):
        while not self.play(self.frame()).pass_.classifies:
            pass
        return self

    def keeps_its_model(self):
        result = self.play(self.frame(objects=2))
        return result.pass_ is Pass.CLASSIFY and result.classes.any()

    def read_frame(self):
        assert self.call(Call.READ_FRAME) == Status.OK
        names = ("number", "missed", "lost_blobs", "classified", "damaged", "scene_change")
        names += ("detail", "luma_sum")
        words = np.array(self.mailbox.out, "<u4")
        blobs = tuple(Blob(*b) for b in struct.iter_unpack("<5I2Qi", words[len(names) :].tobytes()))
        return SimpleNamespace(**dict(zip(names, words.tolist(), strict=False)), blobs=blobs)

    def save(self):
        size = self.call(Call.SAVED_BYTES)
        assert self.call(Call.SAVE, room=size) == Status.OK
        assert len(self.mailbox.stored) == size
        return self.mailbox.stored

    def restore(self, saved):
        return self.call(Call.RESTORE, storage=saved, room=len(saved))

    def send_half_a_frame(self):
        self.link.send(Beats(*(part[:500] for part in Beats.of(self.frame(), 1))))
        self.link.flush()


@pytest.fixture(scope="module", params=EVERY_TARGET)
def shell(request, tmp_path_factory):
    @cache
    def build(*flags):
        folder = tmp_path_factory.mktemp("shell")
        return compile_program(SOURCES, folder, request.param, "-DBGSEG_PATIENCE=300", *flags)

    return build


@pytest.fixture
def make_system(shell):
    with ExitStack() as stack:
        yield lambda *flags, **options: System(stack, shell(*flags), **options)


@pytest.fixture
def system(make_system):
    return make_system()


def read_only(registers):
    """A device with these registers, on which a write fails."""
    words = {REGISTERS[name].address: value for name, value in registers.items()}
    return SimpleNamespace(read=lambda address: words.get(address, 0))


@pytest.mark.parametrize(
    ("registers", "status"),
    [({}, Status.NO_CORE), ({"identity": IDENTITY, "version": 200}, Status.WRONG_VERSION)],
)
def test_init_writes_nothing_to_another_device(system, registers, status):
    system.cpu.devices[SPARE_BASE] = read_only(registers)
    assert system.call(Call.INIT, SPARE_BASE) == status


def test_cores_are_found_by_their_whole_name_even_if_initialised_twice(system):
    for _ in range(2):
        assert system.call(Call.INIT, CORE_BASE) == Status.OK
    assert (system.call(Call.OPEN), system.mailbox.out) == (1, [1, 1])


def test_each_status_has_its_own_explanation(system):
    texts = set()
    for status in range(len(Status) + 1):
        system.call(Call.EXPLAIN, status)
        texts.add(bytes(system.mailbox.out))
    assert len(texts) == len(Status) + 1


def test_settings_are_written_whole_or_not_at_all(system):
    settings = system.parameters.replace(min_range=40, decimation=3, min_area=65535).encode()

    def configure(model, values):
        return system.call(
            Call.CONFIGURE, MODEL_CODES[model], 0, *(values.get(n, 0) for n in SETTINGS)
        )

    assert configure("paper", settings) == Status.OK
    assert configure("adaptive", {}) == Status.WRONG_MODEL
    assert configure("paper", {"min_area": 65536}) == Status.BAD_SETTING
    assert {name: system.pc.read(name) for name in settings} == settings
    assert system.call(Call.GET_SETTINGS) == MODEL_CODES["paper"]
    assert system.mailbox.out == [settings.get(name, 0) for name in SETTINGS]


def test_freeze_and_train(make_system):
    system = make_system(model="adaptive").train()
    for frozen, pass_ in ((True, Pass.FROZEN), (False, Pass.CLASSIFY)):
        system.call(Call.FREEZE, frozen)
        system.golden.settings = system.parameters.replace(freeze=frozen).encode()
        assert system.play(system.frame(objects=1)).pass_ is pass_
    system.call(Call.TRAIN)
    system.golden.retrain()
    assert system.play(system.frame()).pass_ is Pass.SEED


def test_a_refused_or_unchanged_size_or_window_keeps_the_model(system):
    memory = system.pc.read("memory_pages") * PAGE
    needed = system.call(Call.WINDOW_BYTES, *SIZE)
    assert needed == Hardware().config(system.parameters).bytes_needed(SIZE)
    assert system.call(Call.SET_WINDOW, memory - needed, needed) == Status.OK
    system.train()
    for size in ((15, 16), (16, 15), (4097, 16), (16, 2161), (2**16 + 70, 16), (70, 30)):
        assert system.call(Call.SET_SIZE, *size) == Status.BAD_SIZE
    for window in (
        (memory - needed + PAGE, needed),
        (0, needed - PAGE),
        (1, needed),
        (0, needed + 1),
        (2**32 - PAGE, needed),
    ):
        assert system.call(Call.SET_WINDOW, *window) == Status.BAD_WINDOW
    assert system.call(Call.SET_SIZE, *SIZE) == Status.OK
    assert system.call(Call.SET_WINDOW, memory - needed, needed) == Status.OK
    assert system.keeps_its_model()


def test_the_model_stays_inside_its_window(system):
    bench, needed = system.link.bench, system.call(Call.WINDOW_BYTES, *SIZE)
    bench.set_memory_bytes(0, np.full(needed + 4 * PAGE, 0xA5))
    assert system.call(Call.SET_WINDOW, 3 * PAGE, needed) == Status.OK
    assert system.train().keeps_its_model()
    touched = np.flatnonzero(bench.memory_bytes(0, needed + 4 * PAGE) != 0xA5)
    assert 3 * PAGE <= touched[0] < touched[-1] < 3 * PAGE + needed


def test_stop_waits_for_a_frame_or_ends_one_whose_camera_has_stopped(system):
    system.train().link.send(Beats.of(system.frame(), 1))
    system.link.bench.run(200)
    assert system.call(Call.STOP) == Status.OK
    assert (system.pc.read("run"), system.read_frame().damaged) == (0, False)
    system.call(Call.START)
    system.send_half_a_frame()
    assert system.call(Call.STOP) == Status.OK
    assert system.read_frame().damaged


def test_stop_gives_up_on_a_blocked_output(system):
    system.link.sink.stall = 1
    system.link.send(Beats.of(system.frame(), 1))
    system.link.bench.run(200)
    assert system.call(Call.SET_SIZE, 32, 32) == Status.STUCK
    assert (system.pc.read("run"), system.pc.read("width")) == (1, SIZE.width)


@pytest.mark.parametrize("irq", [1, -1, 5], ids=["connected", "unconnected", "refused by the HAL"])
def test_watched_events_are_reported_once(make_system, irq):
    system = make_system(*[f"-DBGSEG_0_IRQ={irq}"] * (irq != 1))
    system.play(system.frame())
    system.call(Call.WATCH, events("trained", "frame_done"))
    assert system.call(Call.TAKE_EVENTS) == 0
    system.call(Call.WATCH, events("trained"))
    system.train()
    assert system.link.bench.peek("irq")
    assert system.call(Call.HANDLED) == (events("trained") if irq == 1 else 0)
    assert [system.call(Call.TAKE_EVENTS) for _ in range(2)] == [events("trained"), 0]
    assert system.call(Call.HANDLED) == events("trained")
    assert not system.link.bench.peek("irq")


def test_frames_are_read_once_and_missed_ones_counted(system):
    assert system.call(Call.READ_FRAME) == Status.NO_FRAME
    system.play(system.frame())
    frame = system.read_frame()
    assert (frame.number, frame.missed, frame.classified) == (1, 0, False)
    expected = system.train().play(system.frame(objects=3))
    frame = system.read_frame()
    assert (frame.number, frame.missed, frame.classified) == (10, 8, True)
    assert (len(frame.blobs), frame.blobs) == (3, expected.blobs)
    assert (frame.detail, frame.luma_sum) == (expected.detail, expected.luma_sum)
    assert system.call(Call.READ_FRAME) == Status.NO_FRAME


def test_blobs_without_room_are_counted(system):
    pixels = system.train().frame()
    pixels[::2, ::2] = 255
    expected, frame = system.play(pixels), system.read_frame()
    assert frame.blobs == expected.blobs
    assert frame.lost_blobs == pixels[::2, ::2].size - QUEUED_BLOBS


def test_wide_sums_and_negative_edges_are_put_together(system):
    rest = pack(REGISTERS["blob_rest"].fields, {"sum_x": 9, "sum_y": 5, "edges": 2**25 - 7})
    registers = {"frames": 1, "blobs_waiting": 1, "blob_sum_x": 2**31, "blob_sum_y": 2**32 - 1}
    system.cpu.devices[CORE_BASE] = core = read_only(registers | {"blob_rest": rest})
    core.write = lambda *_: None
    assert system.read_frame().blobs == (Blob(0, 0, 0, 0, 0, 19 << 31, (6 << 32) - 1, -7),)


class Overtaken:
    """The core, on which a whole frame passes just before one access."""

    def __init__(self, system, moment):
        self._system, self._left, self.late = system, moment, None

    def _bench(self):
        if self._left == 0:
            self.late = self._system.play(self._system.frame(objects=2))
        self._left -= 1
        return self._system.link.bench

    def read(self, register):
        return self._bench().read(register)

    def write(self, register, value):
        self._bench().write(register, value)


def test_a_frame_that_ends_at_any_point_of_a_read_never_mixes_blobs(system):
    system.train().read_frame()
    accesses = 6 + 7 * 3 + 1
    for moment in range(accesses):
        system.play(system.frame(objects=3))
        system.cpu.devices[CORE_BASE] = core = Overtaken(system, moment)
        if moment == 0:
            assert system.read_frame().blobs == core.late.blobs
        else:
            assert system.call(Call.READ_FRAME) == Status.TORN_FRAME
            assert system.call(Call.READ_FRAME) == Status.NO_FRAME
    expected, frame = system.play(system.frame(objects=1)), system.read_frame()
    assert (frame.blobs, frame.missed) == (expected.blobs, 2 * (accesses - 1))


@pytest.mark.parametrize(
    ("model", "saving_lanes", "restoring_lanes"),
    [
        ("paper", 1, 1),
        ("adaptive", 1, 1),
        pytest.param("paper", 1, 4, marks=pytest.mark.slow),
        pytest.param("paper", 4, 1, marks=pytest.mark.slow),
    ],
)
def test_a_restored_model_gives_the_same_classes(make_system, model, saving_lanes, restoring_lanes):
    first = make_system(model=model, lanes=saving_lanes).train()
    assert first.keeps_its_model()
    saved, snapshot = first.save(), first.golden.snapshot()
    assert first.keeps_its_model()

    second = make_system(model=model, lanes=restoring_lanes)
    assert second.call(Call.SET_WINDOW, 5 * PAGE, 16 * PAGE) == Status.OK
    assert second.restore(saved) == Status.OK
    second.golden.restore(snapshot)
    assert np.array_equal(second.pc.snapshot().words, snapshot.words)
    assert second.pc.state() == snapshot.state
    assert all(second.keeps_its_model() for _ in range(3))


def test_a_failed_save_or_a_foreign_one_costs_nothing(system, make_system):
    assert system.call(Call.SAVE, room=1 << 20) == Status.UNTRAINED
    size = system.train().call(Call.SAVED_BYTES)
    for room in (0, 300, size - 1):
        assert system.call(Call.SAVE, room=room) == Status.TRANSFER_FAILED
    assert system.restore(make_system(size=Size(16, 70)).train().save()) == Status.FOREIGN_SAVE
    assert system.restore(b"\xff" * size) == Status.FOREIGN_SAVE
    assert system.restore(b"") == Status.TRANSFER_FAILED
    assert system.keeps_its_model()


def test_a_short_or_corrupt_save_leaves_the_core_training(system):
    saved = system.train().save()
    in_state, in_words = saved.copy(), saved.copy()
    in_state[21] ^= 1
    in_words[1000] ^= 1
    for spoilt, status in (
        (saved[:-2], Status.TRANSFER_FAILED),
        (in_state, Status.CORRUPT_SAVE),
        (in_words, Status.CORRUPT_SAVE),
        (saved[:52] + saved[180:308] + saved[52:180] + saved[308:], Status.CORRUPT_SAVE),
    ):
        assert system.restore(spoilt) == status
        system.golden.retrain()
        system.train()


class FailingMemory:
    """The core's registers, but that each look at `memory_errors` finds one more."""

    def __init__(self, core):
        self._core, self._errors, self.write = core, 0, core.write

    def read(self, address):
        if address != REGISTERS["memory_errors"].address:
            return self._core.read(address)
        self._errors += 1
        return self._errors


def test_a_memory_error_fails_a_save_or_a_restore(system):
    saved = system.train().save()
    system.cpu.devices[CORE_BASE] = FailingMemory(system.link.bench)
    assert system.call(Call.SAVE, room=len(saved)) == Status.TRANSFER_FAILED
    assert system.restore(saved) == Status.TRANSFER_FAILED
    system.golden.retrain()
    system.train()


BINNED = {"model": "adaptive", "cell": 8, "binning": 2, "size": Size(71, 33)}


def test_a_binned_core_with_large_cells_is_sized_saved_and_restored(make_system):
    first, second = make_system(**BINNED).train(), make_system(**BINNED)
    needed = Hardware().config(first.parameters).bytes_needed(Size(1001, 999))
    assert first.call(Call.WINDOW_BYTES, 1001, 999) == needed
    assert first.call(Call.SET_SIZE, 71, 31) == Status.BAD_SIZE
    assert second.restore(saved := first.save()) == Status.OK
    second.golden.restore(first.golden.snapshot())
    assert second.keeps_its_model()
    assert make_system(model="adaptive", size=BINNED["size"]).restore(saved) == Status.FOREIGN_SAVE


def test_zones_apply_from_the_next_frame(system):
    system.train().golden.zones[1, :4] = Action.IGNORED
    system.call(Call.WRITE_ZONES, 8, 2, *zone_words(system.golden.zones)[8:10].tolist())
    foreground = system.play(system.frame(objects=1)).classes == 3
    assert foreground[:8].any()
    assert not foreground[8:].any()


def version_1(saved):
    """The snapshot in a save of the released driver."""
    _, version, code, width, height = struct.unpack_from("<5I", saved)
    model = {code: name for name, code in MODEL_CODES.items()}[code]
    words = np.frombuffer(saved[52:-8], "<u4" if model == "adaptive" else "<u2")
    state = unpack(state_fields(model), int.from_bytes(saved[20:52], "little"))
    assert (version, state["trained"], state["training_frames"], state["decimation"]) == (
        1,
        1,
        0,
        1,
    )
    return Snapshot(model, words.reshape(height, -1).astype(np.uint32), state, Size(width, height))


@pytest.mark.parametrize(
    ("name", "build"),
    [
        ("paper", {"size": Size(24, 16)}),
        ("adaptive", {"model": "adaptive", "size": Size(24, 16)}),
        ("adaptive-71x33", BINNED),
    ],
)
def test_a_model_that_version_1_saved_classifies_from_the_first_frame(make_system, name, build):
    """The released driver wrote `stored/`, from a `System` of that size after `train`."""
    saved = (Path(__file__).parent / f"stored/version-1-{name}.bin").read_bytes()
    system = make_system(**build)
    assert system.restore(saved[:-9]) == Status.TRANSFER_FAILED
    assert system.restore(saved[:99] + bytes([saved[99] ^ 1]) + saved[100:]) == Status.CORRUPT_SAVE
    assert system.restore(saved) == Status.OK
    system.golden.restore(
        migrated := migrate(version_1(saved), build.get("cell", 2), system.pc.binning)
    )
    assert np.array_equal(system.pc.snapshot().words, migrated.words)
    assert system.pc.state() == migrated.state

    pixels = system.frame(objects=1)
    found, truth = system.play(pixels).classes == 3, pixels == 250
    assert 2 * (found & truth).sum() / (found.sum() + truth.sum()) > 0.8


class ModelPort:
    """The registers that a restore uses, over a buffer of just the model's size."""

    def __init__(self, parameters, size, lanes):
        config = Hardware(lanes, "avalon").config(parameters)
        self.layout, self.grid = config.format.trained, grid_size(size, config.binning)
        self.halves = np.full(self.layout.frame_bytes(self.grid, lanes) // 2, 0xA5A5, "<u2")
        build = {name: value.bit_length() - 1 for name, value in parameters.fixed.items()}
        build |= {"lanes": lanes, "model": MODEL_CODES[parameters.model]}
        fields = REGISTERS["build"].fields
        self.values = {"build": pack(fields, dict.fromkeys(fields, 0) | build), **size._asdict()}

    def read(self, address, value=None):
        name = next(r.name for r in REGISTERS.values() if r.address == address)
        store, key = self.values, name
        if name == "model_data":
            store, key = self.halves, self.values["model_offset"]
            self.values["model_offset"] += 1
        if value is not None:
            store[key] = value
        return int(store[key]) if name == "model_data" else store.get(key, 0)

    write = read


@pytest.mark.parametrize("binning", [1, 2, 4])
@pytest.mark.parametrize(("model", "cell"), [("paper", None), ("adaptive", 2), ("adaptive", 8)])
def test_any_words_of_version_1_are_migrated_as_on_the_pc(system, model, cell, binning):
    size, lanes = Size(79, 2 * binning + 1), 4
    parameters = Parameters(model, {"binning": binning} | ({"cell": cell} if cell else {}))
    words = system.random.integers(1 << (31 if cell else 16), size=size.shape, dtype=np.uint32)
    words[:, 20:60] &= ~(np.uint32(7) << 17) | words[:, 20:60] << 31 >> 14  # Often no streak.
    words[:, :8] |= 0x3FF  # The largest sums.
    header = struct.pack("<5I32x", IDENTITY, 1, MODEL_CODES[model], *size)
    body = words.astype("<u4" if cell else "<u2").tobytes()
    sums = np.cumsum([*header, *np.frombuffer(body, "<u2").tolist()])
    saved = header + body + np.uint32([sums[-1] % 2**32, sums.sum() % 2**32]).tobytes()

    system.cpu.devices[CORE_BASE] = core = ModelPort(parameters, size, lanes)
    assert system.restore(saved) == Status.OK
    expected = migrate(Snapshot(model, words, {"trained": 1}, size), cell, binning)
    assert np.array_equal(core.halves.view(np.uint8), core.layout.to_bytes(expected.words, lanes))
    blind = (core.values["state_0"] | core.values["state_1"] << 32) >> 16
    assert blind == expected.state.get("blind_pixels", 0)
