"""Runs a case on the hardware and on the golden model, up to their first difference."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...golden import framer
from ...golden.core import Core, Result, Snapshot
from ...golden.framer import Beats
from ...spec.errors import CheckError
from ...spec.fields import total_bits
from ...spec.frames import Image, Size
from ...spec.memory import Words
from ...spec.parameters import Parameters
from ...spec.registers import PAGE_BYTES, REGISTERS
from ...spec.words import word_fields
from ..driver import Driver
from ..links.link import Received
from ..links.video import CoreVideo, Rows
from .case import Case, Step
from .invention import footage
from .mismatch import MismatchError, difference, first_of, same, same_model

if TYPE_CHECKING:
    from .stages import StageTracer

_EVENT_OF = {
    "frames": "frame_done",
    "damaged_frames": "damaged_frame",
    "refused_frames": "refused_frame",
}


@dataclass
class Outcome:
    frames: int = 0
    classified_frames: int = 0
    cycles: int | None = None
    mismatch: MismatchError | None = None

    @property
    def passed(self) -> bool:
        return not self.mismatch and self.classified_frames > 0


class Compared(NamedTuple):
    """A frame whose beats were right."""

    expected: Result
    received: Received
    min_area: int


class _FrameLimitError(Exception):
    """The case has had as many frames as it asked for."""


class Checker:
    """A core and the golden model, side by side. Steps act on both.

    `collect` compares every beat out. Once the core is at rest, `settle` runs `checks`, which are
    as many as the link can observe.
    """

    def __init__(
        self, link: Any, case: Case, checks: Sequence[Step], on_frame: Callable[[], None]
    ) -> None:
        self.link, self.case, self._checks, self.on_frame = link, case, checks, on_frame
        self.config = case.config  # Of a simulated core.
        self.outcome, self.random = Outcome(), np.random.default_rng([case.seed, 1])
        self._footage: dict[Size, Iterator[Image]] = {}
        # What the core should hold.
        self.parameters = case.parameters
        self.golden = Core(case.parameters, case.size, labeller=self.config.labeller)
        self.counts: dict[str, int] = dict.fromkeys(_EVENT_OF, 0)
        self.events: set[str] = set()
        self.window: dict[str, int] = {}  # The geometry registers, once `Relocate` has set them.
        self.unsettled: list[Compared] = []  # The frames since the last `settle`.
        self._settled_at = 0
        self.tracer: StageTracer | None = None

    # Running steps.

    def attempt(self, *steps: Step) -> Outcome:
        """Like `do`, but a difference is returned in the outcome."""
        outcome = self.outcome
        try:
            self.do(*steps)
        except _FrameLimitError:
            pass
        except (MismatchError, CheckError) as error:
            mismatch = error if isinstance(error, MismatchError) else MismatchError(str(error))
            mismatch.frame, mismatch.cycle = outcome.frames, mismatch.cycle or self.link.cycle
            mismatch.since, outcome.mismatch = self._settled_at, mismatch
        outcome.cycles = self.link.cycle
        return outcome

    def do(self, *steps: Step) -> None:
        for step in steps:
            step(self)

    def start(self) -> None:
        self.driver = Driver(self.link, self.case.parameters, self.case.size)
        exported = self.case.exported
        self.video = exported.video if exported else CoreVideo(self.driver.lanes)

    def run_script(self) -> None:
        for step in self.case.script(self.case):
            step(self)

    # Acting on the core.

    def beats(self, size: Size | None = None) -> Beats:
        """The next frame of an endless invented clip."""
        size = size or self.golden.size
        if size not in self._footage:
            self._footage[size] = footage(self.case.shape(size), self.random)
        return Beats.of(next(self._footage[size]), self.driver.lanes)

    def write_registers(self, values: Mapping[Any, int]) -> None:
        """By name or by address."""
        for key, value in values.items():
            address = key if isinstance(key, int) else REGISTERS[key].address
            self.link.write(address, [value & 0xFFFFFFFF])

    def fence(self, *windows: Mapping[str, int]) -> None:
        """From now on the simulated memory fails on an access outside these windows' models."""
        buffers = []
        for each in windows:
            length = self.config.bytes_needed(Size(each["width"], each["height"])) // 2
            for page in (each["base_page"], each["base_page"] + each["buffer_pages"]):
                buffers.append(range(page * PAGE_BYTES, page * PAGE_BYTES + length))
        self.link.memory.allow(*buffers)

    def model_address(self) -> int:
        read, buffer = self.driver.read, self.driver.fields("status")["buffer"]
        return PAGE_BYTES * (read("base_page") + buffer * read("buffer_pages"))

    def model_bytes(self, snapshot: Snapshot) -> NDArray[np.uint8]:
        """The snapshot's words as the core stores them."""
        layout = self.golden.format.layout(snapshot.state["trained"])
        return layout.to_bytes(snapshot.words, self.driver.lanes)

    # Saying what to expect.

    def expect_parameters(self, parameters: Parameters) -> None:
        self.parameters = parameters
        self.golden.configure(parameters)

    def expect_size(self, size: Size) -> None:
        """A change of geometry starts a new training."""
        self.driver.size = self.golden.size = size
        self.golden.retrain()

    def count(self, counter: str, frames: int = 1) -> None:
        self.counts[counter] += frames
        self.events.add(_EVENT_OF[counter])

    # Comparing.

    def collect(self, beats: Beats, *, damaged: bool = False) -> None:
        """The core has been sent these, and every beat out must be what golden makes of them.
        They are `damaged` if something else has spoilt their frame."""
        for frame in self.video.frames(beats, self.golden.size):
            if frame:
                self._collect_frame(frame._replace(damaged=frame.damaged or damaged))
            else:
                self.count("refused_frames")

    def settle(self) -> None:
        self.do(*self._checks)
        self.unsettled, self._settled_at = [], self.link.cycle or 0

    def compare_registers(self, expected: Mapping[str, int]) -> None:
        """Values wrap, as counters do."""
        for name, value in expected.items():
            found = int(self.link.read(REGISTERS[name].address)[0])
            same({name: value % (1 << total_bits(REGISTERS[name].fields))}, {name: found})

    def compare_model(self, what: str, actual: Words) -> None:
        golden, trained = self.golden, self.golden.state["trained"]
        layout, fields = golden.format.layout(trained), word_fields(golden.format, trained)
        same_model(what, golden.snapshot().words, actual, layout, fields, golden.binning)

    def _collect_frame(self, frame: framer.Frame) -> None:
        if self.case.frames and self.outcome.frames >= self.case.frames:
            raise _FrameLimitError
        self.outcome.frames += 1
        was_trained = self.golden.state["trained"]
        pixels = self.video.for_model(frame.pixels)
        if self.tracer:
            self.tracer.expect(self.outcome.frames, self.golden, pixels, damaged=frame.damaged)
        expected = self.golden.process(pixels, damaged=frame.damaged)
        wanted = self.video.beats_out(frame.pixels, expected)
        received = self.link.receive(len(wanted))
        self._compare_beats(wanted, received)
        self.count("frames")
        if frame.damaged:
            self.count("damaged_frames")
        if expected.scene_change:
            self.events.add("scene_change")
        if self.golden.state["trained"] > was_trained:
            self.events.add("trained")
        self.unsettled.append(Compared(expected, received, self.golden.settings["min_area"]))
        self.outcome.classified_frames += expected.pass_.classifies
        self.on_frame()

    def _compare_beats(self, wanted: Rows, received: Received) -> None:
        video, size, actual = self.video, self.golden.size, received.words.reshape(wanted.shape)
        if np.array_equal(wanted, actual):
            return
        numbers = video.beat_numbers(size)
        if error := difference(
            video.picture(wanted, size), video.picture(actual, size), video.name
        ):
            beat = int(numbers[error.y, error.x])
        else:
            wrong = np.flatnonzero((wanted != actual).any(axis=1))
            beat = int(wrong[0])
            right, found = (int.from_bytes(b[beat].tobytes(), "little") for b in (wanted, actual))
            error = MismatchError("beat", hex(right), hex(found), count=len(wrong))
            error.y, error.x = first_of(numbers >= beat)
        error.cycle = None if received.cycles is None else int(received.cycles[beat])
        raise error
