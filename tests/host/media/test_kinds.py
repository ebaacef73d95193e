"""Several clips, stacks, second streams and deep samples."""

import struct
import zlib

import av
import numpy as np
import PIL.Image
import pytest

from bgseg.host import open_clip
from support.clips import write_frames, write_video
from support.recordings import record, steady, times_of

RAMP = np.arange(256).reshape(16, 16)
NUMBERED = [np.full((16, 16), 10 * n, np.uint8) for n in range(12)]


def test_clips_are_one_recording(tmp_path):
    parts = [write_video(tmp_path / f"c{n + 9}.mkv", NUMBERED[4 * n :][:4]) for n in range(3)]
    write_frames(tmp_path, NUMBERED[:3], "c{}.jpg")
    for given in (tmp_path, parts, sorted(parts)):
        clip = open_clip(given)
        assert np.array_equal(list(clip), NUMBERED) and clip.count == 12
        assert times_of(clip) == pytest.approx(steady(12, 25))
    assert "left out c1.jpg and 2 more" in open_clip(tmp_path).warnings[0]
    assert np.array_equal(next(iter(open_clip(parts[::-1]))), NUMBERED[8])


def test_a_missing_segment_is_time_that_passed(tmp_path):
    parts = [record(tmp_path / f"{n}.ts", steady(20, start=1 + 2 * n)) for n in (0, 2)]
    clip = open_clip(parts)
    assert times_of(clip)[20] == pytest.approx(4) and clip.losses.frames == 20


def save_stack(path, frames, **settings):
    first, *rest = map(PIL.Image.fromarray, frames)
    first.save(path, save_all=True, append_images=rest, **settings)
    return path


@pytest.mark.parametrize("name", ["a.gif", "a.png", "a.webp"])
def test_an_animation_has_its_own_delays(tmp_path, name):
    delays = [100] * 6 + [500] * 6
    clip = open_clip(save_stack(tmp_path / name, NUMBERED, duration=delays, lossless=True))
    assert np.array_equal(list(clip), NUMBERED) and not clip.warnings
    assert times_of(clip) == pytest.approx(np.cumsum([0, *delays[:-1]]) / 1000)


def test_a_tiff_stack_is_a_clip(tmp_path):
    path = save_stack(tmp_path / "1.tif", NUMBERED)
    assert np.array_equal(list(open_clip(path)), NUMBERED) and open_clip(path).fps_guessed
    save_stack(tmp_path / "2.tif", NUMBERED, description="ImageJ=1.54\nfinterval=0.5\n")
    assert open_clip(tmp_path / "2.tif").fps == 2
    assert len(list(open_clip(tmp_path))) == 24


@pytest.mark.parametrize("name", ["a.tif", "a.gif", "a.png"])
def test_a_cut_stack_is_read_up_to_the_cut(tmp_path, name):
    frames = np.random.default_rng(1).integers(0, 256, (12, 32, 32), np.uint8)
    path = save_stack(tmp_path / name, frames, duration=100)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 5 // 8])
    clip = open_clip(path)
    assert np.array_equal(list(clip), frames[:7]) and clip.losses.frames


def test_a_second_stream_is_named_and_can_be_chosen(tmp_path):
    with av.open(str(tmp_path / "a.mkv"), "w") as container:
        streams = [container.add_stream("ffv1", 10) for _ in range(2)]
        for stream in streams:
            stream.cctx.width, stream.cctx.height, stream.cctx.pix_fmt = 16, 16, "gray"
        for stream, pixels in zip(streams, NUMBERED, strict=False):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, "gray")))
    assert "--stream" in open_clip(tmp_path / "a.mkv").warnings[0]
    second = open_clip(tmp_path / "a.mkv", stream=1)
    assert np.array_equal(list(second), NUMBERED[1:2]) and not second.warnings


def twelve_bit_tiff(path, samples):
    """Pillow cannot write one."""
    data = int("".join(f"{n:012b}" for n in samples.flat), 2).to_bytes(samples.size * 3 // 2)
    tags = {256: 16, 257: 16, 258: 12, 259: 1, 262: 1, 273: 8, 277: 1, 278: 16, 279: len(data)}
    entries = b"".join(struct.pack("<HHII", tag, 3, 1, value) for tag, value in tags.items())
    index = struct.pack("<H", len(tags)) + entries + bytes(4)
    path.write_bytes(b"II*\0" + struct.pack("<I", 8 + len(data)) + data + index)


def test_a_stated_depth_is_used(tmp_path):
    samples = np.rint(RAMP // 2 * 4095 / 255).astype(np.uint16)
    twelve_bit_tiff(tmp_path / "packed.tif", samples)
    PIL.Image.fromarray(samples).save(tmp_path / "tagged.tif", tiffinfo={281: 4095})
    (tmp_path / "pgm").mkdir()
    (tmp_path / "pgm/1.pgm").write_bytes(b"P5 16 16 4095\n" + samples.astype(">u2").tobytes())
    write_video(tmp_path / "a.mkv", [(RAMP // 2 * 257).astype(np.uint16)], pix_fmt="gray12le")
    for name in ("packed.tif", "tagged.tif", "pgm", "a.mkv"):
        clip = open_clip(tmp_path / name)
        assert np.array_equal(list(clip), [RAMP // 2]) and clip.levels[:2] == (0, 4095), name


@pytest.mark.parametrize("kind", ["png", "tif", "stack", "video"])
def test_narrow_data_is_stretched_with_room_to_spare(tmp_path, kind):
    room = np.tile(7900 + RAMP, (4, 4)).astype(np.uint16)
    room[0, :2] = 0, 65535  # A dead pixel and a hot one.
    frames = [room] * 8 + [room + np.eye(64, dtype=np.uint16) * 100]
    if kind == "video":
        path = write_video(tmp_path / "a.mkv", frames, pix_fmt="gray16le")
    elif kind == "stack":
        path = save_stack(tmp_path / "a.tif", frames)
    else:
        path = write_frames(tmp_path, frames, f"{{}}.{kind}")
    first, *_, last = open_clip(path)
    assert (first[16, 0], first[63, 63], last[63, 63]) == (64, 192, 242)
    assert np.array_equal(next(iter(open_clip(path, levels=(7900, 8155))))[16:32, :16], RAMP)


def test_deep_colour_keeps_its_low_bits(tmp_path):
    rgb = np.dstack([RAMP + 1000] * 3).astype(np.uint16)
    encoder = av.CodecContext.create("png", "w")
    encoder.width, encoder.height, encoder.pix_fmt = 16, 16, "rgb48be"
    (png,) = encoder.encode(av.VideoFrame.from_ndarray(rgb, "rgb48be"))
    (tmp_path / "1.png").write_bytes(bytes(png))
    assert np.array_equal(list(open_clip(tmp_path, levels=(1000, 1255))), [RAMP])


def test_noise_is_not_stretched_into_a_picture(tmp_path):
    frames = np.random.default_rng(1).normal(8000, 20, (8, 32, 32)).astype(np.uint16)
    assert 1 < np.std(list(open_clip(write_frames(tmp_path, frames)))) < 2.5


def test_leaving_the_levels_is_reported(tmp_path):
    frames = [(RAMP + offset).astype(np.uint16) for offset in [1000] * 8 + [3000]]
    clip = open_clip(write_frames(tmp_path, frames))
    assert list(clip)[-1].min() == 255 and "--levels" in clip.warnings[0]


def test_a_tag_that_is_not_utf8_does_no_harm(tmp_path):
    path = write_video(
        tmp_path / "old.avi",
        NUMBERED,
        prepare=lambda stream: stream.metadata.update(title="Entrxe"),
    )
    assert b"Entrxe" in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(b"Entrxe", "Entrée".encode("latin-1")))
    assert np.array_equal(list(open_clip(path)), NUMBERED)


def deep_colour_stack(path, frames, order, compress):
    """Of 16-bit RGB, which Pillow cannot write."""
    data = (b"II" if order == "<" else b"MM") + struct.pack(f"{order}HI", 42, 8)
    for number, frame in enumerate(frames, 1):
        strip = frame.astype(f"{order}u2").tobytes()
        strip = zlib.compress(strip) if compress else strip
        start = len(data) + 2 + 8 * 12 + 4
        tags = {256: frame.shape[1], 257: frame.shape[0], 258: 16, 259: 8 if compress else 1}
        tags |= {262: 2, 273: start, 277: 3, 279: len(strip)}
        data += struct.pack(f"{order}H", len(tags))
        data += b"".join(struct.pack(f"{order}HHII", tag, 4, 1, n) for tag, n in tags.items())
        data += struct.pack(f"{order}I", (start + len(strip)) * (number < len(frames))) + strip
    path.write_bytes(data)
    return path


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("compress", [False, True])
def test_a_colour_stack_keeps_its_low_bits(tmp_path, order, compress):
    scene = np.dstack([RAMP, RAMP.T, RAMP // 2])
    frames = np.array([scene, scene ^ 1, scene ^ 2])
    path = deep_colour_stack(tmp_path / "a.tif", frames + 1000, order, compress)
    assert np.array_equal(list(open_clip(path, levels=(1000, 1255), colour=True)), frames)
    assert np.ptp(list(open_clip(path))) > 100
