"""A learning goes into the repository's log if it has one, and is private if not.

examples:
  palace-keeper remember --topic Ports --decision "The dev server listens on 9090"
  palace-keeper remember --all-projects "Answer in British English"
  palace-keeper remember --decision "Use MySQL" --replaces 3fa85f64
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from pipeline.base import terminal
from pipeline.learnings import deciding, replies, saving
from pipeline.learnings.deciding import Outcome
from pipeline.learnings.saving import Saved
from pipeline.memory import Memory
from pipeline.model.learning import KnownLearning
from pipeline.privacy.scope import scope_of


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("words", nargs="*", metavar="TEXT", help="the decision, without --decision")
    parser.add_argument("--topic", default="", help="a short name for the subject")
    parser.add_argument("--decision", help="what was decided")
    parser.add_argument("--rationale", default="", help="why")
    parser.add_argument("--replaces", default="", metavar="ID", help="the learning it overrules")
    add_audience(parser)
    parser.add_argument("--dry-run", action="store_true", help="say what would happen")
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    parser.set_defaults(refuse=parser.error)


def add_audience(parser: ArgumentParser) -> None:
    group = parser.add_mutually_exclusive_group()
    for audience, meaning in (
        ("repository", "save in the repository's log, and start one if there is none"),
        ("private", "save for you alone, in this project"),
        ("all-projects", "save for you alone, in every project"),
    ):
        group.add_argument(
            f"--{audience}", dest="audience", action="store_const", const=audience, help=meaning
        )


def run(arguments: Namespace) -> int:
    if (arguments.decision is None) == (not arguments.words):
        arguments.refuse("give the decision once: as --decision, or as plain words.")
    decision = arguments.decision or " ".join(arguments.words)
    proposal = deciding.proposed(
        arguments.topic, decision, arguments.rationale, replaces=arguments.replaces
    )
    scope = scope_of(Path.cwd())
    saved = saving.save(scope, [proposal], arguments.audience, dry_run=arguments.dry_run)
    saved = Memory(scope, "person").outcome_of(saved)
    if arguments.json:
        reply = replies.of_saved(saved)
        del reply["instruction"], reply["markdown_to_append"], reply["target_section"]
        terminal.print_json(reply)
    else:
        report(saved, dry_run=arguments.dry_run)
    if warning := saved.outcomes[0].warning:
        terminal.warn(warning)
    return 1 if warning else 0


def report(saved: Saved, *, dry_run: bool) -> None:
    for outcome in saved.outcomes:
        print(terminal.inert("\n".join(_lines(outcome, saved, dry_run))))


def _lines(outcome: Outcome, saved: Saved, dry_run: bool) -> list[str]:
    old = outcome.match.known
    places = {"private": "privately, for this project", "all-projects": "for all your projects"}
    place = places.get(saved.audience, f"in {saved.log}")
    if old and not outcome.is_saved:
        lines = [f"Already known as {_quoted(old)}"]
    else:
        lines = [f"{'Would save' if dry_run else 'Saved'} {outcome.learning.id} {place}."]
    if outcome.replaced:
        lines.append(f"It {'would replace' if dry_run else 'replaces'} {_quoted(outcome.replaced)}")
    elif old and outcome.is_saved:
        lines.append(f"It may overrule {_quoted(old)}")
        lines.append(f"If it does, run `palace-keeper remember` again with `--replaces {old.id}`.")
    return lines


def _quoted(known: KnownLearning) -> str:
    return " ".join(f"{known.id} ({known.topic}): {known.decision}".split())
