#!/usr/bin/env python3
"""Set palace-keeper up in this checkout's .venv, if need be, and run it.

python3 bootstrap.py reseed     or any other palace-keeper command
python3 bootstrap.py test       the tests; further arguments go to pytest
"""

import hashlib
import os
import signal
import subprocess
import sys
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent
VENV = CHECKOUT / ".venv"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")
SUFFIX = ".exe" if os.name == "nt" else ""
PYTHON = PROGRAMS / f"python{SUFFIX}"


def main(arguments: "list[str]") -> int:
    if sys.version_info < (3, 10):  # noqa: UP036 - this file is the one that an old Python runs
        sys.exit(f"palace-keeper needs Python 3.10 or newer, and {sys.executable} is older.")
    if arguments[:1] == ["test"]:
        install("test")
        return run([PYTHON, "-m", "pytest", "-n", "auto", *arguments[1:]], CHECKOUT)
    install("")
    return run([PROGRAMS / f"palace-keeper{SUFFIX}", *arguments], Path.cwd())


def install(extra: str) -> None:
    """Do nothing if this pyproject.toml was installed here before."""
    version = hashlib.sha256(
        (CHECKOUT / "pyproject.toml").read_bytes() + bytes(CHECKOUT)
    ).hexdigest()
    receipt = VENV / f"installed-{extra or 'plain'}"
    if receipt.exists() and receipt.read_text() == version:
        return
    print(f"Installing into {VENV}. This takes a minute or two, once.", file=sys.stderr)
    step(
        [sys.executable, "-m", "venv", VENV],
        "Python could not make a virtual environment. On Debian or Ubuntu, install python3-venv.",
    )
    package = f"{CHECKOUT}[{extra}]" if extra else CHECKOUT
    step(
        [PYTHON, "-m", "pip", "install", "--quiet", "--editable", package],
        "pip could not install palace-keeper. See above, check the network and try again. "
        "docs/platforms.md says which Pythons have all that it needs.",
    )
    for each in (receipt, VENV / "installed-plain"):
        each.write_text(version)
    print(f"palace-keeper, mempalace and doit are in {PROGRAMS}.", file=sys.stderr)


def step(command: "list[str | Path]", failure: str) -> None:
    if subprocess.call(command, stdin=subprocess.DEVNULL, stdout=sys.stderr, cwd=CHECKOUT):
        sys.exit(failure)


def run(command: "list[str | Path]", folder: Path) -> int:
    if os.name != "nt":  # become the command, so that it gets Ctrl-C and other signals alone
        os.chdir(folder)
        os.execv(command[0], tuple(command))
    signal.signal(signal.SIGINT, lambda *_: None)  # the command gets it too, and ends tidily
    return subprocess.call(command, cwd=folder)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
