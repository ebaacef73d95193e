"""What the tests of `bgseg build --simulate` share."""

from dataclasses import replace

import numpy as np

from bgseg.hdl.system import Sensor
from bgseg.host import build
from bgseg.spec.frames import Size

SIZE = Size(64, 48)
ROOM, BAG = (40, 70, 160), [20, 14, 35, 29]
VALUES = {"training_frames": 8, "fps": 4, "unattended_seconds": 2, "needs_carrier": "false"}
_SMALL_SENSOR = Sensor(Size(72, 56), total=Size(250, 200))  # A frame takes 4 ms.


def use_sensor(monkeypatch, sensor=_SMALL_SENSOR):
    design_for = build.design_for

    def with_sensor(*arguments):
        design = design_for(*arguments)
        return replace(design, system=replace(design.system, sensor=sensor))

    monkeypatch.setattr(build, "design_for", with_sensor)


def command(board, folder, *options, size=SIZE, **values):
    settings = [f"--set={name}={value}" for name, value in (VALUES | values).items()]
    return "build", board, "-o", folder / "out", "--size", size, *settings, *options


def bag_frames(count=26):
    """A blue room, in which a white bag appears."""
    frames = np.random.default_rng(1).integers(0, 3, (count, *SIZE.shape, 3), np.uint8)
    frames += np.uint8(ROOM)
    frames[11:, BAG[1] : BAG[3] + 1, BAG[0] : BAG[2] + 1] = 240
    return frames
