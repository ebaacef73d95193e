import inspect
import textwrap

import pytest


@pytest.fixture
def plant(monkeypatch):
    """Replaces some text in one of the design's methods, for the length of the test."""

    def plant(method, old, new):
        source, scope = textwrap.dedent(inspect.getsource(method)), {}
        assert source.count(old) == 1, f"{method.__qualname__} has changed; plant another fault"
        exec(source.replace(old, new), method.__globals__, scope)
        monkeypatch.setattr(method, "__code__", scope[method.__name__].__code__)

    return plant
