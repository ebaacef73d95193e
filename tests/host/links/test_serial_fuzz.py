"""Each end of the serial line, faced with another that says anything at all."""

from contextlib import closing, suppress
from itertools import chain, cycle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bgseg.golden.framer import Beats
from bgseg.host.links import serial, serial_line
from bgseg.host.links.board import Board
from bgseg.host.links.serial import SerialLink
from bgseg.host.links.serial_line import SlipDecoder, wrap
from bgseg.spec.errors import CheckError, InputError
from bgseg.spec.fields import pack
from bgseg.spec.registers import REGISTERS
from bgseg.spec.serial import BUFFER_BYTES, END, ESCAPE, ESCAPED, REPLY, Operation
from bgseg.spec.system import SYSTEM_VERSION
from support.fuzz import edited
from support.system import SystemBench

AWKWARD = st.sampled_from([END, ESCAPE, *ESCAPED.values()]) | st.integers(0, 255)
NOISE = st.lists(AWKWARD, max_size=12).map(bytes)
EDITS = st.lists(st.tuples(st.integers(0, 40), st.integers(0, 2), NOISE), min_size=1, max_size=3)
BEATS = Beats.of(np.zeros((16, 40), np.uint8), 1)


# The PC's end.


class Impostor:
    """In place of the port. `answer` gives a request's `taken` and the payload of its reply."""

    def __init__(self, answer, noise=b""):
        self.answer, self._noise, self._waiting, self.requests = answer, noise, b"", 0

    def write(self, data):
        self.requests += 1
        assert self.requests < 500, "the PC would go on for ever"
        (request,) = SlipDecoder().feed(data)
        header = int.from_bytes(request[:2], "little")
        taken, payload = self.answer(request[1] & 15, request[2:])
        status = {"request": header, "open": 1, "reply": 1, "taken": taken}

        def reply(**changes):
            return pack(REPLY, status | changes).to_bytes(4, "little")

        stale, stump = reply(request=header ^ 1, open=0), reply(open=0)[:3]
        packets = data, wrap(stale), wrap(stump), self._noise, wrap(reply() + payload)
        self._waiting += b"".join(packets)

    def read(self, _count):
        data, self._waiting = self._waiting, b""
        return data

    in_waiting = 0

    def close(self):
        pass


def sound(operation, payload):
    answer = SYSTEM_VERSION.to_bytes(4, "little") * len(payload)
    return len(payload), answer if operation == Operation.READ else b""


def link_to(port):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(serial_line.serial, "Serial", lambda *_, **__: port)
        return closing(SerialLink(Board("impostor")))


@settings(derandomize=True, deadline=None)
@given(NOISE | st.just(bytes(5000)))
def test_the_pc_passes_over_echoes_stale_replies_stumps_and_noise(noise):
    with link_to(Impostor(sound, noise)) as link:
        assert link.read(0, 200).tolist() == [SYSTEM_VERSION] * 200
        assert link.line.retries == 0


@settings(derandomize=True, deadline=None)
@given(st.lists(st.integers(0, 255), min_size=1, max_size=5))
def test_any_registers_give_a_link_or_an_error(values):
    values = chain([SYSTEM_VERSION], cycle(values))
    port = Impostor(
        lambda _, asked: (len(asked), b"".join(bytes([next(values)] * 4) for _ in asked))
    )
    with suppress(InputError), link_to(port) as link:
        assert link.model in ("paper", "adaptive")


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(st.tuples(st.sampled_from([0, 7, 134, 506, 65535]), NOISE), min_size=1, max_size=4))
def test_any_replies_end_in_an_error_or_with_every_pixel_taken_once(replies):
    port, replies, counted = Impostor(sound), cycle(replies), []

    def answer(operation, asked):
        taken, payload = next(replies)
        counted.append(taken if asked else 0)
        return taken, payload

    with pytest.MonkeyPatch.context() as patch, link_to(port) as link, suppress(CheckError):
        patch.setattr(serial, "_MOST_UNPROMPTED", 100)
        port.answer = answer
        link.send(BEATS)
        assert sum(counted) == BEATS.pixels.size
        assert len(link.receive(3).words) == 3


# The board's end.

SCRATCH = REGISTERS["model_offset"].address


class Line:
    def __init__(self):
        self.board, self.sequence = SystemBench(), 0
        self.board.set_clock("video", 0)
        self.uart = self.board.serial_port("uart", self.board.config.baud)
        self.wire = self.board.tape("uart__rx")
        self.ask(Operation.OPEN)

    def request(self, operation, payload=()):
        self.sequence = (self.sequence + 1) % 256
        return wrap(bytes([self.sequence, operation, *payload]))

    def replies(self, data):
        """All that come before the line falls silent."""
        self.uart.send(data)
        said, byte = b"", 10 * self.board.config.clocks_per_bit
        while True:
            self.board.run((self.uart.pending + 50) * byte)
            if not (more := self.uart.receive()):
                return SlipDecoder().feed(said)
            said += more

    def ask(self, operation, payload=(), noise=b""):
        request = self.request(operation, payload)
        found = self.replies(noise + request)
        for _ in range(100 * (operation == Operation.OPEN)):  # That takes longer.
            found = found or self.replies(b"")
        (reply,) = found
        assert reply[0] == self.sequence
        return reply[4:]


@pytest.fixture(scope="module")
def line():
    return Line()


@settings(derandomize=True, deadline=None, max_examples=60)
@given(value=st.lists(AWKWARD, min_size=3, max_size=3), edits=EDITS, noise=NOISE)
def test_the_board_does_only_what_is_intact_even_straight_after_noise(line, value, edits, noise):
    line.ask(Operation.WRITE, [SCRATCH, *value, 0], noise)
    spoilt = edited(line.request(Operation.WRITE, [SCRATCH, 0, 0, 0, 1]), edits)
    spoilt += bytes([END])
    was_intact = bool(line.replies(spoilt))
    assert was_intact == bool(SlipDecoder().feed(spoilt))
    expected = [0, 0, 0, 1] if was_intact else [*value, 0]
    assert list(line.ask(Operation.READ, [SCRATCH], noise)) == expected


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.lists(st.integers(1, 12) | st.integers(1, 400), max_size=40))
def test_the_board_recovers_from_glitches_breaks_and_the_wrong_baud_rate(line, pulses):
    line.ask(Operation.WRITE, [SCRATCH, len(pulses), 0, 0, 0])
    line.wire.play(np.repeat([*np.arange(len(pulses)) % 2, 1], [*pulses, 1]).astype(np.uint32))
    line.board.run(sum(pulses) + 11 * line.board.config.clocks_per_bit)
    assert list(line.ask(Operation.READ, [SCRATCH])) == [len(pulses), 0, 0, 0]


@settings(derandomize=True, deadline=None, max_examples=30)
@given(reads=st.integers(1, 9) | st.just(140), pause=st.integers(0, 40))
def test_a_request_that_comes_while_the_board_is_busy_is_done_whole_or_not_at_all(
    line, reads, pause
):
    line.ask(Operation.WRITE, [SCRATCH, 1, 0, 0, 0])
    first = line.request(Operation.READ, [SCRATCH] * reads)
    second = line.request(Operation.WRITE, [SCRATCH, 2, 0, 0, 0])
    reply, *others = line.replies(first + bytes([END] * pause) + second)
    assert reply[4:] == (bytes([1, 0, 0, 0]) * reads)[:BUFFER_BYTES]
    assert list(line.ask(Operation.READ, [SCRATCH])) == [1 + len(others), 0, 0, 0]
