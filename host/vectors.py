"""Golden vectors for the exported bench: frames to send, and all that must come of them."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import replace
from itertools import chain, pairwise
from pathlib import Path

import numpy as np

from ..export import Export
from ..export.bench import Call, Vectors, beat_files, hex_lines
from ..export.wiring import wiring_of
from ..golden import output
from ..golden.binning import enlarge
from ..golden.core import Core, Result
from ..golden.framer import Beats
from ..golden.video import from_core
from ..spec import registers
from ..spec.fields import pack
from ..spec.frames import MIN_SIZE, Image, Size
from ..spec.parameters import Parameters
from ..spec.passes import Pass
from ..spec.pixels import GREY
from ..spec.registers import REGISTERS
from .links.port_video import PortVideo
from .media.colour import in_format
from .media.video import open_clip
from .run import check_length, frames_of_training

_WIDTH = 19  # Odd, so that lines end within a beat.
_QUICK_TRAINING = {"training_frames": 8, "decimation": 1}
_BUSY_FRAMES = 3
_THING = 8  # The side of an object in the widest frame.
_SAVED_HALVES = 64  # Of the model, that the bench reads back.
_CLIP_PIXELS = 1 << 25  # Of a clip, by default. They take up to 400 MB.


def story(size: Size) -> list[Image]:
    """A clear view to train on. Then an object moves, beside a band of fading shadow and light."""
    rng = np.random.default_rng(0)
    background = rng.integers(120, 136, size.shape)
    frames = []
    for time in range(-_QUICK_TRAINING["training_frames"], _BUSY_FRAMES):
        frame = background + rng.integers(-1, 2, size.shape)
        if time >= 0:
            frame[1:10, 1 + time : 11 + time] = 20
            frame[12:] += np.linspace(-36, 36, size.width).astype(int)
        frames.append(frame.astype(np.uint8))
    return frames


def built_in_vectors(export: Export) -> Vectors:
    """The story in small frames, and then frames that fill every line memory."""
    config, n = export.core, export.core.binning
    beats: dict[str, list[str]] = {"i": [], "o": []}
    script = _Script(export, lambda side, lines: beats[side].extend(lines.decode().split()))
    parameters = config.parameters.replace(**_QUICK_TRAINING)

    script.begin(parameters, Size(min(_WIDTH * n, config.max_width), MIN_SIZE.height * n))
    script.play(map(script.enlarged, story(script.golden.grid)))

    size = Size(config.max_width, MIN_SIZE.height * n)
    while config.bytes_needed(size) > config.memory_bytes:
        size = size._replace(width=size.width - 1)
    if size != script.golden.size:
        script.begin(parameters.replace(cleanup="open"), size)
        _fill_lines(script)
    return replace(script.finish(), beats=beats)


class Footage:
    """A user's clip, as stimulus at the size of reset. It is opened at once, and read later."""

    def __init__(
        self, export: Export, source: Path, frames: int | None, given: Collection[str]
    ) -> None:
        """Training is the shortest, but for the parameters that the user has `given`."""
        config, size = export.core, export.core.size
        quick = {name: value for name, value in _QUICK_TRAINING.items() if name not in given}
        self._export, self._parameters = export, config.parameters.replace(**quick)
        least = frames_of_training(self._parameters) + 2
        self._limit = None if frames else max(_CLIP_PIXELS // (size.width * size.height), least)
        colour = config.pixels != GREY and "ycbcr422"
        self._clip = clip = open_clip(source, size, frames or self._limit, colour=colour)
        check_length(clip.name, clip.count, self._parameters)
        self.warnings = list(clip.warnings)

    def vectors(self, folder: Path) -> Vectors:
        """The beats go to their files in `folder`."""
        config, clip = self._export.core, self._clip
        paths = {side: folder / name for side, name in beat_files(self._export).items()}
        paths["i"].parent.mkdir(exist_ok=True)
        with paths["i"].open("wb") as beats_in, paths["o"].open("wb") as beats_out:
            files = {"i": beats_in, "o": beats_out}
            script = _Script(self._export, lambda side, lines: files[side].write(lines))
            script.begin(self._parameters, config.size)
            script.play(in_format(frame, config.pixels) for frame in clip)
        check_length(clip.name, script.frames, self._parameters)
        if cause := clip.losses.first_cause:
            self.warnings.append(f"the vectors lack a part of {clip.name}: {cause}")
        if script.frames == self._limit:
            self.warnings.append(f"the vectors stop at frame {self._limit}; --frames gives more")
        return script.finish()


class _Script:
    """Runs the golden model, and notes the bench's calls and beats that do the same to the core."""

    def __init__(self, export: Export, on_beats: Callable[[str, bytes], object]) -> None:
        self._export, self._config, self._on_beats = export, export.core, on_beats
        self._video, self._wires = PortVideo(export), wiring_of(export).wires
        self._vectors = Vectors(0, self._video.live_clocks_per_beat * export.ports.live)
        self._registers = dict(self._config.resets)  # Those not written are checked as at reset.
        self.frames = 0
        self._expect({"identity": registers.IDENTITY})
        self._set({"interrupt_enable": _bit("interrupt_enable", "trained")})
        self._call("wait_until_idle")
        self._call("expect_irq", 0)

    def begin(self, parameters: Parameters, size: Size) -> None:
        """A new training, at a new size."""
        config, vectors = self._config, self._vectors
        self.golden = Core(parameters, size, labeller=config.labeller)
        self.golden.zones = config.zones
        vectors.buffer_bytes = max(vectors.buffer_bytes, config.bytes_needed(size) // 2)
        sides = {} if self._export.ports.protocol.typed else size._asdict()  # Else packets say.
        wanted = {**sides, **parameters.encode()}
        self._set({name: value for name, value in wanted.items() if value != self._registers[name]})
        self._registers |= wanted
        self._call("wait_until_idle")

    def enlarged(self, grey: Image) -> Image:
        """A frame that bins to this picture. In colour, dark things are tinted too."""
        config = self._config
        picture = in_format(grey, config.pixels)
        if config.pixels != GREY:
            picture[:, ::2, 1] = 96 + grey[:, ::2] // 4
        return enlarge(picture, config.binning, self.golden.size)

    def play(self, frames: Iterable[Image]) -> None:
        """Back to back, or with blanking if the source is live. Then the last one's registers."""
        video, size, counts = self._video, self.golden.size, self._vectors.counts
        for frame, following in pairwise(chain(frames, [None])):
            assert frame is not None
            sent = from_core(frame, self._config.colours)
            result = self.golden.process(video.for_model(sent), blobs=following is None)
            self.frames += 1
            beats_in = video.beats_in(Beats.of(sent, video.lanes), size)
            for side, beats in (("i", beats_in), ("o", video.beats_out(sent, result))):
                self._on_beats(side, hex_lines(beats, self._wires[f"{side}__payload"].width))
                counts[side] += len(beats)
            if following is None or self._export.ports.live:
                self._call("play", counts["i"], counts["o"], comment=f"To frame {self.frames}.")
            if following is None:
                self._expect_result(result)

    def end_training(self) -> None:
        """As if all its samples had been taken."""
        golden = self.golden
        trained = Pass.FINALISE not in golden.format.passes
        state = golden.state | {"samples": _QUICK_TRAINING["training_frames"], "trained": trained}
        golden.restore(replace(golden.snapshot(), state=state))
        record = pack(registers.state_fields(golden.format.name), state)
        words = {f"state_{n}": record >> 32 * n & 0xFFFFFFFF for n in range(registers.STATE_WORDS)}
        self._set({"run": 0, **words})
        self._set({"run": 1})

    def finish(self) -> Vectors:
        """Reads back the end of the model's middle row."""
        golden = self.golden
        layout = golden.format.layout(golden.state["trained"])
        rows = golden.snapshot().words[: golden.grid.height // 2]
        halves = layout.to_bytes(rows, self._config.lanes).view("<u2")
        used = layout.to_bytes(np.full_like(rows, 0xFFFFFFFF), self._config.lanes).view("<u2")
        self._call("expect_irq", 1)
        self._set({"run": 0})
        for offset in np.flatnonzero(used)[-_SAVED_HALVES:].tolist():
            self._set({"model_offset": offset})
            self._expect({"model_data": int(halves[offset])})
        return self._vectors

    def _expect_result(self, result: Result) -> None:
        self._expect(
            {
                **self.golden.size._asdict(),
                "frames": self.frames,
                "damaged_frames": 0,
                **output.summary(result, self._config.lanes),
                "blobs_waiting": len(result.blobs),
            }
        )
        for blob in result.blobs:
            self._expect(output.blob_registers(blob))
            self._set({"command": _bit("command", "next_blob")})

    def _set(self, values: Mapping[str, int]) -> None:
        for name, value in values.items():
            self._call("set_register", REGISTERS[name].address, value, comment=name)

    def _expect(self, values: Mapping[str, int]) -> None:
        for name, value in values.items():
            self._call("expect_register", REGISTERS[name].address, value, comment=name)

    def _call(self, task: str, *arguments: int, comment: str = "") -> None:
        self._vectors.calls.append(Call(task, arguments, comment))


def _fill_lines(script: _Script) -> None:
    """Such frames are slow to simulate, so one sample stands for the whole training."""
    random, shape = np.random.default_rng(1), script.golden.grid.shape

    def tiles(levels: Iterable[int]) -> Image:
        coarse = random.choice(list(levels), [-(-side // _THING) for side in shape])
        return coarse.repeat(_THING, axis=0).repeat(_THING, axis=1)[: shape[0], : shape[1]]

    seed = tiles(range(64, 192)) + random.integers(0, 16, shape)
    script.play([script.enlarged(seed.astype(np.uint8))])
    script.end_training()
    golden = script.golden
    background = in_format(golden.background(), GREY)[:: golden.binning, :: golden.binning]
    things = np.roll(tiles((0, 0, 0, 0, 0, -6, 6, -100, 100)), _THING // 2, axis=0)
    frame = background[: shape[0], : shape[1]] + things + random.integers(-2, 3, shape)
    script.play([script.enlarged(frame.astype(np.uint8))])


def _bit(register: str, field: str) -> int:
    fields = REGISTERS[register].fields
    return pack(fields, dict.fromkeys(fields, 0) | {field: 1})
