"""The names of a remote, `host/owner/name`: as it is written, and as git and ssh resolve it."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path

from pipeline.base.files import read_small
from pipeline.base.text import decode

_AZURE = "dev.azure.com"
_PUBLIC_HOSTS = ("github.com", "gitlab.com", "bitbucket.org", _AZURE)
_OTHER_DOORS = {
    "ssh.github.com": "github.com",
    "www.github.com": "github.com",
    "altssh.gitlab.com": "gitlab.com",
    "altssh.bitbucket.org": "bitbucket.org",
}
_BITBUCKET_PREFIXES = ("scm", "bitbucket/scm", "stash/scm", "git/scm")
DEEPEST_INCLUDE = 5


def normalise_remote(url: str) -> str:
    """`host/owner/name` as it is written, without credentials. A local path gives nothing."""
    host, path = _host_and_path(url)
    return f"{host}/{path.strip('/').removesuffix('.git')}".lower() if host and path else ""


def _host_and_path(url: str) -> tuple[str, str]:
    """Without patterns, which a hook would have to compile."""
    scheme, is_url, rest = url.partition("://")
    if is_url and ":" not in scheme:
        for after_login in _after_each_at(rest):
            address, _, path = after_login.partition("/")
            host, has_port, port = address.partition(":")
            if host and path and (port.isdigit() or not has_port) and scheme != "file":
                return host, path.replace("#", "?").partition("?")[0]
        return "", ""
    first, slash, path = url.partition("/")
    for after_login in _after_each_at(first):
        host, is_as_for_scp, owner = after_login.partition(":")
        if is_as_for_scp and len(host) > 1 and "\\" not in host:  # else it is a drive
            return host, owner + slash + path
    labels = first.replace("-", "a").replace("_", "a").split(".")
    is_host = all(map(str.isalnum, labels)) and ("." in first or "." in _ssh_host(first))
    return first if is_host else "", path


def _after_each_at(text: str) -> list[str]:
    """The shortest first, and the whole text last: a password may hold an `@`, and a path too."""
    parts = text.split("@")
    return ["@".join(parts[start:]) for start in reversed(range(len(parts)))]


def names_of(url: str, rewrites: Mapping[str, str]) -> tuple[str, ...]:
    """Each name that stands for this remote alone, the usual one first.

    `rewrites` are git's `insteadOf` rules, from a prefix to what replaces it.
    """
    prefix = max(filter(url.startswith, rewrites), key=len, default="")
    target = rewrites.get(prefix, "") + url.removeprefix(prefix)
    written, reached = normalise_remote(url), normalise_remote(target)
    if not target.lower().startswith(("http:", "https:", "git:")):
        host, slash, path = reached.partition("/")
        reached = reached and _ssh_host(host) + slash + path
    # A short alias may mean another server in the next repository.
    found = [reached, written] if "." in written.partition("/")[0] else [reached or written]
    # Teammates know a mirrored repository by its public name.
    usual = sorted(map(usual_name, found), key=lambda name: not _is_public(name))
    return tuple(dict.fromkeys(filter(None, (*usual, *found))))


def usual_name(name: str) -> str:
    """One name for the several addresses that a host gives to a repository, or to its owner."""
    host, *parts = name.split("/")
    if host in ("ssh.dev.azure.com", "vs-ssh.visualstudio.com") and parts[:1] == ["v3"]:
        return _on_azure(parts[1:])
    if host.endswith(".visualstudio.com") and not host.startswith("vs-ssh."):
        has_collection = parts[:1] == ["defaultcollection"]
        return _on_azure([host.partition(".")[0], *parts[has_collection:]])
    if host == _AZURE:
        return _on_azure(parts)
    host = _OTHER_DOORS.get(host, host)
    # Elsewhere `scm` is a group like any other.
    if "/".join(parts[:-2]) in _BITBUCKET_PREFIXES and not (_is_public(host) or "gitlab" in host):
        parts = parts[-2:]
    return "/".join((host, *parts))


def _on_azure(parts: list[str]) -> str:
    named = [part.replace(" ", "%20") for part in parts if part != "_git"]
    if parts[1:2] == ["_git"]:  # a repository that is called as its project is
        named += named[1:]
    return "/".join((_AZURE, *named[:2], *(["_git", named[-1]] if named[2:] else [])))


def _is_public(name: str) -> bool:
    return name.partition("/")[0] in _PUBLIC_HOSTS


def _ssh_host(alias: str) -> str:
    """The server that ssh would reach. A bare address says less than a host's full name does."""
    files = (os.path.expanduser("~/.ssh/config"), "/etc/ssh/ssh_config")
    names = (
        name for file in files for name in _host_names(alias.lower(), file, os.path.dirname(file))
    )
    host = next(names, alias).replace("%h", alias).lower()
    is_tunnel = host in ("localhost", "::1") or host.startswith("127.")
    is_address = ":" in host or host.replace(".", "").isdigit()
    return alias if is_tunnel or (is_address and "." in alias) else host


def _host_names(alias: str, file: str, base: str, depth: int = 0) -> Iterator[str]:
    applies = True
    for line in text_of(file).splitlines():
        if line.lstrip()[:1] not in ("H", "h", "M", "m", "I", "i"):
            continue
        key, *values = line.partition(" #")[0].replace("=", " ", 1).replace('"', "").split()
        key = key.lower()
        if key == "host":
            applies = _is_among(alias, values)
        elif key == "match":  # its other conditions need a connection, or a command
            is_by_host = len(values) == 2 and values[0].lower() in ("host", "originalhost")
            applies = values == ["all"] or (is_by_host and _is_among(alias, values[1].split(",")))
        elif applies and key == "hostname":
            yield from values[:1]
        elif applies and key == "include" and depth < DEEPEST_INCLUDE:
            for pattern in values:
                for included in _files_like(os.path.join(base, os.path.expanduser(pattern))):
                    yield from _host_names(alias, included, base, depth + 1)


def _files_like(pattern: str) -> list[str]:
    """`glob` would cost each hook an import and a compiled pattern, mostly for an empty folder."""
    if "*" not in pattern and "?" not in pattern:
        return [pattern]
    parent, last = os.path.split(pattern)
    found: list[str] = []
    for folder in _files_like(parent):
        with suppress(OSError, ValueError):
            names = sorted(os.listdir(folder))
            found += (os.path.join(folder, name) for name in names if is_like(name, last))
    return found


def _is_among(alias: str, patterns: Iterable[str]) -> bool:
    found = [pattern for pattern in patterns if is_like(alias, pattern.lstrip("!").lower())]
    return bool(found) and not any(pattern.startswith("!") for pattern in found)


def is_like(name: str, pattern: str) -> bool:
    """As `fnmatchcase`, which is left the few patterns that must be compiled."""
    if "?" in pattern or "[" in pattern or pattern.count("*") > 1:
        return fnmatchcase(name, pattern)
    start, star, end = pattern.partition("*")
    return name.startswith(start) and name[len(start) :].endswith(end) if star else name == start


def text_of(path: Path | str) -> str:
    """One of git's or ssh's files, or nothing if it cannot be read."""
    with suppress(OSError, ValueError):
        return decode(read_small(path, 1 << 22)).strip()
    return ""
