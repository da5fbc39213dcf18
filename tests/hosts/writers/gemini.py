from tests.hosts.formats import FORMATS, GEMINI_HEADER, clock
from tests.hosts.writers import Command, Edit, HostTurn, Prompt, Reply, Unknown, Writer


def records(events, folder):
    def message(n, kind, content, **more):
        return {"id": f"message-{n}", "type": kind, "content": content, **more}

    def call(n, tool, arguments, output):
        result = [{"functionResponse": {"response": {"output": output}}}]
        made = {"id": f"call-{n}", "name": tool, "args": arguments, "status": "success"}
        return message(n, "gemini", "", toolCalls=[{**made, "result": result}])

    yield GEMINI_HEADER
    yield message(
        "first",
        "user",
        f"<session_context>**Workspace Directories:**\n  - {folder}\n</session_context>",
    )
    for n, event in enumerate(events):
        match event:
            case Prompt(words, minute):
                yield message(f"at-{minute}", "user", words, timestamp=clock(minute))
            case Reply(words):
                yield message(n, "gemini", words)
            case Edit(path):
                yield call(n, "write_file", {"file_path": path}, "Written.")
            case Command(command, output, code):
                output = f"Output: {output}" + (f"\nExit Code: {code}" if code else "")
                yield call(n, "run_shell_command", {"command": command}, output)
            case HostTurn(words):
                yield message(n, "user", f"<hook_context>{words}</hook_context>")
            case Unknown(words):
                yield {"$weather": words}


WRITERS = {"gemini": Writer(FORMATS["gemini-log"].writing(records))}
