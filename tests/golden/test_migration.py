import itertools

import numpy as np
import pytest

from bgseg.golden.core import Snapshot
from bgseg.golden.migration import migrate
from bgseg.spec.adaptive import OWN, SHARED
from bgseg.spec.fields import pack, unpack
from bgseg.spec.frames import Size
from bgseg.spec.paper import ACCUMULATOR, THRESHOLDS
from bgseg.spec.version_1 import ADAPTIVE_WORD

SIZE = Size(77, 9)  # Partial cells and leftover columns and rows at every binning.


def mean(block):
    return int(block.mean() + 0.5)


@pytest.mark.parametrize("binning", [1, 2, 4])
@pytest.mark.parametrize("cell", [2, 8])
def test_each_adaptive_word_is_made_from_its_blocks(cell, binning):
    rng, n = np.random.default_rng(1), binning
    old = unpack(ADAPTIVE_WORD, rng.integers(1 << 31, size=SIZE.shape, dtype=np.uint32))
    old["streak"] *= rng.random(SIZE.shape) < 0.3
    snapshot = Snapshot("adaptive", pack(ADAPTIVE_WORD, old), {"frame": 5}, SIZE)
    new = migrate(snapshot, cell, binning)
    assert (new.state, new.size) == ({"frame": 5}, SIZE)

    width, height = SIZE.width // n, SIZE.height // n
    words = new.words.reshape(height, -(-width // cell), -1)
    for y, index in itertools.product(*map(range, words.shape[:2])):
        rows = {name: plane[y * n : y * n + n] for name, plane in old.items()}
        xs = range(index * cell, min(index * cell + cell, width))
        own = [
            {
                "mean": mean(rows["mean"][:, x * n : x * n + n]),
                "masked": mean(rows["streak"][-1, x * n : x * n + n] > 0),
            }
            for x in xs
        ]
        block = {name: part[-1, xs.start * n : xs.stop * n] for name, part in rows.items()}
        shared = dict.fromkeys(SHARED, 0) | {"chroma_deviation": 15}
        shared["deviation"] = mean(block["deviation"]) * 5 // 8
        if any(pixel["masked"] for pixel in own):
            shared |= {name: int(block[name].max()) for name in ("streak", "age", "doubt")}
        expected = pack(SHARED, shared) + sum(
            pack(OWN, pixel) << sum(SHARED.values()) + place * sum(OWN.values())
            for place, pixel in enumerate(own)
        )
        assert int.from_bytes(words[y, index].astype("<u4").tobytes(), "little") == expected


@pytest.mark.parametrize(("trained", "fields"), [(0, ACCUMULATOR), (1, THRESHOLDS)])
def test_the_papers_fields_are_averaged(trained, fields):
    plane = np.array([[1, 2, 250, 255, 9], [2, 2, 255, 255, 9], [9] * 5], np.uint32)
    state = {"trained": trained, "blind_pixels": 7 * trained}
    old = Snapshot("paper", pack(fields, dict.fromkeys(fields, plane)), state, Size(5, 3))
    assert np.array_equal(migrate(old, 1, 1).words, old.words)
    new = migrate(old, 1, 2)
    for name, each in unpack(fields, new.words).items():
        assert each.tolist() == [[2, 255 if name == "reach" else 254]]
    assert new.state["blind_pixels"] == trained
