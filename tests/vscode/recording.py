"""Recording what VS Code gave its hooks and wrote to disk, and playing that back.

A recording is a folder with `calls.jsonl` and VS Code's `workspaceStorage`. Each call has its
payload, and how many lines each file had by then. Run as a program, this is the hook that records.
"""

import json
import shlex
import shutil
import sys
from pathlib import Path

RECORDED = Path(__file__).parent / "recorded"
USER_FOLDER = ".local/share/code-server/User"
STORAGE = f"{USER_FOLDER}/workspaceStorage"
NEUTRAL_HOME = "/home/dev"

_FILES = ("*/meta.json", "*/chatSessions/*", "*/GitHub.copilot-chat/transcripts/*")
_NOT_KEPT = {  # the vendor's prompts and descriptions, and bulk
    *("renderedUserMessage", "renderedGlobalContext", "agent", "modeInfo", "inputState"),
    *("variableData", "promptTokenDetails", "contentReferences", "slashCommand", "parts"),
    *("resultDetails", "terminalTheme", "autoApproveInfo", "followups"),
}
_ADVICE = "from before compaction"  # a summary is cut after these words of VS Code's


def install(user):
    hook = {"type": "command", "command": shlex.join([sys.executable, __file__])}
    events = {event: [hook] for event in ("SessionStart", "UserPromptSubmit", "Stop", "PreCompact")}
    user.write(".copilot/hooks/recorder.json", json.dumps({"hooks": events}))


def calls(folder):
    path = folder / "calls.jsonl"
    return [json.loads(line) for line in path.read_bytes().splitlines()] if path.exists() else []


def save(home, name):
    def write(path, records):
        text = "".join(json.dumps(_trimmed(each), separators=(",", ":")) + "\n" for each in records)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text.replace(str(home), NEUTRAL_HOME))

    shutil.rmtree(RECORDED / name, ignore_errors=True)
    write(RECORDED / name / "calls.jsonl", calls(home))
    for place, path in _files(home / STORAGE).items():
        texts = path.read_bytes().splitlines() if path.suffix == ".jsonl" else [path.read_bytes()]
        write(RECORDED / name / place, map(json.loads, texts))


def replay(user, name):
    """Yield each payload, with VS Code's files as they were then. Afterwards they are whole."""

    def at_home(text):
        return text.replace(NEUTRAL_HOME, str(user.home))

    def restore(lengths):
        for place, length in lengths.items():
            lines = (RECORDED / name / place).read_text().splitlines(keepends=True)
            path, text = user.home / STORAGE / place, at_home("".join(lines[:length]))
            if not path.exists() or path.read_text() != text:
                user.write(path, text)

    for call in calls(RECORDED / name):
        restore(call["lines"])
        yield json.loads(at_home(json.dumps(call["payload"])))
    restore(dict.fromkeys(_files(RECORDED / name)))


def _files(storage):
    paths = (path for pattern in _FILES for path in sorted(storage.glob(pattern)))
    return {path.relative_to(storage).as_posix(): path for path in paths}


def _trimmed(value):
    if isinstance(value, list):
        return list(map(_trimmed, value))
    if isinstance(value, dict):
        is_unwanted_change = _NOT_KEPT.intersection(value.get("k", ()))
        unwanted = {"v"} if is_unwanted_change else _NOT_KEPT
        return {key: _trimmed(item) for key, item in value.items() if key not in unwanted}
    return "".join(value.partition(_ADVICE)[:2]) if isinstance(value, str) else value


if __name__ == "__main__":
    files = _files(Path.home() / STORAGE)
    lengths = {place: path.read_bytes().count(b"\n") for place, path in files.items()}
    with (Path.home() / "calls.jsonl").open("a") as log:
        print(json.dumps({"payload": json.load(sys.stdin), "lines": lengths}), file=log)
