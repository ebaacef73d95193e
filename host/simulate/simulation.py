"""Plays a scenario to a simulated board, judges it, and keeps its screen and its serial line."""

import math
import re
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np

from ...boards.design import Design
from ...boards.simulation import board_verilog, clock_periods
from ...hdl.system import SystemConfig
from ...hdl.system.camera.capture import Crop
from ...sim.board import SimulatedBoard
from ...spec.errors import CheckError
from ...spec.frames import Image
from ...spec.pixels import YCBCR422
from ..media.colour import in_format
from ..support.result_folder import result_folder
from .scenario import Scenario
from .screen_video import ScreenVideo

_FILES = {
    "video": "simulation/screen.mp4",
    "picture": "simulation/screen.png",
    "text": "simulation/serial.txt",
}
PATTERNS = tuple(_FILES.values())
_STEP = 0.002  # Seconds between looks at a board that has no camera.
_START_UP = 0.1  # Seconds, at most, before the first frame.
_TWO_SCREENS = 0.035  # Seconds, in which the monitor shows one whole picture.
_EVENT = re.compile(r"frame (\d+): (?!training|watching)")
_TROUBLE = re.compile(r"error: |warning: (?!frames with too many blobs)")
_CLOCKS_A_SECOND = 330_000  # Of the core's: see docs/simulation.md.


def forecast(design: Design, scenario: Scenario) -> str:
    """What the user is about to wait for."""
    system, frames = design.system, len(scenario.crcs)
    clocks = (frames / system.frame_rate + _START_UP) * system.clock_mhz * 1e6
    minutes = math.ceil(clocks / _CLOCKS_A_SECOND / 60)
    expected = f"; golden expects {next(iter(scenario.events), 'no alarm')}" * system.cpu
    return f"simulating to frame {frames}, which may take {minutes} min (see --frames){expected}"


def simulate(
    design: Design,
    top: str,
    scenario: Scenario,
    folder: Path,
    *,
    advance: Callable[[], None] = lambda: None,
    tell: Callable[[str], None] = lambda _: None,
) -> dict[str, Any]:
    """`top` is the project's `top.v`. It calls `advance` for each frame, and `tell` with each line
    from the serial port. The summary's `failure` says what went wrong; the files are kept anyway.
    """
    system, failure = design.system, None
    with result_folder(folder, PATTERNS) as new:
        board = SimulatedBoard(
            board_verilog(design, top),
            clock_periods(design),
            system,
            camera=scenario.clip is not None,
            screen=system.screen,
        )
        paths = {name: new / file for name, file in _FILES.items()}
        paths["text"].parent.mkdir()
        with closing(ScreenVideo(paths["video"], paths["picture"])) as video:
            frames = lines = 0
            try:
                for _ in _play(board, system, scenario):
                    for picture in board.screens() if system.screen else ():
                        video.write(picture)
                    for line in _lines(board)[lines:]:
                        tell(f"serial: {line}")
                    for _ in scenario.crcs[frames : len(board.crcs)]:
                        advance()
                    frames, lines = len(board.crcs), len(_lines(board))
                    _check_frames(board, scenario)
                _check_end(board, design, scenario)
            except CheckError as error:
                failure = f"the simulation failed at {board.seconds:.4f} s: {error}"
        if design.program and system.baud:
            paths["text"].write_text("".join(f"{line}\n" for line in _lines(board)), "utf-8")
        files = {n: str(folder / _FILES[n]) if p.exists() else None for n, p in paths.items()}
    return {
        "input": scenario.clip.name if scenario.clip else "the test pattern",
        "frames": min(len(board.crcs), len(scenario.crcs)),
        "seconds": round(board.seconds, 4),
        "leds": board.leds,
        "serial": _lines(board),
        **files,
        "passed": not failure,
        "failure": failure,
    }


def _play(board: SimulatedBoard, system: SystemConfig, scenario: Scenario) -> Iterator[None]:
    """Pauses after each stretch of time."""
    if scenario.clip:
        board.settle_camera()
        for picture in scenario.clip:
            yield board.film(_on_sensor(in_format(picture, YCBCR422), system))
    else:
        deadline = _START_UP + 2 * len(scenario.crcs) / system.frame_rate
        while len(board.crcs) < len(scenario.crcs) and board.seconds < deadline:
            yield board.wait(_STEP)
    yield board.wait(1 / system.frame_rate + _TWO_SCREENS)  # The CPU has a frame's time to track.


def _on_sensor(frame: Image, system: SystemConfig) -> Image:
    """The sensor's picture from which the design takes exactly this frame."""
    sensor, size = system.sensor.size, system.core.size
    shift, *starts = Crop.of(sensor, size)
    x, y = (
        ((np.arange(whole) >> shift) - start).clip(0, part - 1)
        for whole, start, part in zip(sensor, starts, size, strict=True)
    )
    chroma_x = (x & ~1 | np.arange(len(x)) & 1).clip(0, size.width - 1)
    return np.dstack([frame[y][:, x, 0], frame[y][:, chroma_x, 1]])


def _lines(board: SimulatedBoard) -> list[str]:
    return board.serial.decode(errors="replace").split("\r\n")[:-1]


def _check_frames(board: SimulatedBoard, scenario: Scenario) -> None:
    if board.starved:
        raise CheckError("the display starved; raise --clock-mhz")
    if "lost" in board.leds:
        raise CheckError("the camera lost a frame; raise --clock-mhz")
    if "failed" in board.leds:
        raise CheckError("the self-check failed")
    for line in filter(_TROUBLE.match, _lines(board)):
        raise CheckError(f"the firmware says '{line}'")
    for number, (found, expected) in enumerate(zip(board.crcs, scenario.crcs, strict=False), 1):
        if found != expected:
            raise CheckError(f"the classes of frame {number} are not golden's")


def _check_end(board: SimulatedBoard, design: Design, scenario: Scenario) -> None:
    frames = len(scenario.crcs)
    if len(board.crcs) < frames:
        raise CheckError(f"only {len(board.crcs)} of the {frames} frames came through the core")
    if not (design.program and design.system.baud):
        return
    lines = _lines(board)
    if lines.count("bgseg: ready") != 1:
        raise CheckError("the firmware did not start, or started again")
    events = [line for line in lines if (event := _EVENT.match(line)) and int(event[1]) <= frames]
    for found, expected in zip_longest(events, scenario.events, fillvalue="nothing more"):
        if found != expected:
            raise CheckError(f"the serial port says '{found}', and golden '{expected}'")
