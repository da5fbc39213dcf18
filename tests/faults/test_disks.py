"""A full disk and read-only folders. They take mounts, so `mounted.py` runs in a namespace."""

import subprocess
import sys
from pathlib import Path

import pytest

NAMESPACE = ("unshare", "--map-root-user", "--mount")


def can_mount(folder):
    probe = f"{' '.join(NAMESPACE)} mount -t tmpfs tmpfs ."
    return subprocess.run(probe, shell=True, cwd=folder, capture_output=True).returncode == 0


@pytest.mark.parametrize(
    "cases",
    [
        "full_disk and not mempalace",
        "read_only",
        pytest.param("mempalace", marks=pytest.mark.palace),
    ],
)
def test_in_a_mount_namespace_of_its_own(tmp_path, cases):
    if not can_mount(tmp_path):
        pytest.skip("`unshare` cannot make a mount namespace here")
    tests = Path(__file__).with_name("mounted.py")
    options = (
        "-k",
        cases,
        "--tb=short",
        "-p",
        "no:cacheprovider",
        "--basetemp",
        tmp_path / "inner",
    )
    done = subprocess.run(
        [*NAMESPACE, sys.executable, "-m", "pytest", tests, *options],
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
