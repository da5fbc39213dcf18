import json
from functools import partial

from tests.hosts import formats
from tests.hosts.formats import FORMATS, ID, cline_call, cline_message, cline_prompt, cline_result
from tests.hosts.writers import Command, Edit, HostTurn, Prompt, Reply, Unknown, Writer


def messages(events):
    for event in events:
        match event:
            case Prompt(words, minute):
                yield cline_prompt(words, minute)
            case Reply(words):
                yield cline_message("assistant", words)
            case Edit(path):
                yield cline_call("editor", path=path)
                yield cline_result(json.dumps({"result": "Edited", "success": True}))
            case Command(command, output, 0):
                yield cline_call("run_commands", commands=[command])
                yield cline_result([{"result": output, "success": True}])
            case Command(command, output, code):
                error = f"Command exited with code {code}"
                result = f"[{error}]\n\n[stderr]\n{output}"
                yield cline_call("run_commands", commands=[command])
                yield cline_result([{"result": result, "error": error, "success": False}])
            case HostTurn(words):
                yield cline_message("user", words, metadata={"userRunSpan": 0})
            case Unknown(words):
                yield cline_message("weather", words)


def save(messages, folder, **about):
    """The messages as Cline lays them out, and its manifest beside them."""
    form = FORMATS["cline"]._replace(records=lambda each: [formats.cline_document(each)])
    path = form.write(messages, partial(json.dumps, indent=2))
    manifest = {"version": 1, "session_id": ID, "cwd": folder, "workspace_root": folder}
    formats.write(
        path.with_name(f"{ID}.json"), [{**manifest, "enable_tools": True, "metadata": about}]
    )
    return path


WRITERS = {"cline": Writer(lambda events, folder: save(messages(events), folder))}
