"""Becomes the MCP server of the MemPalace that we mine with. The launcher runs this module.

The command is worked out at each start, so a change of settings needs no new install.
"""

import os
import subprocess
import sys

from pipeline import settings
from pipeline.base.errors import UserError, describe
from pipeline.views.palace import program


def main() -> int | str:
    try:
        chosen = settings.load()
        command = program.server_command(chosen, read_only="--writable" not in sys.argv[1:])
        os.environ.update({**program.QUIET, **program.own_palace(chosen).variables})
        if sys.platform != "win32":
            os.execvp(command[0], command)
        return subprocess.call(command, stdin=sys.stdin, stdout=sys.stdout, stderr=sys.stderr)
    except (UserError, OSError) as error:
        return f"palace-keeper: {describe(error)}"


if __name__ == "__main__":
    sys.exit(main())
