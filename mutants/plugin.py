"""A pytest plugin, which runs tests on a design that has a bug planted in it."""

from collections.abc import Iterator
from pathlib import Path

import pytest

from .planted import in_every_bench


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--planted", type=Path, help="The library of a `Planted`.")
    parser.addoption("--mutant", type=int, help="Which of its bugs is on.")


@pytest.fixture(scope="session", autouse=True)
def planted(pytestconfig: pytest.Config) -> Iterator[None]:
    with in_every_bench(pytestconfig.option.planted, pytestconfig.option.mutant):
        yield
