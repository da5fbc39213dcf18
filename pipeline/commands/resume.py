"""example:
palace-keeper resume
"""

from argparse import ArgumentParser, Namespace

from pipeline.privacy import pauses


def add_arguments(parser: ArgumentParser) -> None:
    """It takes none."""


def run(arguments: Namespace) -> int:
    print("Capturing again." if pauses.is_paused() else "Capture was not paused.")
    pauses.resume()
    return 0
