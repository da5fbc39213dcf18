"""Made-up Claude Code transcripts, for tests that are not about a host's format."""

import json
import re
import uuid
from datetime import datetime, timedelta, timezone

START = datetime(2026, 3, 2, 9, tzinfo=timezone.utc)


class Chat:
    """A transcript in the user's Claude Code folder, which grows with each `say`."""

    def __init__(self, user, folder, session_id=None, *, start=START, branch="main"):
        projects = user.home / ".claude" / "projects"
        count = len(list(projects.glob("*/*.jsonl")))
        self.id = session_id or str(uuid.uuid5(uuid.NAMESPACE_URL, f"{user.home.name}/{count}"))
        self.folder, self.branch, self.time, self.records = folder, branch, start, 0
        self.path = projects / re.sub(r"[^A-Za-z0-9]", "-", str(folder))[-150:] / f"{self.id}.jsonl"
        user.write(self.path, "")

    def say(self, prompt, answer="Done."):
        self.append("user", prompt, origin={"kind": "human"})
        if answer:
            self.append("assistant", [{"type": "text", "text": answer}])
        return self

    def append(self, role, content, **extra):
        self.records += 1
        self.time += timedelta(seconds=30)
        record = {
            "type": role,
            "message": {"role": role, "content": content},
            "uuid": str(uuid.uuid5(uuid.NAMESPACE_URL, f"{self.id}/{self.records}")),
            "parentUuid": None,
            "isSidechain": False,
            "timestamp": self.time.strftime("%Y-%m-%dT%H:%M:%S.000Z"),
            "sessionId": self.id,
            "cwd": str(self.folder),
            "gitBranch": self.branch,
            **extra,
        }
        with self.path.open("a", encoding="utf-8", newline="") as file:
            file.write(json.dumps(record, separators=(",", ":")) + "\n")
