"""Which folder a call is about. A server that is set up for the user may start anywhere."""

import os
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from pipeline import folders
from pipeline.errors import UserError

_VARIABLES = ("CLAUDE_PROJECT_DIR", "WORKSPACE_FOLDER_PATHS")  # Claude Code's and Cursor's


def is_given(option: str | None) -> bool:
    """A host that does not know `${workspaceFolder}` passes it on as it is."""
    return bool(option) and "${" not in str(option)


def choose(option: str | None, root_uris: list[str]) -> Path:
    """The option, else the client's roots, else the host's variable, else the working folder."""
    if option and is_given(option):
        if not (folder := folders.user_path(option, named_in="--workspace")).is_dir():
            raise UserError(f"--workspace: {folder} is not a folder. Correct the server's entry.")
        return folder
    hints = [Path(text) for name in _VARIABLES if os.path.isabs(text := os.environ.get(name, ""))]
    with suppress(FileNotFoundError):
        hints.append(Path.cwd())
    hints = [hint.resolve() for hint in hints if hint.is_dir()]
    roots = [root.resolve() for root in map(_folder_of, root_uris) if root and root.is_dir()]
    within = (hint for hint in hints if any(map(hint.is_relative_to, roots)))
    if chosen := next(iter([*within, *roots, *hints]), None):
        return chosen
    raise UserError("The folder that this server started in is gone. Restart the server.")


def _folder_of(uri: str) -> Path | None:
    parts = urlsplit(uri)
    is_local = parts.scheme == "file" and parts.netloc in ("", "localhost")
    # VS Code encodes the colon of a drive, which `url2pathname` then does not recognise.
    path = parts.path.replace("%3A", ":").replace("%3a", ":")
    return Path(url2pathname(path)) if is_local else None
