"""The folders, remotes and names that `exclude` and `projects` are given, as people write them."""

import os
import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from pipeline.base.errors import UserError
from pipeline.base.git import normalise_remote, resolve_remote
from pipeline.base.remotes import usual_name

_VARIABLE = r"\$\{(\w+)\}|\$(?:env:)?([A-Za-z_]\w*)|(?<![^\\/\s,;])%([A-Za-z_]\w+)%"
_SEPARATOR = r"[,;\n]|[\s:](?=[~$])|\s(?=/)|(?<=\w\w):(?=/[^/])"
_ANSWERS = ("true", "false", "yes", "no", "on", "off", "0", "1")


def matches(pattern: str, places: Sequence[str], names: Sequence[str]) -> bool:
    """Whether one of these folders is, or is below, what it names; or one of these names is."""
    candidates = [f"{_comparable(each)}/" for each in (*places, *names)]
    return any(
        candidate.startswith(f"{wanted}/") or _fits(candidate, wanted)
        for entry in entries_of(pattern)
        for wanted in map(_comparable, filter(None, _spellings(entry)))
        for candidate in candidates
    )


def entries_of(pattern: str) -> list[str]:
    """What it names, with `~` and variables filled in. A comma may also be part of a name."""
    is_list = any(sign in pattern for sign in (",", ";", "\n", " ", ":~", ":$")) or (
        pattern.count(":/") > pattern.count("://")
    )
    entries = (pattern, *(re.split(_SEPARATOR, pattern) if is_list else ()))
    stripped = dict.fromkeys(entry.strip().strip("\"'") for entry in entries)
    return [_expanded(entry) for entry in stripped if entry]


def fault_of(pattern: str) -> str:
    """Why it could never mean what its writer meant, and what to write instead."""
    for entry in map(str.strip, re.split(_SEPARATOR, pattern)):
        first = entry.replace("\\", "/").partition("/")[0]
        if first in (".", ".."):
            return "is relative to a folder that it does not name. Start it with `~/` or `/`."
        if os.path.expanduser(first).startswith("~"):
            return "starts with the home of an unknown user. For your own, write `~/`."
    if re.search(r"\{[^}]*,", pattern):
        return "has `{a,b}`, which is not expanded. List each by itself."
    if pattern.strip().lower() in _ANSWERS:
        return "names no project. Give a folder, a remote or a name."
    return "" if pattern.strip() else "is blank. Give a folder, a remote or a name."


def _expanded(entry: str) -> str:
    def value(found: re.Match[str]) -> str:
        name = found[1] or found[2] or found[3]
        if name.upper() in ("HOME", "USERPROFILE"):
            return os.path.expanduser("~")
        if name in ("PWD", "OLDPWD") or not os.environ.get(name):
            raise UserError(
                f"`exclude` or `projects` in your settings uses the variable {name}, which is not "
                "set everywhere that palace-keeper runs. Write the folder out."
            )
        return os.environ[name]

    literal = os.path.expanduser(entry)
    if not ("$" in entry or "%" in entry) or os.path.lexists(literal):
        return literal
    return os.path.expanduser(re.sub(_VARIABLE, value, entry))


def _spellings(entry: str) -> Iterator[str]:
    yield entry
    entry = entry.replace("\\ ", " ")  # as a terminal pastes it
    if entry.startswith("file://"):
        from urllib.parse import unquote

        entry = unquote(entry.removeprefix("file://"))
    entry = entry.replace("\\", "/")
    while entry.rstrip("/").endswith(("/*", "/**", "/.git")):  # all that is in it, and so itself
        entry = entry.rstrip("/").rpartition("/")[0]
    yield from (entry, entry.removesuffix(".git"))
    if entry[1:3] == ":/":
        yield f"/mnt/{entry[0]}{entry[2:]}"  # under WSL
    if os.path.isabs(entry):
        yield os.path.realpath(entry)
    elif entry and entry[1:3] != ":/":
        yield from _remotes(entry)
        yield os.path.realpath(os.path.join(os.path.expanduser("~"), entry))
        if "/" in entry.rstrip("/"):  # the end of a path, or `owner/name`
            yield f"*/{entry.removesuffix('.git')}"


def _remotes(entry: str) -> Iterator[str]:
    for page in ("/-/", "/tree/", "/blob/") if entry.startswith("http") else ():
        entry = entry.partition(page)[0]
    if "/" in entry.partition("://")[2] or ("://" not in entry and ("/" in entry or ":" in entry)):
        yield normalise_remote(entry)
        yield from resolve_remote(entry)
    if "/" not in (host := entry.rpartition("://")[2].rpartition("@")[2].rstrip("/:")):
        yield from (host, usual_name(host.lower()))


def _fits(candidate: str, wanted: str) -> bool:
    """Compiling a pattern takes a hook longer than all the rest of its settings."""
    if not any(sign in wanted for sign in "*?["):
        return False
    if wanted.startswith("*/") and not any(sign in wanted[2:] for sign in "*?["):
        return f"{wanted[1:]}/" in candidate
    return any(
        fnmatchcase(candidate, f"{each}/*") for each in {wanted, wanted.replace("/**/", "/")}
    )


def _comparable(path: str) -> str:
    if not path.isascii():
        from unicodedata import normalize

        path = normalize("NFC", path)  # macOS has two spellings of an accent, for one folder
    return path.replace("\\", "/").rstrip("/").casefold()
