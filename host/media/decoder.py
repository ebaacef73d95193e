"""Video, from a file or live, decoded by FFmpeg's libraries as far as a player would play it."""

import math
from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import chain, count, islice
from pathlib import Path
from time import monotonic
from typing import Any, NamedTuple

import av
from av.container import InputContainer
from av.error import ExitError, FFmpegError, InvalidDataError
from av.format import Flags
from av.stream import Disposition
from av.video.reformatter import VideoReformatter

from ...spec.errors import InputError
from .planes import upright_picture
from .source import DEFAULT_FPS, Item, Loss, Picture, Remark, Source
from .timeline import rate_of

STALL_SECONDS = 10

_TEXT_FORMATS = ("tty", "bin", "adf", "idf", "xbin")  # FFmpeg would show these as a terminal does.
_OPTIONS = {"correct_ts_overflow": "0"}  # It would turn a jump back into one of 26 hours ahead.
_RTSP = {"rtsp_flags": "prefer_tcp"}  # UDP loses packets whenever we are busy.
_BY_INDEX = {"fflags": "+sortdts"}
_FASTEST_RAW_FPS = 240  # Above this, an encoder has written its clock's rate in place of its own.
_LIVE_PACKETS, _LIVE_SECONDS = 24, 3  # A live stream's rate is measured over the shorter.
_LENGTH_SLACK = 2  # Frames by which an undamaged file may miss its stated length.
_LONGEST_TRAILER = 1 << 22  # Bytes.
_MOST_ERRORS = 1000  # In a row, before a file is given up.


class Location(NamedTuple):
    url: str  # For FFmpeg alone: it may hold a password.
    name: str
    format: str | None = None
    remote: bool = False
    by_index: bool = False  # Read an AVI by its index, and not chunk after chunk.

    @classmethod
    def of(cls, path: Path) -> "Location":
        return cls(str(path.absolute()), str(path))  # An absolute path is never taken for a URL.


def open_file(path: Path, number: int | None, colour: bool, frames: int | None) -> Source:
    """Goes through the packets once without decoding them, for their true rate and count."""

    def read() -> Iterator[Item]:
        video = _Video(where, number)
        return video.decode(video.packets(), colour)

    where, most = Location.of(path), frames and frames + 64
    video = _Video(where, number)
    with video.container:
        shown = (packet for packet in video.packets() if not packet.is_discard)
        stamps = [video.packet_stamp(packet) for packet in islice(shown, most)]
        # An AVI's time is its count of chunks. If some are lost, only its index has their places.
        where = where._replace(
            by_index=video.is_avi and len(stamps) != most and video.missing() > 0
        )
        count = None if where.by_index else len(stamps)
        return Source(read, video.rate(stamps), count, **video.traits())


def open_stream(where: Location, number: int | None, colour: bool) -> Source:
    """What can be read only once."""
    video = _Video(where, number, live=True)
    packets, first, stamps = video.packets(), [], []
    for packet in islice(packets, _LIVE_PACKETS if video.stamped else 0):
        first.append(packet)
        if (stamp := video.packet_stamp(packet)) is not None:
            stamps.append(stamp)
            if len(stamps) > 2 and stamp - stamps[0] > _LIVE_SECONDS:
                break
    rate, items = video.rate(stamps), video.decode(chain(first, packets), colour)
    if where.remote and not rate and video.container.size is None:
        items = _on_arrival(items)
    return Source(lambda: items, rate, live=True, **video.traits())


def read_still(path: Path, colour: bool) -> Picture:
    video = _Video(Location.of(path), None)
    for item in video.decode(video.packets(), colour):
        if isinstance(item, Picture):
            return item._replace(label=str(path))
    raise ValueError("it is damaged")


def _on_arrival(items: Iterable[Item]) -> Iterator[Item]:
    """A camera that sends bare JPEGs is timed by the clock, unless they come in a rush."""
    start, numbers = monotonic(), count()
    for item in items:
        if isinstance(item, Picture):
            yield item._replace(stamp=max(monotonic() - start, float(next(numbers) / DEFAULT_FPS)))
        else:
            yield item


class _Video:
    """One video stream of an open container."""

    def __init__(self, where: Location, number: int | None, *, live: bool = False) -> None:
        self._where, self._live = where, live
        self.container = _open(where, live)
        try:
            self._stream, self._warnings = _choose(self.container, where.name, number)
        except InputError:
            self.container.close()
            raise
        form = self.container.format
        # For bare streams and piped pictures FFmpeg makes stamps up.
        is_pictures = form.name.endswith("_pipe") or form.name.startswith("image2")
        self.stamped = not (form.flags & Flags.no_timestamps.value or is_pictures)
        self._segment = bool(form.flags & Flags.ts_discont.value)
        self.is_avi = form.name == "avi"
        self._reached = 0.0  # The latest end of a packet of any stream, in seconds.
        self._bytes_read = 0
        self._failure = ""  # Why reading stopped early.

    def traits(self) -> dict[str, Any]:
        return {
            "warnings": self._warnings,
            "segment": self._segment,
            "gaps_are_losses": self.stamped and self.container.format.name not in ("avi", "gif"),
        }

    def packet_stamp(self, packet: av.Packet) -> float | None:
        return self._seconds(packet.pts if packet.dts is None else packet.dts)

    def rate(self, stamps: Iterable[float | None]) -> Fraction | None:
        stream, coded = self._stream, _fraction(self._stream.codec_context.framerate)
        if self.stamped:
            stated = (_fraction(stream.guessed_rate), _fraction(stream.average_rate), coded)
            return rate_of([stamp for stamp in stamps if stamp is not None], stated)
        has_header = stream.codec_context.name in ("h264", "hevc", "mpeg4", "vc1", "av1")
        is_stated = has_header or stream.codec_context.name.startswith("mpeg")
        return rate_of([], [coded]) if is_stated and coded and coded <= _FASTEST_RAW_FPS else None

    def packets(self) -> Iterator[av.Packet]:
        """All that can be read, past any damage."""
        errors = 0
        while errors < _MOST_ERRORS:
            asked = monotonic()
            try:
                for packet in self.container.demux():
                    stalled = self._has_stalled(asked)
                    if packet.pts is not None and packet.time_base:
                        end = (packet.pts + (packet.duration or 0)) * float(packet.time_base)
                        self._reached = max(self._reached, end)
                    self._bytes_read = max(self._bytes_read, (packet.pos or 0) + packet.size)
                    if packet.size and packet.stream is self._stream:
                        errors = 0
                        yield packet
                    if stalled:
                        return
                    asked = monotonic()
                return
            except FFmpegError as error:
                if self._has_stalled(asked):
                    return
                # After a long stretch of junk, a transport stream asks to be tried again.
                passes = isinstance(error, InvalidDataError | BlockingIOError)
                errors += 1 if passes else _MOST_ERRORS
                if errors >= _MOST_ERRORS:
                    verb = "hung up" if self._where.remote else "broke off"
                    self._failure = f"{verb} ({error.strerror})"

    def decode(self, packets: Iterable[av.Packet], colour: bool) -> Iterator[Item]:
        """Each frame once, whatever its duration. Closes the container."""
        reformatter, number = VideoReformatter(), 0
        # Some files store no order of display. As FFmpeg does, trust whichever of the stamps for
        # display and for decoding has gone back less often.
        faults, last = [math.inf if self.is_avi else 0, 0], [-math.inf, -math.inf]
        aspect = _fraction(self._stream.sample_aspect_ratio) or Fraction(1)
        with self.container:
            for frame in _frames(self._stream, packets, segment=self._segment):
                if isinstance(frame, Loss):
                    if number or frame.skipped or not self._live:
                        yield frame
                    continue
                for kind, ticks in enumerate((frame.pts, frame.dts)):
                    if ticks is not None:
                        faults[kind] += ticks <= last[kind]
                        last[kind] = ticks
                use_pts = frame.pts is not None and faults[0] <= faults[1]
                number += 1
                yield upright_picture(frame, reformatter, colour, aspect)._replace(
                    label=f"frame {number} of {self._where.name}",
                    stamp=self._seconds(frame.pts if use_pts else frame.dts),
                )
            yield from self._ending()

    def _has_stalled(self, asked: float) -> bool:
        """After a time-out, FFmpeg may give an error, the end, or what it had buffered."""
        if self._where.remote and monotonic() - asked >= STALL_SECONDS:
            self._failure = f"stalled: nothing came for {STALL_SECONDS} s"
        return bool(self._failure)

    def missing(self) -> int:
        """Once all is read: by how many frames it fell short of its stated length."""
        stated = (self.container.duration or 0) / av.time_base
        if self.is_avi and not self._live:  # FFmpeg shortens the duration to fit the file.
            stated = self._seconds(self._stream.frames) or 0
        frames = round((stated - self._reached) * (self._stream.guessed_rate or DEFAULT_FPS))
        return frames if self.stamped and not self._segment and frames > _LENGTH_SLACK else 0

    def _ending(self) -> Iterator[Loss | Remark]:
        name, stream = self._where.name, self._stream
        if missing := self.missing():
            yield Loss(missing, f"{name} ends before its header says")
        elif "mp4" in self.container.format.name and not (self._live or stream.frames):
            # A file in fragments states no length, and FFmpeg stops at a damaged fragment.
            size = self.container.size or 0
            if (unread := size - self._bytes_read) > min(size / 5, _LONGEST_TRAILER):
                yield Remark(f"the last {unread:,} bytes of {name} are damaged, and were not read")
        if self._failure:
            yield Remark(f"{name} {self._failure}, and nothing after that was watched")
        elif self._where.remote and not self.container.duration and self.container.size is None:
            yield Remark(f"{name} hung up, and nothing after that was watched")

    def _seconds(self, ticks: int | None) -> float | None:
        unit = self._stream.time_base
        return float(ticks * unit) if self.stamped and ticks is not None and unit else None


def _fraction(ratio: av.AVRational) -> Fraction | None:
    """FFmpeg gives 0 for what a file does not state."""
    return Fraction(ratio.num, ratio.den) if ratio else None


def _open(where: Location, live: bool) -> InputContainer:
    options = _OPTIONS | (_BY_INDEX if where.by_index else {})
    options |= _RTSP if where.url.lower().startswith("rtsp") else {}
    try:
        return av.open(
            where.url,
            "r",
            where.format,
            container_options=options,
            timeout=STALL_SECONDS if where.remote else None,
        )
    except (FFmpegError, EOFError, ValueError) as error:
        # The error's own text has the address in it, so it is not chained.
        cause = getattr(error, "strerror", None) or "not a video"
        if isinstance(error, ExitError):
            cause = f"no answer in {STALL_SECONDS} s"
        if live or isinstance(error, PermissionError):
            raise InputError(
                f"cannot open {where.name} ({cause}); check the source, and your access to it"
            ) from None
        raise _not_video(where.name) from None


def _not_video(name: str) -> InputError:
    return InputError(f"{name} is not a video, or is too damaged to play; name another")


def _choose(
    container: InputContainer, name: str, number: int | None
) -> tuple[av.VideoStream, tuple[str, ...]]:
    """Video stream `number`, or else the one that a player would show. Cover art is none."""
    videos = [
        stream
        for stream in container.streams.video
        if stream.codec_context and not stream.disposition & Disposition.attached_pic
    ]
    if not videos or container.format.name in _TEXT_FORMATS:
        raise _not_video(name)
    if number is not None:
        if number >= len(videos):
            raise InputError(
                f"{name} has no video stream {number}; --stream counts from 0 to {len(videos) - 1}"
            )
        return videos[number], ()
    best = container.streams.best("video")
    number = next((n for n, stream in enumerate(videos) if stream is best), 0)
    warning = (
        f"only video stream {number} of 0 to {len(videos) - 1} was read, and the rest left out; "
        "choose with --stream N"
    )
    return videos[number], (warning,) if videos[1:] else ()


def _frames(
    stream: av.VideoStream, packets: Iterable[av.Packet], *, segment: bool
) -> Iterator[av.VideoFrame | Loss]:
    """The frames, patched-up ones included, with a loss wherever one was damaged or dropped."""
    codec = stream.codec_context
    # These drop frames without an error, which shows only in packets that give no frame.
    drops_silently = codec.name in ("h264", "hevc")
    owed = 0
    started = False  # A recording may begin between key frames. Its time begins at the first.
    doubt = 0  # Packets to go until one that came marked as corrupt is counted.
    for packet in chain(packets, [None]):
        if packet is not None:
            started |= packet.is_keyframe
            if not started and drops_silently and not packet.is_discard:
                yield Loss(1, "it begins between key frames", skipped=False)
            else:
                owed += not packet.is_discard
            if doubt == 1:
                yield Loss(1, skipped=False)
            doubt = 3 if packet.is_corrupt else max(doubt - 1, 0)
            if segment and packet.is_keyframe:  # The mark is also put where segments are joined.
                doubt = 0
        try:
            frames = codec.decode(packet)
        except FFmpegError:
            frames, doubt = [], 0
            if packet is not None and (started or not drops_silently):
                owed -= 1
                yield Loss(1, skipped=started)
        owed = max(owed - len(frames), 0)
        started |= bool(frames)
        drops_silently &= not any(frame.interlaced_frame for frame in frames)  # A packet a field.
        held = 0 if packet is None else codec.reorder_depth
        if drops_silently and owed > held and (frames or packet is None):
            yield Loss(owed - held)
            owed = held
        for frame in frames:
            if frame.is_corrupt:
                doubt = 0
                yield Loss(1, skipped=False)
            yield frame
    if doubt:
        yield Loss(1, skipped=False)
