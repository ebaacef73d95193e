"""A port's range and matrix, against what the PC's decoder makes of the same samples."""

from fractions import Fraction

import av
import numpy as np
import pytest
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter

from bgseg.golden import video
from bgseg.golden.core import Core
from bgseg.host.demo import Scene
from bgseg.host.media.colour import chroma_of, interleave, to_rgb, to_ycbcr422
from bgseg.host.media.planes import plane_array, upright_picture
from bgseg.spec.colours import MATRICES, RANGES, Colours
from bgseg.spec.frames import CLASS_GREYS, Size
from bgseg.spec.parameters import Parameters
from support.clips import read_classes, write_video
from support.commands import succeeds

SIZE = Size(96, 64)
TAGS = {"full": ColorRange.JPEG, "limited": ColorRange.MPEG}
TAGS |= {"bt601": Colorspace.ITU601, "bt709": Colorspace.ITU709}
EVERY = [Colours(range_, matrix) for range_ in RANGES for matrix in MATRICES]


def samples(path):
    """As a camera would put them on the port."""
    with av.open(str(path)) as clip:
        planes = [list(map(plane_array, frame.planes)) for frame in clip.decode(video=0)]
        return [interleave(luma, chroma) for luma, *chroma in planes]


def recorded(path, pictures, colours):
    tags = {"dst_color_range": TAGS[colours.range], "dst_colorspace": TAGS[colours.matrix]}
    return write_video(path / "clip.mkv", pictures, pix_fmt="yuv422p", **tags)


def test_limited_range_gives_the_classes_that_the_pc_gives(tmp_path):
    scene, limited = Scene(SIZE, 24, empty_frames=8, colour=True), Colours("limited")
    clip = recorded(tmp_path, [to_rgb(frame[..., 0], chroma_of(frame)) for frame in scene], limited)
    options = "--set", "training_frames=8", "--write", "classes"
    summary = succeeds("run", clip, "-o", tmp_path / "out", *options)

    def agrees(colours):
        core = Core(Parameters("adaptive", summary["parameters"]), SIZE)
        classes = [core.process(video.to_core(frame, colours)).classes for frame in samples(clip)]
        return np.array_equal(CLASS_GREYS[classes], read_classes(tmp_path / "out"))

    assert agrees(limited)
    assert not agrees(Colours("full"))


@pytest.mark.parametrize("colours", EVERY, ids=str)
def test_the_model_gets_the_levels_that_it_gets_on_the_pc(colours, tmp_path):
    """The PC takes BT.709 through 8-bit RGB, which rounds once more."""
    pairs = np.random.default_rng(0).integers(0, 256, (256, 128, 3), np.uint8)
    clip = recorded(tmp_path, [pairs.repeat(2, axis=1)], colours)
    with av.open(str(clip)) as opened:
        picture = upright_picture(next(opened.decode()), VideoReformatter(), True, Fraction(1))
    pc = interleave(picture[0], picture.chroma) if picture.chroma else to_ycbcr422(picture[0])
    (frame,) = samples(clip)
    errors = {each: np.abs(video.to_core(frame, each) - pc.astype(int)).max() for each in EVERY}
    assert errors.pop(colours) <= (2 if colours.matrix == "bt709" else 0)
    assert min(errors.values()) > 10
