"""Files that are ours whole while they bear our signature: plugins, skills and policies."""

from pathlib import Path

from pipeline.workspace.plan import Plan

_SIGNATURE = b"Written by `palace-keeper install-workspace`"


def is_theirs(content: bytes | None) -> bool:
    return _SIGNATURE not in (content or _SIGNATURE)


def is_current(content: bytes | None, source: bytes) -> bool:
    """Git may have given it other line ends."""
    return (content or b"").splitlines() == source.splitlines()


def add(plan: Plan, path: Path, source: bytes) -> bool:
    """Returns False, and does nothing, where the person has a file of their own."""
    if is_theirs(present := plan.content(path)):
        return False
    if not is_current(present, source):
        plan.put(path, source)
    return True


def remove(plan: Plan, path: Path) -> None:
    if not is_theirs(plan.content(path)):
        plan.put(path, None)
