"""The entry point: picks the command, and turns its failure into a message and an exit status."""

import sys


def main(arguments: list[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    if arguments[:1] == ["hook"] and arguments[1:] not in (["-h"], ["--help"]):
        # Before anything else is imported, and past argparse, whose exit status 2 blocks a host.
        from pipeline.hook import main as answer_hook

        return answer_hook(arguments[1:])
    return _run_command(arguments)


def _run_command(arguments: list[str]) -> int:
    import os

    from pipeline.base import terminal
    from pipeline.base.errors import describe
    from pipeline.commands.parser import parse
    from pipeline.settings import layers

    terminal.use_utf8()
    try:
        options = parse(arguments)
        status: int = options.run(options)
        sys.stdout.flush()
        if not getattr(options, "dry_run", False):
            layers.keep_for_later()
    except KeyboardInterrupt:
        terminal.warn("Interrupted. Run the command again to carry on.")
        return 130
    except Exception as error:
        if terminal.is_closed_pipe(error):
            # Python would complain again when it flushes stdout on exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 0
        if os.environ.get("PALACE_KEEPER_TRACEBACK"):
            raise
        terminal.warn(f"palace-keeper: {describe(error)}")
        return 1
    return status
