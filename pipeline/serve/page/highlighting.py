"""Code in colour, for the common languages: a rarely used lexer can take forever on odd text."""

from functools import cache

import pygments
from markupsafe import escape
from pygments.formatters import HtmlFormatter
from pygments.lexer import Lexer
from pygments.lexers import get_all_lexers, get_lexer_by_name

LONGEST = 20_000  # characters; more is shown plain
LANGUAGES = """bash batch c clojure cmake console cpp csharp css dart diff docker elixir erlang fish
    fsharp go graphql groovy haskell html http ini java javascript json json5 jsx julia kotlin lua
    make markdown mysql nginx nix objective-c ocaml perl php postgresql powershell protobuf pycon
    pytb python r ruby rust scala scss sql swift terraform toml tsx typescript vue xml yaml zig"""
SYNONYMS = {"yml": "yaml", "jsonc": "json", "env": "bash"}  # that Pygments lacks


def highlighted(code: str, label: str) -> str:
    """HTML. `label` is what follows a fence's backticks."""
    language = _languages().get(label.lower().partition(" ")[0])
    if not language or len(code) > LONGEST:
        return str(escape(code))
    return pygments.highlight(code, _lexer(language), _formatter())


@cache
def _languages() -> dict[str, str]:
    """By each of their names."""
    common = set(LANGUAGES.split())
    spellings = (names for _, names, _, _ in get_all_lexers(plugins=False) if common & {*names})
    return SYNONYMS | {name: names[0] for names in spellings for name in names}


@cache
def _lexer(language: str) -> Lexer:
    return get_lexer_by_name(language, stripnl=False, startinline=True)  # PHP without `<?php`


@cache
def _formatter() -> "HtmlFormatter[str]":
    return HtmlFormatter(nowrap=True)
