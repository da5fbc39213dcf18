"""Finding MemPalace's own hooks, which would file the same chats as we do, secrets and all."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pipeline.errors import UserError
from pipeline.hosts import HOSTS
from pipeline.workspace import config_files, hook_entries, targets
from pipeline.workspace.json_config import JsonConfig

_CALL = r"mempalace[\w.]*\W+hook\W+run\b|mempalace\.hooks_cli|mempal[\w-]*hook\w*\.(sh|ps1|py)"


def warnings(workspace: Path | None) -> Iterator[str]:
    for path, config in readable_hook_files(workspace):
        if any(_is_mempalaces(entry) for _, entry in hook_entries.entries(config)):
            yield f"{path}: MemPalace's own hooks file the same chats, unscrubbed. Delete them."
        for plugin in enabled_plugins(config):
            if plugin.startswith("mempalace"):
                yield (
                    f"{path}: the plugin {plugin} files the same chats, unscrubbed by us. "
                    f"Run `claude plugin uninstall {plugin}`."
                )


def readable_hook_files(workspace: Path | None) -> Iterator[tuple[Path, JsonConfig]]:
    for path in _files(workspace):
        with suppress(UserError, OSError):
            yield path, config_files.read_json(path)


def enabled_plugins(config: JsonConfig) -> list[str]:
    plugins = config.get(("enabledPlugins",))
    return [name for name, is_on in plugins.items() if is_on] if isinstance(plugins, dict) else []


def _files(workspace: Path | None) -> list[Path]:
    """Ours, and those beside them that the hosts also take hooks from."""
    found: list[Path] = []
    for place in dict.fromkeys((workspace, None)):
        for path in targets.hook_files(HOSTS, place):
            pattern = "*.json" if path.parent.name == "hooks" else f"{path.stem}.local.json"
            found += [path, *sorted(path.parent.glob(pattern))]
    return list(dict.fromkeys(found))


def _is_mempalaces(entry: dict[str, object]) -> bool:
    called = " ".join(map(str, entry.values()))
    return bool(re.search(_CALL, called)) and not hook_entries.is_hand_made(entry)
