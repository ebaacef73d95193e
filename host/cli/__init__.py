"""The command line. A command's module is imported only when it runs, so help is instant."""

import importlib
import io
import json
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn, TextIO

import click

from ...spec.errors import CheckError, InputError
from ..media.address import without_passwords
from ..support.tool_cache import writable_cache

COMMANDS = {
    "demo": "Run a generated scene through the RTL, and make a video of it.",
    "run": "Segment a recording or a live stream, and raise alarms.",
    "regress": "Compare the hardware with the golden model.",
    "evaluate": "Score accuracy against ground truth.",
    "export": "Write the core for an Avalon or AXI system of your own.",
    "build": "Build a camera system for a board.",
}
"""Each is the function of that name in the module of that name."""

CHECK_FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130

_LONGEST_MESSAGE = 1000  # It may quote a value of any length.


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        return getattr(importlib.import_module(f".{cmd_name}", __name__), cmd_name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="bgseg")
def bgseg() -> None:
    """Background segmentation for FPGAs.

    Exit status: 0 done, 1 a check failed, 2 bad input or a missing tool.
    """


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # Clean up, as for Ctrl-C.
    if isinstance(sys.stdout, io.TextIOWrapper):  # A Windows pipe cannot hold every file's name.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with writable_cache():
            sys.exit(bgseg.main(arguments, "bgseg", standalone_mode=False) or 0)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        sys.exit(BAD_INPUT)
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "bgseg"
        status, message = BAD_INPUT, f"{error.format_message()} See `{command} --help`."
    except InputError as error:
        status, message = BAD_INPUT, str(error)
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        cure = "check the path, its permissions and the free space"
        status, message = BAD_INPUT, f"{where}{error.strerror or error}; {cure}"
    except click.Abort:
        status, message = INTERRUPTED, "interrupted"
    except CheckError as error:
        status, message = CHECK_FAILED, str(error)
    given = sys.argv[1:] if arguments is None else arguments
    message = " ".join(without_passwords(message, given).splitlines())
    if len(message) > _LONGEST_MESSAGE:
        message = f"{message[: _LONGEST_MESSAGE // 2]} ... {message[-_LONGEST_MESSAGE // 2 :]}"
    _last_words(f"bgseg: {message}\n", sys.stderr)
    # Not from the parsed options: parsing may be what failed.
    _last_words(json.dumps({"error": message}) + "\n" if "--json" in given else "", sys.stdout)
    sys.exit(status)


def _last_words(text: str, stream: TextIO) -> None:
    """The stream may be what failed. Then Python must not try it again on the way out."""
    try:
        click.echo(text, stream, nl=False)
    except OSError:
        with suppress(OSError):
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
