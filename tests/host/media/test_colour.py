from fractions import Fraction

import av
import numpy as np
import PIL.Image
import pytest
from av.video.reformatter import Interpolation, VideoReformatter

from bgseg.host import InputError, open_clip
from bgseg.host.media.colour import chroma_of, to_ycbcr422
from bgseg.host.media.planes import plane_array, upright_picture
from support.clips import story, write_frames, write_video

PATCHES = np.random.default_rng(1).integers(0, 256, (4, 6, 3), np.uint8)
PATCHES[0, :4] = (0, 0, 0), (255, 255, 255), (255, 0, 0), (0, 0, 255)
PICTURE = PATCHES.repeat(8, 0).repeat(8, 1)
CENTRES = np.s_[4::8, 4::8]


def bt601(rgb):
    """From the recommendation's definitions."""
    y = rgb @ [0.299, 0.587, 0.114]
    return np.dstack([y, (rgb[..., 2] - y) / 1.772 + 128, (rgb[..., 0] - y) / 1.402 + 128])


def planes(frame):
    return np.dstack([frame[..., 0], *chroma_of(frame)])


def test_rgb_becomes_bt601_with_the_chroma_of_each_pair():
    assert abs(planes(to_ycbcr422(PICTURE)) - bt601(PICTURE)).max() <= 0.51
    red, blue = (255, 0, 0), (0, 0, 255)
    assert to_ycbcr422(np.uint8([[red, blue, blue]])).tolist() == [
        [[76, 170], [29, 182], [29, 255]]
    ]
    greys = np.arange(256, dtype=np.uint8).repeat(6).reshape(256, 2, 3)
    assert (to_ycbcr422(greys)[..., 1] == 128).all()


@pytest.mark.parametrize("shape", [(400, 402, 3), (9, 33, 4)], ids=["bands", "odd"])
def test_rgb_is_rounded_as_pillow_rounds_it(shape):
    levels = np.uint8([1, 254, *range(0, 256, 5)])  # So few that sums often end in a half.
    rgb = np.random.default_rng(0).choice(levels, shape)
    image = PIL.Image.fromarray(rgb[..., :3])
    frame, pairs = to_ycbcr422(rgb), image.reduce((2, 1))
    cb = np.asarray(pairs.convert("L", (-0.168736, -0.331264, 0.5, 128)))
    cr = np.asarray(pairs.convert("L", (0.5, -0.418688, -0.081312, 128)))
    assert np.array_equal(frame[..., 0], image.convert("L"))
    assert np.array_equal(frame[:, 0::2, 1], cb)
    assert np.array_equal(frame[:, 1::2, 1], cr[:, : shape[1] // 2])
    assert np.array_equal(to_ycbcr422(rgb[..., 2::-1], "bgr"), frame)


@pytest.mark.parametrize("pix_fmt", ["yuv420p", "yuv422p", "yuv444p", "nv12"])
def test_ffmpegs_fast_paths_give_what_its_exact_ones_do(pix_fmt):
    frame, rng = av.VideoFrame(51, 37, pix_fmt), np.random.default_rng(0)
    for plane in frame.planes:
        plane.update(rng.bytes(plane.buffer_size))

    def exact(to):
        flags = Interpolation.POINT | Interpolation.ACCURATE_RND | Interpolation.FULL_CHR_H_INT
        ranges = {"src_color_range": frame.color_range, "dst_color_range": "JPEG"}
        return frame.reformat(format=to, interpolation=flags, **ranges)

    picture = upright_picture(frame, VideoReformatter(), True, Fraction(1))
    planar = exact("yuv444p" if pix_fmt == "yuv444p" else "yuv422p")
    assert np.array_equal(picture.samples, exact("gray").to_ndarray())
    assert np.array_equal(picture.chroma, list(map(plane_array, planar.planes[1:])))
    frame.colorspace = 1  # BT.709.
    picture = upright_picture(frame, VideoReformatter(), True, Fraction(1))
    assert np.array_equal(picture.samples, exact("rgb24").to_ndarray())


@pytest.mark.parametrize("pix_fmt", ["yuv420p", "yuv444p", "yuv420p10le"])
@pytest.mark.parametrize("matrix", ["ITU601", "ITU709"])
@pytest.mark.parametrize("levels", ["MPEG", "JPEG"])
def test_video_has_its_colours_and_the_same_luma(tmp_path, pix_fmt, matrix, levels):
    path = write_video(
        tmp_path / "a.mkv",
        [PICTURE],
        pix_fmt=pix_fmt,
        dst_colorspace=matrix,
        dst_color_range=levels,
        interpolation=Interpolation.POINT | Interpolation.ACCURATE_RND,
    )
    (frame,), (rgb,) = (open_clip(path, colour=how) for how in ("ycbcr422", True))
    assert abs(planes(frame)[CENTRES] - bt601(PATCHES)).max() < 2
    assert abs(rgb[CENTRES].astype(int) - PATCHES).max() <= 4
    for size in (None, (37, 21)):
        (grey,), (frame,) = (open_clip(path, size, colour=how) for how in (False, "ycbcr422"))
        assert np.array_equal(frame[..., 0], grey)


def test_colour_is_turned_with_the_picture(tmp_path):
    path = write_video(
        tmp_path / "a.mov",
        [PICTURE],
        "libx264",
        "yuv420p",
        prepare=lambda stream: stream.set_display_rotation(90),
    )
    (frame,) = open_clip(path, colour="ycbcr422")
    assert abs(planes(frame)[CENTRES] - bt601(np.rot90(PATCHES))).mean() < 4


def test_pictures_are_scaled_in_colour_and_grey_stays_grey(tmp_path):
    folder = write_frames(tmp_path / "colour", [PICTURE])
    (grey,), (frame,) = (open_clip(folder, (96, 64), colour=how) for how in (False, "ycbcr422"))
    assert np.array_equal(frame[..., 0], grey)
    assert abs(planes(frame)[8::16, 8::16] - bt601(PATCHES)).max() < 1
    frames = story(2)
    for path in (write_frames(tmp_path / "grey", frames), write_video(tmp_path / "a.mkv", frames)):
        for how in (True, "ycbcr422"):
            assert np.array_equal(list(open_clip(path, colour=how)), frames)
    with pytest.raises(InputError, match="colour must be"):
        open_clip(folder, colour="bgr")
