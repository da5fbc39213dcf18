"""What a chat is given: the brief at its start, and recall for a prompt."""

from collections.abc import Sequence
from typing import NamedTuple

# Where a project tells assistants how to run its checks.
INSTRUCTION_FILES = (
    *("AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md", "GEMINI.md", "QWEN.md", ".cursorrules"),
    ".github/copilot-instructions.md",
)


class Given(NamedTuple):
    """What is given to a chat."""

    context: str = ""  # for the model
    notice: str = ""  # for the person
    ids: Sequence[str] = ()  # of the exchanges that it quotes
