"""The names of Codex's chats, which it keeps apart from them with a line for each renaming."""

import os
import re
from collections import defaultdict
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from pipeline.base.errors import UserError
from pipeline.base.files import stamp
from pipeline.hosts import codex
from pipeline.hosts.reading.fields import Record, text_at
from pipeline.hosts.reading.records import Records

_IN_A_HOME = re.compile(r"(.*)[\\/](?:archived_)?sessions[\\/]")


def beside(rollout: Path | str, name: str) -> tuple[str, str]:
    """A file of this rollout's Codex folder, which may be another machine's, and its stamp."""
    home = _IN_A_HOME.match(os.path.abspath(rollout))
    file = os.path.join(home[1] if home else codex.home(), name)
    return file, stamp(file)


def names_of(rollout: Path | str, chat_id: str) -> list[str]:
    """Every name that the chat has had, the latest last."""
    return _names(*beside(rollout, "session_index.jsonl")).get(chat_id, [])


def records_in(file: str) -> list[Record]:
    with suppress(OSError, UserError):
        return list(Records(Path(file))) if os.path.isfile(file) else []
    return []


@lru_cache(maxsize=1)
def _names(index: str, version: str) -> dict[str, list[str]]:
    names = defaultdict(list)
    for line in records_in(index):
        names[text_at(line, "id")].append(text_at(line, "thread_name"))
    return names
