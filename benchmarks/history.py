"""A seeded Claude Code history, shaped like real ones.

A session has a median of 4 exchanges and a long tail, a prompt 80 characters and an answer 1,000.
Dialogue is about 1% of the bytes. The rest is tool output, stored twice as the host does.
"""

import json
import random
import re
import uuid
from collections.abc import Iterator
from datetime import datetime, timedelta, timezone
from itertools import accumulate
from pathlib import Path
from typing import Any

PROJECTS = ("shop-api", "billing", "web-app", "infra", "mobile")
BYTES_PER_EXCHANGE = 84_000  # 500 sessions come to about 300 MB
TALKATIVE = 16_000  # the size for a history that is 5% dialogue
COMMON_WORDS = (
    "the to and a of in is it that for we this with not now on test file error should add fix "
    "function code run change use when check update new value request user config token key cache "
    "database query build module type return branch commit index queue retry timeout password"
)


class Writer:
    def __init__(self, seed: int, size: int = BYTES_PER_EXCHANGE) -> None:
        self.size = size
        self.random = random.Random(seed)
        syllables = [a + b for a in "bcdfgklmnprstvz" for b in "aeiou"]
        rare = ("".join(self.random.choices(syllables, k=2 + n % 3)) for n in range(20_000))
        self.words = [*COMMON_WORDS.split(), *rare]
        self.weights = list(accumulate(1 / rank for rank in range(2, len(self.words) + 2)))
        lines = (
            f'{n:6}\t    {self.name()} = {self.name()}("{self.prose(20)}", {n})'
            for n in range(6000)
        )
        self.code = "\n".join(lines)

    def name(self) -> str:
        first, second = self.random.choices(self.words, cum_weights=self.weights, k=2)
        return self.random.choice((f"{first}_{second}", f"{first}{second.title()}"))

    def prose(self, median: int) -> str:
        count = max(2, min(int(self.random.lognormvariate(0, 0.8) * median / 6), 2000))
        words = self.random.choices(self.words, cum_weights=self.weights, k=count)
        sentences = (" ".join(words[n : n + 13]).capitalize() + "." for n in range(0, count, 13))
        return " ".join(sentences)

    def id(self) -> str:
        return str(uuid.UUID(int=self.random.getrandbits(128), version=4))

    def session(self, folder: Path, start: datetime, exchanges: int) -> Iterator[str]:
        """A transcript's lines."""
        common = {"isSidechain": False, "userType": "external", "cwd": str(folder)}
        common |= {"sessionId": self.id(), "version": "2.1.358"}
        common |= {"gitBranch": self.random.choice(("main", f"feature/{self.name()}"))}
        parent, time = None, start
        for _ in range(exchanges):
            for role, content, extra in self._exchange(folder):
                time += timedelta(seconds=7)
                record = {"parentUuid": parent, **common, "type": role}
                record["message"] = {"role": role, "content": content}
                record["uuid"] = parent = self.id()
                record["timestamp"] = time.strftime("%Y-%m-%dT%H:%M:%S.000Z")
                yield json.dumps(record | extra, separators=(",", ":")) + "\n"

    def _exchange(self, folder: Path) -> Iterator[tuple[str, object, dict[str, object]]]:
        yield "user", self.prose(80), {"origin": {"kind": "human"}}
        calls = self.random.randint(2, 12)
        for _ in range(calls):
            if self.random.random() < 0.45:
                yield "assistant", [{"type": "text", "text": self.prose(90)}], {}
            call, file = f"toolu_{self.id()}", str(folder / "src" / f"{self.name()}.py")
            tool = self.random.choice(("Read", "Read", "Read", "Edit"))
            use = {"type": "tool_use", "id": call, "name": tool, "input": {"file_path": file}}
            yield "assistant", [use], {}
            size = int(self.size / calls / 2.45 * self.random.uniform(0.2, 1.8))
            offset = self.random.randrange(len(self.code) - size)
            output = self.code[offset : offset + size]
            result = {"tool_use_id": call, "type": "tool_result", "content": output}
            yield (
                "user",
                [result],
                {"toolUseResult": {"file": {"filePath": file, "content": output}}},
            )
        closing = f"{self.prose(300)}\n\n- `{self.name()}`: {self.prose(300)}"
        yield "assistant", [{"type": "text", "text": closing}], {}


def write_history(
    home: Path, sessions: int = 500, seed: int = 1, size: int = BYTES_PER_EXCHANGE
) -> list[Path]:
    """Write the transcripts, and a repository for each project at `home/work/NAME`."""
    writer, now = Writer(seed, size), datetime.now(timezone.utc)
    paths = []
    for number in range(sessions):
        exchanges = max(1, min(round(writer.random.lognormvariate(1.45, 1.05)), 42))
        start = now - timedelta(days=90 * (sessions - number) / sessions, hours=3)
        paths.append(
            write_session(home, writer, PROJECTS[number % len(PROJECTS)], start, exchanges)
        )
    return paths


def write_session(
    home: Path, writer: Writer, project: str, start: datetime, exchanges: int
) -> Path:
    folder = home / "work" / project
    (folder / ".git").mkdir(parents=True, exist_ok=True)
    (folder / ".git" / "HEAD").write_text("ref: refs/heads/main\n")
    lines = writer.session(folder, start, exchanges)
    first = next(lines)
    place = home / ".claude" / "projects" / re.sub(r"[^A-Za-z0-9]", "-", str(folder))
    place.mkdir(parents=True, exist_ok=True)
    path = place / f"{json.loads(first)['sessionId']}.jsonl"
    with path.open("w", encoding="utf-8") as file:
        file.write(first)
        file.writelines(lines)
    return path


def add_reply(transcript: Path) -> str:
    """Append an exchange, and return a word that only its answer has."""
    word, last = uuid.uuid4().hex[:12], _last_record(transcript)
    time = datetime.fromisoformat(last["timestamp"][:19]) + timedelta(seconds=7)
    turns = {"user": "What is the release called?", "assistant": f"It is called {word}."}
    with transcript.open("a", encoding="utf-8") as file:
        for role, text in turns.items():
            message = {"role": role, "content": [{"type": "text", "text": text}]}
            record = last | {"type": role, "uuid": str(uuid.uuid4()), "message": message}
            record["timestamp"] = f"{time.isoformat()}.000Z"
            print(json.dumps(record, separators=(",", ":")), file=file)
    return word


def _last_record(transcript: Path) -> dict[str, Any]:
    with transcript.open("rb") as file:
        file.seek(max(transcript.stat().st_size - 100_000, 0))
        return dict(json.loads(file.read().splitlines()[-1]))
