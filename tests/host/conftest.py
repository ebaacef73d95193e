import pytest

from support.cable import Cable
from support.system import SystemBench


@pytest.fixture
def board():
    return SystemBench()


@pytest.fixture
def cable(board):
    with Cable(board) as cable:
        yield cable
