"""Recall on real coding chats: the right session for a question, and nothing where there is none.

The 80 model-written questions are about 132 sessions of one team. Those on odd lines were used for
tuning, and the others were not. They are also put to three other projects, which cannot answer.

Needs `TEST_DATA`, with `bench/questions.tsv` and `samples/projects`. Embedding takes some minutes;
`--keep FOLDER` keeps the vectors there for the next run.
"""

import csv
import os
import tarfile
import tempfile
from argparse import ArgumentParser
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

from benchmarks.harness import print_table, scratch_home
from benchmarks.searching import embed_all, sessions_found
from pipeline.search import relevance

OWN, OTHERS = "cli", ("agentv", "cc-backend", "oh-my-posh")
DEPTHS = (1, 5, 10)
HALVES = ("tuning half", "held-out half")
MODES = {"`--keywords`": True, "with vectors": False}


class Question(NamedTuple):
    kind: str
    text: str
    sessions: set[str]  # the ids of those that answer it
    half: str


Answers = dict[str, list[str]]  # for a question's text, the sessions of its hits


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="for the imported histories")
    keep, questions = parser.parse_args().keep, read_questions()
    found = {}
    for name in (OWN, *OTHERS):
        with imported(name, keep):
            found[name] = [answers(questions, keywords) for keywords in MODES.values()]
            if name == OWN:
                with patch.object(relevance, "by_both", return_value=True):
                    unsifted = answers(questions, keywords=False)
    kinds = dict.fromkeys(question.kind for question in questions)
    groups = {
        name: [each for each in questions if name in (each.kind, each.half, "all")]
        for name in (*kinds, *HALVES, "all")
    }
    rows = [
        [name, len(group), *(_hits(group, each) for each in (*found[OWN], unsifted))]
        for name, group in groups.items()
    ]
    depths = "/".join(map(str, DEPTHS))
    print_table([f"hit@{depths}", "Questions", *MODES, 'the same, never "Nothing found"'], rows)
    rows = [
        [name, *(_silences(groups[half], each) for each in modes for half in HALVES)]
        for name, modes in found.items()
    ]
    print_table(["Nothing found", *(f"{mode}, {half}" for mode in MODES for half in HALVES)], rows)


def read_questions() -> list[Question]:
    path = Path(os.environ["TEST_DATA"], "bench", "questions.tsv")
    with path.open(encoding="utf-8", newline="") as file:
        _, *rows = csv.reader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
    return [
        Question(kind, text, set(sessions.split()), HALVES[n % 2])
        for n, (kind, text, sessions) in enumerate(rows)
    ]


@contextmanager
def imported(name: str, keep: Path | None) -> Iterator[None]:
    """This process is in a home that has one project's history, with its vectors."""
    sample = Path(os.environ["TEST_DATA"], "samples", "projects", f"{name}.tar.xz")
    with (
        scratch_home(keep and keep / name) as home,
        patch.dict(os.environ, home.environment, clear=True),
    ):
        if not home.data.exists():
            with tempfile.TemporaryDirectory() as transcripts, tarfile.open(sample) as files:
                files.extractall(transcripts, filter="data")
                home.run("palace-keeper", "reseed", "--convert-only", transcripts)
        embed_all()
        yield


def answers(questions: Sequence[Question], keywords: bool) -> Answers:
    """Each of the team's clones is a project of its own, so all are searched."""
    texts = (question.text for question in questions)
    return {
        text: sessions_found(text, None, limit=max(DEPTHS), keywords=keywords) for text in texts
    }


def _hits(questions: Sequence[Question], found: Answers) -> str:
    counts = (sum(bool(q.sessions & {*found[q.text][:k]}) for q in questions) for k in DEPTHS)
    return "/".join(map(str, counts))


def _silences(questions: Sequence[Question], found: Answers) -> int:
    return sum(not found[question.text] for question in questions)


if __name__ == "__main__":
    main()
