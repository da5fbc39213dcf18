"""The brief and recall for a prompt, on real sessions replayed in time order.

The 136 sessions of one team are pooled into one repository. Each gets the brief, and each prompt
the recall, that the archive would have given at that moment. `--read FOLDER` writes a seeded
sample of both, for judging by reading. `--wake-up` also mines the history at every fifth session
and runs `mempalace wake-up`, which takes some minutes.

Needs `TEST_DATA`, with `samples/claude-code/one-project.tar.gz`, and GPT-2's tokenizer.
"""

import json
import os
import random
import shutil
import tarfile
from argparse import ArgumentParser
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple
from unittest.mock import patch

from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from benchmarks.harness import Home, print_table, scratch_home
from pipeline import tasks
from pipeline.archive import store
from pipeline.archive.admitted import Admitted
from pipeline.base import folders
from pipeline.brief import composing
from pipeline.brief.prompt import recall_for_prompt
from pipeline.ingest.job import Job
from pipeline.model.session import Session
from pipeline.privacy.scope import Scope, scope_of
from pipeline.views.index.statements import TRUNKS
from pipeline.views.table import Views
from tests.support.embedder import serving_embeddings

WAKE_UP_EVERY = 5


class Start(NamedTuple):
    session: Session
    earlier: str  # the id of the last session on its branch, unless that is a trunk
    brief: str
    wake_up: str | None


class Asked(NamedTuple):
    prompt: str
    injected: str


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--wake-up", action="store_true", help="compare with `mempalace wake-up`")
    parser.add_argument("--read", type=Path, metavar="FOLDER", help="write samples to read here")
    parser.add_argument("--seed", type=int, default=1, help="of those samples")
    options = parser.parse_args()
    sample = Path(os.environ["TEST_DATA"], "samples", "claude-code", "one-project.tar.gz")
    tokenizer = Tokenizer.from_file(hf_hub_download("openai-community/gpt2", "tokenizer.json"))
    with (
        serving_embeddings() as embedder,  # wake-up does not look at the vectors
        scratch_home(TZ="UTC", **embedder.variables) as home,
        patch.dict(os.environ, home.environment, clear=True),
    ):
        scope, sessions = _convert(home, sample)
        starts, prompts = _replay(sessions, scope, home if options.wake_up else None)
    _report(starts, prompts, lambda text: len(tokenizer.encode(text).ids))
    if options.read:
        _write_samples(options.read, starts, prompts, random.Random(options.seed))


def _convert(home: Home, sample: Path) -> tuple[Scope, list[Session]]:
    """The sessions as `reseed` archives them. The archive is then emptied for the replay."""
    repository, transcripts = home.folder / "cli", home.folder / "transcripts"
    (repository / ".git").mkdir(parents=True)
    transcripts.mkdir()
    with tarfile.open(sample) as files:
        for member in (member for member in files if member.name.endswith(".jsonl")):
            text = files.extractfile(member).read().decode()
            records = map(json.loads, filter(None, text.split("\n")))
            folder = next(record["cwd"] for record in records if record.get("cwd"))
            moved = text.replace(f'"{folder}', f'"{repository}')
            (transcripts / Path(member.name).name).write_text(moved, encoding="utf-8")
    home.run("palace-keeper", "reseed", "--convert-only", transcripts)
    sessions = list(store.sessions())
    shutil.rmtree(folders.archive() / "sessions")
    shutil.rmtree(transcripts)
    Views().update()
    return scope_of(repository), sessions


def _replay(
    sessions: Sequence[Session], scope: Scope, miner: Home | None
) -> tuple[list[Start], list[Asked]]:
    moments = sorted(
        (exchange.time, position, number)
        for number, session in enumerate(sessions)
        for position, exchange in enumerate(session.exchanges)
    )
    starts, prompts, last_on_branch, given = [], [], {}, {}
    for time, position, number in moments:
        session, exchange = sessions[number], sessions[number].exchanges[position]
        if session.key not in given:
            told = composing.compose(
                scope, branch=exchange.branch, session_key=session.key, now=time
            )
            given[session.key] = list(told.ids)
            is_compared = miner and starts and len(starts) % WAKE_UP_EVERY == 0
            wake_up = _wake_up(miner, scope) if is_compared else None
            starts.append(
                Start(session, last_on_branch.get(exchange.branch, ""), told.text, wake_up)
            )
        if exchange.prompt:
            found = recall_for_prompt(
                exchange.prompt, scope, session_key=session.key, given=given[session.key]
            )
            given[session.key] += found.ids if found else ()
            prompts.append(Asked(exchange.prompt, found.text if found else ""))
        if exchange.branch not in TRUNKS:
            last_on_branch[exchange.branch] = session.id
        store.save(
            Admitted(session._replace(exchanges=session.exchanges[: position + 1], updated=time))
        )
        Views().update([session.key])
    return starts, prompts


def _wake_up(home: Home, scope: Scope) -> str:
    if errors := tasks.run(Job()).errors:
        raise SystemExit(errors[0])
    return home.run("mempalace", "wake-up", "--wing", scope.wing).output


def _report(starts: list[Start], prompts: list[Asked], size: Callable[[str], int]) -> None:
    rows = [_row("brief", [(start, start.brief) for start in starts], size)]
    if compared := [start for start in starts if start.wake_up is not None]:
        rows += [
            _row("brief, where compared", [(start, start.brief) for start in compared], size),
            _row("`mempalace wake-up`", [(start, start.wake_up) for start in compared], size),
        ]
    named = ["names the earlier session of its branch", "names a file that it edited"]
    print_table(["a new session is given", *named, "median tokens", "most tokens"], rows)
    injected = [each.injected for each in prompts if each.injected]
    fired = _share([bool(each.injected) for each in prompts])
    largest = max(map(size, injected), default=0)
    print_table(["prompts that got recall", "most tokens"], [[fired, largest]])


def _row(label: str, told: list[tuple[Start, str]], size: Callable[[str], int]) -> list[object]:
    same_branch = [start.earlier[:8] in text for start, text in told if start.earlier]
    edited = [(text, [f for e in start.session.exchanges for f in e.files]) for start, text in told]
    names_a_file = [any(Path(f).name in text for f in files) for text, files in edited if files]
    sizes = [size(text) for _, text in told]
    return [label, _share(same_branch), _share(names_a_file), round(median(sizes)), max(sizes)]


def _share(outcomes: Sequence[bool]) -> str:
    return f"{sum(outcomes)} of {len(outcomes)} ({sum(outcomes) / max(len(outcomes), 1):.0%})"


def _write_samples(
    folder: Path, starts: list[Start], prompts: list[Asked], chance: random.Random
) -> None:
    briefs = [start.brief for start in starts if start.brief]
    hits = [f"PROMPT: {each.prompt[:600]}\n{each.injected}" for each in prompts if each.injected]
    folder.mkdir(parents=True, exist_ok=True)
    for name, texts, most in (("briefs.txt", briefs, 30), ("injections.txt", hits, 50)):
        chosen = chance.sample(texts, min(most, len(texts)))
        (folder / name).write_text("\n\n".join(chosen) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
