import gc
import inspect
import os
import textwrap

import pytest

# pytest has the cores already, and what a test patches reaches no other process.
os.environ["BGSEG_JOBS"] = "1"

# Amaranth makes millions of objects, and by default Python spends most of its time searching them.
gc.set_threshold(100_000, 20, 20)


@pytest.fixture
def plant(monkeypatch):
    """Replaces some text in one of the design's methods, for the length of the test."""

    def plant(method, old, new):
        source, scope = textwrap.dedent(inspect.getsource(method)), {}
        assert source.count(old) == 1, f"{method.__qualname__} has changed; plant another fault"
        exec(source.replace(old, new), method.__globals__, scope)
        monkeypatch.setattr(method, "__code__", scope[method.__name__].__code__)

    return plant
