"""The monitor that judges a simulated board's screen."""

import numpy as np
import pytest

from bgseg.sim.monitor import Monitor

HSYNC_N, VSYNC_N = 1 << 24, 1 << 25
PICTURE = np.random.default_rng(1).integers(0, 256, (480, 640, 3), np.uint8)


def field():
    """VESA's 640x480 at 60 Hz, as [line, clock]. Each axis starts with its sync."""
    words = np.zeros((525, 800), np.uint32)
    words[2:] |= VSYNC_N
    words[:, 96:] |= HSYNC_N
    words[35:515, 144:784] |= PICTURE @ np.array([1, 1 << 8, 1 << 16], np.uint32)
    return words


def shown(words):
    monitor, stream = Monitor(), np.tile(words.ravel(), 4)[1234:]
    return [picture for part in np.array_split(stream, 7) for picture in monitor.feed(part)]


def test_it_finds_each_whole_picture():
    assert np.array_equal(shown(field()), [PICTURE] * 2)


@pytest.mark.parametrize(
    ("place", "flipped", "complaint"),
    [
        (np.s_[:2], VSYNC_N, "no VSYNC"),
        (np.s_[2], VSYNC_N, "sync pulses"),
        (np.s_[:, 96], HSYNC_N, "sync pulses"),
        (np.s_[100, 143], 1, "light outside"),
        (np.s_[515, 400], 1 << 23, "light outside"),
    ],
)
def test_it_refuses_a_signal_that_is_slightly_wrong(place, flipped, complaint):
    words = field()
    words[place] ^= flipped
    with pytest.raises(ValueError, match=complaint):
        shown(words)
