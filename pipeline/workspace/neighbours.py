"""What else the hosts' hook files hold: plugins, and hooks that file the same chats unscrubbed."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from pipeline.base.errors import UserError
from pipeline.base.jsonc import Malformed
from pipeline.hosts import HOSTS
from pipeline.workspace import config_files, hook_entries, targets
from pipeline.workspace.config_files import content_of
from pipeline.workspace.json_config import JsonConfig

ContentOf = Callable[[Path], bytes | None]

_CALL = r"mempalace[\w.]*\W+hook\W+run\b|mempalace\.hooks_cli|mempal[\w-]*hook\w*\.(sh|ps1|py)"


def unscrubbed_filers(workspace: Path, content: ContentOf = content_of) -> Iterator[str]:
    """A warning for each, with its fix."""
    for path, config in hook_files(workspace, content):
        entries = [entry for _, entry in hook_entries.entries(config)]
        if path.name == "mempalace.json" and any(map(hook_entries.is_hand_made, entries)):
            yield (
                f"{path}: the hand-made hooks file the same chats, unscrubbed. "
                "Run `palace-keeper install-workspace --host copilot`, which takes them over."
            )
        elif any(re.search(_CALL, " ".join(map(str, entry.values()))) for entry in entries):
            yield f"{path}: MemPalace's own hooks file the same chats, unscrubbed. Delete them."
        for plugin in _enabled_plugins(config):
            if plugin.startswith("mempalace"):
                yield (
                    f"{path}: the plugin {plugin} files the same chats, unscrubbed by us. "
                    f"Run `claude plugin uninstall {plugin}`."
                )


def has_our_plugin(workspace: Path) -> bool:
    enabled = (name for _, config in hook_files(workspace) for name in _enabled_plugins(config))
    return any(name.startswith("palace-keeper@") for name in enabled)


def hook_files(
    workspace: Path, content: ContentOf = content_of
) -> Iterator[tuple[Path, JsonConfig]]:
    """Those that we write, and those beside them that the hosts also read, if they parse."""
    found: list[Path] = []
    for path in (*targets.hook_files(HOSTS, workspace), *targets.hook_files(HOSTS, None)):
        pattern = "*.json" if path.parent.name == "hooks" else f"{path.stem}.local.json"
        found += [path, *sorted(path.parent.glob(pattern))]
    for path in dict.fromkeys(found):
        with suppress(UserError, OSError, Malformed):
            yield path, JsonConfig(config_files.legible(content(path)), {})


def _enabled_plugins(config: JsonConfig) -> list[str]:
    plugins = config.get(("enabledPlugins",))
    return [name for name, is_on in plugins.items() if is_on] if isinstance(plugins, dict) else []
