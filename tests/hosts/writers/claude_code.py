from tests.hosts.formats import FORMATS, claude_call, claude_record, claude_result, clock, text
from tests.hosts.writers import Command, Edit, HostTurn, Prompt, Reply, Unknown, Writer


def records(events, folder):
    for n, event in enumerate(events):
        match event:
            case Prompt(words, minute):
                yield claude_record(
                    "user", words, uuid=f"prompt-{minute}", timestamp=clock(minute), cwd=folder
                )
            case Reply(words):
                yield claude_record("assistant", [text(words)], cwd=folder)
            case Edit(path):
                yield claude_call("Write", {"file_path": path}, f"call-{n}", cwd=folder)
                yield claude_result("Written.", call_id=f"call-{n}", cwd=folder)
            case Command(command, output, code):
                yield claude_call("Bash", {"command": command}, f"call-{n}", cwd=folder)
                output = f"Exit code {code}\n{output}" if code else output
                yield claude_result(output, call_id=f"call-{n}", failed=bool(code), cwd=folder)
            case HostTurn(words):
                yield claude_record("user", words, isMeta=True, cwd=folder)
            case Unknown(words):
                yield {"type": "weather", "report": words}


WRITERS = {"claude-code": Writer(FORMATS["claude-code"].writing(records))}
