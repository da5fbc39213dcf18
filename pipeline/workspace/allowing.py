"""The rules by which a host calls our reading tools without asking.

They are only ever in the person's own settings, so one set serves all installs for a host.
"""

import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from pipeline.base.errors import UserError
from pipeline.hosts import HOSTS
from pipeline.hosts.host import Allowing
from pipeline.workspace import config_files, launcher, signed_files
from pipeline.workspace.json_config import JsonConfig
from pipeline.workspace.plan import Plan

READING_TOOLS = ("recall", "list_sessions", "why", "read_session", "check_learning_exists")


def add(plan: Plan, hosts: Iterable[str], workspace: Path | None) -> None:
    for name in hosts:
        if not (how := HOSTS[name].setup(workspace).allowing):
            continue
        with plan.going_on():
            before = plan.content(how.file)
            added = _add_policy(plan, how) if how.template else _add_rules(plan, how)
            if plan.content(how.file) != before:
                _, _, earlier = plan.noted("allowed").get(how.file, ("", (), []))
                rules = list(dict.fromkeys([*earlier, *added]))
                plan.note(how.file, "allowed", [name, list(how.address), rules])
                plan.notices.append(
                    f"{how.file}: {HOSTS[name].LABEL} may now call our reading tools without "
                    "asking. Saving a learning still asks. `--no-allow` takes this back."
                )


def remove(plan: Plan, hosts: Iterable[str]) -> None:
    """Only what we added: the person may have allowed some of the tools before."""
    leaving = set(hosts)
    for name in leaving.difference(*(each.hosts for each in plan.recorded.places.values())):
        _note_if_whole(plan, name)
    for path, (host, address, rules) in plan.noted("allowed").items():
        if host in leaving:
            with plan.going_on():
                if address and path.is_file():
                    _remove_rules(plan, path, tuple(address), rules)
                else:
                    signed_files.remove(plan, path)
                plan.note(path, "allowed", None)
                plan.forget(path)


def is_in_force(how: Allowing) -> bool:
    if how.template:
        return how.file.is_file()
    listed = config_files.read(how.file).get(how.address)
    return isinstance(listed, list) and all(rule in listed for rule in _rules(how))


def _note_if_whole(plan: Plan, host: str) -> None:
    """Where the ledger is lost, the full set of rules is taken to be ours."""
    how = HOSTS[host].setup(None).allowing
    with suppress(UserError, OSError):
        if how and how.file not in plan.noted("allowed") and is_in_force(how):
            plan.note(how.file, "allowed", [host, list(how.address), _rules(how)])


def _rules(how: Allowing) -> list[str]:
    return [how.prefix + tool for tool in READING_TOOLS]


def _add_policy(plan: Plan, how: Allowing) -> list[str]:
    template = launcher.template("templates", how.template)
    signed_files.add(plan, how.file, template.replace(b"$tools", json.dumps(_rules(how)).encode()))
    return []


def _add_rules(plan: Plan, how: Allowing) -> list[str]:
    with plan.editing(how.file) as config:
        present = config.get(how.address)
        added = [
            rule for rule in _rules(how) if not isinstance(present, list) or rule not in present
        ]
        for rule in added:
            config.add(how.address, None, rule)
    return added


def _remove_rules(plan: Plan, path: Path, address: tuple[str, ...], rules: list[str]) -> None:
    with plan.editing(path) as config:
        assert isinstance(config, JsonConfig)
        for rule in reversed(rules):
            if isinstance(listed := config.get(address), list) and rule in listed:
                config.remove((*address, listed.index(rule)))
