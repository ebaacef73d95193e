"""A link to the core on a board, through its serial port."""

import math
import time
from contextlib import ExitStack, closing, suppress
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...golden.framer import Beats
from ...spec.errors import CheckError, InputError
from ...spec.fields import unpack
from ...spec.frames import MAX_SIZE, Size
from ...spec.parameters import Parameters
from ...spec.parameters.schema import AUTO
from ...spec.pixels import GREY, YCBCR422
from ...spec.registers import MODEL_CODES, REGISTERS
from ...spec.serial import MOST_PAYLOAD, RUN, Operation
from ...spec.system import SYSTEM_BASE, SYSTEM_REGISTERS, SYSTEM_VERSION
from .board import Board
from .link import Link, Received
from .serial_line import SerialLine

_MODELS = {code: name for name, code in MODEL_CODES.items()}
_WRITE = np.dtype([("address", "u1"), ("value", "<u4")])
_MOST_IDLE_EXCHANGES = 100
_MOST_UNPROMPTED = 2 * MAX_SIZE.width * MAX_SIZE.height  # Results: a short frame is padded.
_TRIAL_TRIPS = 8
_TRIPS_PER_FRAME = 20  # For its registers, and a blob or two.


class SerialLink(Link):
    """Has the core to itself, as it was built, until it is closed.

    `build` and `sdram` are those registers' fields, `fixed` has the parameters that the build
    has fixed, `pixels` is the core's format, and `size` is that of the test pattern.
    """

    def __init__(self, board: Board) -> None:
        self.board, self.line = board, SerialLine(board)
        self._results: list[NDArray[np.uint32]] = []
        with ExitStack() as on_error:
            on_error.enter_context(closing(self))
            self.restart()
            system = self._fields("system")
            self.build, self.sdram = self._fields("build"), self._fields("sdram")
            if system["version"] != SYSTEM_VERSION or self.build["model"] not in _MODELS:
                raise InputError("the board has another version of bgseg; build it again")
            self.clock_mhz = system["clock_khz"] / 1000
            self.model = _MODELS[self.build["model"]]
            self.fixed = {name: 1 << self.build[name] for name in Parameters(self.model).fixed}
            self.pixels = YCBCR422 if self.build["colour"] else GREY
            self.size = Size(*(self._fields(name)["value"] for name in Size._fields))
            on_error.pop_all()

    def restart(self) -> None:
        """Put the core as it was built, and the test pattern at its start."""
        self.line.ask(Operation.OPEN)
        self._results = []

    def require(self, parameters: Parameters, size: Size) -> None:
        if objection := self.objection(parameters, size):
            raise InputError(objection)

    def objection(self, parameters: Parameters, size: Size, *, blobs: bool = True) -> str | None:
        """Why this board cannot do that, with the cure; or None."""
        if parameters.model != self.model:
            return f"the board was built with the {self.model} model; use --model {self.model}"
        for name, built in self.fixed.items():
            if parameters[name] not in (AUTO, built):
                return f"the board was built with {name}={built}; drop --set {name}"
        if size.width > self.build["max_width"]:
            return f"the board takes frames up to {self.build['max_width']} wide; use --size"
        if blobs and not self.build["labeller"]:
            return "the board was built without the labeller; build it with one"
        return None

    def estimate_seconds(self, size: Size) -> tuple[float, float]:
        """For a frame, and for reading the model. A USB adapter's delay can matter most."""
        began = time.monotonic()
        for _ in range(_TRIAL_TRIPS):
            self._fields("identity")
        trip = (time.monotonic() - began) / _TRIAL_TRIPS
        packet = trip + 10 * MOST_PAYLOAD * (1 + 1 / 4) / self.board.baud  # Either way round.
        pixels = size.width * size.height
        frame = (
            math.ceil(pixels * self.pixels.bits / 8 / MOST_PAYLOAD) * packet
            + _TRIPS_PER_FRAME * trip
        )
        bits = Parameters(self.model, self.fixed).format.trained_bits
        halves = pixels // self.fixed["binning"] ** 2 * bits // 16
        return frame, math.ceil(4 * halves / MOST_PAYLOAD) * packet

    def pattern_crcs(self, count: int) -> list[int]:
        """Runs the test pattern's next frames, back to back."""
        return self.read(SYSTEM_BASE + SYSTEM_REGISTERS["pattern_crc"].address, count).tolist()

    def read(self, address: int, count: int = 1) -> NDArray[np.uint32]:
        values = self._access(Operation.READ, bytes([address]) * count, 1)
        return np.frombuffer(values, "<u4").astype(np.uint32)

    def write(self, address: int, values: ArrayLike) -> None:
        accesses = np.empty(np.size(values), _WRITE)
        accesses["address"], accesses["value"] = address, np.ravel(values)
        self._access(Operation.WRITE, accesses.tobytes(), _WRITE.itemsize)

    def send(self, beats: Beats) -> None:
        pixels, idle, unprompted = beats.pixels.ravel(), 0, 0
        cuts = np.flatnonzero(beats.first[1:] | beats.last[:-1]) + 1
        for start, stop in pairwise([0, *cuts.tolist(), len(pixels)]):
            while start < stop:
                end = min(start + MOST_PAYLOAD // pixels.itemsize, stop)
                markers = {"first": int(beats.first[start]), "last": int(beats.last[end - 1])}
                taken, idle = self._exchange(pixels[start:end], idle, **markers)
                start += taken
                unprompted = 0 if taken else unprompted + len(self._results[-1])
                if unprompted > _MOST_UNPROMPTED:
                    raise CheckError("a hang: the board's core gives results and takes no pixels")

    def receive(self, count: int) -> Received:
        missing, idle = count - self.unclaimed, 0
        while missing > 0:
            _, idle = self._exchange(np.empty(0, np.uint8), idle)
            missing -= len(self._results[-1])
        words, rest = np.split(np.concatenate(self._results), [count])
        self._results = [rest]
        return Received(words, None)

    @property
    def unclaimed(self) -> int:
        """Beats that have come out and that `receive` has not yet taken."""
        return sum(map(len, self._results))

    def describe(self) -> dict[str, Any]:
        return {
            "lanes": self.build["lanes"],
            "memory": "sdram",
            "memory_width": self.sdram["data_width"],
            "clock_mhz": self.clock_mhz,
            "port": self.board.port,
            "baud": self.board.baud,
            "retries": self.line.retries,
        }

    def close(self) -> None:
        with closing(self.line), suppress(InputError):  # The work is done, or has failed already.
            self.line.ask(Operation.CLOSE)

    def _fields(self, name: str) -> dict[str, int]:
        register = REGISTERS.get(name) or SYSTEM_REGISTERS[name]
        base = 0 if name in REGISTERS else SYSTEM_BASE
        return unpack(register.fields, int(self.read(base + register.address)[0]))

    def _access(self, operation: Operation, accesses: bytes, size: int) -> bytes:
        most = MOST_PAYLOAD // max(size, 4)  # So that the reply has room too.
        answers = []
        for start in range(0, len(accesses), most * size):
            asked = accesses[start : start + most * size]
            reply = self.line.ask(operation, asked)
            answered = 4 * len(asked) if operation is Operation.READ else 0
            if (reply.taken, len(reply.payload)) != (len(asked), answered):
                raise CheckError("the board left some register accesses undone")
            answers.append(reply.payload)
        return b"".join(answers)

    def _exchange(self, pixels: NDArray[Any], idle: int, **markers: int) -> tuple[int, int]:
        """Gives the pixels taken, and the exchanges in a row that have moved nothing."""
        operation = Operation.EXCHANGE if pixels.itemsize == 1 else Operation.EXCHANGE_COLOUR
        reply = self.line.ask(operation, pixels.tobytes(), **markers)
        if reply.taken > pixels.nbytes:
            raise CheckError("the board claims to have taken more pixels than it was sent")
        runs = unpack(RUN, np.frombuffer(reply.payload, np.uint8))
        self._results.append(np.repeat(runs["beat"], runs["repeats"] + 1).astype(np.uint32))
        idle = 0 if reply.taken or reply.payload else idle + 1
        if idle > _MOST_IDLE_EXCHANGES:
            raise CheckError("a hang: the board's core takes no pixels and gives no results")
        return reply.taken // pixels.itemsize, idle
