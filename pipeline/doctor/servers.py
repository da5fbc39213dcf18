"""Starting each installed MCP server as its host would, and listing its tools.

Only a command that is exactly our own is run: the file may have come with a cloned repository.
"""

import subprocess
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pipeline import __version__, health
from pipeline.base import terminal
from pipeline.base.errors import UserError, describe
from pipeline.doctor.finding import Finding, fault, ok, warning
from pipeline.doctor.sites import Site, editor_environment, sites
from pipeline.hosts.host import Setup
from pipeline.views.palace.client import PalaceError, Running, Server
from pipeline.workspace import cautions, config_files, server_entries, targets

LONGEST_WAIT = 60  # seconds

Command = tuple[str, ...]


def servers_list_tools(workspace: Path) -> Iterator[Finding]:
    to_start: dict[Command, tuple[str, Site]] = {}
    for site in (site for site in sites(workspace) if site.folder.is_dir()):
        for path, setup in targets.server_files(site.hosts, site.workspace).items():
            try:
                yield from _check_file(site, path, setup, to_start)
            except (UserError, OSError) as error:
                yield fault(describe(error))
    for command, (name, site) in to_start.items():
        yield _start(name, command, site)


def _check_file(
    site: Site, path: Path, setup: Setup, to_start: dict[Command, tuple[str, Site]]
) -> Iterator[Finding]:
    config, content = config_files.read(path), config_files.content_of(path) or b"{}"
    key = setup.server_key
    told = (
        *cautions.about_server_file(config, key, path, content),
        *server_entries.leftovers(config, key),
    )
    yield from (warning(f"{path}: {each}") for each in told)
    listed, is_committed = server_entries.listed(config, key), site.workspace is not None
    if server_entries.KEEPER not in listed:
        yield fault(f"{path}: the `{server_entries.KEEPER}` server is missing.", site.reinstall)
    setting, _ = setup.server_wait or ("", 0)
    if setting and config.get((setting,)) is None:
        message = f"{path}: without `{setting}`, a chat may start without our tools."
        yield warning(message, site.reinstall)
    known = [
        server_entries.command_of(command)
        for access in ("read-only", "writable")
        for command in server_entries.wanted(access, is_committed=is_committed).values()
    ]
    for name, entry in listed.items():
        if not server_entries.is_ours(entry):
            continue
        if (command := server_entries.command_of(entry)) in known:
            to_start.setdefault(command, (name, site))
        else:
            yield fault(f"{path}: `{name}` is not the command that was installed.", site.reinstall)


def _start(name: str, command: Command, site: Site) -> Finding:
    pipe, environment = subprocess.PIPE, editor_environment()
    try:
        process = subprocess.Popen(
            command, cwd=site.folder, env=environment, stdin=pipe, stdout=pipe, stderr=pipe
        )
    except OSError as error:
        return fault(f"`{name}` does not start: {command[0]}: {error.strerror}.", site.reinstall)
    running = Running(process)
    try:
        count = _count_tools(Server(running, LONGEST_WAIT))
    except PalaceError:
        said = health.scrubbed(["it does not answer.", *running.last_words][-1])[:300]
        is_explained = said.startswith("palace-keeper: ")
        message = f"`{name}` does not start: {said.removeprefix('palace-keeper: ')}"
        return fault(message, "" if is_explained else site.reinstall)
    finally:
        process.kill()
        with suppress(OSError):  # a request may be left in the pipe of one that did not start
            if process.stdin:
                process.stdin.close()
        process.wait()
    return ok(f"`{name}` starts, and offers {terminal.counted(count, 'tool')}.")


def _count_tools(server: Server) -> int:
    client = {"name": "palace-keeper", "version": __version__}
    server.request("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
    server.send(method="notifications/initialized")
    return len(server.request("tools/list")["tools"])
