from tests.hosts.formats import FORMATS, clock, qwen_call, qwen_record, qwen_result
from tests.hosts.writers import Command, Edit, HostTurn, Prompt, Reply, Unknown, Writer


def report(command, output, code):
    labelled = f"Command: {command}\nDirectory: (root)\nOutput: {output}\nError: (none)\n"
    return f"{labelled}Exit Code: {code}\nSignal: (none)\nProcess Group PGID: (none)"


def records(events, folder):
    return ({**record, "cwd": folder} for event in events for record in of_event(event))


def of_event(event):
    match event:
        case Prompt(words, minute):
            yield qwen_record("user", {"text": words}, uuid=f"at-{minute}", timestamp=clock(minute))
        case Reply(words):
            yield qwen_record("assistant", {"text": words})
        case Edit(path):
            yield qwen_call("edit", file_path=path)
            yield qwen_result("edit", "Updated.")
        case Command(command, _, code):
            yield qwen_call("run_shell_command", command=command)
            yield qwen_result("run_shell_command", report(*event), "error" if code else "success")
        case HostTurn(words):
            yield qwen_record("user", {"text": words}, subtype="notification", provenance="system")
        case Unknown(words):
            yield qwen_record("weather", {"text": words})


WRITERS = {"qwen": Writer(FORMATS["qwen"].writing(records))}
