"""A session's shell commands, taken apart into steps. It is a reading, and nothing is run."""

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import takewhile
from typing import NamedTuple

from pipeline.model.activity import Action
from pipeline.model.session import Session

LOOKED_AT = 2000  # actions

_HERE_DOCUMENT = re.compile(r"""(?s)<<-? ?['"]?(\w+)['"]?([^\n]*)\n.*?(?:\n\s*\1\b|\Z)""")
_TOKEN = re.compile(
    r"""(?sx) \#[^\n]* | (?: [\d&]?>>?|< ) [ ]? (?: "[^"]*" | &?[^\s;|&()]+ )   # dropped
    | ( &&|\|\||[;|\n()] | (?: "(?:[^"\\]|\\.)*"? | '[^']*'? | \$\([^()]*\) | [^\s;|&()"'] )+ )"""
)
_BETWEEN = ("&&", "||", ";", "|", "\n", "(", ")")
_CD = ("cd", "pushd", "Set-Location")
_SETS_UP = re.compile(r"(?:source|\.|export|(?:conda|mamba) activate|[nf][vn]m use) ")
# What stands before a program to start it.
_LAUNCHER = re.compile(
    r"(?:\w+=\S*|time|sudo|env|do|then|timeout \S+|(?:npx|bunx|uvx)(?: -y| --yes)?"
    r"|(?:uv|poetry|pipenv|pdm|hatch) run|(?:bundle|pnpm|npm) exec|\S*python[\d.]* -m) (?=[^-])"
)
_HAS_SUBCOMMANDS = """
    git gh glab go cargo npm pnpm yarn bun deno make just task mise dotnet mvn mvnw gradle gradlew
    docker podman kubectl helm terraform pip pip3 uv poetry composer rake mix swift flutter dart
    golangci-lint ruff biome pre-commit brew
"""
_NESTED = ("gh", "glab", "run", "compose", "mod")  # where the name has a third word
_THROWAWAY = re.compile(r"""(?i)["']?(?:\$|\w+=|\S*\bte?mp\b)""")
_SUBCOMMAND = re.compile(r"[a-z][\w:-]*")
_WITH_SUBCOMMANDS = frozenset(_HAS_SUBCOMMANDS.split())


class Step(NamedTuple):
    """One program that a command runs."""

    words: tuple[str, ...]  # as typed, without redirections
    start: int  # where its own words begin, after variables and such as `uv run`
    name: tuple[str, ...]  # its program and subcommands, as `gh pr diff`
    folder: str  # from the repository's root; absolute where it is outside
    setup: tuple[str, ...]  # earlier steps that changed its environment

    @property
    def text(self) -> str:
        return " ".join(self.words)

    @property
    def is_throwaway(self) -> bool:
        """Whether its program is one that was made for the moment, as in a temporary folder."""
        return _THROWAWAY.match(self.words[self.start]) is not None

    @property
    def is_inside(self) -> bool:
        return not self.folder.startswith(("/", "~", "..", "$")) and "worktrees/" not in self.folder


class Run:
    """An action in its session. A command is taken apart only when it is asked for its steps."""

    def __init__(self, position: int, action: Action, root: str) -> None:
        self.position, self.action, self._root = position, action, root

    @cached_property
    def steps(self) -> list[Step]:
        folder, setup, steps = _moved("", self.action.folder or ".", self._root), list[str](), []
        for words in _split(self.action.text):
            if words[0] in _CD:
                folder = _moved(folder, words[-1] if words[1:] else "~", self._root)
            elif _SETS_UP.match(text := " ".join(words)):
                setup.append(text)
            else:
                steps.append(Step(words, *_named(words[:12]), folder, tuple(setup)))
        return steps

    @property
    def is_edit(self) -> bool:
        """Of a file of the project."""
        return self.action.kind == "edit" and not re.match(r"[/~\\]|\.\.|\w:", self.action.text)


def runs_of(session: Session) -> list[Run]:
    """The latest, since each reply of a long chat pays for them. None of a sensitive exchange."""
    placed = [
        (position, action)
        for position, exchange in enumerate(session.exchanges)
        if "sensitive" not in exchange.marks
        for action in exchange.activity
    ]
    first = next((action.folder for _, action in placed if action.kind == "command"), "")
    root = _portable(session.folder).removesuffix(f"/{first}")
    return [Run(position, action, root) for position, action in placed[-LOOKED_AT:]]


@lru_cache(maxsize=1024)
def _named(words: tuple[str, ...]) -> tuple[int, tuple[str, ...]]:
    plain, end = " ".join(word.replace(" ", "_") for word in words), 0
    while found := _LAUNCHER.match(plain, end):
        end = found.end()
    start = plain.count(" ", 0, end)
    name = [_portable(words[start].strip("\"'")).rpartition("/")[2].removesuffix(".exe")]
    if name[0] in _WITH_SUBCOMMANDS:
        first, *rest = [*takewhile(_SUBCOMMAND.fullmatch, words[start + 1 : start + 3]), ""]
        name += [first, *rest[: name[0] in _NESTED or first in _NESTED]]
    return start, (name[0], *filter(None, name[1:]))


def _split(command: str) -> Iterator[tuple[str, ...]]:
    if "<<" in command:
        command = _HERE_DOCUMENT.sub(r"\2", command)
    words: list[str] = []
    for token in (*filter(None, _TOKEN.findall(command.replace("\\\n", " "))), ";"):
        if token not in _BETWEEN:
            words.append(token)
        elif words:
            yield tuple(words)
            words = []


def _moved(folder: str, target: str, root: str) -> str:
    """The folder after a `cd`. A path to the root may be spelled as another shell has it."""
    target = _portable(target.strip("\"'"))
    if not target.startswith(("/", "~", "$")):
        target = posixpath.normpath(posixpath.join(folder, target))
        return "" if target == "." else target
    for start in filter(None, (root, root[root.rfind("/") :])):
        _, found, inside = f"{target}/".partition(f"{start}/")
        if found:
            return inside.strip("/")
    return target


def _portable(path: str) -> str:
    return (path[2:] if path[1:2] == ":" else path).replace("\\", "/")
