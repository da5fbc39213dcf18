#!/usr/bin/env python3
"""Set palace-keeper up in this checkout's .venv, if need be, and run it.

python3 bootstrap.py reseed     or any other palace-keeper command
python3 bootstrap.py test       the tests; further arguments go to pytest
"""

import hashlib
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent
VENV = CHECKOUT / ".venv"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")
SUFFIX = ".exe" if os.name == "nt" else ""
PYTHON = PROGRAMS / f"python{SUFFIX}"
DOWNLOAD = {"": 120, "test": 175}  # MB, on Linux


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
    print(
        f"Installing palace-keeper and MemPalace into {VENV}, once. That downloads about "
        f"{DOWNLOAD[extra]} MB. The first reseed adds about 110 MB for the embedding model.",
        file=sys.stderr,
    )
    package = f"{CHECKOUT}[{extra}]" if extra else str(CHECKOUT)
    if not install_with_uv(package):
        install_with_pip(package)
    for each in (receipt, VENV / "installed-plain"):
        each.write_text(version)
    print(f"palace-keeper, mempalace and doit are in {PROGRAMS}.", file=sys.stderr)


def install_with_uv(package: str) -> bool:
    """uv is far quicker, but does not read pip's settings. So where it fails, pip may not."""
    if not (uv := shutil.which("uv")):
        return False
    create = [uv, "venv", "--quiet", "--seed", "--allow-existing", "--python", sys.executable]
    add = [uv, "pip", "install", "--quiet", "--compile-bytecode", "--python", str(PYTHON)]
    return step("Making a virtual environment with uv", [*create, str(VENV)]) and step(
        "Installing the packages with uv", [*add, "--editable", package]
    )


def install_with_pip(package: str) -> None:
    if not step("Making a virtual environment", [sys.executable, "-m", "venv", str(VENV)]):
        sys.exit("That failed. On Debian or Ubuntu, install python3-venv.")
    add = [str(PYTHON), "-m", "pip", "install", "--quiet", "--editable", package]
    if not step("Installing the packages with pip, for a minute or two", add):
        sys.exit(
            "pip could not install palace-keeper. See above, check the network and try again. "
            "docs/platforms.md says which Pythons have all that it needs."
        )


def step(doing: str, command: "list[str]") -> bool:
    print(f"{doing}...", file=sys.stderr, flush=True)
    return not subprocess.call(command, stdin=subprocess.DEVNULL, stdout=sys.stderr, cwd=CHECKOUT)


def run(command: "list[str | Path]", folder: Path) -> int:
    if os.name != "nt":  # become the command, so that it gets Ctrl-C and other signals alone
        os.chdir(folder)
        os.execv(command[0], tuple(command))
    signal.signal(signal.SIGINT, lambda *_: None)  # the command gets it too, and ends tidily
    return subprocess.call(command, cwd=folder)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
