"""Small clips on disk."""

from fractions import Fraction

import av
import numpy as np
import PIL.Image

from bgseg.host.demo import Scene
from bgseg.spec.frames import Size


def story(count=16, size=(48, 32), seed=1):
    """Frames with something to find once eight of them have trained the model."""
    return list(Scene(Size(*size), count, seed, empty_frames=8))


def write_frames(folder, frames, name="{:03}.png"):
    folder.mkdir(parents=True, exist_ok=True)
    for number, frame in enumerate(frames, 1):
        PIL.Image.fromarray(frame).save(folder / name.format(number))
    return folder


def write_video(
    path, frames, codec="ffv1", pix_fmt="gray", times=None, options=None, prepare=None, **convert
):
    """`times` are in 25ths of a second, `options` the muxer's, `convert` for `reformat`."""
    with av.open(str(path), "w", options=options) as container:
        stream = container.add_stream(codec, 25)
        stream.cctx.height, stream.cctx.width = frames[0].shape[:2]
        stream.cctx.pix_fmt = pix_fmt
        if prepare:
            prepare(stream)
        for time, pixels in zip(times or range(len(frames)), frames, strict=True):
            layout = "rgb24" if pixels.ndim == 3 else "gray" if pixels.itemsize == 1 else "gray16le"
            frame = av.VideoFrame.from_ndarray(pixels, layout).reformat(format=pix_fmt, **convert)
            if convert:
                stream.codec_context.color_range = frame.color_range
                stream.codec_context.colorspace = frame.colorspace
            frame.pts, frame.time_base = time, Fraction(1, 25)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def read_classes(folder):
    return [np.asarray(PIL.Image.open(path)) for path in sorted(folder.glob("classes/bin*.png"))]


def contents(folder):
    """Every file's bytes, to show that nothing changed."""
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}
