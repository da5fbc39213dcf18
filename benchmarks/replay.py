"""The brief and recall for a prompt, on four projects' real sessions replayed in time order.

Each session gets the brief, and each prompt the recall, that the archive would have given at that
moment. `--read FOLDER` writes them out, for judging by reading. `--wake-up` also mines the history
at every fifth session and runs `mempalace wake-up`, which takes some minutes.

Needs `TEST_DATA`, with `samples/projects` and `bench/repeats.tsv`.
"""

import csv
import os
import re
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple

from bpe_openai import get_encoding

from benchmarks import histories
from benchmarks.harness import print_table
from benchmarks.histories import History
from pipeline import tasks
from pipeline.brief.composing import compose
from pipeline.brief.layout import Brief
from pipeline.brief.prompt import recall_for_prompt
from pipeline.ingest.job import Job
from pipeline.model.session import Session
from pipeline.views.index.statements import TRUNKS
from tests.support.embedder import serving_embeddings

WAKE_UP_EVERY = 5
TOKENIZER = get_encoding("o200k_base")


class Start(NamedTuple):
    session: Session
    earlier: list[str]  # the ids of the sessions so far on its branch, the last one first
    is_on_trunk: bool
    brief: Brief
    wake_up: str | None


class Replayed(NamedTuple):
    starts: list[Start]
    recalled: list[tuple[str, str]]  # each prompt, and what it was given


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    everything = (*histories.TUNED_ON, *histories.HELD_OUT)
    parser.add_argument("names", nargs="*", default=everything, help="only these histories")
    parser.add_argument("--prompts", action="store_true", help="also recall for each prompt")
    parser.add_argument("--wake-up", action="store_true", help="compare with `mempalace wake-up`")
    parser.add_argument("--read", type=Path, metavar="FOLDER", help="write what was given here")
    options = parser.parse_args()
    results = {}
    with serving_embeddings() as embedder:  # wake-up does not look at the vectors
        for name in options.names:
            with histories.archived(name, **embedder.variables) as history:
                results[name] = replay(history, options)
    report(results)
    if options.read:
        write_out(options.read, results)


def replay(history: History, options: Namespace) -> Replayed:
    starts, recalled, given = [], [], {}
    for time, session, position in history.replay(every_exchange=options.prompts):
        exchange = session.exchanges[position]
        if session.key not in given:
            brief = compose(history.scope, branch=exchange.branch, session_key=session.key)
            given[session.key] = list(brief.ids)
            is_compared = options.wake_up and starts and len(starts) % WAKE_UP_EVERY == 0
            earlier = _earlier(history.sessions, exchange.branch, time)
            wake_up = _wake_up(history) if is_compared else None
            starts.append(Start(session, earlier, exchange.branch in TRUNKS, brief, wake_up))
        if options.prompts and exchange.prompt:
            found = recall_for_prompt(
                exchange.prompt, history.scope, session_key=session.key, given=given[session.key]
            )
            given[session.key] += found.ids if found else ()
            recalled.append((exchange.prompt, found.text if found else ""))
    return Replayed(starts, recalled)


def _earlier(sessions: Sequence[Session], branch: str, before: str) -> list[str]:
    said = [(e.time, s.id) for s in sessions for e in s.exchanges if e.branch == branch]
    return list(dict.fromkeys(name for time, name in sorted(said, reverse=True) if time < before))


def _wake_up(history: History) -> str:
    if errors := tasks.run(Job()).errors:
        raise SystemExit(errors[0])
    return history.home.run("mempalace", "wake-up", "--wing", history.scope.wing).output


def report(results: dict[str, Replayed]) -> None:
    rows = [
        _naming(name, [(start, start.brief.text) for start in each.starts])
        for name, each in results.items()
    ]
    starts = [start for each in results.values() for start in each.starts]
    if compared := [start for start in starts if start.wake_up is not None]:
        rows += [
            _naming("every fifth start", [(start, start.brief.text) for start in compared]),
            _naming("`mempalace wake-up` there", [(start, start.wake_up) for start in compared]),
        ]
    named = ["names its branch's last session", "names a file that it edited"]
    print_table(["a new session's brief", *named, "median tokens", "most tokens"], rows)
    print_table(
        ["", "other work", "briefs with over a third", "remedies held", "most tokens of pitfalls"],
        [
            [name, *_other_work(each.starts), *_pitfalls(name, each.starts)]
            for name, each in results.items()
        ],
    )
    if given := [text for each in results.values() for _, text in each.recalled]:
        fired = _share([bool(text) for text in given])
        print_table(["prompts that got recall", "most tokens"], [[fired, max(map(_size, given))]])


def _naming(label: str, told: list[tuple[Start, str]]) -> list[object]:
    on_branch = [(start, text) for start, text in told if start.earlier and not start.is_on_trunk]
    same_branch = [start.earlier[0][:8] in text for start, text in on_branch]
    edited = [(text, [f for e in start.session.exchanges for f in e.files]) for start, text in told]
    names_a_file = [any(Path(f).name in text for f in files) for text, files in edited if files]
    sizes = [_size(text) for _, text in told]
    return [label, _share(same_branch), _share(names_a_file), round(median(sizes)), max(sizes)]


def _other_work(starts: list[Start]) -> list[str]:
    """Where the branch has a history: cards and decisions of chats that were never on it."""
    sizes = []
    for start in (start for start in starts if start.earlier and start.brief.text):
        about_work = (x for x in start.brief.lines if x.section not in ("pitfalls", "commands"))
        other = [x.text for x in about_work if x.key.partition("/")[2] not in start.earlier]
        sizes.append((_size("\n".join(other)), _size(start.brief.text)))
    other, whole = map(sum, zip(*sizes, strict=True))
    return [f"{other / whole:.0%}", _share([3 * other > whole for other, whole in sizes])]


def _pitfalls(name: str, starts: list[Start]) -> list[object]:
    """For each command that failed as it had in an earlier session: was its remedy in the brief?"""
    told = {start.session.id: "\n".join(_pitfall_lines(start)) for start in starts}
    with open(Path(os.environ["TEST_DATA"], "bench", "repeats.tsv"), encoding="utf-8") as file:
        rows = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        repeats = [r for r in rows if r["project"] == name and r["what"].startswith("command:")]
    held = [bool(re.search(r["remedy (regex)"], told.get(r["session"], ""))) for r in repeats]
    return [_share(held), max(map(_size, told.values()))]


def _pitfall_lines(start: Start) -> list[str]:
    return [line.text for line in start.brief.lines if line.section == "pitfalls"]


def _size(text: str) -> int:
    return len(TOKENIZER.encode(text))


def _share(outcomes: Sequence[bool]) -> str:
    return f"{sum(outcomes)} of {len(outcomes)}"


def write_out(folder: Path, results: dict[str, Replayed]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, (starts, recalled) in results.items():
        texts = {
            "briefs": [f"{start.session.id}\n{start.brief.text}\n" for start in starts],
            "pitfalls": dict.fromkeys(line for start in starts for line in _pitfall_lines(start)),
            "recalled": [f"PROMPT: {prompt[:600]}\n{text}\n" for prompt, text in recalled if text],
        }
        for kind, lines in texts.items():
            (folder / f"{name}-{kind}.txt").write_text("\n".join(lines) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
