"""A chat, as every part of palace-keeper sees it.

Records that a hook loads are named tuples: importing `dataclasses` takes as long as starting
Python, and hooks cannot spare that.
"""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import Literal, NamedTuple
from zlib import crc32

from pipeline.model.activity import Action

REDACTED = "[REDACTED]"  # stands where the scrubber removed a secret
PRIVATE = "[PRIVATE]"  # stands for a <private> span
ERASED = "[ERASED]"  # stands where `erase` removed a text

_SHORTEST_UNIQUE_ID = 16  # a shorter one is a counter, which other chats have too

NoteKind = Literal[
    "plan",  # a plan that the person approved
    "choice",  # a question from the assistant, a line break, and the answer that was chosen
    "summary",  # the host's summary, as written at a compaction
    "commit",  # the subject of a commit
    "pull-request",  # its address or title
    "typed",  # the person's own words, where the prompt also holds pasted text
    "observation",  # a memory that another tool wrote down
]

Mark = Literal[
    "interrupted",  # the person stopped the assistant, or it failed
    "compacted",  # its summary was written after all of its prose
    "learned",  # the assistant called our tool to save a learning
    "sensitive",  # may be searched for, but is never injected
    "cut",  # the source kept only the start of the prompt
    "scripted",  # a program gave the prompt, as under `claude -p`
    "erased",  # `erase` took text out, so no transcript may change it again
]


class Note(NamedTuple):
    kind: NoteKind
    text: str


class Exchange(NamedTuple):
    """What the person said, and what the assistant said back."""

    prompt: str  # empty where the assistant began by itself, as after an approved plan
    narration: tuple[str, ...] = ()  # prose before the last tool call
    closing: str = ""  # prose after it
    time: str = ""
    id: str = ""  # the host's, and only one that survives a resume and a fork
    branch: str = ""
    files: tuple[str, ...] = ()  # edited; relative to the repository once archived
    notes: tuple[Note, ...] = ()
    marks: tuple[Mark, ...] = ()
    activity: tuple[Action, ...] = ()

    @property
    def answer(self) -> str:
        """All of the assistant's prose."""
        return "\n\n".join(filter(None, (*self.narration, self.closing)))

    @property
    def own_words(self) -> str:
        """The prompt without what was pasted into it, where the host marks that."""
        typed = [text for kind, text in self.notes if kind == "typed"]
        return "\n".join(typed) if typed else self.prompt

    def texts(self) -> list[str]:
        """Every text that came from the chat, in the order in which `with_texts` visits them."""
        found = [self.prompt, *self.narration, self.closing, self.branch, *self.files]
        for _, text in self.notes:
            found.append(text)
        for action in self.activity:
            found += filter(None, (action.text, action.errors, action.folder, action.hash))
        return found

    def with_texts(self, change: Callable[[str], str]) -> "Exchange":
        """A copy with `change` applied to every text that came from the chat."""
        return self._replace(
            prompt=change(self.prompt),
            narration=tuple(map(change, self.narration)),
            closing=change(self.closing),
            branch=change(self.branch),
            files=tuple(map(change, self.files)),
            notes=tuple(Note(kind, change(text)) for kind, text in self.notes),
            activity=tuple(action.with_texts(change) for action in self.activity),
        )


class ExchangeRef(NamedTuple):
    """An exchange in its session, with every name that it goes by. No name holds its text.

    The ledger and the hooks' state store these names, so their spelling never changes.
    """

    key: str  # its session's
    position: int
    exchange: Exchange = Exchange("")
    alias_keys: tuple[str, ...] = ()

    @property
    def host(self) -> str:
        return self.key.partition("/")[0]

    @property
    def address(self) -> str:
        return f"{self.key}#{self.position}"

    @property
    def identity(self) -> str:
        """The index's name for it, which its copy in a fork has too."""
        exchange = self.exchange
        if not exchange.id:
            return self.address
        # Some hosts number their exchanges, so an id alone would make strangers of one.
        return f"{exchange.id}#{crc32(f'{exchange.time}{exchange.prompt[:200]}'.encode()):08x}"

    @property
    def erasure_names(self) -> set[str]:
        """Those under which it is erased, in this session and in any fork of it."""
        exchange = self.exchange
        # Some hosts' ids repeat across sessions; an id at the same moment is a fork's copy.
        if exchange.id and exchange.time:
            return {f"{self.host}:{exchange.id}@{exchange.time}"}
        place = f"@{exchange.time}" if exchange.time else f"#{self.position}"
        return {f"{key}{place}" for key in (self.key, *self.alias_keys)}

    @property
    def filing_names(self) -> set[str]:
        """Those under which its learnings are filed: one for its session, and one for any fork."""
        exchange = self.exchange
        own = f"{self.key}@{exchange.time or self.position}"
        if len(exchange.id) >= _SHORTEST_UNIQUE_ID:
            return {own, f"{self.host}#{exchange.id}"}
        if not exchange.time:
            return {own}
        return {own, f"{self.host}#{exchange.id}@{exchange.time}+{len(exchange.prompt)}"}


class Session(NamedTuple):
    """One chat. A host's reader fills in what its file says, and `convert` adds the rest."""

    host: str
    id: str
    exchanges: tuple[Exchange, ...]
    title: str = ""  # the host's or the person's; see `heading`
    started: str = ""
    updated: str = ""
    folder: str = ""  # where the chat ran; it may be gone, or on another machine
    remote: str = ""  # the repository's, where the transcript names it
    aliases: tuple[str, ...] = ()  # the same chat's ids in the host's other stores
    project: str = ""
    wing: str = ""  # the project's own; a setting may override it, see `Scope.wing`
    redactions: Mapping[str, int] = {}  # kind of secret -> how many were removed
    visits: tuple[tuple[str, str], ...] = ()  # each turn's time, with where it ran; never stored

    @property
    def key(self) -> str:
        return session_key(self.host, self.id)

    @property
    def keys(self) -> tuple[str, ...]:
        """Its own, then those of its aliases."""
        return tuple(session_key(self.host, each) for each in (self.id, *self.aliases))

    @property
    def heading(self) -> str:
        """The title, or else a plan's heading, or else the start of the first prompt."""
        plans = (text for each in self.exchanges for kind, text in each.notes if kind == "plan")
        prompts = (exchange.prompt for exchange in self.exchanges if exchange.prompt.strip())
        named = self.title or next(filter(None, map(_heading_of, plans)), "") or next(prompts, "")
        words = " ".join(named[:400].split())
        return words if len(words) <= 80 else words[:79] + "…"

    def refs(self) -> list[ExchangeRef]:
        key, *others = self.keys
        return [ExchangeRef(key, n, each, (*others,)) for n, each in enumerate(self.exchanges)]

    def with_texts(self, change: Callable[[str], str]) -> "Session":
        """A copy with `change` applied to every text that came from the chat."""
        return self._replace(
            title=change(self.title),
            folder=change(self.folder),
            remote=change(self.remote),
            exchanges=tuple(exchange.with_texts(change) for exchange in self.exchanges),
        )

    def without_activity(self) -> "Session":
        exchanges = (exchange._replace(activity=()) for exchange in self.exchanges)
        return self._replace(exchanges=tuple(exchanges))

    def texts(self) -> list[str]:
        """Those texts, in the order in which `with_texts` visits them."""
        found = [self.title, self.folder, self.remote]
        for exchange in self.exchanges:
            found += exchange.texts()
        return found

    def unchanged_in(self, later: "Session") -> int:
        """How many of the first exchanges a later version has as they are here, under one head."""
        head = self._replace(exchanges=(), updated=later.updated, redactions=later.redactions)
        if head != later._replace(exchanges=()) or len(later.exchanges) < len(self.exchanges):
            return 0
        pairs = enumerate(zip(self.exchanges, later.exchanges, strict=False))
        # One without a time is dated by its session.
        return next((n for n, (a, b) in pairs if a != b or not a.time), len(self.exchanges))

    def given_texts(self, texts: Iterable[str]) -> "Session":
        """A copy with these in the places of `texts()`."""
        if (texts := list(texts)) == self.texts():
            return self
        remaining = iter(texts)
        return self.with_texts(lambda _: next(remaining))


def _heading_of(plan: str) -> str:
    """Its first, unless that is a word such as "Context", which only names a part of it."""
    before_code = plan[:2000].partition("```")[0]
    heading = re.search(r"(?im)^#+ +(?:(?:implementation )?plan\b[^\w\n]*)?(.*)", before_code)
    words = heading[1].replace("`", "").strip() if heading else ""
    return words if " " in words or not words.isascii() else ""


def session_key(host: str, session_id: str) -> str:
    """`host/name`, where the name is the id if every file system can take that as a file name."""
    name = "".join(c if c in "abcdefghijklmnopqrstuvwxyz0123456789-_" else "_" for c in session_id)
    if name != session_id or not 5 <= len(name) <= 80:
        from hashlib import sha256

        digest = sha256(session_id.encode(errors="surrogatepass")).hexdigest()
        name = f"{name[:60]}-{digest[:12]}"
    return f"{host}/{name}"
