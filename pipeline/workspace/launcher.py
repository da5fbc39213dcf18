"""How a host's files reach the program: through a small script at a fixed place in the home.

The commands are the same on every machine and in every release, so they can be committed, and a
host that asks the user to trust a hook asks once. Only the launcher knows where the program is.
"""

import os
import shlex
import sys
import sysconfig
from pathlib import Path
from typing import Any

from pipeline.base import folders
from pipeline.base.errors import UserError

FOLDER_NAME = ".palace-keeper"
# An editor that was started from a menu has none of the shell's variables. These name places.
CARRIED_VARIABLES = (
    *("PALACE_KEEPER_PALACE", "PALACE_KEEPER_MODEL_DIR", "PALACE_KEEPER_MEMPALACE_COMMAND"),
    *("MEMPALACE_CONFIG_DIR", "MEMPALACE_PALACE_PATH", "MEMPALACE_PALACE", "MEMPAL_PALACE_PATH"),
    "XDG_CONFIG_HOME",
)

_SH = f'"$HOME/{FOLDER_NAME}/launcher"'
_POWERSHELL = f"(Join-Path $HOME {FOLDER_NAME}/launcher.cmd)"


def folder() -> Path:
    return path().parent


def path() -> Path:
    return folders.launcher()


def paths() -> list[Path]:
    names = ("launcher", "installed", "launcher.cmd", "installed.cmd")
    return [folder() / name for name in names]


def sh_hook(event: str) -> str:
    """Silent without a launcher. A damaged one could exit with 2, which blocks a host."""
    return f"[ ! -f {_SH} ] || {_SH} hook {event} || exit 1"


def powershell_hook(event: str) -> str:
    return f"if (Test-Path -LiteralPath {_POWERSHELL}) {{ & {_POWERSHELL} hook {event} }}"


def either_hook(event: str) -> str:
    r"""For a host with one command for all systems.

    To sh, PowerShell's half is a string, which `\''` opens. To PowerShell, sh's half is a comment.
    Cursor pipes the payload into PowerShell's first command, where `set` keeps it, or appends it
    to sh's last as a here-document. So the line can neither start nor end with a comment.
    """
    # Gemini would put its value, unquoted, in the place of a plain `$HOME`.
    script = f"$pkScript = Join-Path $global:HOME {FOLDER_NAME}/launcher.cmd"
    call = f"& $pkScript hook {event}"
    fed = f"if ($pkPiped) {{ $pkPiped | {call} }} else {{ {call} }}"
    powershell = f"{script}; if (Test-Path -LiteralPath $pkScript) {{ {fed} }}"
    sh = f"pk() {{ {sh_hook(event)}; }}; pk"
    return rf"set pkPiped; set pk \''; {powershell}; set pk <#'; {sh} '#>'\'"


def server(*arguments: str, is_committed: bool) -> dict[str, Any]:
    """An MCP server's command. Hosts share no way to name the home folder, so a shell does it."""
    if not is_committed:
        return {"command": str(path()), "args": list(arguments)}
    words = " ".join(arguments)
    if sys.platform == "win32":
        return {
            "command": "powershell",
            "args": ["-NoProfile", "-Command", f"& {_POWERSHELL} {words}"],
        }
    return {"command": "/bin/sh", "args": ["-c", f"exec {_SH} {words}"]}


def is_named_in(command: object) -> bool:
    return f"{FOLDER_NAME}/launcher" in str(command).replace("\\\\", "/").replace("\\", "/")


def files() -> dict[Path, bytes]:
    """The launcher and its note of this installation. Git Bash needs the sh pair on Windows too."""
    places = {"program": str(program()), "python": sys.executable}
    variables = {name: value for name in CARRIED_VARIABLES if (value := os.environ.get(name))}
    variables["PALACE_KEEPER_HOME"] = str(folders.home())
    made = {
        folder() / "installed": _sh_note(places, variables),
        folder() / "launcher": template("plugin", "launcher"),
    }
    if sys.platform == "win32":
        made[folder() / "installed.cmd"] = _cmd_note(places, variables)
        made[folder() / "launcher.cmd"] = template("templates", "launcher.cmd", newline=b"\r\n")
    return made


def noted() -> dict[str, str]:
    """What the launcher's note says: `program`, `python` and the variables that it carries."""
    try:
        words = shlex.split(os.fsdecode((folder() / "installed").read_bytes()))
    except (OSError, ValueError):
        return {}
    return dict(word.split("=", 1) for word in words if "=" in word)


def serves_this_home() -> bool:
    return noted().get("PALACE_KEEPER_HOME") == str(folders.home())


def template(*parts: str, newline: bytes = b"\n") -> bytes:
    """A script from `configs/`, with the line ends that its shell needs whatever git gave it."""
    lines = folders.bundled("configs", *parts).read_bytes().splitlines()
    return b"".join(line + newline for line in lines)


def program() -> Path:
    """Links stay unresolved: an upgrade keeps the link and moves what it points to."""
    name = "palace-keeper.exe" if sys.platform == "win32" else "palace-keeper"
    schemes = (sysconfig.get_default_scheme(), sysconfig.get_preferred_scheme("user"))
    candidates = [Path(sysconfig.get_path("scripts", scheme), name) for scheme in schemes]
    if Path(sys.argv[0]).stem == "palace-keeper":
        candidates.insert(0, Path(os.path.abspath(sys.argv[0])).with_name(name))
    for candidate in candidates:
        if candidate.is_file():
            return candidate
    raise UserError(
        f"There is no {name} in {candidates[0].parent} for hooks to run. "
        "Install the package (in a checkout: `pip install .`), then try again."
    )


def _sh_note(places: dict[str, str], variables: dict[str, str]) -> bytes:
    lines = [f"{name}={shlex.quote(value)}" for name, value in places.items()]
    lines += [
        f'[ -n "${name}" ] || export {name}={shlex.quote(value)}'
        for name, value in variables.items()
    ]
    return os.fsencode("".join(f"{line}\n" for line in lines))


def _cmd_note(places: dict[str, str], variables: dict[str, str]) -> bytes:
    lines = [f'set "{name}={value}"' for name, value in places.items()]
    lines += [f'if not defined {name} set "{name}={value}"' for name, value in variables.items()]
    text = "".join(f"{line}\r\n" for line in lines).replace("%", "%%")
    # cmd reads a script in the console's code page, so a user's name is safer in a variable.
    text = text.replace(f"={Path.home()}{os.sep}", f"=%USERPROFILE%{os.sep}")
    # Without `<nul`, chcp would swallow the hook's payload.
    to_utf8 = '"%SystemRoot%\\System32\\chcp.com" 65001 <nul >nul\r\n'
    return (text if text.isascii() else to_utf8 + text).encode()
