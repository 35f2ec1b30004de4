"""Runs the app, the tests or the static checks in an environment of their own, made on first use.

python run.py [--port N]       the app
python run.py test [ARGS]      pytest
python run.py lint             ruff, mypy and the import contracts
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
SCRIPTS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")


def call(program: str, *arguments: str) -> None:
    status = subprocess.call([str(SCRIPTS / program), *arguments], cwd=ROOT)
    if status:
        sys.exit(status)


def install(extra: str = "") -> None:
    """Install the project with that extra, unless it was done for this pyproject.toml in this folder."""
    wanted = bytes(ROOT) + (ROOT / "pyproject.toml").read_bytes()
    stamp = ENVIRONMENT / f"installed-{extra or 'app'}"
    if stamp.exists() and stamp.read_bytes() == wanted:
        return
    print(f"Installing into {ENVIRONMENT}. The first time takes a few minutes.", flush=True)
    venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    project = f".[{extra}]" if extra else "."
    call("python", "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--editable", project)
    stamp.write_bytes(wanted)


def main(arguments: list[str]) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Trans-Cox needs Python 3.11 or newer.")
    if arguments[:1] == ["test"]:
        install("test")
        call("python", "-m", "pytest", *(arguments[1:] or ["--numprocesses=2", "--dist=loadfile"]))
    elif arguments[:1] == ["lint"]:
        install("lint")
        call("ruff", "check")
        call("ruff", "format", "--check")
        call("mypy")
        call("lint-imports")
    else:
        install()
        call("transcox", *arguments)


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
