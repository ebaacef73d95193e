"""The tables of what users wait for."""

import math
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir, contextmanager
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple
from unittest.mock import patch

import av
import PIL.Image
from av.video.reformatter import ColorRange

from bgseg.host.cli.output import table
from bgseg.host.demo import Scene
from bgseg.host.media.pictures import class_picture
from bgseg.spec.frames import Size

BGSEG = Path(sys.executable).with_name("bgseg")
MATRICES = {"BT.601": 6, "BT.709": 1}  # In H.273's numbering.
CLIPS = {
    "tiny.mp4": Scene(Size(64, 48), 200, colour=True),
    "qvga.mp4": Scene(Size(320, 240), 200, colour=True),
    "long.mp4": Scene(Size(320, 240), 2000, colour=True),
    "1080p.mp4": Scene(Size(1920, 1080), 60, colour=True),
}
COMMANDS = (  # In this order, from an empty cache.
    "--help",
    "demo",
    "demo",
    *(f"run {clip} -o out" for clip in CLIPS),
    "run 1080p.mp4 -o out --model paper",
    "run tiny.mp4 -o out --engine rtl",
    "run tiny.mp4 -o out --engine rtl --model paper",
    "run qvga.mp4 -o out --engine rtl --model paper",
    "run 1080p.mp4 -o out --engine rtl --model paper --set training_frames=8 --frames 10",
    "regress tiny.mp4",
    "regress --lanes 1",
    "evaluate scene",
    "export -o ip",
    "build de10-lite -o de10-lite",
)

# In a small process of its own, since a child's peak memory starts at its parent's.
_STOPWATCH = """
import resource, subprocess, sys, time
began = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
seconds, used = time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN)
print(seconds, used.ru_utime + used.ru_stime, used.ru_maxrss // 1024)
"""


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_mb: float


def start() -> list[str]:
    """The whole of the shortest run is timed, so its first frame came sooner still."""
    command = "run tiny.mp4 -o out --engine rtl --set training_frames=8 --frames 9"
    with _scratch():
        _write_video("tiny.mp4", CLIPS["tiny.mp4"])
        _time(command)  # It fills the cache.
        seconds, cpu_seconds, _ = map(median, zip(*(_time(command) for _ in range(5)), strict=True))
    row = f"`bgseg {command}`", f"**{seconds:.2f}**", f"{cpu_seconds:.2f}"
    return table(["Warm command", "Seconds", "CPU seconds"], [row])


def video() -> list[str]:
    """From start to exit. The clip is played several times in each run."""
    scene, plays, rows = Scene(Size(1920, 1080), 100, colour=True), 4, []
    frames = plays * scene.frames
    with _scratch():
        for name, matrix in MATRICES.items():
            clips = [f"{name}-{n}.mp4" for n in range(plays)]
            _write_video(clips[0], scene, matrix)
            for clip in clips[1:]:
                shutil.copy(clips[0], clip)
            for outputs, option in (("default", ""), ("none", "--write none")):
                cost = _time(f"run {' '.join(clips)} -o out {option}")
                figures = (
                    f"**{frames / cost.seconds:.0f}**",
                    f"{cost.cpu_seconds / frames * 1e3:.1f}",
                )
                rows.append([name, outputs, *figures])
    return table(["1080p H.264 in", "Outputs", "Frames/s", "CPU ms per frame"], rows)


def regress() -> list[str]:
    """Warm. If BGSEG_OTHER names another version's `bgseg`, that runs side by side with this."""
    scene = Scene(Size(1280, 720), 34, empty_frames=28, colour=True)
    programs = {"This one": BGSEG}
    if other := os.environ.get("BGSEG_OTHER"):
        programs["The other"] = Path(other).absolute()
    command = "regress clip.mp4 --model adaptive"

    def rate(program: Path) -> float:
        subprocess.run([program, *command.split(), "--frames=1"], capture_output=True)  # Compiles.
        return scene.frames * math.prod(scene.size) / _time(command, program).cpu_seconds

    with _scratch(), ThreadPoolExecutor() as pool:
        _write_video("clip.mp4", scene)
        rates = [f"**{each / 1e6:.3f}**" for each in pool.map(rate, programs.values())]
    return table(["Version", "Mpixel per CPU second"], zip(programs, rates, strict=True))


def commands() -> list[str]:
    rows = []
    with _scratch() as folder, patch.dict(os.environ, BGSEG_CACHE=str(folder / "cache")):
        for name, scene in CLIPS.items():
            _write_video(name, scene)
        _write_scene(folder / "scene", CLIPS["qvga.mp4"])
        for command in COMMANDS:
            figures = "{:.2f} {:.2f} {:.0f}".format(*_time(command))
            rows.append([f"`bgseg {command}`", *figures.split()])
    return table(["Command", "Seconds", "CPU seconds", "Peak MB"], rows)


@contextmanager
def _scratch() -> Iterator[Path]:
    with TemporaryDirectory() as folder, chdir(folder):
        yield Path(folder)


def _time(command: str, program: Path = BGSEG) -> Cost:
    launch = [sys.executable, "-c", _STOPWATCH, program, *command.split()]
    return Cost(*map(float, subprocess.check_output(launch, text=True).split()))


def _write_video(name: str, scene: Scene, matrix: int = MATRICES["BT.601"]) -> None:
    with av.open(name, "w") as container:
        stream = container.add_stream("h264", 25, {"preset": "veryfast", "crf": "18"})
        stream.cctx.width, stream.cctx.height = scene.size
        stream.codec_context.colorspace = matrix
        for frame in scene:
            picture = av.VideoFrame.from_ndarray(frame, "yuyv422").reformat(
                format="yuv420p", src_color_range=ColorRange.JPEG, dst_color_range=ColorRange.MPEG
            )
            container.mux(stream.encode(picture))
        container.mux(stream.encode())


def _write_scene(folder: Path, scene: Scene) -> None:
    for part in ("input", "groundtruth"):
        (folder / part).mkdir(parents=True)
    for index, frame in enumerate(scene):
        truth = (class_picture(scene.labels(index)) == 255).astype("u1") * 255
        PIL.Image.fromarray(frame[..., 0]).save(folder / f"input/in{index + 1:06}.jpg", quality=95)
        PIL.Image.fromarray(truth).save(folder / f"groundtruth/gt{index + 1:06}.png")
    (folder / "temporalROI.txt").write_text(f"33 {scene.frames}\n")
