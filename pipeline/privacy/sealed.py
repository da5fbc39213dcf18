"""Finishing an exchange that lost a text to `erase` while its reply was still being written.

We keep no erased text, but the transcript has it wherever the archive has the marker. So it can be
known for a moment, and taken out of the rest of the reply. In doubt, the exchange stays as it is.
"""

import re
from collections.abc import Iterator, Mapping

from pipeline.model.session import ERASED, PRIVATE, REDACTED, Exchange, Session
from pipeline.model.turns import finished
from pipeline.privacy import pauses
from pipeline.privacy.markers import exchange_without_private
from pipeline.privacy.targets import SHORTEST_TEXT, Target

_GAP = f"({'|'.join(map(re.escape, (ERASED, PRIVATE, REDACTED)))})"


def grown(archived: Session, turns: Session, *, reread: bool) -> dict[int, Exchange]:
    """By position, each sealed exchange that has gone on, as read but without the erased texts."""
    sealed = [ref for ref in archived.refs() if "erased" in ref.exchange.marks]
    if not sealed:
        return {}
    read = finished(pauses.without_replies_in_pauses(turns))
    named = {name: ref.exchange for ref in read.refs() for name in ref.erasure_names}
    pairs = {
        ref.position: (ref.exchange, exchange_without_private(named[name]))
        for ref in sealed
        for name in ref.erasure_names & named.keys()
    }
    texts = {text for pair in pairs.values() for text in _erased_texts(*pair)}
    heads = ((archived.title, read.title), (archived.folder, read.folder))
    texts.update(text for old, new in heads for text in _fillings(old, new))
    targets = [_as_erased(text, archived) for text in sorted(texts, key=len, reverse=True)]
    found = {}
    for position, (old, new) in pairs.items():
        for target in targets:
            new = new.with_texts(target.without_text)
        if targets and new.answer != old.answer:
            # The erase did not see this activity, which may spell the text in another way.
            found[position] = new if old.activity or reread else new._replace(activity=())
        elif targets and reread and len(new.activity) > len(old.activity):
            found[position] = new
    return found


def completed(archived: Session, scrubbed: Mapping[int, Exchange]) -> Session:
    """The session with what `grown` found, once that is scrubbed."""
    exchanges = (
        _completed(each, scrubbed[position]) if position in scrubbed else each
        for position, each in enumerate(archived.exchanges)
    )
    return archived._replace(exchanges=tuple(exchanges))


def erased_places(exchange: Exchange) -> int:
    return sum(text.count(ERASED) for text in _texts_of(exchange))


def _completed(sealed: Exchange, scrubbed: Exchange) -> Exchange:
    """The grown exchange, if all that was archived comes out of it again, gaps and all."""
    is_same = all(old == new for old, new in _counterparts(sealed, scrubbed) if ERASED in old)
    if not (is_same and scrubbed.answer.startswith(sealed.answer)):
        return sealed
    notes = (note for note in scrubbed.notes if note.kind not in ("summary", "typed"))
    return sealed._replace(
        narration=scrubbed.narration,
        closing=scrubbed.closing,
        files=tuple(dict.fromkeys((*sealed.files, *scrubbed.files))),
        notes=tuple(dict.fromkeys((*sealed.notes, *notes))),
        activity=max(scrubbed.activity, sealed.activity, key=len),
    )


def _erased_texts(old: Exchange, new: Exchange) -> Iterator[str]:
    for pair in _counterparts(old, new):
        yield from _fillings(*pair)
    rest = "\n\n".join((*new.narration[len(old.narration) :], new.closing))
    yield from _fillings(old.closing, rest, may_go_on=True)


def _counterparts(old: Exchange, new: Exchange) -> Iterator[tuple[str, str]]:
    """The texts that were complete when they were archived, each with the one in its place now."""
    yield from ((old.prompt, new.prompt), (old.branch, new.branch))
    for part in ("narration", "files", "notes", "activity"):
        before, now = (_texts_of(Exchange("", **{part: getattr(e, part)})) for e in (old, new))
        yield from zip(before, [*now, *[""] * len(before)], strict=False)


def _texts_of(exchange: Exchange) -> list[str]:
    return list(filter(None, Session("", "", (exchange,)).texts()))


def _fillings(archived: str, read: str, *, may_go_on: bool = False) -> list[str]:
    """What stands in `read` where `archived` has the marker. Nothing, if the two do not agree."""
    first, *rest = re.split(_GAP, archived) if ERASED in archived else [archived]
    if not read.startswith(first):
        return []
    found, position = [], len(first)
    for number, (gap, piece) in enumerate(zip(rest[::2], rest[1::2], strict=True), start=1):
        is_last = number == len(rest) // 2
        if is_last and not may_go_on:
            end = len(read) - len(piece) if read.endswith(piece) else -1
        else:
            end = read.find(piece, position + 1)
        if end <= position:
            return []
        if gap == ERASED and (piece or (is_last and not may_go_on)):
            found.append(read[position:end])
        position = end + len(piece)
    return [text for text in found if len(text.strip()) >= SHORTEST_TEXT]


def _as_erased(text: str, archived: Session) -> Target:
    """If the archive still has it inside other words, only whole words were erased."""
    plain = re.sub(r"(?<=\w)[*`]+(?=\s)|(?<=\s)[*`]+(?=\w)", "", text)
    sealed = (each for each in archived.exchanges if "erased" in each.marks)
    anywhere = Target(text=plain)
    return Target(text=plain, whole_words=anywhere.may_touch(Session("", "", tuple(sealed))))
