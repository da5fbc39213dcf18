"""The entry point for hosts. A hook answers from what is prepared, and leaves the work to others.

Everything that it imports is in the standard library or loads as quickly.
"""

import gc
import os


def main(arguments: list[str]) -> int:
    """Answer one hook. The status is always 0: hosts read any other as a fault, and 2 as a veto."""
    gc.disable()  # this process is too short to need it, and collecting is a tenth of its time
    try:
        from pipeline.hook.answering import answer_stdin

        output = answer_stdin(arguments)
    except (Exception, KeyboardInterrupt):
        output = b"{}\n"
    try:
        with open(os.dup(1), "wb") as stdout:  # past sys.stdout, whose encoding may be anything
            stdout.write(output)
    except OSError:
        pass  # the host has gone
    gc.freeze()  # Python collects once more as it exits
    return 0
