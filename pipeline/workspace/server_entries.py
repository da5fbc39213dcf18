"""Our entries among a host's MCP servers."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Literal

from pipeline.base import schema
from pipeline.hosts import HOSTS
from pipeline.hosts.host import Setup
from pipeline.workspace import launcher
from pipeline.workspace.config_files import Config
from pipeline.workspace.json_config import JsonConfig
from pipeline.workspace.toml_config import TomlConfig

PalaceAccess = Literal["none", "read-only", "writable"]

KEEPER = "palace-keeper"
PALACE = "mempalace"


def wanted(access: PalaceAccess, *, is_committed: bool) -> dict[str, dict[str, Any]]:
    """The command of each server, by name."""
    arguments = {KEEPER: ["mcp"]}
    if access != "none":
        arguments[PALACE] = ["mempalace-server", f"--{access}"]
    return {
        name: launcher.server(*words, is_committed=is_committed)
        for name, words in arguments.items()
    }


def listed(config: Config, key: str) -> dict[str, Any]:
    servers = config.get((key,))
    return servers if isinstance(servers, dict) else {}


def is_ours(entry: object) -> bool:
    return launcher.is_named_in(_command_line(entry))


def fault_of(entry: object) -> str:
    """What is wrong with the user's own entry for MemPalace, if anything."""
    line = _command_line(entry)
    if _is_broken(entry):
        return "fetches a MemPalace that fails with the current `tokenizers`"
    if line and "--read-only" not in line and not is_ours(entry):
        return "may write, and then keeps the miner out until it exits"
    return ""


def add(config: Config, setup: Setup, servers: dict[str, dict[str, Any]]) -> Iterator[str]:
    """Make these our servers. Yields what the user is told."""
    key = setup.server_key
    begin(config, setup.server_preamble)
    for name, usual in servers.items():
        entry = setup.server_entry(usual)
        command = {field: entry[field] for field in usual if field in entry}
        schema.check({key: {name: entry}}, "mcp", source="palace-keeper's own server")
        present = listed(config, key)
        if is_ours(present.get(name)):
            config.update((key, name), command)
        elif name == KEEPER and name in present:
            yield f"you have a `{name}` server of your own, which stays as it is."
        elif name == KEEPER and _replace_canon_keeper(config, key, command):
            yield "palace-keeper replaces the `canon-keeper` server, and has the same two tools."
        elif name not in present:
            config.add((key,), name, entry)
        elif _mend(config, key, command):
            yield f"your `{name}` server {fault_of(present[name])}, so it now starts ours."
        elif not fault_of(present[name]):
            yield f"you have a `{name}` server of your own, which stays as it is."
    if PALACE not in servers and _remove_one(config, key, PALACE):
        yield f"our `{PALACE}` server, which shows every wing, is taken out."
    yield from leftovers(config, key)


def leftovers(config: Config, key: str) -> Iterator[str]:
    """Servers of the user's that get in the way, each with its fix."""
    present = listed(config, key)
    if fault := fault_of(present.get(PALACE)):
        yield (
            f"your own `{PALACE}` server {fault}. "
            "Delete it, and run `palace-keeper install-workspace --mempalace-server read-only`."
        )
    if name := _canon_keeper(present):
        yield f"the `{name}` server offers the same tools as palace-keeper. Delete it."


def make_host_wait(config: Config, setting: str, milliseconds: int) -> Iterator[str]:
    """Have the host wait for our server, unless the user has chosen. Yields what they are told."""
    if isinstance(config, TomlConfig) and config.get((setting,)) is None:
        config.add_setting(setting, milliseconds)
        yield f"`{setting}` now has a chat wait for its MCP servers, {milliseconds:,} ms at most."


def remove(config: Config, key: str) -> None:
    if isinstance(config, TomlConfig):
        config.remove_settings()
    for name in (PALACE, KEEPER):
        _remove_one(config, key, name)
    if isinstance(config, JsonConfig):
        _end(config)


def begin(config: Config, preamble: Mapping[str, object]) -> None:
    """A file that has nothing else gets it. If it had it already, an uninstall will leave it."""
    if preamble and isinstance(config, JsonConfig) and config.get(()) in ({}, preamble):
        config.take_over((), preamble, name="preamble")


def _end(config: JsonConfig) -> None:
    left = config.get(())
    setups = (host.setup(place) for host in HOSTS.values() for place in (None, Path()))
    is_preamble = left and any(left == setup.server_preamble for setup in setups)
    if is_preamble and not config.give_back((), name="preamble"):  # as in a teammate's clone
        for key in left:
            config.remove((key,))


def _remove_one(config: Config, key: str, name: str) -> bool:
    if not is_ours(listed(config, key).get(name)):
        return False
    if not (isinstance(config, JsonConfig) and config.give_back((key, name), name=name)):
        config.remove((key, name))
    elif earlier_name := config.undo.pop(f"renamed {name}", None):
        if earlier_name in listed(config, key):
            config.remove((key, name))
        else:
            config.rename((key, name), earlier_name)
    return True


def _mend(config: Config, key: str, command: dict[str, Any]) -> bool:
    if isinstance(config, TomlConfig) or not _is_broken(config.get((key, PALACE))):
        return False
    return config.take_over((key, PALACE), command, name=PALACE)


def _replace_canon_keeper(config: Config, key: str, command: dict[str, Any]) -> bool:
    name = _canon_keeper(listed(config, key))
    if isinstance(config, TomlConfig) or not name:
        return False
    if is_taken := config.take_over((key, name), command, name=KEEPER):
        config.rename((key, name), KEEPER)
        config.undo[f"renamed {KEEPER}"] = name
    return is_taken


def _canon_keeper(servers: dict[str, Any]) -> str:
    started = (
        name
        for name, entry in servers.items()
        if re.search("canon.keeper.mcp", _command_line(entry))
    )
    return next(started, "")


def _is_broken(entry: object) -> bool:
    line = _command_line(entry)
    fetches = re.search(r"\buv(x|\.exe|x\.exe)? .*--(with|from)[ =]mempalace\b", line)
    return bool(fetches) and "tokenizers" not in line


def command_of(entry: object) -> tuple[str, ...]:
    """The program and its arguments. Some hosts have them all in `command`."""
    if not isinstance(entry, dict):
        return ()
    program, arguments = entry.get("command", ""), entry.get("args")
    words = program if isinstance(program, list) else [program]
    return tuple(map(str, [*words, *(arguments if isinstance(arguments, list) else [])]))


def _command_line(entry: object) -> str:
    return " ".join(command_of(entry)).strip()
