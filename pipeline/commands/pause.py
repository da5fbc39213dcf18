"""Chats from before the pause are still captured. Nothing is injected while it lasts.

example:
  palace-keeper pause
"""

from argparse import ArgumentParser, Namespace

from pipeline.privacy import pauses


def add_arguments(parser: ArgumentParser) -> None:
    """It takes none."""


def run(arguments: Namespace) -> int:
    pauses.pause()
    print("Paused. Nothing that is said before `palace-keeper resume` will ever be stored.")
    return 0
