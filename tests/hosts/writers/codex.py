import json

from tests.hosts.formats import FORMATS, ID, clock, codex_legacy_event, codex_message, rollout_line
from tests.hosts.writers import Command, Edit, HostTurn, Prompt, Reply, Unknown, Writer


def records(events, folder):
    def twice(role, words, time=None):
        yield rollout_line("response_item", time, **codex_message(role, words))
        yield rollout_line("event_msg", time, **codex_legacy_event(role, words))

    def call(n, tool, arguments, output):
        ids = {"call_id": f"call-{n}"}
        yield rollout_line(
            "response_item", type="function_call", name=tool, arguments=json.dumps(arguments), **ids
        )
        yield rollout_line("response_item", type="function_call_output", output=output, **ids)

    yield rollout_line("session_meta", id=ID, cwd=folder)
    for n, event in enumerate(events):
        match event:
            case Prompt(words, minute):
                yield from twice("user", words, clock(minute))
            case Reply(words):
                yield from twice("assistant", words)
            case Edit(path):
                patch = f"*** Begin Patch\n*** Update File: {path}\n+x\n*** End Patch"
                yield from call(n, "apply_patch", {"input": patch}, "Success.")
            case Command(command, output, code):
                output = f"Process exited with code {code}\nOutput:\n{output}"
                yield from call(n, "exec_command", {"cmd": command}, output)
            case HostTurn(words):
                context = f"<environment_context>{words}</environment_context>"
                yield rollout_line("response_item", **codex_message("user", context))
            case Unknown(words):
                yield rollout_line("weather", report=words)


WRITERS = {"codex": Writer(FORMATS["codex-legacy"].writing(records))}
