"""Two archived copies of one chat, each without what was erased from the other.

The ledger names an exchange that lost a text just as it names one that went altogether. So a named
exchange goes unless it is sealed, and a sealed one takes the place of its unsealed twin.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher

from pipeline.archive.merge import could_be_one, is_copy_of, split_at_gaps
from pipeline.model.session import ERASED, PRIVATE, REDACTED, Exchange, ExchangeRef, Note, Session
from pipeline.privacy import erasures, pauses, sealed
from pipeline.privacy.erasures import Erasures
from pipeline.privacy.targets import without_retellings

_TOKEN = re.compile(
    "|".join((*map(re.escape, (ERASED, PRIVATE, REDACTED)), "[A-Za-z0-9]+", ".")), re.DOTALL
)


def all_erased() -> Erasures:
    return erasures.read()._replace(spans=tuple(pauses.erased_spans()))


def without_erased(session: Session, erased: Erasures) -> Session:
    """What these marks leave of it, which may be no exchange."""
    whole = erasures.read(erasures.WHOLE_PAGE).exchanges
    if erased.sessions.intersection(session.keys):
        return session._replace(exchanges=())
    # Prompts of one moment may share a name, which then stands for the sealed one alone.
    sealed_at = {each.time for each in session.exchanges if is_sealed(each)}

    def is_gone(ref: ExchangeRef) -> bool:
        # Without a time its name is its place in the transcript, which is not its place here.
        names = ref.erasure_names if ref.exchange.time else set()
        lacks_seal = ref.exchange.time not in sealed_at and not names.isdisjoint(erased.exchanges)
        is_in_span = any(span.holds(session, ref.position) for span in erased.spans)
        return lacks_seal or is_in_span or not names.isdisjoint(whole)

    left = tuple(ref.exchange for ref in session.refs() if not is_gone(ref))
    if len(left) == len(session.exchanges):
        return session
    return without_retellings(session._replace(exchanges=left))


def reconciled(ours: Session, theirs: Session) -> tuple[Session, Session]:
    """Both, each without the texts and the secrets that the other has lost."""
    own, other = dict[int, Exchange](), dict[int, Exchange]()
    for here, there in _twins(ours.exchanges, theirs.exchanges):
        one, twin = ours.exchanges[here], theirs.exchanges[there]
        if is_sealed(one) or is_sealed(twin):
            own[here] = other[there] = _with_both_erasures(one, twin)
        elif one != twin:
            own[here], other[there] = _as_redacted(one, twin), _as_redacted(twin, one)
    both = [replaced(ours, own), replaced(theirs, other)]
    if not any(map(is_sealed, (*ours.exchanges, *theirs.exchanges))):
        return both[0], both[1]
    # A copy that knew of every erasure has nothing erased in its title.
    knowing = [old for old, new in zip((ours, theirs), both, strict=True) if old == new]
    title = max((each.title for each in knowing), default="")
    if ours.title == theirs.title or ERASED in ours.title + theirs.title:
        title = common(ours.title, theirs.title) or title
    head = {"title": title}
    for field in ("folder", "remote"):
        first, second = getattr(ours, field), getattr(theirs, field)
        if ERASED in first + second:
            head[field] = common(first, second)
    first, second = (each._replace(**head) for each in both)  # type: ignore[arg-type]
    for longer in (ours, theirs):  # a reply may have gone on after a text was erased from it
        grown = sealed.completed(first, sealed.grown(first, _unsealed(longer), reread=False))
        twins = _twins(grown.exchanges, second.exchanges)
        news = {b: grown.exchanges[a] for a, b in twins if is_sealed(grown.exchanges[a])}
        first, second = grown, replaced(second, news)
    return first, second


def is_sealed(exchange: Exchange) -> bool:
    return "erased" in exchange.marks


def replaced(session: Session, exchanges: Mapping[int, Exchange]) -> Session:
    kept = (exchanges.get(position, each) for position, each in enumerate(session.exchanges))
    return session._replace(exchanges=tuple(kept))


def common(one: str, other: str) -> str:
    """What two versions of a text both still have. Each piece between two gaps is in both."""
    short, long = sorted((one, other), key=lambda text: (len(text), text))
    if copy := next((a for a, b in ((short, long), (long, short)) if is_copy_of(a, b)), ""):
        return copy
    first, second = _TOKEN.findall(short), _TOKEN.findall(long)
    pieces = []
    for verdict, start, end, since, until in SequenceMatcher(None, first, second).get_opcodes():
        left, right = "".join(first[start:end]), "".join(second[since:until])
        if verdict == "equal" or (left and is_copy_of(left, right)):
            pieces.append(left)
        elif is_copy_of(right, left):
            pieces.append(right)
        elif start < len(first) or ERASED in right:  # else the longer one has only gone on
            pieces.append(ERASED)
    return "".join(pieces) if short else ""


def _twins(ours: Sequence[Exchange], theirs: Sequence[Exchange]) -> Iterator[tuple[int, int]]:
    """The positions of each exchange that both have, the surest first."""
    at: dict[str, list[int]] = {}
    for position, exchange in enumerate(theirs):
        at.setdefault(exchange.time, []).append(position)
    pairs = sorted(
        (-likeness, here, there)
        for here, one in enumerate(ours)
        for there in at.get(one.time, ())
        if (likeness := _likeness(one, theirs[there], in_one_place=bool(one.time) or here == there))
    )
    own, other = set[int](), set[int]()
    for _, here, there in pairs:
        if here not in own and there not in other:
            own.add(here)
            other.add(there)
            yield here, there


def _likeness(one: Exchange, other: Exchange, *, in_one_place: bool) -> int:
    """Of two that have one time, or none. 0 if they are not the same exchange."""
    if not could_be_one(one, other):
        return 0
    asks_the_same = _fit(one.prompt, other.prompt)
    if asks_the_same and _fit(one.answer, other.answer):
        return 4 if one == other else 3
    if asks_the_same and in_one_place:
        return 2
    return bool(one.id and other.id) or (in_one_place and is_sealed(one) and is_sealed(other))


def _fit(one: str, other: str) -> bool:
    return is_copy_of(one, other) or is_copy_of(other, one)


def _unsealed(session: Session) -> Session:
    return session._replace(exchanges=tuple(e for e in session.exchanges if not is_sealed(e)))


def _texts(exchange: Exchange) -> list[str]:
    return Session("", "", (exchange,)).texts()


def _as_redacted(exchange: Exchange, twin: Exchange) -> Exchange:
    """A merge alone would keep a note both with and without its secret."""
    own, others = _texts(exchange), _texts(twin)
    if len(own) != len(others):
        return exchange
    texts = (
        other if _gaps(other) > _gaps(text) and is_copy_of(other, text) else text
        for text, other in zip(own, others, strict=True)
    )
    return Session("", "", (exchange,)).given_texts(texts).exchanges[0]


def _gaps(text: str) -> int:
    return len(split_at_gaps(text)) - 1


def _with_both_erasures(one: Exchange, other: Exchange) -> Exchange:
    if not (is_sealed(one) and is_sealed(other)):
        return one if is_sealed(one) else other
    short, long = sorted((one, other), key=_rank)
    if _has_gone_on(short, long):
        return long
    if len(short.narration) > len(long.narration):
        short, long = long, short
    # What was the closing in one copy may have become narration in the other.
    *narration, closing = map(
        common, (*short.narration, short.closing), (*long.narration, long.closing)
    )
    actions = zip(short.activity, long.activity, strict=False)
    return short._replace(
        prompt=common(short.prompt, long.prompt),
        narration=tuple(narration),
        closing=closing,
        branch=common(short.branch, long.branch),
        files=tuple(map(common, short.files, long.files)),
        notes=tuple(_common_notes(short.notes, long.notes)),
        activity=tuple(
            a._replace(
                text=common(a.text, b.text),
                errors=common(a.errors, b.errors),
                folder=common(a.folder, b.folder),
                hash=common(a.hash, b.hash),
            )
            for a, b in actions
        ),
    )


def _rank(exchange: Exchange) -> tuple[int, int, int, Exchange]:
    return len(exchange.answer), sealed.erased_places(exchange), len(_texts(exchange)), exchange


def _has_gone_on(short: Exchange, long: Exchange) -> bool:
    """Whether the longer has every gap of the shorter, and so knows the same erasures."""
    besides = _texts(short._replace(narration=(), closing=""))
    has_gaps = {text for text in besides if _gaps(text)} <= set(_texts(long))
    return has_gaps and long.answer.startswith(short.answer)


def _common_notes(some: Sequence[Note], others: Sequence[Note]) -> Iterator[Note]:
    rest = list(others)
    for note in some:
        if twin := next((each for each in rest if each.kind == note.kind), None):
            rest.remove(twin)
            yield Note(note.kind, common(note.text, twin.text))
