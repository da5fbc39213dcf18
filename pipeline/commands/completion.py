"""Save it where your shell looks for such scripts.

examples:
  palace-keeper completion bash > ~/.local/share/bash-completion/completions/palace-keeper
  palace-keeper completion zsh > ~/.zfunc/_palace-keeper
"""

from argparse import ArgumentParser, Namespace

import shtab

from pipeline.commands.parser import whole_parser


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("shell", choices=shtab.SUPPORTED_SHELLS, help="the shell to complete in")


def run(arguments: Namespace) -> int:
    print(shtab.complete(whole_parser(), shell=arguments.shell))
    return 0
