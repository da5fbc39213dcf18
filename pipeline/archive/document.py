"""A session as the JSON document that `schemas/archive.json` describes."""

import json
from typing import Any, get_args

from pipeline.archive.migrations import migrated, newest_format
from pipeline.model.activity import Action, ActionKind
from pipeline.model.session import Exchange, Note, Session

KIND = "palace-keeper-session"
_ACTION_KINDS: tuple[ActionKind, ...] = get_args(ActionKind)


def encode(session: Session) -> bytes:
    """One exchange a line: readable, and `indent` would switch json to its slow encoder."""
    fields = session._asdict() | {"redactions": dict(sorted(session.redactions.items()))}
    del fields["exchanges"], fields["visits"]
    lines = b",\n".join(_json(_exchange_fields(each)) for each in session.exchanges)
    head = _json({"kind": KIND, "format": newest_format("session"), **fields}).removesuffix(b"}")
    return b'%b, "exchanges": [\n%b\n]}\n' % (head, lines)


def decode(content: bytes) -> Session:
    """Raises `NewerFormat`, or `ValueError` if the document is damaged."""
    try:
        fields = json.loads(content)
        if fields.pop("kind") != KIND:
            raise ValueError("not an archived session")
        fields = migrated("session", fields)
        del fields["format"]
        fields["exchanges"] = tuple(map(_exchange, fields["exchanges"]))
        fields["aliases"] = tuple(fields.get("aliases", ()))
        session = Session(**fields)
        names = (session.host, session.id, session.project, session.wing, *session.aliases)
        if not all(isinstance(text, str) for text in (*names, *session.texts())):
            raise ValueError("a field that should be text is not")
    except (KeyError, TypeError, AttributeError, RecursionError) as error:
        raise ValueError("not an archived session") from error
    return session


def _json(fields: dict[str, Any]) -> bytes:
    """Bytes at once: in joined text, one emoji would make every character take four."""
    return json.dumps(fields, ensure_ascii=False).encode()


def _exchange_fields(exchange: Exchange) -> dict[str, Any]:
    fields = exchange._asdict() | {
        "notes": [note._asdict() for note in exchange.notes],
        "activity": list(map(_action_fields, exchange.activity)),
    }
    return {name: value for name, value in fields.items() if value or name == "prompt"}


def _exchange(fields: dict[str, Any]) -> Exchange:
    lists = {name: tuple(fields.get(name, ())) for name in ("narration", "files", "marks")}
    notes = tuple(Note(**note) for note in fields.get("notes", ()))
    activity = tuple(map(_action, fields.get("activity", ())))
    converted: dict[str, Any] = {**fields, **lists, "notes": notes, "activity": activity}
    return Exchange(**converted)


def _action_fields(action: Action) -> dict[str, Any]:
    """Such as `{"command": "make"}`: the text under its kind, and what is not the default."""
    details = zip(Action._field_defaults.items(), action[2:], strict=True)
    return {action.kind: action.text} | {
        name: value for (name, default), value in details if value != default
    }


def _action(fields: dict[str, Any]) -> Action:
    (kind,) = (kind for kind in _ACTION_KINDS if kind in fields)
    return Action(kind, fields.pop(kind), **fields)
