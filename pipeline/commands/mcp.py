"""The tools are recall, list_sessions, why, read_session, extract_and_save_learnings and
check_learning_exists. `install-workspace` tells each host to start this server.

examples:
  palace-keeper mcp
  palace-keeper mcp --workspace ~/code/shop
"""

from argparse import ArgumentParser, Namespace


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--workspace", metavar="DIR", help="the project's folder, if the host does not tell it"
    )


def run(arguments: Namespace) -> int:
    from pipeline.serve.mcp.server import serve  # the SDK takes a second to import

    serve(arguments.workspace)
    return 0
