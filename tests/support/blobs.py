"""A blob as the hardware's record."""

from bgseg.spec.blobs import BLOB
from bgseg.spec.fields import pack


def pack_blob(blob):
    return pack(BLOB, blob._asdict() | {"edges": blob.edges % (1 << BLOB["edges"])})
