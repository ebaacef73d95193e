import numpy as np
import pytest

from bgseg.golden.labeller import label
from bgseg.spec.blobs import BLOB, Blob, blob_fields, unpack_blob
from bgseg.spec.frames import MAX_SIZE
from support.blobs import pack_blob


@pytest.mark.parametrize("edges", [0, 1, -1, 4097 * 2160, -4097 * 2160])
def test_a_blob_survives_packing(edges):
    blob = Blob(1, 2, 4095, 2159, 5, 6 << 31, 7 << 30, edges)
    assert unpack_blob(pack_blob(blob)) == blob


@pytest.mark.parametrize("width", [16, 17, 640, MAX_SIZE.width])
def test_fields_just_hold_a_full_frame(width):
    full = np.ones((MAX_SIZE.height, width), bool)
    (blob,) = label(full, np.zeros(full.shape, np.uint8), 0)
    fields = blob_fields(width)
    for name in ("x1", "y1", "area", "sum_x", "sum_y"):
        assert getattr(blob, name).bit_length() == fields[name] <= BLOB[name]
    assert (width + 1) * MAX_SIZE.height < 1 << fields["edges"] - 1  # Two votes for each run.
