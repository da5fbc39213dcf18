"""MemPalace's `identity.txt`, scrubbed ahead of time so that a hook can quote it."""

from pathlib import Path

from pipeline.errors import UserError
from pipeline.files import read_users_text, stamp
from pipeline.recall import prepared


def path() -> Path:
    return Path.home() / ".mempalace" / "identity.txt"


def is_current() -> bool:
    return prepared.read("identity").stamp == _inputs()


def prepare() -> None:
    if not is_current():
        inputs = _inputs()
        prepared.write(
            "identity", prepared.Prepared(inputs, prepared.scrubbed(_text()).split("\n"))
        )


def lines() -> list[str]:
    """If the file has changed since it was scrubbed, only the lines that it still has."""
    ready = prepared.read("identity")
    if ready.stamp.partition(" ")[0] == stamp(path()):
        return [line for line in ready.lines if line]
    current = set(_text().split("\n"))
    return [line for line in ready.lines if line and line in current]


def _inputs() -> str:
    return f"{mark} {prepared.rules_stamp()}" if (mark := stamp(path())) else ""


def _text() -> str:
    try:
        text = read_users_text(path())
    except UserError:
        text = path().read_bytes().decode("cp1252", errors="replace")  # Notepad's "ANSI"
    except OSError:
        return ""
    # UTF-16 without its mark reads as text with a NUL after each letter, which would hide a secret.
    return "\n".join(line.rstrip() for line in text.replace("\0", "").splitlines())
