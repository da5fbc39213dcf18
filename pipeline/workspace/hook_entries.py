"""Our entries in a host's hook file."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from pipeline.base import schema
from pipeline.base.jsonc import Address
from pipeline.workspace import launcher
from pipeline.workspace.json_config import JsonConfig

# Of two spellings of an event in one file, only the later one runs. So we join the user's.
_OTHER_SPELLINGS = {
    "SessionStart": "sessionStart",
    "UserPromptSubmit": "userPromptSubmitted",
    "Stop": "agentStop",
}
_SHELL_KEYS = ("command", "bash", "linux", "osx")
_POWERSHELL_KEYS = ("powershell", "windows")


class Hook(NamedTuple):
    event: str  # in our words
    timeout: int
    shell: str = ""


def schema_of(shape: str) -> str:
    return f"hook-file-{shape}"


def commands(shape: str, event: str) -> dict[str, str]:
    if shape not in ("copilot", "plugin"):
        return {"command": launcher.either_hook(event)}
    return {"command": launcher.sh_hook(event), "powershell": launcher.powershell_hook(event)}


def entries(config: JsonConfig) -> Iterator[tuple[Address, dict[str, Any]]]:
    """Every hook in the file, whether or not it is nested in a group."""
    events = config.get(("hooks",))
    for spelling, items in events.items() if isinstance(events, dict) else ():
        for index, item in _objects(items):
            if "hooks" not in item:
                yield ("hooks", spelling, index), item
            for inner, entry in _objects(item.get("hooks")):
                yield ("hooks", spelling, index, "hooks", inner), entry


def ours(config: JsonConfig, shape: str, spelling: str) -> tuple[Address, dict[str, Any]] | None:
    spellings = _spellings(shape, spelling)
    return next((found for found in _all_ours(config) if found[0][1] in spellings), None)


def add(config: JsonConfig, shape: str, wanted: Mapping[str, Hook]) -> Iterator[str]:
    """Give each event, by the host's spelling, one entry of ours. Yields what the user is told."""
    if shape != "nested" and not _all_ours(config):
        config.take_over((), {"version": config.get(("version",)) or 1}, name="version")
    for spelling, hook in wanted.items():
        item = _item(shape, hook)
        document = {"version": 1, "hooks": {spelling: [item]}}
        schema.check(document, schema_of(shape), source="palace-keeper's own hook")
        if found := ours(config, shape, spelling):
            config.update(found[0], commands(shape, hook.event))
        elif _upgrade_hand_made(config, shape, spelling, hook):
            yield f"the hand-made {spelling} hook now calls palace-keeper, not its script in .bin."
        else:
            present = (key for key in _spellings(shape, spelling) if config.get(("hooks", key)))
            config.add(("hooks", next(present, spelling)), None, item)


def remove(config: JsonConfig, shape: str, *, keeping: Mapping[str, Hook]) -> list[str]:
    """Take our entries out. Returns the events in which that moved an entry of the user's."""
    before = list(entries(config))
    kept = {key for spelling in keeping for key in _spellings(shape, spelling)}
    leaving = [address for address, _ in _all_ours(config) if address[1] not in kept]
    for address in reversed(leaving):
        if not config.give_back(address, name=f"hook {address[1]}"):
            is_alone_in_group = len(address) > 3 and len(config.get(address[:-1])) == 1
            config.remove(address[:3] if is_alone_in_group else address)
    if leaving and not _all_ours(config):
        is_known = config.give_back((), name="version")
        if not is_known and shape != "nested" and config.get(()) == {"version": 1}:
            config.remove(("version",))
    moved = (at for at, entry in before if at not in leaving and config.get(at) != entry)
    return list(dict.fromkeys(str(address[1]) for address in moved))


def _item(shape: str, hook: Hook) -> dict[str, Any]:
    entry = {**commands(shape, hook.event), "timeout": hook.timeout}
    if hook.shell:
        entry["shell"] = hook.shell
    if shape == "cursor":
        return entry
    return (
        {"hooks": [{"type": "command", **entry}]}
        if shape == "nested"
        else {"type": "command", **entry}
    )


def _upgrade_hand_made(config: JsonConfig, shape: str, spelling: str, hook: Hook) -> bool:
    for address, entry in entries(config):
        if address[1] in _spellings(shape, spelling) and is_hand_made(entry):
            values: dict[str, Any] = commands(shape, hook.event)
            # A command for one system would win over ours.
            values |= {key: values["command"] for key in _SHELL_KEYS if key in entry}
            values |= {
                key: launcher.powershell_hook(hook.event)
                for key in _POWERSHELL_KEYS
                if key in entry
            }
            values["timeout"] = entry.get("timeout", hook.timeout)
            return config.take_over(address, values, name=f"hook {address[1]}")
    return False


def is_hand_made(entry: Mapping[str, Any]) -> bool:
    """Whether it calls a script of the hand-made Copilot set-up."""
    called = " ".join(str(entry.get(key, "")) for key in _SHELL_KEYS)
    return bool(re.search(r"(?<!\w)\.bin[\\/]mempal_(save|precompact)_hook\.sh", called))


def _all_ours(config: JsonConfig) -> list[tuple[Address, dict[str, Any]]]:
    return [found for found in entries(config) if launcher.is_named_in(found[1].get("command"))]


def _spellings(shape: str, spelling: str) -> tuple[str, ...]:
    other = _OTHER_SPELLINGS.get(spelling) if shape == "copilot" else None
    return (spelling, other) if other else (spelling,)


def _objects(items: object) -> list[tuple[int, dict[str, Any]]]:
    listed = items if isinstance(items, list) else []
    return [(index, item) for index, item in enumerate(listed) if isinstance(item, dict)]
