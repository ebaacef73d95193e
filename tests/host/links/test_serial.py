"""The serial link, through a pseudo-terminal, against the simulated system."""

import os
from contextlib import closing
from itertools import count, cycle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bgseg.golden import framer, output, pattern
from bgseg.golden.core import Core
from bgseg.host.driver import Driver
from bgseg.host.links import serial_line
from bgseg.host.links.board import Board
from bgseg.host.links.serial import SerialLink
from bgseg.host.links.serial_line import SlipDecoder, wrap
from bgseg.host.regress.faults import MALFORMED
from bgseg.spec.errors import InputError
from bgseg.spec.frames import Size
from bgseg.spec.parameters import Parameters
from bgseg.spec.registers import REGISTERS
from bgseg.spec.serial import END, ESCAPE, ESCAPED
from bgseg.spec.system import SYSTEM_BASE, SYSTEM_REGISTERS
from support.clips import story

SIZE, PARAMETERS = Size(40, 16), Parameters("paper", {"training_frames": 8})
WIDTH = REGISTERS["width"].address


@pytest.fixture
def link(cable):
    with closing(SerialLink(cable.board)) as link:
        yield link


def test_it_reads_how_the_board_was_built(link):
    assert (link.model, link.size, link.clock_mhz) == ("paper", Size(64, 48), 50)
    assert link.sdram == {"data_width": 16, "column_bits": 10, "row_bits": 13}
    assert link.objection(PARAMETERS, SIZE) is None
    assert "--model paper" in link.objection(Parameters("adaptive"), SIZE)
    assert "up to 64 wide" in link.objection(PARAMETERS, Size(65, 16))


def test_the_systems_unused_addresses_read_as_0(link):
    unused = range(SYSTEM_BASE + len(SYSTEM_REGISTERS), 256)
    assert not [address for address in unused if link.read(address).any()]


def test_no_beat_or_write_is_lost_or_repeated_on_a_line_that_spoils_bytes(cable, link, monkeypatch):
    monkeypatch.setattr(serial_line, "FIRST_TIMEOUT", 0.02)
    random, spoilt = np.random.default_rng(1), set()
    pieces, kinds = [count(1), count(1)], [cycle(["drop", "flip", "add"]) for _ in range(2)]

    def spoil(data, towards_board):
        data = bytearray(data)
        if next(pieces[towards_board]) % (15 if towards_board else 100) == 0:
            place, kind = random.integers(len(data)), next(kinds[towards_board])
            noise = data[place] ^ 1 << random.integers(8)
            data[place : place + 1] = {"drop": [], "flip": [noise], "add": [END, data[place]]}[kind]
            spoilt.add((towards_board, kind))
        return bytes(data)

    cable.spoil = spoil
    driver, golden = Driver(link, PARAMETERS, SIZE), Core(PARAMETERS, SIZE)
    before = driver.read("frames")
    for frame in story(12, SIZE):
        result, expected = driver.process(frame), golden.process(frame)
        assert np.array_equal(result.classes, expected.classes)
        assert (result.pass_, result.blobs) == (expected.pass_, expected.blobs)
    assert (driver.read("frames") - before, driver.read("damaged_frames")) == (12, 0)

    # Each access to the model moves its offset on, so one repeated would shift all the rest.
    saved = golden.snapshot()
    saved.words[:] = random.integers(1 << 16, size=SIZE.shape)
    driver.restore(saved)
    assert np.array_equal(driver.snapshot().words, saved.words)
    assert len(spoilt) == 6
    assert link.line.retries > 6


def test_a_request_whose_reply_is_lost_is_carried_out_once(cable, link):
    driver, requests = Driver(link, PARAMETERS, SIZE), []
    driver.write("run", 0)
    driver.write("model_offset", 0)

    def deafen(data, towards_board):
        requests.extend(SlipDecoder().feed(data) if towards_board else [])
        return data if towards_board or len(requests) > 2 else b""

    cable.spoil = deafen
    link.write(REGISTERS["model_data"].address, [1, 2, 3])
    assert len(requests) >= 3
    assert driver.read("model_offset") == 3


def test_malformed_frames_and_busy_results_come_through_as_golden_has_them(link):
    random, driver = np.random.default_rng(2), Driver(link, PARAMETERS, SIZE)
    golden = Core(PARAMETERS, SIZE)
    still = [framer.Beats.of(np.full(SIZE.shape, END, np.uint8), 1)] * 8
    noise = framer.Beats.of(random.integers(150, 235, SIZE.shape, np.uint8), 1)
    parts = [*still, *(fault(noise, random) for fault in MALFORMED.values()), noise]
    beats = framer.Beats(*map(np.concatenate, zip(*parts, strict=True)))
    link.send(beats)
    for frame in filter(None, framer.split(beats, SIZE)):
        expected = golden.process(frame.pixels, damaged=frame.damaged)
        assert np.array_equal(driver.receive_frame().words, output.result_beats(expected, 1))
    assert not link.unclaimed


def test_a_session_that_was_abandoned_in_mid_frame_leaves_no_trace(board, cable):
    first = SerialLink(cable.board)
    Driver(first, PARAMETERS.replace(min_range=99), SIZE)
    first.send(framer.Beats(*(part[:300] for part in framer.Beats.of(story(9, SIZE)[0], 1))))
    first.line.close()

    core = board.config.core
    with closing(SerialLink(cable.board)) as link:
        expected = [
            output.crc(r.classes, 1) for r in pattern.results(core.parameters, core.size, 8)
        ]
        assert link.pattern_crcs(len(expected)) == expected
        Driver(link, PARAMETERS.replace(min_range=99), SIZE)
        with cable.lock:
            assert "alarm_or_host" in board.leds
    with cable.lock:
        board.set_clock("video", 25)
        board.wait_for(lambda: "passed" in board.leds, 30)
        assert "alarm_or_host" not in board.leds


def test_the_cpu_waits_while_a_pc_has_the_core(board, cable, link):
    with cable.lock:
        for port, value in (("address", WIDTH), ("writedata", 17), ("write", 1)):
            board.poke(f"registers__{port}", value)
    assert link.read(WIDTH, 3).tolist() == [64] * 3
    with cable.lock:
        board.poke("registers__write", 0)


def test_a_cable_that_is_pushed_back_in_loses_nothing(cable, link):
    def pulled(data, towards_board):
        return data if link.line.retries > before + 2 else b""

    before, cable.spoil = link.line.retries, pulled
    assert link.read(WIDTH).tolist() == [64]


def test_a_cable_that_stays_out_is_an_error(cable, link, monkeypatch):
    monkeypatch.setattr(serial_line, "PATIENCE", 0.2)
    cable.spoil = lambda data, towards_board: b""
    with pytest.raises(InputError, match="has stopped answering; check the cable"):
        link.read(WIDTH)
    with pytest.raises(InputError, match="was lost"):
        link.read(WIDTH)


def test_an_adapter_that_is_unplugged_is_an_error(cable, link):
    cable.unplug()
    with pytest.raises(InputError, match="has gone"):
        link.read(WIDTH, 1000)


@pytest.mark.parametrize("port", ["button", "rst"])
def test_a_board_that_was_restarted_is_not_mistaken_for_the_same_session(board, cable, link, port):
    with cable.lock:
        for level in (1, 0):
            board.poke(port, level)
            board.run(10 if port == "rst" else board.config.long_press_clocks // 10)
    with pytest.raises(InputError, match="was reset, or its button was pressed"):
        link.read(WIDTH)


def test_an_echo_is_not_taken_for_a_board(monkeypatch):
    monkeypatch.setattr(serial_line, "GREETING_PATIENCE", 0.2)
    near, far = os.openpty()
    line = serial_line.SerialLine(Board(os.ttyname(far)))
    write = line._port.write
    monkeypatch.setattr(line._port, "write", lambda data: (write(data), os.write(near, data)))
    with closing(line), pytest.raises(InputError, match="no board answers"):
        line.ask(serial_line.Operation.OPEN)
    os.close(near)
    os.close(far)


AWKWARD = st.lists(
    st.sampled_from([END, ESCAPE, *ESCAPED.values()]) | st.integers(0, 255), max_size=40
).map(bytes)


@settings(derandomize=True, deadline=None)
@given(AWKWARD.filter(len), AWKWARD, AWKWARD, st.integers(1, 9))
def test_the_pc_finds_a_packet_in_any_noise_however_it_is_cut_up(packet, before, after, piece):
    data, unwrapper = before + wrap(packet) + after, SlipDecoder()
    pieces = (data[start : start + piece] for start in range(0, len(data), piece))
    assert [found for each in pieces for found in unwrapper.feed(each)] == [packet]


def test_the_board_ignores_noise_and_survives_any_intact_request(board):
    random, uart = np.random.default_rng(4), board.serial_port("uart", board.config.baud)
    board.set_clock("video", 0)

    def replies(data, wait):
        uart.send(data)
        board.run(80 * len(data) + 400)
        heard, found = SlipDecoder(), []
        for _ in range(wait):
            board.run(2000)
            if found := heard.feed(uart.receive()):
                break
        return found

    def ask(*packet):
        (reply,) = replies(wrap(bytes(packet)), 500)
        assert reply[0] == packet[0]
        return reply

    ask(0, 1)
    write = bytes([1, 4, WIDTH, 20, 0, 0, 0])
    ignored = [wrap(write[:1]), wrap(write + bytes(502)), wrap(write + bytes(1024))]
    ignored += [wrap(write)[:cut] + wrap(write)[cut + 1 :] for cut in range(1, 12)]
    ignored += [random.bytes(60) for _ in range(5)]
    for data in ignored:
        assert not replies(data, 2)
    assert ask(2, 3, WIDTH)[4:] == bytes([64, 0, 0, 0])

    for sequence in range(3, 60):
        operation = random.choice([0, 3, 4, 4, 5, 5, 15]) | random.integers(4) << 4
        length = random.choice([0, 1, 7, 30, 506], p=[0.1, 0.1, 0.3, 0.4, 0.1])
        payload = random.integers(0, 256 if operation & 15 == 5 else 130, length)
        assert len(ask(sequence, operation, *payload)) <= 4 + 512
    ask(60, 1)
    core = board.config.core
    *_, result = pattern.results(core.parameters, core.size, 3)
    assert ask(61, 3, *[130] * 11)[-4:] == output.crc(result.classes, 1).to_bytes(4, "little")
