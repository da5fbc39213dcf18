"""Chat text as HTML in which nothing acts: no tag, link or image of its own, and no attribute."""

import re
from collections.abc import Collection, Sequence
from functools import cache, lru_cache
from typing import Any

import pygments
from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.token import Token
from markupsafe import Markup, escape
from pygments.formatters import HtmlFormatter
from pygments.lexer import Lexer
from pygments.lexers import get_all_lexers, get_lexer_by_name

from pipeline.model.session import ERASED, PRIVATE, REDACTED

LONGEST_CODE = 20_000  # characters; more is shown plain
# Only common ones: a rarely used lexer can take forever on odd text.
LANGUAGES = """bash batch c clojure cmake console cpp csharp css dart diff docker elixir erlang fish
    fsharp go graphql groovy haskell html http ini java javascript json json5 jsx julia kotlin lua
    make markdown mysql nginx nix objective-c ocaml perl php postgresql powershell protobuf pycon
    pytb python r ruby rust scala scss sql swift terraform toml tsx typescript vue xml yaml zig"""
SYNONYMS = {"yml": "yaml", "jsonc": "json", "env": "bash"}  # that Pygments lacks


def highlighted(code: str, label: str) -> str:
    """HTML. `label` is what follows a fence's backticks."""
    language = _languages().get(label.lower().partition(" ")[0])
    if not language or len(code) > LONGEST_CODE:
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


LONGEST_MARKDOWN = 100_000  # characters; more is shown plain
PLAIN_PARAGRAPH = re.compile(r"([^\W\d_][^\\`*_~\[&\r\n\0]*)(?:\n\n+|\Z)")

# While a text is parsed, a non-character stands for each marker: Markdown would take its brackets
# for a link, and a lexer would cut it in three.
MARKERS = (
    (REDACTED, "\ufdd0", "A secret was removed here, and never stored"),
    (PRIVATE, "\ufdd1", "This was marked private, and never stored"),
    (ERASED, "\ufdd2", "This was erased"),
)

Tokens = Sequence[Token]


def text(plain: str) -> Markup:
    return _with_markers(escape(_with_stand_ins(plain)))


@lru_cache(maxsize=2000)
def markdown(answer: str) -> Markup:
    """Plain opening paragraphs, which is all that most narration has, skip the slow parser."""
    parts, start = [], 0
    while plain := PLAIN_PARAGRAPH.match(answer, start):
        parts.append(f"<p>{text(plain[1])}</p>\n")
        start = plain.end()
    if rest := answer[start:]:
        parts.append(_rendered(_ANSWERS, rest))
    return Markup("".join(parts))


def typed(prompt: str) -> Markup:
    """Only code is set apart. What a person pastes is rarely meant as Markdown."""
    return _rendered(_PROMPTS, prompt) if "`" in prompt else _verbatim(prompt)


def marked(html: Markup, words: Collection[str]) -> Markup:
    """With these words marked in its text, also where they are a part of a camel-case name."""
    if not words:
        return html
    whole = (
        f"{'(?<![A-Za-z])' if word[0].islower() else ''}{re.escape(escape(word))}(?![a-z])"
        for word in sorted(filter(None, words), key=len, reverse=True)
    )
    found = re.compile(f"<[^>]*>|(?P<word>{'|'.join(whole)})|&#?\\w+;")
    return Markup(found.sub(lambda at: f"<mark>{at[0]}</mark>" if at["word"] else at[0], html))


def _rendered(parser: MarkdownIt, source: str) -> Markup:
    if len(source) > LONGEST_MARKDOWN:
        return _verbatim(source)
    tokens = parser.parse(_with_stand_ins(source))
    if any(token.level >= parser.options["maxNesting"] - 1 for token in tokens):
        return _verbatim(source)  # the parser drops what lies deeper
    return _with_markers(parser.renderer.render(tokens, parser.options, {}))


def _verbatim(source: str) -> Markup:
    return Markup('<p class="verbatim">%s</p>') % text(source)


def _with_stand_ins(source: str) -> str:
    for marker, stand_in, _ in MARKERS:
        source = source.replace(stand_in, "\ufffd").replace(marker, stand_in)
    return source


def _with_markers(html: str) -> Markup:
    html = str(html)
    for marker, stand_in, meaning in MARKERS:
        html = html.replace(stand_in, f'<span class="removed" title="{meaning}">{marker}</span>')
    return Markup(html)


def _code(renderer: RendererHTML, tokens: Tokens, at: int, *_: Any) -> str:
    code, label = tokens[at].content, tokens[at].info.strip()
    body = highlighted(code, label)
    caption = f"<figcaption>{escape(label)}</figcaption>" if label else ""
    return f'<figure class="code">{caption}<pre><code>{body}</code></pre></figure>'


def _link_open(renderer: RendererHTML, tokens: Tokens, at: int, *_: Any) -> str:
    return '<span class="link">'


def _link_close(renderer: RendererHTML, tokens: Tokens, at: int, *_: Any) -> str:
    opening = next(tokens[n] for n in range(at, -1, -1) if tokens[n].type == "link_open")
    return f"</span>{_address(opening)}"


def _image(renderer: RendererHTML, tokens: Tokens, at: int, *_: Any) -> str:
    return f'<span class="link">image: {escape(tokens[at].content)}</span>{_address(tokens[at])}'


def _address(token: Token) -> str:
    words = " ".join(str(value) for value in token.attrs.values() if value)
    return f' <span class="address">({escape(words)})</span>'


def _cell(renderer: RendererHTML, tokens: Tokens, at: int, *_: Any) -> str:
    """The parser aligns with a `style` attribute, which our policy forbids."""
    side = str(tokens[at].attrs.get("style", "left")).rpartition(":")[2]
    return f'<{tokens[at].tag} class="{side}">'


class _Parser(MarkdownIt):
    def normalizeLink(self, url: str) -> str:
        return url  # it is only ever shown


# A reference's definition would vanish from the page, and an autolink is its own address.
_ANSWERS = _Parser("js-default", {"breaks": True}).disable(["reference", "autolink"])
_PROMPTS = _Parser("zero").enable(["fence", "backticks"])
_PROMPTS.add_render_rule("fence", _code)
for _name, _rule in {
    "fence": _code,
    "code_block": _code,
    "link_open": _link_open,
    "link_close": _link_close,
    "image": _image,
    "th_open": _cell,
    "td_open": _cell,
}.items():
    _ANSWERS.add_render_rule(_name, _rule)
