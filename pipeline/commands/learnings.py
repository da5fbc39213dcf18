"""Shows the rows of this repository's log, and your own learnings that hold here.

examples:
  palace-keeper learnings
  palace-keeper learnings --replaced
  palace-keeper learnings check --topic Ports --decision "The dev server listens on 8080"
  palace-keeper learnings edit 3fa85f64 --rationale "8080 is taken by the proxy"
  palace-keeper learnings remove 3fa85f64
  palace-keeper learnings --suggest
  palace-keeper learnings --suggest --accept 9c1d02be
"""

from argparse import ArgumentParser, Namespace
from itertools import islice
from pathlib import Path

from pipeline.base import terminal
from pipeline.base.errors import UserError
from pipeline.brief import pins
from pipeline.commands import remember
from pipeline.learnings import deciding, editing, replies, saving, upkeep
from pipeline.learnings.deciding import Suggestion
from pipeline.memory import Memory
from pipeline.model.learning import KnownLearning, Learning
from pipeline.privacy.scope import Scope, scope_of


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "action",
        nargs="?",
        choices=tuple(_ACTIONS),
        default="list",
        help="what to do (default: list)",
    )
    add("words", nargs="*", metavar="ID", help="what to edit or remove, or a decision to check")
    add("--replaced", action="store_true", help="list replaced learnings too")
    add("--topic", help="the topic to check, or the new one")
    add("--decision", help="the decision to check, or the new one")
    add("--rationale", help="the new rationale")
    add("--suggest", action="store_true", help="offer likely decisions from past chats")
    add("--accept", nargs="+", default=[], metavar="ID", help="save these suggestions")
    add("--limit", type=int, default=20, metavar="N", help="how many to suggest (default: 20)")
    remember.add_audience(parser)
    add("--dry-run", action="store_true", help="change nothing")
    add("--json", action="store_true", help="print the result as JSON")
    parser.set_defaults(refuse=parser.error)


def run(arguments: Namespace) -> int:
    action = arguments.action
    if arguments.suggest or arguments.accept:
        if action not in ("list", "suggest"):
            arguments.refuse(f"`{action}` cannot be combined with --suggest or --accept.")
        action = "suggest"
    if arguments.words and action not in ("edit", "remove", "check"):
        arguments.refuse(f"`{action}` takes no further words.")
    if arguments.audience and action in ("edit", "remove", "check"):
        arguments.refuse(f"`{action}` cannot be combined with --{arguments.audience}.")
    if arguments.rationale is not None and action != "edit":
        arguments.refuse("--rationale is only for `edit`.")
    _ACTIONS[action](arguments, scope_of(Path.cwd()))
    return 0


def _list(arguments: Namespace, scope: Scope) -> None:
    shown = [
        known
        for known in Memory(scope, "person").learnings()
        if arguments.audience in (None, known.audience)
        and (arguments.replaced or not known.replaced_by)
    ]
    if not arguments.dry_run:
        upkeep.refresh(scope)
    if arguments.json:
        terminal.print_json(list(map(_fields, shown)))
        return
    for known in shown:
        label = f"replaced by {known.replaced_by}" if known.replaced_by else known.audience
        print(_described(known.learning, label))
    if not shown:
        terminal.warn("No learnings here yet. Save one with `palace-keeper remember`.")


def _check(arguments: Namespace, scope: Scope) -> None:
    if not (decision := arguments.decision or " ".join(arguments.words)):
        arguments.refuse("`check` needs --decision.")
    learning = deciding.proposed(arguments.topic or "", decision).learning
    match = deciding.closest(
        learning, Memory(scope, "person").learnings(), scope.settings.duplicate_threshold
    )
    reply = replies.of_check(match)
    if arguments.json:
        terminal.print_json(reply)
        return
    print(terminal.inert(f"{reply['outcome']}: {reply['reason']}"))
    if match.known:
        print(_described(match.known.learning, match.known.audience))


def _edit(arguments: Namespace, scope: Scope) -> None:
    texts = {name: getattr(arguments, name) for name in ("topic", "decision", "rationale")}
    if len(arguments.words) != 1 or all(text is None for text in texts.values()):
        arguments.refuse("`edit` needs one id, and --topic, --decision or --rationale.")
    before, after = editing.edit(scope, arguments.words[0], **texts, dry_run=arguments.dry_run)
    if not arguments.dry_run:
        pins.follow_learning(before.id, after.id)
    if arguments.json:
        terminal.print_json({**_fields(after), "previous_id": before.id})
    else:
        done = "would be edited" if arguments.dry_run else "edited"
        print(_described(after.learning, "unchanged" if after == before else done))


def _remove(arguments: Namespace, scope: Scope) -> None:
    if not arguments.words:
        arguments.refuse("`remove` needs the id of a learning.")
    known = Memory(scope, "person").learnings()
    found = (deciding.only_named(name, known, "nothing was removed") for name in arguments.words)
    doomed = {learning.id: learning for learning in found}
    if not arguments.dry_run:
        saving.remove(scope, doomed)
    if arguments.json:
        terminal.print_json({"removed": list(doomed)})
        return
    for learning in doomed.values():
        print(_described(learning.learning, "would be removed" if arguments.dry_run else "removed"))


def _suggest(arguments: Namespace, scope: Scope) -> None:
    offers = Memory(scope, "person").suggestions()
    if arguments.accept:
        by_id = {offer.learning.id: offer for offer in offers}
        if unknown := [name for name in arguments.accept if name not in by_id]:
            raise UserError(f"No suggestion has the id {unknown[0]!r}, so nothing was saved.")
        _accept([by_id[name] for name in arguments.accept], arguments, scope)
        return
    shown = list(islice(offers, max(arguments.limit, 0)))
    if arguments.json:
        terminal.print_json([_offer_fields(offer) for offer in shown])
        return
    for offer in shown:
        where = f"{offer.sessions} sessions, last in " * (offer.sessions > 1) + offer.session
        print(_described(offer.learning, f"{offer.evidence} in {where}"), flush=True)
        if terminal.confirm("Save it?"):
            _accept([offer], arguments, scope)
    if not shown:
        terminal.warn("Nothing in this project's chats looks like a lasting decision.")
    elif not terminal.can_ask():
        terminal.warn("Nothing was saved. To save some, add `--accept ID...`.")


def _accept(offers: list[Suggestion], arguments: Namespace, scope: Scope) -> None:
    proposals = [deciding.Proposal(offer.learning) for offer in offers]
    saved = saving.save(scope, proposals, arguments.audience, dry_run=arguments.dry_run)
    saved = Memory(scope, "person").outcome_of(saved)
    if arguments.json:
        terminal.print_json(replies.of_saved(saved))
    else:
        remember.report(saved, dry_run=arguments.dry_run)


def _fields(known: KnownLearning) -> dict[str, str]:
    names = ("id", *Learning._fields, "audience", "replaced_by")
    return {name: getattr(known, name) for name in names}


def _offer_fields(offer: Suggestion) -> dict[str, object]:
    origin = {"evidence": offer.evidence, "session": offer.session, "sessions": offer.sessions}
    return {"id": offer.learning.id, **offer.learning._asdict(), **origin}


def _described(learning: Learning, label: str) -> str:
    date, topic, decision, rationale = learning.with_texts(terminal.inert)
    head = f"{learning.id}  {date}  {terminal.styled(topic, 'bold')}  ({terminal.inert(label)})"
    body = [*decision.splitlines(), *(f"Why: {rationale}".splitlines() if rationale else ())]
    return "\n    ".join([head, *body])


_ACTIONS = {"list": _list, "check": _check, "edit": _edit, "remove": _remove, "suggest": _suggest}
