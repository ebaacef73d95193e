"""A frame through the adaptive model, and its state from one frame to the next."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ...spec import adaptive as fixed
from ...spec.frames import Image, Size
from ...spec.memory import Words
from ...spec.parameters.schema import Settings
from ...spec.passes import Pass
from ...spec.pixels import NEUTRAL
from ...spec.zones import ZoneMap, tile_size
from ..arrays import interleave, repeat_columns
from ..model import Verdict
from ..window import window_sum
from . import learning, light
from .ghosts import find_suspects
from .light import Sample, State
from .planes import Cells, Picture, Planes, quarters
from .score import Score, measure, score
from .shadows import object_votes

AT_REST: State = dict.fromkeys(fixed.STATE, 0)
BAND_PIXELS = 1 << 17  # A large frame goes in bands, whose arrays stay in the cache.


class Classified(NamedTuple):
    classes: Image
    background: Image
    scored: Score
    sample: Sample
    planes: Planes


def with_colour(planes: Planes, picture: Picture) -> Planes:
    """A cell that does not know its colour takes the picture's for now."""
    unknown = planes.chroma[0] == 0
    if not (picture.in_colour and unknown.any()):
        return planes
    return replace(planes, chroma=np.where(unknown, picture.cell_colour >> 1, planes.chroma))


def as_stored(planes: Planes, picture: Picture, known: Any) -> Planes:
    """Keeps the colour fields within their bits, and zero where the colour is not known."""
    if picture.in_colour:
        chroma, deviation = planes.chroma.clip(1, 127) * known, planes.chroma_deviation.clip(0, 15)
    else:
        chroma, deviation = np.zeros_like(planes.chroma), np.zeros_like(planes.chroma_deviation)
    return replace(planes, chroma=chroma, chroma_deviation=deviation)


def background_of(planes: Planes, cells: Cells, *, in_colour: bool) -> Image:
    luma = (planes.mean >> 2).astype(np.uint8)
    if not in_colour:
        return luma
    chroma = interleave(*repeat_columns((2 * planes.chroma).astype(np.uint8), cells.pixels // 2))
    return interleave(luma, chroma[:, : cells.width]).reshape(*luma.shape, 2)


def vote(
    planes: Planes, picture: Picture, scored: Score, state: State, settings: Settings
) -> tuple[Any, Any]:
    """The mask, and those of its pixels that are shown: its rim is protected, but not shown."""
    spread = picture.cells.spread
    votes = window_sum(scored.points, fixed.RADIUS_Y, fixed.RADIUS_X)
    found = votes + fixed.EDGE_BONUS * scored.firm.view(np.uint8) >= settings["votes"]
    if light.is_catching_up(state):
        found |= planes.masked
    rim = fixed.RIM_VOTES + (planes.deviation.clip(0, fixed.NOISY_RIM_LIMIT) >> 2)
    shown = votes >= spread((settings["votes"] + rim).clip(0, 255).astype(np.uint8))
    heeded = spread(~picture.ignored)
    return found & heeded, shown & heeded


def classify(
    stored: Planes, picture: Picture, state: State, settings: Settings, *, frozen: bool
) -> Classified:
    cells, held, ignored = picture.cells, picture.held, picture.ignored
    planes = light.follow(with_colour(stored, picture), picture, state)
    distance = measure(planes, picture, state)
    scored = score(planes, picture, distance, state, settings)
    found, shown = vote(planes, picture, scored, state, settings)

    sure = shown
    if shown.any():
        objects = object_votes(planes, picture, distance, scored, state)
        sure = shown & (objects >= fixed.SURE_BALLOTS)
        if settings["remove_shadows"]:
            proven = (planes.age >= fixed.OBJECT_AGE) | (planes.doubt >= fixed.OBJECT_DOUBT)
            shown &= (objects >= 0) | cells.spread(proven)

    hidden, learnt = ignored, planes
    if not frozen:
        ghost = planes.doubt << settings["fast_video"] >= settings["ghost_frames"]
        hidden = ignored | ghost & ~held
        suspect = np.zeros_like(found)
        if settings["clear_ghosts"] and planes.masked.any():
            suspect = find_suspects(planes, picture, distance, state)
        learnt = learning.learn(planes, picture, distance, scored, found, state, settings)
        learnt = learning.absorb(learnt, picture, found, suspect, sure, state, settings)
        learnt = as_stored(learnt, picture, (stored.chroma[0] > 0) | (learnt.streak == 0))
    classes = (scored.tone | 3 * shown.view(np.uint8)) * cells.spread(~hidden).view(np.uint8)

    pixels = np.s_[:, :: fixed.SAMPLE_SPACING]
    their_cells = np.s_[:, :: fixed.SAMPLE_SPACING // cells.pixels]
    sample = Sample(
        ignored=ignored[their_cells],
        held=held[their_cells],
        masked=planes.masked[pixels],
        steady=scored.steady[pixels],
        difference=scored.difference[pixels],
        score=scored.points[pixels],
        before=stored.mean[pixels],
        after=learnt.mean[pixels],
    )
    background = background_of(planes, cells, in_colour=picture.in_colour)
    return Classified(classes, background, scored, sample, learnt)


class AdaptiveModel:
    def __init__(self, size: Size, cell: int) -> None:
        self._size, self._cells = size, Cells(cell, size.width)
        self._scored: list[tuple[Score, slice]] = []  # Each band of the last frame, and its rows.
        entries = fixed.adaptive_format(cell).trained.line_bytes(size.width, 1) // 4
        self.load(np.zeros((size.height, entries), np.uint32), AT_REST, trained=False)

    def step(
        self, pass_: Pass, sample: int, pixels: Image, settings: Settings, zones: ZoneMap
    ) -> Verdict:
        tile = tile_size(self._size)
        rows = np.arange(self._size.height) // tile.height
        columns = np.arange(self._cells.per_line) * self._cells.pixels // tile.width
        codes = zones.take(columns, axis=1).take(rows, axis=0)  # For each cell.
        if pass_.classifies:
            return self._classify(pixels, codes, settings, frozen=pass_ is Pass.FROZEN)
        self._train(Picture.of(pixels, self._cells, codes), sample, seeds=pass_ is Pass.SEED)
        return Verdict(np.zeros(self._size.shape, np.uint8), np.zeros_like(pixels))

    def words(self) -> Words:
        return self._planes.words(self._cells)

    def load(self, words: Words, state: State, trained: bool) -> None:
        self._planes, self.state = Planes.of(words, self._cells), dict(state)

    def background(self, samples: int = 0) -> Image:
        """In colour, if any of the model is."""
        chroma = self._planes.chroma
        planes = replace(self._planes, chroma=np.where(chroma[0] > 0, chroma, NEUTRAL // 2))
        return background_of(planes, self._cells, in_colour=bool(chroma.any()))

    @property
    def explanation(self) -> tuple[Any, Any]:
        """Each pixel's threshold and its points, in the last frame that was classified."""
        if not self._scored:
            return np.zeros(self._size.shape, np.int16), np.zeros(self._size.shape, np.uint8)
        bands = ((scored.threshold[own], scored.points[own]) for scored, own in self._scored)
        thresholds, points = map(np.concatenate, zip(*bands, strict=True))
        return thresholds, points

    def _train(self, picture: Picture, sample: int, *, seeds: bool) -> None:
        planes = self._planes
        if seeds:
            planes = Planes(*map(np.zeros_like, vars(planes).values()))
            planes.mean, planes.deviation[:] = quarters(picture.luma), fixed.SEED_DEVIATION
        planes = with_colour(planes, picture)
        planes = learning.train(planes, picture, measure(planes, picture, AT_REST), sample)
        self._planes = as_stored(planes, picture, known=True)
        # Training may copy objects into the model, as a scene change does.
        self.state = {**AT_REST, "recovery": fixed.RECOVERY_FRAMES}

    def _classify(self, pixels: Image, codes: Any, settings: Settings, *, frozen: bool) -> Verdict:
        # A frozen model cannot finish what it had begun, so it follows no light and hides nothing.
        state = AT_REST if frozen else self.state
        height = self._size.height
        rows = -(-height // -(-height * self._size.width // BAND_PIXELS))
        arrays, planes, self._scored = [], [], []
        for top in range(0, height, rows):
            # Only the votes look at other rows. Those that they need are worked out twice.
            start = max(top - fixed.RADIUS_Y, 0)
            wide = np.s_[start : top + rows + fixed.RADIUS_Y]
            own = np.s_[top - start : top - start + rows]
            picture = Picture.of(pixels[wide], self._cells, codes[wide])
            band = classify(self._planes.rows(wide), picture, state, settings, frozen=frozen)
            arrays.append([array[own] for array in (band.classes, band.background, *band.sample)])
            self._scored.append((band.scored, own))
            planes.append(band.planes.rows(own))
        classes, background, *columns = map(np.concatenate, zip(*arrays, strict=True))
        sample = Sample(*columns)
        step = light.estimate_step(sample, state)
        if not frozen:
            self._commit(Planes.stacked(planes), sample, step, settings)
        return Verdict(classes, background, light.is_scene_change(step))

    def _commit(self, planes: Planes, sample: Sample, step: State, settings: Settings) -> None:
        """Keeps what the frame taught, unless it is a scene change that may yet prove a glitch."""
        state = self.state
        any_covered = bool(planes.masked.any() or sample.held.any())
        gain = light.estimate_gain(sample, state, any_covered=any_covered)
        if not settings["follow_light"]:
            step, gain = dict.fromkeys(step, 0), dict.fromkeys(gain, 0)
        moved, changed = light.is_moving(step), light.is_scene_change(step)
        pace = learning.pace(state, settings)
        response = {
            **step,
            "settling": fixed.SETTLING_FRAMES if moved else max(state["settling"] - pace, 0),
            "recovery": fixed.RECOVERY_FRAMES if changed else max(state["recovery"] - pace, 0),
        }
        changes = min(state["changes"] + 1, fixed.CONFIRMING_FRAMES) if changed else 0
        if changed and state["changes"] < fixed.CONFIRMING_FRAMES:
            confirmed = changes == fixed.CONFIRMING_FRAMES
            self.state = {**state, **(response if confirmed else {}), "changes": changes}
            return
        timer = 0 if learning.ticks(state, settings) else state["hold_timer"] + 1
        counts = {"frame": (state["frame"] + 1) % 128, "hold_timer": timer, "changes": changes}
        self._planes, self.state = planes, {**state, **counts, **response, **gain}
