"""Running the installers in this process, and what they wrote as a host would."""

import io
import json
import os
import subprocess
from contextlib import redirect_stderr, redirect_stdout

import pytest

from pipeline import cli
from pipeline.workspace import config_files, hook_entries

HOOKS = ".github/hooks/mempalace.json"
SERVERS = ".vscode/mcp.json"

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs /bin/sh and file modes")


def command(*arguments, status=0):
    """All that it printed."""
    printed = io.StringIO()
    with redirect_stdout(printed), redirect_stderr(printed):
        assert cli.main(list(map(str, arguments))) == status, printed.getvalue()
    return printed.getvalue()


def install(workspace, *options, status=0):
    return command("install-workspace", *_where(workspace), "--no-import", *options, status=status)


def uninstall(workspace, *options, status=0):
    return command("uninstall-workspace", *_where(workspace), *options, status=status)


def _where(workspace):
    return ["--workspace", workspace] if workspace else ["--user"]


def hosts(*names):
    return [word for name in names for word in ("--host", name)]


def snapshot(user):
    """Every file and folder of the user's, with its bytes and its mode."""
    paths = (path for path in user.home.rglob("*") if not path.is_relative_to(user.data))
    return {
        path.relative_to(user.home).as_posix(): (
            path.read_bytes() if path.is_file() else None,
            path.lstat().st_mode,
        )
        for path in paths
        if ".git" not in path.parts
    }


def read(path):
    return config_files.read(path).get(())


def hook_of(path, event):
    """The last of the file's entries for this event."""
    found = hook_entries.entries(config_files.read_json(path))
    return [entry for address, entry in found if address[1] == event][-1]


def in_editor(words, home, folder, payload=None, **variables):
    """With what an editor has when it is started from a menu."""
    return subprocess.run(
        list(map(str, words)),
        input=json.dumps(payload or {"session_id": "a-chat", "cwd": str(folder)}),
        cwd=folder,
        env={"HOME": str(home), "PATH": os.defpath, **variables},
        capture_output=True,
        encoding="utf-8",
        timeout=120,
    )
