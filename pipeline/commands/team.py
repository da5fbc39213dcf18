"""Nothing is shared until you share a project. docs/teams.md says how to set the server up.

example:
  palace-keeper team
"""

from argparse import ArgumentParser, Namespace

from pipeline import settings


def add_arguments(parser: ArgumentParser) -> None:
    pass


def run(arguments: Namespace) -> int:
    if not settings.load().team:
        print(f"You are in no team. Add a `team` section to {settings.user_file()}.")
    return 0
