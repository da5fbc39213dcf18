"""A session as people and their scripts get it."""

import re
from collections.abc import Iterable

from pipeline.model.learning import KnownLearning
from pipeline.model.session import Exchange, Session
from pipeline.privacy.scope import known_scopes

_OPENINGS = ("plan", "observation")


def as_text(session: Session) -> str:
    return "\n\n".join(map(_exchange_text, session.exchanges))


def as_markdown(session: Session) -> str:
    """Prompts are fenced, so that a pasted log stays as it was."""
    facts = (session.host, session.id, session.project, session.started[:10])
    title = _escaped(session.heading)
    blocks = [f"# {title or session.id}", " · ".join(filter(None, facts))]
    for number, exchange in enumerate(session.exchanges, start=1):
        blocks.append(
            f"## {number}. {exchange.time[:16].replace('T', ' ')} UTC".removesuffix("  UTC")
        )
        blocks += [_fenced(exchange.prompt)] if exchange.prompt else []
        blocks.append(exchange.answer)
        blocks += [
            f"*{kind}*\n\n{_fenced(text)}" for kind, text in exchange.notes if kind != "typed"
        ]
        blocks += (
            [f"*activity*\n\n{_fenced(_activity_text(exchange))}"] if exchange.activity else []
        )
    return "\n\n".join(filter(None, blocks)) + "\n"


def learnings_as_markdown(learnings: Iterable[tuple[str, KnownLearning]]) -> str:
    """Each comes after its project."""
    lines = ["# Learnings", ""]
    for project, each in learnings:
        place = "all projects" if each.audience == "all-projects" else project
        facts = ", ".join((each.date, place, *["replaced"] * bool(each.replaced_by)))
        lines.append("- " + _escaped(" ".join(f"{each.wording()} ({facts})".split())))
    return "\n".join(lines) + "\n"


def _escaped(text: str) -> str:
    return re.sub(r"([\\`*_<>\[\]#!&])", r"\\\1", text)


def _fenced(text: str) -> str:
    fence = "`" * max((3, *(len(run) + 1 for run in re.findall("`+", text))))
    return f"{fence}text\n{text}\n{fence}"


def as_fields(session: Session) -> dict[str, object]:
    scope = known_scopes().get(session.project)
    return {
        "id": session.id,
        "host": session.host,
        "project": session.project,
        "wing": scope.wing if scope else session.wing,
        "title": session.heading,
        "started": session.started,
        "updated": session.updated,
        "exchanges": [
            {
                "time": exchange.time,
                "prompt": exchange.prompt,
                "answer": exchange.answer,
                "narration": exchange.narration,
                "closing": exchange.closing,
                "branch": exchange.branch,
                "files": exchange.files,
                "notes": [note._asdict() for note in exchange.notes],
                "marks": exchange.marks,
                "activity": [action._asdict() for action in exchange.activity],
            }
            for exchange in session.exchanges
        ],
    }


def _exchange_text(exchange: Exchange) -> str:
    """Where nothing was typed, the plan or the observation stands for the prompt."""
    notes = "\n".join(f"({kind}) {text}" for kind, text in exchange.notes if kind in _OPENINGS)
    parts = (f"> {exchange.prompt or notes}", exchange.answer, _activity_text(exchange))
    return "\n".join(filter(None, parts))


def _activity_text(exchange: Exchange) -> str:
    return "\n".join(action.as_text() for action in exchange.activity)
