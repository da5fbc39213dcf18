"""The table of checks. A new one is a function that yields findings, and a line here."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from pipeline.base.errors import describe
from pipeline.doctor import (
    hooks,
    host_settings,
    installation,
    looking_up,
    own_files,
    palace,
    servers,
    team,
)
from pipeline.doctor.finding import Check, Finding, fault

CHECKS: dict[str, Check] = {
    "settings": own_files.settings_load,
    "scrub rules": own_files.rules_load,
    "data folder": own_files.data_folder_is_safe,
    "container": own_files.data_outlives_container,
    "capture": own_files.capture_is_going_well,
    "install": installation.hosts_are_set_up,
    "launcher": installation.launcher_leads_here,
    "log": installation.log_has_a_place,
    "hooks": hooks.hooks_answer,
    "servers": servers.servers_list_tools,
    "skill": looking_up.skill_is_current,
    "reading": looking_up.reading_is_allowed,
    "host settings": host_settings.nothing_is_switched_off,
    "hook trust": host_settings.codex_trusts_the_hooks,
    "other hooks": host_settings.nothing_else_files_chats,
    "MemPalace": palace.mines_and_finds,
    "palace": palace.opens_and_has_normal_size,
    "team": team.server_is_fit,
}
DEEP_CHECKS: dict[str, Check] = {
    "gaps": palace.gaps_are_mended,
}


def examine(checks: Mapping[str, Check], workspace: Path) -> Iterator[tuple[str, Finding]]:
    """Each finding once: broken settings, for one, stop several checks in the same words."""
    seen = set()
    for name, check in checks.items():
        for finding in _findings(check, workspace):
            if finding not in seen:
                seen.add(finding)
                yield name, finding


def _findings(check: Check, workspace: Path) -> Iterator[Finding]:
    try:
        yield from check(workspace)
    except Exception as error:
        yield fault(describe(error))
