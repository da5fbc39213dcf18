"""Checks on what has an assistant look things up by itself: the skill, and the allowed tools."""

from collections.abc import Iterator
from pathlib import Path

from pipeline.doctor.finding import Finding, ok, warning
from pipeline.doctor.sites import sites
from pipeline.hosts import HOSTS
from pipeline.privacy.scope import scope_of
from pipeline.workspace import allowing, config_files, signed_files, skills


def skill_is_current(workspace: Path) -> Iterator[Finding]:
    for site in sites(workspace):
        if not site.folder.is_dir() or (site.workspace and scope_of(site.folder).settings.excluded):
            continue
        for path in skills.files(site.hosts, site.workspace):
            content = config_files.content_of(path)
            if signed_files.is_theirs(content):
                yield ok(f"{path} is your own.")
            elif signed_files.is_current(content, skills.source()):
                yield ok("The skill is installed.")
            else:
                state = "is not the skill of this release" if content else "is missing"
                yield warning(f"{path} {state}.", site.reinstall)


def reading_is_allowed(workspace: Path) -> Iterator[Finding]:
    """Being asked is no fault: the person may have chosen it."""
    for site in sites(workspace):
        for host in (HOSTS[name] for name in site.hosts):
            if how := host.setup(site.workspace).allowing:
                yield ok(
                    f"{host.LABEL} may read without asking, by {how.file}."
                    if allowing.is_in_force(how)
                    else f"{host.LABEL} may ask before it reads. `install-workspace` allows it."
                )
