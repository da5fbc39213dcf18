"""Session-level recall on LoCoMo, and the gate of recall for a prompt.

Each of the ten conversations becomes a project, each of its sessions a Claude Code transcript,
and two turns an exchange. The score is the share of a question's evidence sessions among the first
k hits of `recall`, so a second hit in one session uses up a place. "Any" asks for one such
session only, as peers do. The constants in `pipeline/search` were chosen on the first five
conversations.

Needs `TEST_DATA`, with `bench/locomo10.json` (Maharana et al., ACL 2024; CC BY-NC 4.0).
Embedding takes some minutes; `--keep FOLDER` keeps the vectors there for the next run.
"""

import json
import os
import re
import uuid
from argparse import ArgumentParser
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from pathlib import Path
from statistics import fmean
from typing import NamedTuple
from unittest.mock import patch

from benchmarks.harness import print_table, scratch_home
from benchmarks.searching import embed_all, sessions_found
from pipeline.brief.prompt import recall_for_prompt
from pipeline.privacy.scope import scope_of

DEPTHS = (1, 5, 10)
PARTS = {"tuning half": slice(0, 5), "held-out half": slice(5, 10), "all": slice(0, 10)}


class Question(NamedTuple):
    text: str
    evidence: set[str]  # ids of sessions


class Conversation(NamedTuple):
    folder: Path
    speakers: tuple[str, str]
    questions: list[Question]


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="for the imported history")
    keep = parser.parse_args().keep
    data = json.loads(Path(os.environ["TEST_DATA"], "bench", "locomo10.json").read_bytes())
    with scratch_home(keep, TZ="UTC") as home, patch.dict(os.environ, home.environment, clear=True):
        conversations = [write_project(home.folder, each) for each in data]
        home.run("palace-keeper", "reseed", "--convert-only")
        embed_all()
        rows = recall_rows(conversations, keywords=True) + recall_rows(
            conversations, keywords=False
        )
        scores = [f"{kind}@{k}" for kind in ("R", "Any") for k in DEPTHS]
        print_table(["recall", "conversations", *scores], rows)
        header = ["recall for a prompt", "false injections", "right session", "wrong session"]
        print_table(header, gate_rows(conversations))


def recall_rows(conversations: Sequence[Conversation], *, keywords: bool) -> list[list[str]]:
    scores = [list(_scores(each, keywords)) for each in conversations]
    label = "--keywords" if keywords else "with vectors"
    return [[label, part, *_percentages(scores[which])] for part, which in PARTS.items()]


def gate_rows(conversations: Sequence[Conversation]) -> list[list[str]]:
    """A question is also put to the next conversation, where anything injected is false."""
    following = [*conversations[1:], conversations[0]]
    outcomes = [list(_gated(*pair)) for pair in zip(conversations, following, strict=True)]
    return [[part, *_percentages(outcomes[which])] for part, which in PARTS.items()]


def write_project(home: Path, sample: dict) -> Conversation:
    name, talk = sample["sample_id"], sample["conversation"]
    folder = home / name
    (folder / ".git").mkdir(parents=True, exist_ok=True)
    transcripts = home / ".claude" / "projects" / name
    transcripts.mkdir(parents=True, exist_ok=True)
    for key in (key for key in talk if re.fullmatch(r"session_\d+", key)):
        session = _session_id(name, key.removeprefix("session_"))
        start = datetime.strptime(talk[f"{key}_date_time"], "%I:%M %p on %d %B, %Y")
        records = (_record(turn, n, session, folder, start) for n, turn in enumerate(talk[key]))
        (transcripts / f"{session}.jsonl").write_text("".join(records), encoding="utf-8")
    questions = [
        Question(
            each["question"],
            {_session_id(name, at[1]) for e in each["evidence"] if (at := re.match(r"D(\d+):", e))},
        )
        for each in sample["qa"]
    ]
    return Conversation(folder, (talk["speaker_a"], talk["speaker_b"]), questions)


def _scores(conversation: Conversation, keywords: bool) -> Iterator[list[float]]:
    scope = scope_of(conversation.folder)
    for text, evidence in conversation.questions:
        found = sessions_found(text, scope, limit=max(DEPTHS), keywords=keywords)
        shares = [len(evidence & {*found[:k]}) / len(evidence) if evidence else 1 for k in DEPTHS]
        yield [*shares, *map(bool, shares)]


def _gated(own: Conversation, other: Conversation) -> Iterator[list[float]]:
    here, there = scope_of(own.folder), scope_of(other.folder)
    names = dict(zip(own.speakers, other.speakers, strict=True))
    for text, evidence in own.questions:
        moved = re.sub(r"\w+", lambda word: names.get(word[0], word[0]), text)
        false = recall_for_prompt(moved, there, session_key="", given=())
        true = recall_for_prompt(text, here, session_key="", given=())
        is_right = bool(true) and any(session[:8] in true.text for session in evidence)
        yield [bool(false), is_right, bool(true) and not is_right]


def _percentages(conversations: Sequence[Sequence[Sequence[float]]]) -> list[str]:
    questions = [each for conversation in conversations for each in conversation]
    return [f"{100 * fmean(column):.1f}" for column in zip(*questions, strict=True)]


def _session_id(conversation: str, number: str) -> str:
    return str(uuid.uuid5(uuid.NAMESPACE_URL, f"{conversation}/{int(number)}"))


def _record(turn: dict, number: int, session: str, folder: Path, start: datetime) -> str:
    role, text = ("user", "assistant")[number % 2], f"{turn['speaker']}: {turn['text']}"
    content = text if role == "user" else [{"type": "text", "text": text}]
    record = {
        "type": role,
        "message": {"role": role, "content": content},
        "uuid": str(uuid.uuid5(uuid.UUID(session), str(number))),
        "timestamp": f"{(start + timedelta(seconds=number)).isoformat()}.000Z",
        "sessionId": session,
        "cwd": str(folder),
    }
    return json.dumps(record) + "\n"


if __name__ == "__main__":
    main()
