"""The entry point for hosts. A hook answers from what is prepared, and leaves the work to others.

Everything that it imports is in the standard library or loads as quickly.
"""

import gc
import os
import sys


def main(arguments: list[str]) -> int:
    """Answer one hook. The status is always 0: hosts read any other as a fault, and 2 as a veto."""
    # A process that is only this hook need not tidy its memory, and the host is waiting.
    is_whole_process = sys.argv[1:] == ["hook", *arguments]
    if is_whole_process:
        gc.disable()
    try:
        output = _answer(arguments)
    except (Exception, KeyboardInterrupt):
        output = b"{}\n"
    try:
        with open(1, "wb", closefd=False) as stdout:  # sys.stdout may have any encoding
            stdout.write(output)
    except OSError:
        pass  # the host has gone
    if is_whole_process:
        os._exit(0)
    return 0


def _answer(arguments: list[str]) -> bytes:
    from pipeline.hook.spawning import IN_BACKGROUND
    from pipeline.hook.stdin import read_payload
    from pipeline.hook.tickets import Ticket

    if os.environ.get(IN_BACKGROUND):
        return b"{}\n"
    payload: dict[str, object] | Exception | None
    try:
        payload = read_payload()
    except Exception as error:
        payload = error  # which `answer` records
    ticket = Ticket(arguments, payload) if isinstance(payload, dict) else None
    if ticket and (output := ticket.use()):
        return output
    from pipeline.hook.answering import answer

    return answer(arguments, payload, ticket)
