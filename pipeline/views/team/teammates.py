"""What teammates settled, as lines for the brief. All of it is scrubbed here."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from pipeline.base import dates
from pipeline.model.session import Exchange, Note, NoteKind, Session
from pipeline.privacy.admit import admit_text
from pipeline.privacy.scope import Scope
from pipeline.views import prepared
from pipeline.views.index import prose
from pipeline.views.index.statements import WORK
from pipeline.views.team.membership import Team, team_of, wing_of

if TYPE_CHECKING:
    from pipeline.views.team.reading import Memory

MOST_LINES, LINE_LENGTH, NAME_LENGTH = 5, 280, 60
NOTES: dict[str, NoteKind] = {"Approved plan": "plan", "Decided": "choice", "Commit": "commit"}


def lines(scope: Scope) -> list[str]:
    """What was prepared. A hook calls this."""
    wing = wing_of(scope)
    return prepared.read(_name(team_of(scope.settings), wing)).lines if wing else []


def prepare(team: Team, scopes: Iterable[Scope]) -> None:
    from pipeline.views.team import reading

    wings = set(filter(None, map(wing_of, scopes)))
    latest = reading.latest(team, wings)
    for wing in wings:
        _keep(team, wing, list(dict.fromkeys(_settled(latest.get(wing, []))))[:MOST_LINES])


def scrub_prepared(team: Team, scopes: Iterable[Scope]) -> None:
    """A new rule must reach the lines also while the server is down."""
    for scope in scopes:
        _keep(team, wing_of(scope), list(map(admit_text, lines(scope))))


def _settled(memories: Sequence["Memory"]) -> Iterator[str]:
    """A line for each chat that came to something."""
    chats: dict[tuple[str, str], list[Memory]] = {}
    for memory in memories:
        chats.setdefault((memory.author, memory.drawer.session), []).append(memory)
    for (author, _), parts in list(chats.items())[: 4 * MOST_LINES]:
        text = "\n".join(admit_text(part.drawer.text) for part in reversed(parts))
        if told := _result_of(tuple(map(_exchange, re.split(r"(?m)^> ?", text)[1:]))):
            day = dates.day_of(parts[0].drawer.time)
            yield f"- {day} {label(author)}: {prose.shortened(prose.one_line(told), LINE_LENGTH)}"


def _result_of(exchanges: tuple[Exchange, ...]) -> str:
    """From the card that the chat has in its author's own brief, as far as a segment tells."""
    from pipeline.views.index.cards import gist, statements_of

    said = {each.kind: each.text for each in statements_of(Session("", "", exchanges))}
    answers = (gist.of_answer(each.closing) for each in reversed(exchanges))
    result = (
        said.get("choice")
        or said.get("plan")
        or said.get("outcome")
        or next(filter(gist.reports_a_change, answers), "")
    )
    topic = next((said[kind] for kind in WORK if kind in said), "")
    if not result or topic in result or len(topic) > LINE_LENGTH / 2:
        return result.removeprefix("Outcome: ")
    return f"{topic} {result}" if topic.endswith((".", "?", "!")) else f"{topic}. {result}"


def _exchange(text: str) -> Exchange:
    """A segment's text back as an exchange."""
    spoken, *labelled = re.split(rf"(?:^|\n)({'|'.join(NOTES)}): ", text)
    notes = (
        Note(NOTES[label], note.replace("\n\t", "\n"))
        for label, note in zip(labelled[::2], labelled[1::2], strict=True)
    )
    prompt, *answer = re.split(r"\n(?!\t)", spoken, maxsplit=1)
    return Exchange(prompt.replace("\n\t", "\n"), closing="".join(answer).strip(), notes=(*notes,))


def label(text: str, length: int = NAME_LENGTH) -> str:
    return " ".join(re.sub(r"[\x00-\x1f\[\]]", " ", admit_text(text)).split())[:length]


def _keep(team: Team, wing: str, found: list[str]) -> None:
    if found != prepared.read(_name(team, wing)).lines:
        prepared.write(_name(team, wing), prepared.Prepared("", found))


def _name(team: Team, wing: str) -> str:
    return f"team-{team.namespace}-{wing}"
