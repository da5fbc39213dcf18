"""The command line's grammar."""

from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter
from importlib import import_module

from pipeline import __version__
from pipeline.commands import COMMANDS

PROGRAM = "palace-keeper"


def parse(arguments: list[str]) -> Namespace:
    name = arguments[0] if arguments else "--help"
    if name not in COMMANDS:
        overview = _overview()
        if not name.startswith("-"):
            from difflib import get_close_matches

            close = get_close_matches(name, COMMANDS, n=1)
            advice = f"Did you mean `{close[0]}`?" if close else "See `palace-keeper --help`."
            overview.error(f"there is no command `{name}`. {advice}")
        overview.parse_args([name])
        overview.error("name a command first.")
    parser = parser_of(name)
    # Intermixed parsing lets options and paths come in any order, but loses a `--`.
    if "--" in arguments:
        return parser.parse_args(arguments[1:])
    return parser.parse_intermixed_args(arguments[1:])


def parser_of(name: str) -> ArgumentParser:
    parser = ArgumentParser(prog=f"{PROGRAM} {name}", description=COMMANDS[name])
    _fill(parser, name)
    return parser


def whole_parser() -> ArgumentParser:
    """Every command with its options, for completion."""
    parser = _program()
    commands = parser.add_subparsers(metavar="COMMAND")
    for name, summary in COMMANDS.items():
        _fill(commands.add_parser(name, help=summary, description=summary), name)
    return parser


def _overview() -> ArgumentParser:
    listing = "\n".join(f"  {name:21}{summary}" for name, summary in COMMANDS.items())
    parser = _program()
    parser.usage = "%(prog)s COMMAND [OPTIONS]"
    parser.epilog = f"commands:\n{listing}\n\n`{PROGRAM} COMMAND --help` explains one."
    return parser


def _program() -> ArgumentParser:
    parser = ArgumentParser(
        prog=PROGRAM,
        description="Memory for AI coding assistants.",
        formatter_class=RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"{PROGRAM} {__version__}")
    return parser


def _fill(parser: ArgumentParser, name: str) -> None:
    module = import_module(f"pipeline.commands.{name.replace('-', '_')}")
    parser.formatter_class = RawDescriptionHelpFormatter
    parser.epilog = module.__doc__
    parser.allow_abbrev = False  # an abbreviation would break when a later release adds an option
    module.add_arguments(parser)
    parser.set_defaults(command_name=name, run=module.run, plan=getattr(module, "plan", None))
