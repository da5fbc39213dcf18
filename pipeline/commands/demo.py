"""It reads none of your chats and leaves your palace alone. All that it keeps is MemPalace's
embedding model (90 MB), if that was missing.

example:
  palace-keeper demo
"""

import json
import os
import secrets
import shlex
import subprocess
import sys
import tempfile
import uuid
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from datetime import datetime, timedelta, timezone
from pathlib import Path
from typing import Any, NamedTuple

from pipeline import settings
from pipeline.base import folders, terminal
from pipeline.base.files import write_private
from pipeline.base.schema import parse_yaml
from pipeline.base.text import read_users_text
from pipeline.views.palace import model, program

Record = dict[str, Any]


class Demo(NamedTuple):
    repository: Path
    transcripts: Path
    question: str
    chat_with_a_secret: str


def write_history(scratch: Path) -> Demo:
    source = folders.bundled("configs", "demo", "history.yaml")
    token = "ghp_" + secrets.token_hex(18)
    history = parse_yaml(read_users_text(source).replace("{key}", token), source=source)
    repository, transcripts, leaky = scratch / "shop", scratch / "transcripts", ""
    write_private(repository / ".git" / "HEAD", f"ref: refs/heads/{history['chats'][-1]['branch']}")
    for chat in history["chats"]:
        session_id = str(uuid.uuid4())
        shape = _claude_code if chat["host"] == "claude-code" else _copilot_cli
        start = datetime.now(timezone.utc) - timedelta(days=chat["days_ago"])
        lines = "".join(
            json.dumps(record | {"timestamp": (start + timedelta(minutes=n)).isoformat()}) + "\n"
            for n, record in enumerate(shape(chat, session_id, str(repository)))
        )
        write_private(transcripts / f"{session_id}.jsonl", lines)
        leaky = session_id if token in lines else leaky
    return Demo(repository, transcripts, history["question"], leaky)


def _messages(chat: Record) -> Iterator[tuple[str, str]]:
    for exchange in chat["exchanges"]:
        yield from (("user", exchange["prompt"]), ("assistant", exchange["answer"]))


def _claude_code(chat: Record, session_id: str, folder: str) -> Iterator[Record]:
    for role, text in _messages(chat):
        yield {
            "type": role,
            "uuid": str(uuid.uuid4()),
            "parentUuid": None,
            "sessionId": session_id,
            "cwd": folder,
            "gitBranch": chat["branch"],
            "message": {"role": role, "content": [{"type": "text", "text": text}]},
        }


def _copilot_cli(chat: Record, session_id: str, folder: str) -> Iterator[Record]:
    context = {"cwd": folder, "gitRoot": folder, "branch": chat["branch"]}
    start = {"sessionId": session_id, "producer": "copilot-agent", "context": context}
    yield {"type": "session.start", "id": str(uuid.uuid4()), "data": start}
    for role, text in _messages(chat):
        yield {"type": f"{role}.message", "id": str(uuid.uuid4()), "data": {"content": text}}


RUN_US = "import sys; del sys.path[0]; from pipeline.cli import main; sys.exit(main())"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--convert-only", action="store_true", help="leave MemPalace out")
    parser.set_defaults(dry_run=True)  # nothing is written to the user's data folder


def run(arguments: Namespace) -> int:
    if not arguments.convert_only:
        model.provide(settings.load().model_dir)
    with tempfile.TemporaryDirectory(prefix="palace-keeper-demo-") as name:
        scratch = Path(name).resolve()
        history = write_history(scratch)
        reseed, recall = (
            (["--convert-only"], ["--keywords"]) if arguments.convert_only else ([], [])
        )
        tour = {
            "Three chats, from two assistants": ["reseed", str(history.transcripts), *reseed],
            "Each is a session": ["sessions"],
            "The pasted token was never stored": ["show", history.chat_with_a_secret[:8]],
            "Ask in your own words": ["recall", history.question, "--limit", "2", *recall],
            "What the next chat is told": ["brief"],
        }
        for title, command in tour.items():
            print(terminal.styled(f"\n# {title}", "cyan"))
            print(terminal.styled(f"$ palace-keeper {shlex.join(command)}", "bold"), flush=True)
            ran = subprocess.run(
                [sys.executable, "-c", RUN_US, *command],
                cwd=history.repository,
                env=_environment(scratch),
            )
            if ran.returncode:
                return 1
    print("\nFor your own chats: palace-keeper install-workspace --user")
    return 0


def _environment(scratch: Path) -> dict[str, str]:
    """The user's choice of embedder, and nothing else of their set-up."""
    ours = ("PALACE_KEEPER_", "MEMPAL")
    environment = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    for key in ("embedding_model", "embedding_api_url", "embedding_api_model", "embedding_api_key"):
        name = f"MEMPALACE_{key.upper()}"
        if value := os.environ.get(name) or program.users_config().get(key):
            environment[name] = str(value)
    return environment | {
        "PALACE_KEEPER_HOME": str(scratch / "data"),
        "PALACE_KEEPER_MODEL_DIR": str(model.folder()),  # so that nothing more is downloaded
        "MEMPALACE_CONFIG_DIR": str(scratch / "mempalace"),
        "MEMPALACE_IDENTITY_PATH": str(scratch / "identity.txt"),
    }
