"""What a repository's other branches hold. This starts git, so it is not for hooks."""

import os
import subprocess
from collections.abc import Iterator, Sequence
from io import BytesIO
from pathlib import Path

from pipeline.base.files import find_program

_BRANCHES = ("refs/heads", *(f"refs/remotes/*/{name}" for name in ("HEAD", "main", "master")))
PATIENCE = 10  # seconds


def newer_versions(root: Path, files: Sequence[str], largest: int) -> dict[str, list[bytes]] | None:
    """Each file's content on the branches that changed it since they parted from this checkout.

    None if git cannot say.
    """
    try:
        tips = run_git(
            root, "for-each-ref", "--no-merged=HEAD", "--format=%(objectname)", *_BRANCHES
        )
        versions: dict[str, list[bytes]] = {}
        seen = set()
        for tip, file, blob in _blobs(root, set(tips.decode().split()), files, largest):
            if (file, blob) not in seen and run_git(
                root, "rev-list", "-1", tip, "^HEAD", "--", file
            ):
                seen.add((file, blob))
                versions.setdefault(file, []).append(run_git(root, "cat-file", "blob", blob))
        return versions
    except (OSError, subprocess.SubprocessError):
        return None


def first_commit(root: Path) -> str:
    """Empty if there is none, or git cannot say."""
    try:
        first = run_git(root, "rev-list", "--max-parents=0", "--first-parent", "HEAD")
    except (OSError, subprocess.SubprocessError):
        return ""
    return first.decode().strip()


def _blobs(
    root: Path, tips: set[str], files: Sequence[str], largest: int
) -> Iterator[tuple[str, str, str]]:
    """The versions that differ from this checkout's."""
    asked = [(tip, file) for tip in ("HEAD", *tips) for file in files if tips and "\n" not in file]
    names = b"".join(os.fsencode(f"{tip}:{file}\n") for tip, file in asked)
    answers = BytesIO(run_git(root, "cat-file", "--batch-check", stdin=names) if asked else b"")
    own = {}
    for (tip, file), answer in zip(asked, answers, strict=False):
        blob, *facts = answer.decode(errors="replace").split()
        if len(facts) == 2 and facts[0] == "blob" and facts[1].isdigit():
            if tip == "HEAD":
                own[file] = blob
            elif blob != own.get(file) and int(facts[1]) <= largest:
                yield tip, file, blob


def run_git(root: Path, *arguments: str, stdin: bytes = b"", patience: float = PATIENCE) -> bytes:
    if not (git := find_program("git")):
        raise FileNotFoundError("git")
    # In one of git's own hooks, its variables name another repository.
    kept = {k: v for k, v in os.environ.items() if not k.startswith("GIT_") or "CONFIG" in k}
    offline = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "", "GIT_LITERAL_PATHSPECS": "1"}
    return subprocess.run(
        [git, "-C", str(root), *arguments],
        input=stdin,
        env=kept | offline,
        capture_output=True,
        check=True,
        timeout=patience,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    ).stdout
