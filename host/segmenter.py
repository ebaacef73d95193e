"""The Python API: NumPy arrays in and out, a frame at a time, on any engine."""

import math
import warnings
from collections.abc import Collection
from contextlib import ExitStack
from copy import deepcopy
from numbers import Real
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np

from ..golden.core import Result
from ..golden.model import Explanation
from ..spec.binning import check_binned_size
from ..spec.errors import InputError
from ..spec.frames import Image, Size
from ..spec.models import DEFAULT_MODEL
from ..spec.parameters import Parameters
from ..spec.parameters.objects import check_zones
from ..spec.passes import Pass
from ..spec.pixels import GREY, YCBCR422, PixelFormat
from ..spec.site import draw_site
from .engines import Board, Engine, Waveform, built_with, check_engine, open_engine
from .engines.golden import GoldenEngine
from .hardware import Hardware
from .media.colour import chroma_of, in_format, to_rgb, to_ycbcr422
from .media.levels import Levels
from .media.pictures import class_picture, luma
from .model_file import SavedModel, read_model, training_parameters, write_model
from .observation import Observation
from .overrides import adopted, overruled
from .watch import Watch
from .watch_state import WatchState


class Segmenter:
    """Learns the background from the first frames, then classifies each frame's pixels.

    `parameters` are those of `--set`. `channels` is the order of a colour frame's last axis:
    OpenCV's by default, "rgb" for Pillow and PyAV. Two channels are YCbCr 4:2:2. The first frame
    fixes the size, and whether the model works in colour. A board has its own cell and binning.
    Bad input raises `InputError`, a `ValueError`, and changes nothing.
    """

    def __init__(
        self,
        model: str = DEFAULT_MODEL,
        engine: str = "golden",
        hardware: Hardware | Board | None = None,
        *,
        channels: Literal["bgr", "rgb"] = "bgr",
        waveform: Waveform | None = None,
        **parameters: object,
    ) -> None:
        check_engine(engine, hardware, waveform)
        if channels not in ("bgr", "rgb"):
            raise InputError(f"channels must be 'bgr' or 'rgb', not {channels!r}")
        self._parameters = self._trained_with = Parameters(model, parameters)
        self._given = set(parameters)
        self._pixels: PixelFormat | None = None  # What the engine takes, from the first frame on.
        self._gives_ycbcr422 = False
        self._engine_name, self._hardware, self._waveform = engine, hardware, waveform
        self._channels = channels
        self._engine: Engine | None = None
        self._size: Size | None = None
        self._watch: Watch | None = None
        self._loaded_watch: WatchState | None = None
        self.levels: Levels | None = None
        """How the input was brought to 8 bits. It is only kept, and saved with the model."""
        self._closed = False
        self._warn_if_overruled(parameters)

    @classmethod
    def load(
        cls,
        path: Path | str,
        model: str | None = None,
        engine: str = "golden",
        hardware: Hardware | Board | None = None,
        *,
        channels: Literal["bgr", "rgb"] = "bgr",
        waveform: Waveform | None = None,
        **parameters: object,
    ) -> Self:
        """Carry on where `save` was called. The saved parameters are the defaults."""
        saved = read_model(Path(path))
        checked = saved.parameters_with(model, parameters)
        if isinstance(hardware, Board):
            built = adopted(checked.model, parameters, built_with(hardware)[0])
            checked = saved.parameters_with(model, built)
        values = {**checked.effective(), **parameters, **checked.fixed}
        self = cls(checked.model, engine, hardware, channels=channels, waveform=waveform, **values)
        self._size = saved.snapshot.size
        self._parameters = self._trained_with = self._resolved(self._parameters, self._size)
        # The model waits here for the first frame, whose format hardware must be built for.
        self._engine = GoldenEngine(self._parameters, self._size)
        self._engine.restore(saved.snapshot_for(checked))
        self.levels, self._loaded_watch = saved.levels, saved.watch
        return self

    @property
    def model(self) -> str:
        return self._parameters.model

    @property
    def engine(self) -> str:
        return self._engine_name

    @property
    def parameters(self) -> Parameters:
        """Those that follow the size are "auto" until it is known."""
        return self._parameters

    @property
    def size(self) -> Size | None:
        """None until the first frame, unless a model was loaded."""
        return self._size

    @property
    def pixels(self) -> PixelFormat | None:
        """The format that the model works in. None until the first frame."""
        return self._pixels

    def apply(self, frame: Image) -> Image:
        """A picture of the classes: 0 background, 64 shadow, 192 highlight, 255 foreground."""
        return class_picture(self.process(frame).classes)

    def process(self, frame: Image, *, blobs: bool = False) -> Result:
        """As `apply`, but gives all that the core says of the frame. Its blobs take time."""
        _check_frame(frame)
        size = Size.of(frame)
        if self._size not in (None, size):
            raise InputError(f"the frame is {size}, but the model is of {self._size}; scale it")
        if not self._engine or not self._watch:
            self._open(frame)
        assert self._engine and self._watch
        if (zones := self._watch.next_zones()) is not None:
            self._engine.set_zones(zones)
        result = self._engine.process(self._converted(frame), blobs=blobs)
        self._watch.count(result)
        if result.pass_ is Pass.SEED:
            self._trained_with = self._parameters
        return result

    def track(self, frame: Image, time: float | None = None) -> Observation:
        """As `process`, with the objects and their alarms. The model holds what is tracked.

        `time` is the frame's, in seconds on any clock. Without it, or if it has gone back, the
        frame comes 1/`fps` after the last.
        """
        if time is not None and not (isinstance(time, Real) and math.isfinite(time)):
            raise InputError(f"time must be a number of seconds, not {time!r}")
        result = self.process(frame, blobs=True)
        assert self._watch
        return self._watch.observe(result, time)

    def set(self, **parameters: object) -> None:
        """Each applies from the next frame or the next training, as it is declared."""
        changed = self._parameters.replace(**parameters)
        if self._size:
            changed = self._resolved(changed, self._size)
            for name, value in self._parameters.fixed.items():
                if changed[name] != value:
                    raise InputError(f"this model has {name}={value}; make a new segmenter")
        if self._engine:
            self._engine.configure(changed)
        if self._watch and self._size:
            self._watch.configure(draw_site(changed, self._size), changed["fps"])
        self._parameters = changed
        self._given.update(parameters)
        self._warn_if_overruled(parameters)

    def retrain(self) -> None:
        """Forget the background, and learn it again from the next frames."""
        if self._engine:
            self._engine.retrain()

    def background(self) -> Image:
        """The model's picture of the empty scene, at the frames' size.

        It is grey unless the model works in colour, and then has the channels of the frames.
        """
        picture = self._golden_engine().background()
        if self._pixels:
            picture = in_format(picture, self._pixels)
        if picture.ndim == 2 or self._gives_ycbcr422:
            return picture
        rgb = to_rgb(picture[..., 0], chroma_of(picture))
        return np.array(rgb if self._channels == "rgb" else rgb[..., ::-1])

    def explain(self) -> Explanation:
        """The background in grey or 4:2:2, and the last frame's thresholds and points."""
        engine = self._learnt()
        if self._engine_name != "golden" or not isinstance(engine, GoldenEngine):
            raise InputError("hardware does not show its thresholds; use the golden engine")
        return engine.explain()

    def golden_copy(self) -> "Segmenter":
        """A new segmenter on the golden engine, with what this one has learnt and is watching."""
        copy = Segmenter(self.model, **self._parameters.effective())
        if self._engine and self._size:
            copy._size, copy._engine = self._size, GoldenEngine(self._parameters, self._size)
            copy._engine.restore(self._engine.snapshot())
            copy._loaded_watch = deepcopy(self._watch_state())
        return copy

    def save(self, path: Path | str) -> None:
        """Write all that is learnt or watched, with the parameters that it was learnt with."""
        snapshot = self._learnt().snapshot()
        parameters = self._parameters.replace(**training_parameters(self._trained_with))
        write_model(Path(path), SavedModel(snapshot, parameters, self.levels, self._watch_state()))

    def state(self) -> dict[str, int]:
        """The progress of training and the model's counters. Empty before the first frame."""
        return self._engine.state() if self._engine else {}

    def report(self) -> dict[str, Any]:
        """From the RTL: `hardware`, `cycles` and `pixels_per_clock`."""
        return self._engine.report() if self._engine else {}

    def close(self) -> None:
        engine, self._engine, self._closed = self._engine, None, True
        if engine:
            engine.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _warn_if_overruled(self, given: Collection[str]) -> None:
        for warning in overruled(self._parameters, given):
            warnings.warn(warning, stacklevel=3)

    def _check_open(self) -> None:
        if self._closed:
            raise InputError("this segmenter is closed; make a new one")

    def _learnt(self) -> Engine:
        self._check_open()
        if not self._engine or not self._engine.state()["samples"]:
            raise InputError("nothing has been learnt yet; apply a frame first")
        return self._engine

    def _watch_state(self) -> WatchState | None:
        return self._watch.state if self._watch else self._loaded_watch

    def _golden_engine(self) -> GoldenEngine:
        """The engine, or else a copy of its model."""
        engine = self._learnt()
        return engine if isinstance(engine, GoldenEngine) else self.golden_copy()._golden_engine()

    def _resolved(self, parameters: Parameters, size: Size) -> Parameters:
        parameters = parameters.for_size(size)
        check_binned_size(size, parameters["binning"])
        check_zones(parameters, size)
        return parameters

    def _open(self, frame: Image) -> None:
        self._check_open()
        size, parameters, loaded = Size.of(frame), self._parameters, self._engine
        pixels = YCBCR422 if frame.ndim == 3 and frame.shape[2] > 1 else GREY
        if isinstance(self._hardware, Board):
            built, pixels = built_with(self._hardware)
            given = {name: parameters[name] for name in self._given}
            parameters = parameters.replace(**adopted(self.model, given, built))
        elif self.model == "paper":
            pixels = GREY
        parameters = self._resolved(parameters, size)
        with ExitStack() as on_error:
            engine = on_error.enter_context(
                open_engine(
                    self._engine_name, parameters, size, self._hardware, self._waveform, pixels
                )
            )
            if loaded and loaded.state()["samples"]:
                engine.restore(loaded.snapshot())
            on_error.pop_all()
        self._engine, self._parameters, self._size, self._pixels = engine, parameters, size, pixels
        self._gives_ycbcr422 = frame.shape[2:] == (2,)
        self._watch = Watch(draw_site(parameters, size), parameters["fps"], self._loaded_watch)

    def _converted(self, frame: Image) -> Image:
        assert self._pixels
        if frame.shape[2:] == (1,):
            frame = frame[..., 0]
        elif frame.shape[2:] > (2,):
            frame = (luma if self._pixels == GREY else to_ycbcr422)(frame, self._channels)
        return in_format(frame, self._pixels)


def _check_frame(frame: Image) -> None:
    if not isinstance(frame, np.ndarray) or frame.dtype != np.uint8:
        kind = frame.dtype if isinstance(frame, np.ndarray) else type(frame).__name__
        raise InputError(f"a frame must be a NumPy array of uint8, not {kind}; convert it")
    if frame.ndim < 2 or frame.shape[2:] not in ((), (1,), (2,), (3,), (4,)):
        raise InputError(
            f"a frame's shape must be (height, width) or (height, width, 1 to 4), not {frame.shape}"
        )
