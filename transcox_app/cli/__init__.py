"""The `transcox` command. Each subcommand adds a parser whose `run` takes the parsed arguments."""

import argparse
import io
import sys
from collections.abc import Sequence

from transcox_app.cli import fit, import_summary, predict
from transcox_app.cli.flags import flag_for
from transcox_app.launcher import launch
from transcox_app.threads import use_one_blas_thread
from transcox_core.data.errors import InputError, Question


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="transcox",
        description="Survival models for a small cohort that borrow from a large one. "
        "With no command, opens the app in a browser.",
    )
    parser.add_argument("--port", type=int, help="the port for the app")
    parser.set_defaults(run=lambda parsed: launch(parsed.port))
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    fit.add_commands(commands)
    predict.add_command(commands)
    import_summary.add_command(commands)
    parsed = parser.parse_args(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):  # Not every console can show every level's name.
        sys.stdout.reconfigure(errors="backslashreplace")
    use_one_blas_thread()
    try:
        parsed.run(parsed)
    except Question as question:
        flags = " and ".join(map(flag_for, (question.argument, *question.also)))
        if flags.endswith("-time"):
            flags += f" or {flags.removesuffix('time')}dates"
        return _fail(f"{question.problem} Settle it with {flags}.")
    except InputError as error:
        return _fail(str(error))
    except OSError as error:
        return _fail(
            f"'{error.filename}' cannot be used: {error.strerror}." if error.filename else str(error)
        )
    return 0


def _fail(message: str) -> int:
    print(f"transcox: {message}", file=sys.stderr)
    return 1
