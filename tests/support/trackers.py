"""Both trackers, as functions from a script of frames to each frame's objects."""

import subprocess
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

from bgseg.golden.tracker.feedback import claims, painted
from bgseg.golden.tracker.tracker import Tracker
from bgseg.spec.tracks import Blindness, Box, Event, State, TrackedObject, Wait
from bgseg.spec.zones import zone_words

ROOT = Path(__file__).parents[2]
SANITIZERS = ("-O1", "-fsanitize=address,undefined", "-fno-sanitize-recover=all")
_WARNINGS = ("-std=c99", "-pedantic", "-Wall", "-Wextra", "-Wconversion", "-Werror")


class Step(NamedTuple):
    blobs: list
    scene_change: bool = False
    elapsed: int = 1
    detail: int = 0
    luma_sum: int = 1 << 23


class Outcome(NamedTuple):
    objects: tuple
    untracked_blobs: int
    blindness: Blindness
    zone_words: dict  # Those that are not zero, by index.


def run_golden(site, steps):
    tracker, base, outcomes = Tracker(site), site.zone_map, []
    for step in steps:
        tracker.update(*step[:3])
        blindness = tracker.check_view(step.detail, step.luma_sum, step.elapsed)
        words = zone_words(painted(base, list(claims(tracker))))
        in_use = dict(zip(words.nonzero()[0].tolist(), words[words != 0].tolist(), strict=True))
        outcomes.append(Outcome(tracker.objects, tracker.untracked_blobs, blindness, in_use))
    return outcomes


def build_c(program, flags):
    sources = ROOT / "firmware/tracker.c", ROOT / "tests/firmware/tracker_replay.c"
    command = ["gcc", *_WARNINGS, *flags, "-I", ROOT / "firmware", *sources, "-o", program]
    subprocess.run(command, check=True)
    return program


@pytest.fixture(scope="session")
def program(tmp_path_factory):
    return build_c(tmp_path_factory.mktemp("tracker") / "replay", SANITIZERS)


def run_c(program, site, steps):
    numbers = [*site.size, site.binning, site.second, site.unattended, site.hold]
    numbers.append(site.needs_carrier)
    for zones in (site.zones, site.ignore_zones):
        numbers += [len(zones), *(n for box in zones for n in box)]
    watched = [] if site.watched is None else np.packbits(site.watched, bitorder="little")
    numbers += [len(watched), *watched, *zone_words(site.drawn)]
    for blobs, *others in steps:
        numbers += [*others, len(blobs)]
        numbers += [n for blob in blobs for n in (*blob[:4], blob.area, blob.edges)]
    text = " ".join(str(int(n)) for n in numbers)
    done = subprocess.run([program], input=text, stdout=subprocess.PIPE, text=True, check=True)
    return list(map(_outcome, done.stdout.splitlines()))


def _outcome(line):
    (untracked, blindness, *numbers), words = (list(map(int, s.split())) for s in line.split("|"))
    objects = []
    for i in range(0, len(numbers), 11):
        id_, *box, area, state, rest, event, wait, alarm = numbers[i : i + 11]
        fields = area, State(state), rest, Event(event), Wait(wait)
        objects.append(TrackedObject(id_, Box(*box), *fields))
        assert objects[-1].alarm == alarm
    in_use = dict(zip(words[::2], words[1::2], strict=True))
    return Outcome(tuple(objects), untracked, Blindness(blindness), in_use)
