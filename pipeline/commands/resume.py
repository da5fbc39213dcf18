"""What was said during the pause stays out, also at later reseeds.

example:
  palace-keeper resume
"""

from argparse import ArgumentParser, Namespace

from pipeline.base import terminal
from pipeline.erase import spans
from pipeline.privacy import pauses


def add_arguments(parser: ArgumentParser) -> None:
    """It takes none."""


def run(arguments: Namespace) -> int:
    if pauses.has_clock_gone_back():
        terminal.warn(
            "The clock went back during this pause, so it is taken to have begun a day ago. If it "
            "was longer, look with `palace-keeper sessions` after a reseed."
        )
    was_paused = pauses.is_paused()
    spans.end_pause()
    print("Capturing again." if was_paused else "Capture was not paused.")
    return 0
