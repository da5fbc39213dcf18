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

    def use(self, tool, arguments, output="", *, failed=False):
        call = f"toolu_{self.records}"
        self.append(
            "assistant", [{"type": "tool_use", "id": call, "name": tool, "input": arguments}]
        )
        result = {"tool_use_id": call, "type": "tool_result", "content": output, "is_error": failed}
        self.append("user", [result])
        return self

    def run(self, command, output="", exit_code=0):
        output = f"Exit code {exit_code}\n{output}" if exit_code else output
        return self.use("Bash", {"command": command}, output, failed=bool(exit_code))

    def edit(self, file):
        return self.use("Edit", {"file_path": str(self.folder / file)})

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
