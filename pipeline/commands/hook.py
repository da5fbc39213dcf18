"""Reads the host's JSON payload on stdin, prints JSON that the host accepts, and always exits 0.
What went wrong is shown by `palace-keeper status`.

example:
  echo '{"session_id": "my-test", "cwd": "."}' | palace-keeper hook SessionStart
"""

from argparse import ArgumentParser, Namespace

from pipeline import hook


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "event",
        nargs="?",
        metavar="EVENT",
        help="SessionStart, UserPromptSubmit, Stop, PreCompact or SessionEnd, in any host's "
        "spelling; needed only if the payload does not name it",
    )


def run(arguments: Namespace) -> int:
    return hook.main([arguments.event] if arguments.event else [])
