"""The options by which `recall` and `sessions` are narrowed to a time or a branch."""

from argparse import ArgumentParser, ArgumentTypeError

from pipeline.base import dates


def add_arguments(parser: ArgumentParser) -> None:
    """`since` becomes the first time that is wanted, and `until` the first that is too late."""
    add = parser.add_argument
    add("--since", type=_start, default="", metavar="TIME", help="only what was said then or later")
    add("--until", type=_end, default="", metavar="TIME", help="only what was said then or earlier")
    add("--branch", default="", metavar="NAME", help="only on this branch: all or part of its name")


def _start(text: str) -> str:
    return text and _period(text)[0]


def _end(text: str) -> str:
    return text and _period(text)[1]


def _period(text: str) -> tuple[str, str]:
    try:
        return dates.period(text)
    except (ValueError, OverflowError):
        raise ArgumentTypeError(f"{text!r} is not a time such as {dates.EXAMPLES}") from None
