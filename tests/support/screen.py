"""What a monitor sees, and what it should see."""

import numpy as np
import PIL.Image
import PIL.ImageDraw

from bgseg.hdl.system.display import painter
from bgseg.spec.colours import TINTS
from bgseg.spec.frames import CLASS_GREYS

VIDEO_MHZ = 25.175


def screen(bench, clock_mhz, pins="vga"):
    """The next whole picture on the VGA pins, [y, x, colour], found by its sync pulses."""
    names = ("r", "g", "b", "hsync_n", "vsync_n", "blank_n")
    tape = bench.tape(*(f"{pins}__{name}" for name in names), domain="video")
    steps = iter(range(round(20 * clock_mhz)))  # Of 1000 clocks: 20 ms.
    for level in (1, 0):
        assert any(bench.run(1000) or bench.peek(f"{pins}__vsync_n") == level for _ in steps)
    clocks = 800 * 528
    tape.record(clocks)
    bench.run(round(clocks * clock_mhz / VIDEO_MHZ) + 10)
    words = tape.recording()
    hsync_n, vsync_n, blank_n = (words >> bit & 1 for bit in (24, 25, 26))

    # VESA's 640x480 at 60 Hz: 33 lines follow a sync of 2, and 48 pixels follow a sync of 96.
    lines = np.flatnonzero(np.diff(hsync_n) == 1) + 1
    assert set(np.diff(lines)) == {800}
    assert (hsync_n[lines[0] : lines[1]] == 0).sum() == 96
    ends = np.flatnonzero(np.diff(vsync_n) == 1) + 1
    assert np.diff(ends).tolist() == [800 * 525]
    assert (vsync_n[ends[0] : ends[1]] == 0).sum() == 800 * 2
    starts = lines + 48
    places = starts[starts >= ends[0]][33 : 33 + 480, None] + np.arange(640)
    assert blank_n[places].all()
    outside = np.delete(words[ends[0] : ends[1]], places.ravel() - ends[0])
    assert not (outside & (1 << 26 | 0xFFFFFF)).any(), "light outside the picture"
    return words[places][..., None].view(np.uint8)[..., :3]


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
