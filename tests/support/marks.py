"""Cases of a parametrised test that `make test` leaves out."""

import pytest


def slow(*case, **options):
    return pytest.param(*case, marks=pytest.mark.slow, **options)


def exhaustive(*case, **options):
    """`make test-full` leaves it out too."""
    return pytest.param(*case, marks=[pytest.mark.slow, pytest.mark.exhaustive], **options)
