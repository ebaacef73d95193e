"""Panels side by side, in the plainest H.264."""

from abc import abstractmethod
from collections.abc import Sequence
from contextlib import suppress

import av
import numpy as np
from av.error import FFmpegError
from av.video.reformatter import ColorRange, VideoReformatter

from ...spec.frames import Image
from ...spec.pixels import NEUTRAL, YCBCR422, pack_pixels
from .writer import Frame, Target, Writer

_WIDEST = 4096  # What players' hardware decoders take.
_TICKS_A_SECOND = 1000  # At least.
_LONGEST_PAUSE = 3600  # Seconds. MP4 keeps a frame's duration in 32 bits.
_BT601 = 6  # In H.273's numbering. Players take untagged HD for BT.709.


class VideoWriter(Writer):
    """Of an even number of panels, each a frame scaled by `zoom`."""

    def __init__(self, target: Target, panels: int) -> None:
        width, height = target.size
        # H.264 wants even sizes, so an odd height gets a black line.
        self._canvas = np.full((height + height % 2, panels * width, 2), (0, NEUTRAL), np.uint8)
        self.zoom = min(target.zoom, _WIDEST / (panels * width))
        self._interpolation = "POINT" if self.zoom >= 1 else "AREA"
        self._reformatter = VideoReformatter()

        path = (target.folder / self.pattern).absolute()
        # In fragments, the index does not grow in memory, and a killed run's file still plays.
        layout = "frag_keyframe+empty_moov" if target.live else "+faststart"
        self._container = av.open(str(path), "w", options={"movflags": layout})
        self._stream = self._container.add_stream("libx264", target.fps, {"preset": "ultrafast"})
        # A whole number of ticks to a frame, so that a steady rate stays exact.
        self._frame_ticks = -(-_TICKS_A_SECOND // target.fps)
        self._tick = 1 / (target.fps * self._frame_ticks)
        self._last_ticks = self._pts = -1
        self._codec = codec = self._stream.codec_context
        codec.time_base = self._tick
        if target.aspect != 1:
            codec.sample_aspect_ratio = target.aspect.limit_denominator(255)
        codec.height, codec.width = (2 * round(n * self.zoom / 2) for n in self._canvas.shape[:2])
        codec.pix_fmt, codec.color_range, codec.colorspace = "yuv420p", ColorRange.MPEG, _BT601

    @abstractmethod
    def panels(self, frame: Frame) -> Sequence[Image]:
        """From the left. The first may be in 4:2:2, and the others are grey."""

    @abstractmethod
    def annotate(self, video: av.VideoFrame, frame: Frame) -> None: ...

    def write(self, frame: Frame) -> None:
        first, *others = self.panels(frame)
        height, width = first.shape[:2]
        words = pack_pixels(self._canvas)[:height]
        words[:, :width] = pack_pixels(first) if first.ndim == 3 else _grey_words(first)
        for place, panel in enumerate(others, 1):
            words[:, place * width : (place + 1) * width] = _grey_words(panel)
        video = self._reformatter.reformat(
            av.VideoFrame.from_ndarray(self._canvas, "yuyv422"),
            self._codec.width,
            self._codec.height,
            "yuv420p",
            interpolation=self._interpolation,
            src_color_range=ColorRange.JPEG,
            dst_color_range=ColorRange.MPEG,
            threads=1,
        )
        self.annotate(video, frame)
        ticks = round(frame.seconds / self._tick)
        self._pts += min(max(ticks - self._last_ticks, 1), int(_LONGEST_PAUSE / self._tick))
        self._last_ticks = max(ticks, self._last_ticks + 1)
        video.pts, video.time_base = self._pts, self._tick
        self._encode(video)

    def _encode(self, video: av.VideoFrame | None) -> None:
        for packet in self._stream.encode(video):
            packet.duration = self._frame_ticks  # It counts only for the last.
            self._container.mux(packet)

    def finish(self) -> None:
        self._encode(None)
        self._container.close()

    def close(self) -> None:
        with suppress(FFmpegError):  # It would hide whatever stopped the run.
            self._container.close()


def _grey_words(grey: Image) -> np.ndarray:
    return grey | np.uint16(YCBCR422.blank)
