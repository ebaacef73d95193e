"""A disk that fills up."""

import resource
from contextlib import contextmanager


@contextmanager
def full_disk(room):
    """No file can grow past `room` bytes, in this process or in those that it starts."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
