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
        from pipeline.hook.answering import answer_stdin

        output = answer_stdin(arguments)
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
