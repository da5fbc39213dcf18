"""example:
palace-keeper resume
"""

from argparse import ArgumentParser, Namespace

from pipeline import terminal, times
from pipeline.privacy import pauses


def add_arguments(parser: ArgumentParser) -> None:
    """It takes none."""


def run(arguments: Namespace) -> int:
    print("Capturing again." if pauses.is_paused() else "Capture was not paused.")
    if any(not span.until and span.since > times.now() for span in pauses.spans()):
        terminal.warn(
            "The clock went back during this pause, so what was said in it may be stored. "
            "Look with `palace-keeper sessions` after a reseed, and use `palace-keeper erase`."
        )
    pauses.resume()
    return 0
