"""The simulated screen, as files to look at."""

from pathlib import Path

import av
import PIL.Image

from ...sim import monitor
from ...spec.frames import Image


class ScreenVideo:
    """Every picture goes in the video, and the last in the PNG too."""

    def __init__(self, video: Path, last: Path) -> None:
        self._last_path = last
        self._last: Image | None = None
        self._container = av.open(str(video.absolute()), "w")
        self._stream = self._container.add_stream("libx264", monitor.RATE, {"preset": "ultrafast"})
        self._stream.cctx.width, self._stream.cctx.height = monitor.SIZE

    def write(self, picture: Image) -> None:
        self._container.mux(self._stream.encode(av.VideoFrame.from_ndarray(picture, "rgb24")))
        self._last = picture

    def close(self) -> None:
        if self._last is not None:
            self._container.mux(self._stream.encode(None))
            PIL.Image.fromarray(self._last).save(self._last_path)
        self._container.close()
