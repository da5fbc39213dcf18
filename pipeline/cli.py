"""The entry point. It answers a hook at once, and runs any other command."""

import sys


def main(arguments: list[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    if arguments[:1] == ["hook"] and arguments[1:] not in (["-h"], ["--help"]):
        # Before anything else is imported, and past argparse, whose exit status 2 blocks a host.
        from pipeline.hook import main as answer_hook

        return answer_hook(arguments[1:])
    from pipeline.commands.parser import parse
    from pipeline.commands.running import exit_status_of, run

    return exit_status_of(lambda: run(parse(arguments)))
