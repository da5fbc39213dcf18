"""It reads none of your chats and leaves your palace alone. All that it keeps is MemPalace's
embedding model (90 MB), if that was missing.

example:
  palace-keeper demo
"""

import os
import shlex
import subprocess
import sys
import tempfile
from argparse import ArgumentParser, Namespace
from pathlib import Path

from pipeline import demo, settings, terminal
from pipeline.palace import model, program

RUN_US = "import sys; del sys.path[0]; from pipeline.cli import main; sys.exit(main())"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--convert-only", action="store_true", help="leave MemPalace out")
    parser.set_defaults(dry_run=True)  # nothing is written to the user's data folder


def run(arguments: Namespace) -> int:
    if not arguments.convert_only:
        model.provide(settings.load().model_dir)
    with tempfile.TemporaryDirectory(prefix="palace-keeper-demo-") as name:
        scratch = Path(name).resolve()
        history = demo.write_history(scratch)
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
        "MEMPALACE_CONFIG_DIR": str(scratch / "mempalace"),
        "MEMPALACE_IDENTITY_PATH": str(scratch / "identity.txt"),
    }
