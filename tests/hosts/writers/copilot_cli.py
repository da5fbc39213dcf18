from tests.hosts.formats import FORMATS, ID, clock, event
from tests.hosts.writers import Command, Edit, HostTurn, Prompt, Reply, Unknown, Writer


def records(events, folder, **start):
    def call(n, tool, arguments, output):
        request = {"toolCallId": f"call-{n}", "name": tool, "arguments": arguments}
        yield event("assistant.message", content="", toolRequests=[request])
        result = {"result": {"content": output}} if output else {}
        yield event("tool.execution_complete", toolCallId=f"call-{n}", success=True, **result)

    is_editor = "vscodeVersion" in start
    yield event("session.start", sessionId=ID, context={"cwd": folder}, **start)
    for n, each in enumerate(events):
        match each:
            case Prompt(words, minute):
                yield event("user.message", clock(minute), content=words)
            case Reply(words):
                yield event("assistant.message", content=words)
            case Edit(path):
                yield from call(n, "create", {"path": path}, "")
            case Command(command) if is_editor:
                yield from call(n, "run_in_terminal", {"command": command}, "")
            case Command(command, output, code):
                output += f"\n<exited with exit code {code}>"
                yield from call(n, "bash", {"command": command}, output)
            case HostTurn(words) if is_editor:
                yield event("user.message", content=f"[Terminal 1 notification: {words}]")
            case HostTurn(words):
                yield event("user.message", content=words, source="system")
            case Unknown(words):
                yield event("weather.report", report=words)


WRITERS = {"copilot-cli": Writer(FORMATS["copilot-cli"].writing(records))}
