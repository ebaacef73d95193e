"""The whole core, a frame at a time: the sequence of passes around a model."""

import copy
from dataclasses import dataclass

import numpy as np

from ..spec.binning import check_binned_size, grid_area, grid_size
from ..spec.blobs import AREA_FLOOR, Blob, as_queued
from ..spec.fields import unpack
from ..spec.frames import Image, PixelClass, Size
from ..spec.parameters import Parameters, settings_of
from ..spec.parameters.schema import Applies, Settings
from ..spec.parameters.training import TRAINING_FRAMES
from ..spec.passes import PROGRESS, Pass
from ..spec.registers import QUEUED_BLOBS
from ..spec.zones import ZONE, Action, free_zones, tile_size
from .adaptive import AdaptiveModel
from .arrays import components
from .binning import bin_frame, enlarge, scale_blob, upscale
from .blob_queue import Queued, enqueue
from .cleanup import clean
from .evidence import count_detail, edge_evidence
from .labeller import label, most_blobs
from .model import Explanation, Model, Verdict, Words
from .paper import PaperModel


@dataclass(frozen=True)
class Result:
    """What comes out for one frame."""

    classes: Image  # `PixelClass` codes.
    pass_: Pass
    scene_change: bool = False
    damaged: bool = False
    blobs: tuple[Blob, ...] = ()  # In the order that they end in.
    lost_blobs: int = 0  # Those that came after the queue was full.
    detail: int = 0  # The model's pixels that have a clear step in luma.
    luma_sum: int = 0  # Over the model's pixels.


@dataclass(frozen=True)
class Snapshot:
    """All that a core has learnt. It does not depend on lanes or memory."""

    model: str
    words: Words
    state: dict[str, int]  # The progress, the model's own state, and the training's settings.
    size: Size  # Of the input's frames.


class Core:
    """`settings` and `zones` may be replaced between frames, as registers may be written.

    It acts as a grey build on a grey frame, and as a colour build on a colour frame.
    """

    def __init__(self, parameters: Parameters, size: Size, *, labeller: bool = True) -> None:
        parameters = parameters.for_size(size)
        self.format = parameters.format
        self.binning: int = parameters["binning"]
        check_binned_size(size, self.binning)
        self.size = size
        self.settings = parameters.encode()
        self.zones = free_zones()
        self._labeller = labeller
        self.retrain()

    @property
    def grid(self) -> Size:
        """The size that the model works at."""
        return grid_size(self.size, self.binning)

    @property
    def state(self) -> dict[str, int]:
        return self._progress | self.model.state | self._training_settings | self._queue_state

    def configure(self, parameters: Parameters) -> None:
        """Takes new settings. Those that a build fixes stay as they are."""
        self.settings = parameters.for_size(self.size).encode()

    def retrain(self) -> None:
        self.model: Model = (
            PaperModel(self.grid)
            if self.format.name == "paper"
            else AdaptiveModel(self.grid, self.format.training.pixels_per_word)
        )
        self._progress = dict.fromkeys(PROGRESS, 0)
        self._queue_state = dict.fromkeys(AREA_FLOOR, 0)
        self._latch_training_settings()

    def process(self, pixels: Image, *, damaged: bool = False, blobs: bool = True) -> Result:
        """A damaged frame, as the framer padded or cut it, gives a result and changes nothing.

        Blobs take longer than the paper's model does, so they can be left out.
        """
        if self._progress["samples"] == 0:
            self._latch_training_settings()
        settings = {**self.settings, **self._training_settings}
        pass_ = self._next_pass(settings)
        if self.format.name == "paper":
            pixels = components(pixels)[0]
        pixels = bin_frame(pixels, self.binning)
        luma = components(pixels)[0]
        model = copy.deepcopy(self.model) if damaged else self.model
        if pass_ is Pass.SKIP:
            verdict = Verdict(np.zeros(self.grid.shape, np.uint8), np.zeros_like(pixels))
        else:
            verdict = model.step(pass_, self._progress["samples"], pixels, settings, self.zones)
        watched = self._watched()
        classes = clean(verdict.classes * watched, settings) * watched
        queued = self._find_blobs(classes, pixels, verdict.background, report=blobs)
        if not damaged:
            self._advance(pass_, settings)
            self._queue_state = {"area_floor": queued.next_floor}
        return Result(
            upscale(classes, self.binning, self.size),
            pass_,
            scene_change=verdict.scene_change and not damaged,
            damaged=damaged,
            blobs=tuple(as_queued(scale_blob(blob, self.binning)) for blob in queued.blobs),
            lost_blobs=queued.lost,
            detail=count_detail(luma) * self._labeller,
            luma_sum=int(luma.sum(dtype=np.uint32)) * self._labeller,
        )

    def background(self) -> Image:
        """At the input's size, in 4:2:2 if the model knows its colour. It needs a sample."""
        return enlarge(self.model.background(self._progress["samples"]), self.binning, self.size)

    def explain(self) -> Explanation:
        planes = (upscale(plane, self.binning, self.size) for plane in self.model.explanation)
        return Explanation(self.background(), *planes)

    def snapshot(self) -> Snapshot:
        words = self.model.words()
        if self._progress["samples"] == 0:
            words = np.zeros_like(words)
        return Snapshot(self.format.name, words, self.state, self.size)

    def restore(self, snapshot: Snapshot) -> None:
        state = snapshot.state
        self._progress = {name: state[name] for name in self._progress}
        self._training_settings = {name: state[name] for name in self._training_settings}
        self._queue_state = {name: state[name] for name in self._queue_state}
        model_state = {name: state[name] for name in self.format.state}
        self.model.load(snapshot.words, model_state, bool(state["trained"]))

    def _watched(self) -> Image | int:
        """1 for each of the model's pixels, but 0 in ignored tiles."""
        tiles = unpack(ZONE, self.zones)["action"] != Action.IGNORED.value
        if tiles.all():
            return 1
        grid, tile = self.grid, tile_size(self.grid)
        pixels = tiles.view(np.uint8).repeat(tile.width, axis=1).repeat(tile.height, axis=0)
        return pixels[: grid.height, : grid.width]

    def _find_blobs(self, classes: Image, pixels: Image, background: Image, report: bool) -> Queued:
        """Blobs that nobody asked for are still found if they could move the floor."""
        floor = self._queue_state["area_floor"]
        if not self._labeller:
            return Queued((), 0, floor)
        foreground = classes == PixelClass.FOREGROUND.value
        min_area = grid_area(self.settings["min_area"], self.binning)
        found: list[Blob] = []
        area = np.count_nonzero(foreground)
        may_fill = area >= QUEUED_BLOBS * min_area and most_blobs(foreground) >= QUEUED_BLOBS
        if may_fill or (report and area):
            evidence = edge_evidence(pixels, background) if report else np.zeros_like(classes)
            found = label(foreground, evidence, min_area)
        queued = enqueue(found, min_area, floor)
        return queued if report else Queued((), 0, queued.next_floor)

    def _latch_training_settings(self) -> None:
        self._training_settings = {
            name: self.settings[name]
            for name, setting in settings_of(self.format.name).items()
            if setting.applies is Applies.TRAINING
        }

    def _next_pass(self, settings: Settings) -> Pass:
        progress = self._progress
        if progress["samples"] == 0:
            return Pass.SEED
        if progress["trained"]:
            return Pass.FROZEN if settings["freeze"] else Pass.CLASSIFY
        if progress["samples"] >= TRAINING_FRAMES[settings["training_frames"]]:
            return Pass.FINALISE if Pass.FINALISE in self.format.passes else Pass.CLASSIFY
        return Pass.SKIP if progress["skips"] else Pass.ACCUMULATE

    def _advance(self, pass_: Pass, settings: Settings) -> None:
        progress = self._progress
        if pass_ is Pass.SKIP:
            progress["skips"] -= 1
        elif pass_.classifies:
            progress["trained"] = 1
        else:
            progress["samples"] += 1
            progress["skips"] = (settings["decimation"] - 1) % 256
            sampled = progress["samples"] >= TRAINING_FRAMES[settings["training_frames"]]
            progress["trained"] = int(sampled and Pass.FINALISE not in self.format.passes)
