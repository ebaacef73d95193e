"""What a monitor sees, and what it should see."""

import numpy as np
import PIL.Image
import PIL.ImageDraw

from bgseg.hdl.system.display import painter
from bgseg.sim.monitor import Monitor
from bgseg.spec.colours import TINTS
from bgseg.spec.frames import CLASS_GREYS

VIDEO_MHZ = 25.175


def screen(bench, pins="vga"):
    """The next whole picture on the VGA pins, as [y, x, colour]."""
    names = ("r", "g", "b", "hsync_n", "vsync_n", "blank_n")
    tape = bench.tape(*(f"{pins}__{name}" for name in names), domain="video")
    tape.record(3 * 800 * 525)
    colours, blanking = Monitor(), Monitor()
    while True:
        bench.run(50_000)
        words = tape.recording()
        unblanked = blanking.feed(words & 3 << 24 | words >> 26)  # BLANK_N, as the red.
        for picture, visible in zip(colours.feed(words), unblanked, strict=True):
            assert visible[..., 0].all()
            tape.record(0)
            return picture


def expected_screen(frame, result, *, alarms=(), zones=(), zoom=1, shrink=1, view=None):
    """With no `frame`, the classes. `zones` are pairs of a box and a colour. `view` is the shape of
    the stored picture, if the frame has another. Pillow does the colours and the outlines."""
    classes = result.classes[::shrink, ::shrink]
    height, width = classes.shape
    planes = np.dstack(np.broadcast_arrays(CLASS_GREYS[classes], np.uint8(128), np.uint8(128)))
    if frame is not None:
        x = np.arange(width)
        cr = np.minimum(x | 1, width - 1 - width % 2) * shrink - (shrink > 1)
        for n, columns in enumerate((x * shrink, (x & ~1) * shrink, cr)):
            planes[..., n] = frame[::shrink, columns, min(n, 1)]
        for kind, tint in TINTS.items():
            planes[classes == kind, 1:] = tint

    def thinned(box):
        return [corner // shrink for corner in box[:4]]

    for x0, y0, x1, y1 in map(thinned, alarms[:8]):
        planes[y0 : y1 + 1, x0 : x1 + 1, 1:] = painter.ALARM_TINT
    picture = PIL.Image.frombytes("YCbCr", (width, height), planes.tobytes()).convert("RGB")
    for box, colour in (
        *zones,
        *((blob, painter.BOX_COLOUR) for blob in result.blobs[:16]),
        *((alarm, painter.ALARM_COLOUR) for alarm in alarms[:8]),
    ):
        x0, y0, x1, y1 = thinned(box)  # Pillow's `rectangle` strays below a box of one row.
        PIL.ImageDraw.Draw(picture).line([x0, y0, x1, y0, x1, y1, x0, y1, x0, y0], colour)

    rows, columns = view or classes.shape
    picture = np.asarray(picture)[:rows, :columns].repeat(zoom, 0).repeat(zoom, 1)
    screen = np.full((480, 640, 3), painter.BORDER_COLOUR, np.uint8)
    top, left = (480 - rows * zoom) // 2, (640 - columns * zoom) // 2
    screen[top : top + picture.shape[0], left : left + picture.shape[1]] = picture
    return screen


def assert_alike(seen, expected):
    """Pillow rounds down, and the hardware to the nearest."""
    wrong = np.argwhere(np.abs(seen.astype(int) - expected).max(axis=2) > 2)
    assert not len(wrong), f"{len(wrong)} pixels differ, from {wrong[0]} to {wrong[-1]}"
