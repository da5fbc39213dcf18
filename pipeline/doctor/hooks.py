"""Running each installed hook as its host would.

Only a command that is exactly our own is run: the file may have come with a cloned repository.
"""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from pipeline import health
from pipeline.base import folders
from pipeline.base.errors import UserError, describe
from pipeline.base.files import find_program
from pipeline.doctor.finding import Finding, fault, ok, warning
from pipeline.doctor.sites import Site, editor_environment, sites
from pipeline.hook.answering import PROBE
from pipeline.workspace import (
    cautions,
    config_files,
    hook_entries,
    launcher,
    neighbours,
    signed_files,
    targets,
)

ALL_WELL = "palace-keeper: ok"
LONGEST_WAIT = 20  # seconds


def hooks_answer(workspace: Path) -> Iterator[Finding]:
    for site in (site for site in sites(workspace) if site.folder.is_dir()):
        for path, file in targets.hook_files(site.hosts, site.workspace).items():
            try:
                yield from (_check_plugin if file.plugin else _check_file)(site, path, file)
            except (UserError, OSError) as error:
                yield fault(describe(error))
    if neighbours.has_our_plugin(workspace) and sys.platform != "win32":
        command = ["/bin/sh", str(folders.bundled("configs", "plugin", "launcher")), "hook", "Stop"]
        if trouble := _probe(command, "Stop", workspace, dict(os.environ)):
            fix = "Put palace-keeper on the PATH, or run `palace-keeper install-workspace --user`."
            yield fault(f"The plugin's hook {trouble}", fix)
        else:
            yield ok("The plugin's hook answers.")


def _check_file(site: Site, path: Path, file: targets.HookFile) -> Iterator[Finding]:
    config = config_files.read_json(path)
    content = config_files.content_of(path) or b"{}"
    yield from (
        warning(f"{path}: {each}") for each in cautions.about_hook_file(config, file.shape, content)
    )
    for spelling, hook in file.hooks.items():
        found = hook_entries.ours(config, file.shape, spelling)
        commands = hook_entries.commands(file.shape, hook.event)
        if not found:
            trouble = "is missing."
        elif any(found[1].get(key) != command for key, command in commands.items()):
            trouble = "is not the command that was installed."
        else:
            trouble = _probe(_in_shell(commands), hook.event, site.folder, editor_environment())
        if trouble:
            yield fault(f"{path}: the {spelling} hook {trouble}", site.reinstall)
            return
    yield ok(f"{path}: all {len(file.hooks)} answer.")


def _check_plugin(site: Site, path: Path, file: targets.HookFile) -> Iterator[Finding]:
    """Only its host can run it, so this calls what it would call."""
    if not signed_files.is_current(content := config_files.content_of(path), file.plugin):
        trouble = "is missing" if content is None else "is not the plugin that this release writes"
        yield fault(f"{path} {trouble}.", site.reinstall)
        return
    for event in file.hooks:
        command = _in_shell(hook_entries.commands(file.shape, event))
        if trouble := _probe(command, event, site.folder, editor_environment()):
            yield fault(f"{path}: the {event} hook {trouble}", site.reinstall)
            return
    yield ok(f"{path}: all {len(file.hooks)} answer.")


def _in_shell(commands: dict[str, str]) -> list[str]:
    if sys.platform != "win32":
        return ["/bin/sh", "-c", commands["command"]]
    command = commands.get("powershell", commands["command"])
    return [find_program("powershell") or "powershell", "-NoProfile", "-Command", command]


def _probe(command: list[str], event: str, folder: Path, environment: dict[str, str]) -> str:
    """The rest of a sentence that says what is wrong with the hook, or nothing."""
    payload = {"hook_event_name": event, "session_id": "doctor", "cwd": str(folder)}
    try:
        done = subprocess.run(
            command,
            input=json.dumps(payload),
            cwd=folder,
            env=environment | {PROBE: "1"},
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=LONGEST_WAIT,
        )
    except subprocess.TimeoutExpired:
        return f"did not answer in {LONGEST_WAIT} seconds."
    if done.returncode:
        return f"exits with status {done.returncode}: {health.scrubbed(done.stderr)[-300:]}"
    if not done.stdout.strip():
        return f"does nothing without {launcher.path()}."
    try:
        notice = json.loads(done.stdout)["systemMessage"]
    except (ValueError, KeyError, TypeError):
        return "does not answer with the JSON that a host expects."
    if notice.startswith("palace-keeper: ") and notice != ALL_WELL:
        raise UserError(notice.removeprefix("palace-keeper: "))  # it ran, and names its own fix
    return "" if notice == ALL_WELL else "cannot start palace-keeper."
