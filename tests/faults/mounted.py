"""The cases of `test_disks.py`, which runs them where their mounts touch nobody else."""

import os
import random
import shutil
import subprocess
from contextlib import contextmanager

import pytest

from tests.faults import scenarios
from tests.faults.outcome import holding, mirror_folder
from tests.faults.scenarios import run
from tests.faults.trial import Trial

PAGE = 4096
ROUNDS = max(int(os.environ.get("TEST_KILLS", "0")) // 10, 2)


def mount(*arguments):
    subprocess.run(["mount", *map(str, arguments)], check=True)


@pytest.fixture
def tmp_path(tmp_path):
    """The user's whole home is on a small disk."""
    mount("-t", "tmpfs", "-o", "size=32m", "tmpfs", tmp_path)
    return tmp_path


@contextmanager
def filled(disk, *, free):
    with open(disk / "filler", "wb") as filler:
        os.posix_fallocate(filler.fileno(), 0, shutil.disk_usage(disk).free - free)
    yield
    (disk / "filler").unlink()


@contextmanager
def read_only(folder):
    """Unlike permissions, this also binds root."""
    mount("--bind", "-o", "ro", folder, folder)
    yield
    subprocess.run(["umount", "--lazy", folder], check=True)


def fails_plainly(trial, capsys):
    """Whether the command failed. If so, it must have named the cause."""
    capsys.readouterr()
    status, said = run(*trial.command.arguments), capsys.readouterr().err
    assert "Unexpected" not in said
    assert status == 0 or "disk space" in said or "read-only" in said.lower(), said
    return status != 0


@pytest.mark.parametrize("scenario", scenarios.ALL)
def test_a_full_disk_is_named_and_made_good(user, idle_palace, tmp_path, scenario, capsys):
    trial, chance = Trial(user, scenario), random.Random(scenario.__name__)
    failures = 0
    # Most commands need a few pages, and one that writes the index needs about a hundred.
    for pages in (0, *(int(120 ** chance.random()) for _ in range(ROUNDS - 1))):
        trial.reset()
        with filled(tmp_path, free=pages * PAGE):
            failures += fails_plainly(trial, capsys)
        print(f"With {pages} pages free")
        trial.check_recovery()
    assert failures


def test_a_full_disk_under_mempalace_is_made_good(user, cheap_palace, tmp_path):
    trial, chance = Trial(user, scenarios.reseed, with_palace=True), random.Random(0)
    for _ in range(ROUNDS // 2):
        trial.reset()
        assert run("reseed", "--convert-only") == 0
        with filled(tmp_path, free=chance.randrange(20, 110) * PAGE):
            assert run("reseed") == 1
        trial.check_recovery()


@pytest.mark.parametrize("fault", ["full_disk", "read_only"])
def test_a_mirror_that_cannot_be_written_stops_nothing(user, idle_palace, fault, capsys):
    mirror_folder().mkdir()
    mount("-t", "tmpfs", "-o", "size=1m", "tmpfs", mirror_folder())
    other = scenarios.with_another_computer(user)
    with read_only(mirror_folder()) if fault == "read_only" else filled(mirror_folder(), free=0):
        assert run("reseed") == 0
    assert "The mirror is behind" in capsys.readouterr().err
    assert holding(scenarios.WORD, user.data) == []
    assert holding("refunds", user.data / "archive")
    assert run("reseed") == 0
    other.sync()
    assert "And refunds?" in other.prompts()
    assert holding(scenarios.WORD, mirror_folder()) == []


@pytest.mark.parametrize(
    ("scenario", "folders"),
    [
        (scenarios.capture, ["keeper", "keeper/archive", "keeper/derived", "shop"]),
        (scenarios.scrub, ["keeper/archive/sessions", "keeper/derived/index", "keeper/segments"]),
        (scenarios.erase_text, ["keeper/archive/ledger", "keeper/segments", "keeper/run/health"]),
        (scenarios.install, ["shop", "shop/.vscode", "keeper"]),
    ],
)
def test_a_read_only_folder_is_named_and_made_good(user, idle_palace, scenario, folders, capsys):
    trial, failures = Trial(user, scenario), 0
    for folder in folders:
        trial.reset()
        with read_only(user.home / folder):
            failures += fails_plainly(trial, capsys)
        print(f"With {folder} read-only")
        trial.check_recovery()
    assert failures
