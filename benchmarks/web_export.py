"""The memory that importing a ChatGPT export of 1 GB takes. An eighth of it is dialogue."""

import json
import zipfile
from itertools import count
from pathlib import Path
from random import Random

from benchmarks.harness import print_table, scratch_home
from benchmarks.history import COMMON_WORDS

SIZE = 10**9
ROUNDS = 12  # in each chat: a prompt, a search's results and an answer
LENGTHS = {"user": 40, "tool": 2000, "assistant": 250}  # in words


def main() -> None:
    with scratch_home() as home:
        chats = write_export(export := home.folder / "export.zip")
        cost = home.run("palace-keeper", "reseed", "--convert-only", export)
        assert len(json.loads(home.run("palace-keeper", "sessions", "--json").output)) == chats
        row = (f"{chats:,}", f"{cost.cpu_seconds:.0f}", f"{cost.megabytes:.0f}")
        print_table(("Chats", "CPU, s", "Peak, MB (limit: 400)"), [row])


def write_export(path: Path) -> int:
    """Returns the number of chats."""
    rng = Random(0)
    words = COMMON_WORDS.split()
    texts = {
        role: [" ".join(rng.choices(words, k=length)) + " 🎉" for _ in range(200)]
        for role, length in LENGTHS.items()
    }
    with (
        zipfile.ZipFile(path, "w") as export,
        export.open("conversations.json", "w", force_zip64=True) as file,
    ):
        written = 0
        for number in count(1):
            messages = [(role, rng.choice(texts[role])) for role in [*LENGTHS] * ROUNDS]
            chat = json.dumps(conversation(number, messages)).encode()
            written += file.write((b"," if written else b"[") + chat)
            if written >= SIZE:
                break
        file.write(b"]")
    return number


def conversation(number: int, messages: list[tuple[str, str]]) -> dict[str, object]:
    mapping = {
        str(place): {
            "parent": str(place - 1),
            "message": {
                "id": f"{number}-{place}",
                "author": {"role": role},
                "create_time": 1_700_000_000 + 3600 * number + place,
                "content": {"content_type": "text", "parts": [text]},
            },
        }
        for place, (role, text) in enumerate(messages)
    }
    return {"id": f"chat-{number}", "mapping": mapping, "current_node": str(len(messages) - 1)}


if __name__ == "__main__":
    main()
