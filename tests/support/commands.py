"""The command line, run in this process."""

import io
import json
import signal
from contextlib import redirect_stderr, redirect_stdout

import pytest

from bgseg.host.cli import main


def bgseg(*arguments):
    """The exit status, stdout and stderr."""
    out, err, handler = io.StringIO(), io.StringIO(), signal.getsignal(signal.SIGTERM)
    with redirect_stdout(out), redirect_stderr(err), pytest.raises(SystemExit) as stop:
        main(list(map(str, arguments)))
    signal.signal(signal.SIGTERM, handler)
    return stop.value.code, out.getvalue(), err.getvalue()


def succeeds(*arguments):
    """What `--json` prints."""
    status, out, err = bgseg(*arguments, "--json")
    assert status == 0, err
    return json.loads(out)


def verdict(*arguments):
    """What `--json` prints when a check fails."""
    status, out, err = bgseg(*arguments, "--json")
    assert status == 1, err
    return json.loads(out)


def refused(*arguments):
    """The one line that says why."""
    status, out, err = bgseg(*arguments, "--json")
    assert (status, len(err.splitlines())) == (2, 1), err
    assert json.loads(out) == {"error": err.removeprefix("bgseg: ").rstrip("\n")}
    return err
