"""Recordings as cameras make them: with any stamps, and with packets lost or damaged."""

from fractions import Fraction

import av
import numpy as np

CODECS = {
    "h264": ("libx264", "yuv420p", {"preset": "veryfast", "g": "20", "sc_threshold": "0"}),
    "hevc": ("libx265", "yuv420p", {"x265-params": "keyint=20:open-gop=0:log-level=none:pools=1"}),
    "vp9": ("libvpx-vp9", "yuv420p", {"deadline": "realtime"}),
    "mjpeg": ("mjpeg", "yuvj420p", {"qmax": "3"}),
    "mpeg2": ("mpeg2video", "yuv420p", {"bf": "2"}),
    "mpeg4": ("mpeg4", "yuv420p", {"bf": "2"}),
}
_FLOOR = np.random.default_rng(0).integers(130, 170, (12, 16), np.uint8).repeat(4, 0).repeat(4, 1)


def view(seconds):
    """Somebody puts a bag down at 2 s and walks off. `ALARM` is when it has been left for 6 s."""
    frame = _FLOOR.copy()
    if seconds >= 2:
        frame[30:40, 10:22] = 30
    if 2 <= seconds < 4:
        x = 26 + round(16 * (seconds - 2))
        frame[8:42, x : x + 10] = 60
    return frame


ALARM = 8
QUICK = ("--set", "training_frames=8", "--set", "unattended_seconds=6")


def steady(count, rate=10, start=0):
    return [start + n / rate for n in range(count)]


def record(path, times, codec="h264", *, rate=10, stamps=None, tamper=None, **settings):
    """The view at each of `times`, in a file whose header says `rate`.

    `tamper(number, data)` gives a packet's bytes, or None to lose it. `settings` are `format` and
    `options` for the muxer, `coding` for the encoder, and `aspect`.
    """
    name, pix_fmt, coding = CODECS[codec]
    unit = Fraction(1, rate if path.suffix in (".avi", ".h264", ".hevc", ".mpg") else 1000)
    with av.open(str(path), "w", settings.get("format"), settings.get("options")) as container:
        stream = container.add_stream(name, rate, coding | settings.get("coding", {}))
        stream.cctx.height, stream.cctx.width, stream.cctx.pix_fmt = *_FLOOR.shape, pix_fmt
        stream.codec_context.time_base, stream.codec_context.thread_count = unit, 1
        if "aspect" in settings:
            stream.codec_context.sample_aspect_ratio = settings["aspect"]
        packets = []
        for seconds, stamp in zip(times, stamps or times, strict=True):
            frame = av.VideoFrame.from_ndarray(view(seconds), "gray").reformat(format=pix_fmt)
            frame.pts, frame.time_base = round(stamp / unit), unit
            packets += stream.encode(frame)
        for number, packet in enumerate([*packets, *stream.encode()]):
            if tamper and (data := tamper(number, bytes(packet))) != bytes(packet):
                if data is None:
                    continue
                whole, packet = packet, av.Packet(data)
                packet.stream, packet.time_base = stream, whole.time_base
                packet.pts, packet.dts = whole.pts, whole.dts
            container.mux(packet)
    return path


def times_of(clip):
    return [seconds for seconds, _ in clip.timed()]
