"""Prompts start with `>`.

examples:
  palace-keeper show 3f2a                 the start of an id is enough
  palace-keeper show 3f2a --exchange 4    open a hit of `recall`
"""

from argparse import ArgumentParser, Namespace

from pipeline.base import terminal, times
from pipeline.base.errors import UserError
from pipeline.commands.presentation import as_fields, as_text
from pipeline.memory import Memory
from pipeline.model.session import Session


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("session", metavar="SESSION", help="a session's id, or its start")
    add("--exchange", type=int, metavar="N", help="only this one, from 0, with time and activity")
    add("--activity", action="store_true", help="also commands, edits and commits")
    add("--json", action="store_true", help="print all that is stored, as JSON")


def run(arguments: Namespace) -> int:
    session = Memory(None, "person").session(arguments.session)
    if arguments.exchange is not None:
        _show_exchange(session, arguments.exchange, as_json=arguments.json)
    elif arguments.json:
        terminal.print_json(as_fields(session))
    else:
        session = session if arguments.activity else session.without_activity()
        print(terminal.inert(as_text(session)))
    return 0


def _show_exchange(session: Session, position: int, *, as_json: bool) -> None:
    last = len(session.exchanges) - 1
    if not 0 <= position <= last:
        raise UserError(f"There is no exchange {position}. That session has 0 to {last}.")
    exchange = session.exchanges[position]
    alone = session._replace(exchanges=(exchange,), title=session.heading)
    if as_json:
        terminal.print_json(as_fields(alone) | {"exchange": position})
        return
    local = exchange.time and f"{times.parse(exchange.time).astimezone():%Y-%m-%d %H:%M}"
    facts = filter(None, (f"exchange {position} of 0 to {last}", local, exchange.branch))
    print(terminal.styled(terminal.inert(" · ".join(facts)), "bold"))
    # A hit may be in a note. One that stands for the prompt is in the text already.
    text = as_text(alone)
    notes = (f"({kind}) {note}" for kind, note in exchange.notes if note not in text)
    print(terminal.inert("\n".join((text, *notes))))
