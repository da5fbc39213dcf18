"""Checks on the hosts' own settings, which can switch us off or file the same chats again."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pipeline.base.errors import UserError, describe
from pipeline.doctor.finding import Finding, fault, ok, warning
from pipeline.doctor.sites import sites
from pipeline.hosts import codex, vscode
from pipeline.hosts.codex import trust
from pipeline.workspace import config_files, hook_entries, neighbours

# VS Code's setting, the values that are in our way, and what they do.
SWITCHES = (
    ("chat.useHooks", [False], "no hook runs"),
    ("chat.mcp.access", ["none", "registry"], "our MCP servers are not started"),
    ("chat.mcp.enabled", [False], "no MCP server is started"),
)
INSTRUCTIONS = "github.copilot.chat.codeGeneration.useInstructionFiles"
UNKNOWN_TO_VS_CODE = "github.copilot.chat.modelContextProtocol.enabled"

Values = dict[str, tuple[Any, Path]]  # each value, with the last file that gave it


def nothing_is_switched_off(workspace: Path) -> Iterator[Finding]:
    found = [
        fault(f"{path}: `disableAllHooks` is on, so no hook runs.", "Remove that setting.")
        for path, config in neighbours.hook_files(workspace)
        if config.get(("disableAllHooks",)) is True
    ]
    places = [site.workspace for site in sites(workspace) if vscode.NAME in site.hosts]
    for users in vscode.setup(None).server_files if places else ():
        settings: Values = {}
        for path in (users.with_name("settings.json"), workspace / ".vscode" / "settings.json"):
            try:
                values = config_files.read(path).get(())
                settings |= {key: (value, path) for key, value in values.items()}
            except (UserError, OSError) as error:
                found.append(warning(f"Not checked: {describe(error)}"))
        found += _in_vs_code(settings, places)
    yield from found or [ok("None is in the way.")]


def codex_trusts_the_hooks(workspace: Path) -> Iterator[Finding]:
    """Codex passes over a hook without a word until the user has reviewed that very one."""
    for site in sites(workspace):
        if codex.NAME in site.hosts and site.workspace in (None, workspace):
            setup = codex.setup(site.workspace)
            if skipped := ", ".join(_untrusted_in_codex(setup.hook_file)):
                message = f"{setup.hook_file}: not reviewed in Codex, or switched off: {skipped}."
                yield warning(message, setup.advice)
            else:
                yield ok(f"Our hooks in {setup.hook_file} have been reviewed in Codex.")


def _untrusted_in_codex(path: Path) -> Iterator[str]:
    state = config_files.read(codex.setup(None).server_files[0]).get(("hooks", "state"))
    config = config_files.read_json(path)
    for event in codex.EVENTS.values():
        address, _ = hook_entries.ours(config, "nested", event) or ((), None)
        if not (address and trust.is_trusted(state, path, address, config.get(address[:3]))):
            yield event


def nothing_else_files_chats(workspace: Path) -> Iterator[Finding]:
    found = [warning(text) for text in neighbours.unscrubbed_filers(workspace)]
    yield from found or [ok("MemPalace's own hooks are off.")]


def _in_vs_code(settings: Values, places: list[Path | None]) -> Iterator[Finding]:
    for key, (value, path) in settings.items():
        for switch, values, effect in SWITCHES:
            if key == switch and value in values:
                yield fault(f"{path}: with `{key}` as it is, {effect}.", "Remove that setting.")
        if key == "chat.hookFilesLocations" and isinstance(value, dict):
            for folder in {".github/hooks" if place else "~/.copilot/hooks" for place in places}:
                if value.get(folder) is False:
                    yield fault(f"{path}: `{key}` turns {folder} off.", "Set it to true.")
        if key == INSTRUCTIONS and value is False:
            yield warning(
                f"{path}: `{key}` is off, so the log is not loaded.", "Remove that setting."
            )
        if key == UNKNOWN_TO_VS_CODE:
            yield ok(f"{path}: `{key}` is not a setting of VS Code's, and can go.")
