from tests.hosts.formats import FORMATS, PI_HEADER, clock, pi_call, pi_message, pi_result
from tests.hosts.writers import Command, Edit, HostTurn, Prompt, Reply, Unknown, Writer


def records(events, folder):
    yield {**PI_HEADER, "cwd": folder}
    for event in events:
        match event:
            case Prompt(words, minute):
                yield pi_message("user", words) | {"id": f"at-{minute}", "timestamp": clock(minute)}
            case Reply(words):
                yield pi_message("assistant", words)
            case Edit(path):
                yield pi_call("edit", path=path)
                yield pi_result("Replaced.")
            case Command(command, output, code):
                status = f"\n\nCommand exited with code {code}" if code else ""
                yield pi_call("bash", command=command)
                yield pi_result(output + status, failed=bool(code))
            case HostTurn(words):
                yield {"type": "custom_message", "customType": "notes", "content": words}
            case Unknown(words):
                yield {"type": "weather", "text": words}


WRITERS = {"pi": Writer(FORMATS["pi"].writing(records))}
