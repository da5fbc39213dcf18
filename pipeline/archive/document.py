"""A session as the JSON document that `schemas/archive.json` describes."""

import json
from collections.abc import Callable, Iterable, Sequence
from typing import Any, cast, get_args

from pipeline.archive.migrations import migrated, newest_format
from pipeline.model.activity import Action, ActionKind
from pipeline.model.session import Exchange, Note, Session

KIND = "palace-keeper-session"
_END = b"\n]}\n"
_JSON = json.JSONEncoder(ensure_ascii=False)
_ACTION_KINDS: tuple[ActionKind, ...] = get_args(ActionKind)


def encode(session: Session, lines: Sequence[bytes] = ()) -> bytes:
    """One exchange a line: readable, and `indent` would switch json to its slow encoder.

    `lines` are those of its first exchanges, if they are at hand.
    """
    rest = (_json(_exchange_fields(each)) for each in session.exchanges[len(lines) :])
    return b"".join((_head(session), b",\n".join((*lines, *rest)), _END))


def lines_in(content: bytes, session: Session) -> list[bytes]:
    """Each exchange's line, if this session's document is laid out as `encode` would."""
    if not (content.startswith(head := _head(session)) and content.endswith(_END)):
        return []
    lines = content[len(head) : -len(_END)].split(b",\n")
    return lines if len(lines) == len(session.exchanges) else []


def _head(session: Session) -> bytes:
    fields = session._asdict() | {"redactions": dict(sorted(session.redactions.items()))}
    del fields["exchanges"], fields["visits"]
    head = _json({"kind": KIND, "format": newest_format("session"), **fields})
    return head.removesuffix(b"}") + b', "exchanges": [\n'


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
        if {*map(type, (*names, *session.texts()))} != {str}:
            raise ValueError("a field that should be text is not")
    except (KeyError, TypeError, AttributeError, RecursionError) as error:
        raise ValueError("not an archived session") from error
    return session


def _json(fields: dict[str, Any]) -> bytes:
    """Bytes at once: in joined text, one emoji would make every character take four."""
    return _JSON.encode(fields).encode()


def _exchange_fields(exchange: Exchange) -> dict[str, Any]:
    fields = exchange._asdict() | {
        "notes": [note._asdict() for note in exchange.notes],
        "activity": list(map(_action_fields, exchange.activity)),
    }
    return {name: value for name, value in fields.items() if value or name == "prompt"}


def _exchange(fields: dict[str, Any]) -> Exchange:
    for name in fields.keys() & _LISTS:
        fields[name] = tuple(_LISTS[name](fields[name]))
    return Exchange(**fields)


def _action_fields(action: Action) -> dict[str, Any]:
    """Such as `{"command": "make"}`: the text under its kind, and what is not the default."""
    details = zip(Action._field_defaults.items(), action[2:], strict=True)
    return {action.kind: action.text} | {
        name: value for (name, default), value in details if value != default
    }


def _action(fields: dict[str, Any]) -> Action:
    (kind,) = fields.keys() & _ACTION_KINDS
    return Action(cast(ActionKind, kind), fields.pop(kind), **fields)


_LISTS: dict[str, Callable[[Any], Iterable[object]]] = {
    **dict.fromkeys(("narration", "files", "marks"), iter),
    "notes": lambda notes: (Note(**note) for note in notes),
    "activity": lambda actions: map(_action, actions),
}
