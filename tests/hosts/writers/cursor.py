import json

from tests.hosts.formats import FORMATS, cursor_record, text
from tests.hosts.writers import Command, Edit, HostTurn, Prompt, Reply, Unknown, Writer


def records(events, folder):
    def call(tool, arguments):
        return cursor_record("assistant", {"type": "tool_use", "name": tool, "input": arguments})

    for event in events:
        match event:
            case Prompt(words, minute):
                time = f"<timestamp>Monday, Mar 2, 2026, 4:{minute:02} AM (UTC-5)</timestamp>"
                yield cursor_record("user", text(f"{time}\n<user_query>\n{words}\n</user_query>"))
            case Reply(words):
                yield cursor_record("assistant", text(words))
            case Edit(path):
                yield call("Write", {"path": path})
            case Command(command):
                yield call("Shell", {"command": command})
            case HostTurn(words):
                yield cursor_record("user", text(f"<system_reminder>{words}</system_reminder>"))
            case Unknown(words):
                yield {"type": "weather", "report": words}


def write(events, folder):
    path = FORMATS["cursor"].writing(records)(events, folder)
    (path.parents[2] / ".workspace-trusted").write_text(json.dumps({"workspacePath": folder}))
    return path


WRITERS = {"cursor": Writer(write, has_outcomes=False)}
