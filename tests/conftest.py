import gc
import inspect
import os
import textwrap
import warnings

import pytest

# pytest has the cores already, and what a test patches reaches no other process.
os.environ["BGSEG_JOBS"] = "1"

# Amaranth makes millions of objects, and by default Python spends most of its time searching them.
gc.set_threshold(100_000, 20, 20)


def pytest_runtest_setup(item):
    """An unused design or an open file warns when it is collected, which may be many tests later.
    A test that makes errors of warnings must not answer for those."""
    if item.get_closest_marker("filterwarnings"):
        with warnings.catch_warnings(action="ignore"):
            gc.collect()


@pytest.fixture
def plant(monkeypatch):
    """Replaces some text in one of the design's methods, for the length of the test."""

    def plant(method, old, new):
        source, scope = textwrap.dedent(inspect.getsource(method)), {}
        assert source.count(old) == 1, f"{method.__qualname__} has changed; plant another fault"
        exec(source.replace(old, new), method.__globals__, scope)
        monkeypatch.setattr(method, "__code__", scope[method.__name__].__code__)

    return plant
