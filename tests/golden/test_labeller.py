import numpy as np
import pytest
from scipy import ndimage

from bgseg.golden.labeller import label, most_blobs
from bgseg.spec.blobs import EDGE_LAG, Blob, Edge
from support.masks import hard_masks, noise, random_evidence, spiral


def oracle(mask, evidence):
    """Pixel by pixel, on SciPy's labels."""
    labels, count = ndimage.label(mask, np.ones((3, 3)))
    votes = (evidence == Edge.IN_PICTURE).astype(int) - (evidence == Edge.IN_MODEL)
    votes = np.pad(votes, ((0, 0), (0, EDGE_LAG + 1)))
    blank = ~np.pad(mask, ((0, 0), (0, 1)))
    by_last_pixel = {}
    for n in range(1, count + 1):
        y, x = np.nonzero(labels == n)
        edges = blank[y, x - 1] @ votes[y, x + EDGE_LAG]
        edges += blank[y, x + 1] @ votes[y, x + 1 + EDGE_LAG]
        by_last_pixel[y[-1], x[-1]] = Blob(
            x.min(), y.min(), x.max(), y.max(), len(x), x.sum(), y.sum(), edges
        )
    return [by_last_pixel[pixel] for pixel in sorted(by_last_pixel)]


@pytest.mark.parametrize("shape", [(16, 16), (23, 37)])
def test_hard_masks_match_scipy(shape):
    evidence = random_evidence(shape)
    for name, mask in hard_masks(shape).items():
        assert label(mask, evidence, 0) == oracle(mask, evidence), name


@pytest.mark.parametrize("percent", range(5, 100, 10))
def test_noise_matches_scipy(percent):
    for seed, shape in enumerate([(16, 17), (41, 16), (60, 83)]):
        mask, evidence = noise(shape, percent / 100, seed), random_evidence(shape, seed)
        assert label(mask, evidence, 0) == oracle(mask, evidence)


def test_the_quick_bound_is_never_too_low():
    noises = [noise((23, 37), percent / 100) for percent in range(5, 100, 10)]
    for mask in (*hard_masks((23, 37)).values(), *noises):
        assert most_blobs(mask) >= ndimage.label(mask, np.ones((3, 3)))[1]
    assert most_blobs(np.eye(9, dtype=bool)[::-1]) == 1


def test_a_long_spiral_is_one_blob():
    mask = spiral((480, 640))
    (blob,) = label(mask, random_evidence(mask.shape), 0)
    assert blob.area == mask.sum()


@pytest.mark.parametrize("min_area", [1, 2, 7, 10_000])
def test_small_blobs_are_dropped(min_area):
    mask, evidence = noise((40, 50), 0.3), random_evidence((40, 50))
    expected = [blob for blob in oracle(mask, evidence) if blob.area >= min_area]
    assert label(mask, evidence, min_area) == expected
