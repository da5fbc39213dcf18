"""Merging a new reading of a chat into its archived copy, exchange by exchange.

A merge takes nothing archived away: a transcript may have shrunk, been rewound or lost its start.
When in doubt whether two exchanges are one, both are kept.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from heapq import merge as merge_sorted

from pipeline.base import times
from pipeline.model.activity import Action
from pipeline.model.session import ERASED, PRIVATE, REDACTED, Exchange, Session

SAME_MOMENT_SECONDS = 5  # between two stores' times for one prompt
SAME_WORDING = 0.85  # stores differ a little, such as in how they write a link to a file

_COMMAND = re.compile(r"\A\s*(?:[@/][\w:-]+(?:\s+|\Z)){1,2}")
_GAP = re.compile("|".join(map(re.escape, (REDACTED, PRIVATE, ERASED))))


def merge(archived: Session, read: Session) -> Session:
    kinds = {*archived.redactions, *read.redactions}
    ids = (*archived.aliases, read.id, *read.aliases)
    titles = (_as_redacted(read.title, [archived.title]), archived.title)
    is_sealed = any("erased" in exchange.marks for exchange in archived.exchanges)
    newer_title, older_title = titles if read.updated >= archived.updated else titles[::-1]
    # A file that gives no times is dated by its mtime, which says little.
    dated = [each for each in (archived, read) if any(e.time for e in each.exchanges)]
    dated = dated or [archived, read]
    return archived._replace(
        exchanges=_merge_exchanges(archived.exchanges, read.exchanges),
        title=archived.title if is_sealed else newer_title or older_title,
        started=min((each.started for each in dated if each.started), default=""),
        updated=max(each.updated for each in dated),
        folder=archived.folder or read.folder,
        remote=archived.remote or read.remote,
        aliases=tuple(dict.fromkeys(alias for alias in ids if alias != archived.id)),
        project=read.project,
        wing=read.wing,
        redactions={
            kind: max(archived.redactions.get(kind, 0), read.redactions.get(kind, 0))
            for kind in kinds
        },
    )


def _merge_exchanges(old: Sequence[Exchange], new: Sequence[Exchange]) -> tuple[Exchange, ...]:
    partners = _pair(old, new)
    taken_ids = {exchange.id for exchange in new}
    # An answer that was written anew under the same id leaves the old one beside it.
    merged = [each._replace(id="") if each.id in taken_ids else each for each in old]
    before: dict[int, list[Exchange]] = {}
    waiting: list[Exchange] = []
    for position, exchange in enumerate(new):
        if (partner := partners.get(position)) is None:
            waiting.append(exchange)
        else:
            merged[partner] = _combine(old[partner], exchange)
            before[partner], waiting = waiting, []
    result: list[Exchange] = []
    unpaired: list[Exchange] = []
    for position, exchange in enumerate(merged):
        if position in before:
            result += [*_by_time(unpaired, before[position]), exchange]
            unpaired = []
        else:
            unpaired.append(exchange)
    return (*result, *_by_time(unpaired, waiting))


def _by_time(old: list[Exchange], new: list[Exchange]) -> list[Exchange]:
    return list(merge_sorted(old, new, key=lambda exchange: exchange.time or "later"))


def _pair(old: Sequence[Exchange], new: Sequence[Exchange]) -> dict[int, int]:
    """For each new exchange that is archived already, the position that it has there."""
    partners: dict[int, int] = {}
    # An answer that was written anew left the old one without an id. It is no other exchange's.
    named = {(each.time, each.prompt): each.id for each in old if each.id and each.time}
    owners = [named.get((each.time, each.prompt)) if not each.id else None for each in old]

    def pair_by(
        key: Callable[[Exchange], Hashable], fits: Callable[[Exchange, Exchange], bool]
    ) -> None:
        free: dict[Hashable, list[int]] = defaultdict(list)
        for position in sorted(set(range(len(old))) - set(partners.values())):
            free[key(old[position])].append(position)
        for position, exchange in enumerate(new):
            candidates = [] if position in partners else free[key(exchange)]
            own = (n for n in candidates if not exchange.id or owners[n] in (None, exchange.id))
            found = next((each for each in own if fits(old[each], exchange)), None)
            if found is not None:
                candidates.remove(found)
                partners[position] = found

    pair_by(lambda each: each.id or object(), _say_the_same)
    pair_by(lambda each: (each.prompt, each.answer, each.notes), could_be_one)
    pair_by(lambda each: " ".join(each.prompt.replace(PRIVATE, "").split()), _are_one)
    pair_by(lambda each: _after_command(each.prompt), _are_one_but_for_a_command)
    pair_by(lambda each: each.prompt.strip().partition("\n")[0].strip(), _is_either_a_flat_copy)
    pair_by(lambda each: None, _are_one_but_for_gaps)
    return partners


def _say_the_same(old: Exchange, new: Exchange) -> bool:
    is_prompt_kept = _is_sealed(old, new) or _agree(old.prompt, new.prompt, SAME_WORDING)
    return is_prompt_kept and answers_agree(old, new)


def _is_sealed(old: Exchange, new: Exchange) -> bool:
    return "erased" in (*old.marks, *new.marks)


def could_be_one(old: Exchange, new: Exchange) -> bool:
    return not (old.id and new.id) or old.id == new.id


def _are_one(old: Exchange, new: Exchange) -> bool:
    if not could_be_one(old, new):
        return False
    if not old.prompt and not (old.answer and new.answer):
        return bool(set(old.notes) & set(new.notes))
    return answers_agree(old, new) or (bool(old.id) != bool(new.id) and at_one_moment(old, new))


def _after_command(prompt: str) -> str:
    return " ".join(_COMMAND.sub("", prompt.replace(PRIVATE, "")).split())


def _are_one_but_for_a_command(old: Exchange, new: Exchange) -> bool:
    """Of a host's two stores, the one without ids may have only "it" for "@agent /explain it"."""
    full, bare = (old, new) if old.id else (new, old)
    is_shorter = full.prompt.strip().endswith(bare.prompt.strip())
    return bool(full.id and not bare.id) and is_shorter and _are_one(old, new)


def _is_either_a_flat_copy(old: Exchange, new: Exchange) -> bool:
    return _is_flat_copy(old, new) or _is_flat_copy(new, old)


def _is_flat_copy(copy: Exchange, original: Exchange) -> bool:
    """Whether `copy` is from a `> prompt` file that made all but a first line an answer."""
    if copy.time or copy.id or "\n" in copy.prompt or "\n" not in original.prompt.strip():
        return False
    rest = original.prompt.strip().partition("\n")[2]
    has_rest = " ".join(copy.answer.split()).startswith(" ".join(rest.split()))
    return has_rest and _agree(copy.answer, f"{rest}\n{original.answer}", SAME_WORDING)


def _are_one_but_for_gaps(old: Exchange, new: Exchange) -> bool:
    """Whether one's prompt is the other's with a part of it, or its end, missing."""
    if PRIVATE in old.prompt and old.time and new.time and not at_one_moment(old, new):
        return False  # nothing may be left of it to tell it by
    for part, whole in ((old, new), (new, old)):
        if "cut" in part.marks or len(split_at_gaps(part.prompt)) > 1:
            pieces = split_at_gaps(part.prompt.rstrip(".…") if "cut" in part.marks else part.prompt)
            if _holds_in_order(whole.prompt, pieces, to_the_end="cut" not in part.marks):
                return _are_one(old, new)
    return False


def is_copy_of(archived: str, text: str) -> bool:
    """Whether the archived text is this one, but for what was taken out of it."""
    if archived == text:
        return True
    pieces = split_at_gaps(archived)
    return len(pieces) > 1 and _holds_in_order(text, pieces, to_the_end=True)


def split_at_gaps(text: str) -> list[str]:
    return _GAP.split(text) if "[" in text else [text]


def _holds_in_order(text: str, pieces: list[str], *, to_the_end: bool) -> bool:
    position = 0
    for piece in pieces:
        if (found := text.find(piece, position)) < 0:
            return False
        position = found + len(piece)
    return text.startswith(pieces[0]) and (not to_the_end or text.endswith(pieces[-1]))


def answers_agree(old: Exchange, new: Exchange) -> bool:
    is_other_store = bool(old.id) != bool(new.id)
    share = SAME_WORDING if is_other_store else 1
    return _is_sealed(old, new) or _agree(old.answer, new.answer, share)


def _agree(one: str, other: str, share: float) -> bool:
    """Whether the longer text has this share of the shorter one's words."""
    if one.startswith(other) or other.startswith(one):
        return True
    few, many = sorted((_words(one), _words(other)), key=len)
    return len(few & many) >= len(few) * share


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.replace(REDACTED, " ").replace(PRIVATE, " ")))


def at_one_moment(old: Exchange, new: Exchange) -> bool:
    if not (old.time and new.time):
        return False
    return abs(times.parse(old.time) - times.parse(new.time)).total_seconds() <= SAME_MOMENT_SECONDS


def _combine(old: Exchange, new: Exchange) -> Exchange:
    if old == new or _is_sealed(old, new):
        return old
    if _is_either_a_flat_copy(old, new):
        return new if _is_flat_copy(old, new) else old
    earlier = [text for text in old.texts() if REDACTED in text]
    new = new.with_texts(lambda text: _as_redacted(text, earlier))
    new = _as_private(new, old)
    fuller = max(old, new, key=lambda each: (*_fullness(each.answer), bool(each.id), each is new))
    worded = max(new, old, key=lambda each: ("cut" not in each.marks, *_fullness(each.prompt)))
    marks = {*old.marks, *new.marks} - {"interrupted", "compacted", "cut"}
    marks |= {*fuller.marks} & {"interrupted", "compacted"} | {*worded.marks} & {"cut"}
    return fuller._replace(
        prompt=worded.prompt,
        time=old.time or new.time,
        id=old.id or new.id,
        branch=old.branch or new.branch,
        files=_all_files(old.files, new.files),
        notes=tuple(dict.fromkeys((*old.notes, *new.notes))),
        marks=tuple(dict.fromkeys(mark for mark in (*old.marks, *new.marks) if mark in marks)),
        activity=max(new.activity, old.activity, key=_knowledge),
    )


def _knowledge(activity: Sequence[Action]) -> tuple[int, int, int]:
    """A record's rank among its copies. One of a host's stores may know no outcomes."""
    commands = [action for action in activity if action.kind == "command"]
    known = [action for action in activity if action.outcome != "unknown"]
    return len(commands) + sum(each.kind == "command" for each in known), len(known), len(activity)


def _all_files(old: tuple[str, ...], new: tuple[str, ...]) -> tuple[str, ...]:
    """A worktree that is gone may since have been placed in its repository, under a longer name."""
    endings = tuple(f"/{file}" for file in old if file not in new)
    return tuple(dict.fromkeys((*old, *(file for file in new if not file.endswith(endings)))))


def _fullness(text: str) -> tuple[int, int, int]:
    """A text's rank among its copies. One with a secret taken out is shorter, yet the better."""
    return text.count(REDACTED) + text.count(PRIVATE), len(text.split()), len(text)


def _as_private(new: Exchange, old: Exchange) -> Exchange:
    """The new copy, with all that the archived one hides still hidden.

    Its tags may be gone from the transcript, or an earlier release may have hidden more for them.
    """
    shown = new.texts()
    hiding = [t for t in old.texts() if PRIVATE in t and t not in shown]
    if not hiding:
        return new

    def hidden(text: str) -> str:
        fits = (t for t in hiding if t.count(PRIVATE) > text.count(PRIVATE) and is_copy_of(t, text))
        return next((each for each in fits if each != PRIVATE), text)

    def lacks(part: Callable[[Exchange], object]) -> bool:
        return str(part(new)).count(PRIVATE) < str(part(old)).count(PRIVATE)

    new = new._replace(prompt="").with_texts(hidden)._replace(prompt=new.prompt)
    if lacks(lambda each: each.prompt):
        new = new._replace(prompt=old.prompt)
    if lacks(lambda each: each.answer):
        new = new._replace(narration=old.narration, closing=old.closing)
    return new._replace(notes=old.notes) if lacks(lambda each: each.notes) else new


def _as_redacted(text: str, archived_texts: list[str]) -> str:
    """The archived form of a text, if it is the same but for a secret that is bare in this one.

    The line that gave the secret away may no longer be in the transcript.
    """
    for archived in archived_texts:
        if archived.count(REDACTED) > text.count(REDACTED):
            ours, theirs = archived.split(), text.split()
            if len(ours) == len(theirs) and all(map(_is_word_redacted, ours, theirs)):
                return archived
    return text


def _is_word_redacted(archived: str, word: str) -> bool:
    if REDACTED not in archived:
        return archived == word
    return _holds_in_order(word, archived.split(REDACTED), to_the_end=True)
