"""Save it in a file, and load that file in your shell's profile.

examples:
  palace-keeper completion bash > ~/.palace-keeper.bash
  echo 'source ~/.palace-keeper.bash' >> ~/.bashrc
"""

from argparse import ArgumentParser, Namespace

import shtab

from pipeline.commands.parser import whole_parser


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("shell", choices=shtab.SUPPORTED_SHELLS, help="the shell to complete in")


def run(arguments: Namespace) -> int:
    print(shtab.complete(whole_parser(), shell=arguments.shell))
    return 0
