"""One command, disturbed again and again from the same start, and held to an undisturbed run."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from tests.faults import processes
from tests.faults.outcome import holding, outcome, users_files
from tests.faults.scenarios import run

DYING = Path(__file__).with_name("dying.py")


class Trial:
    def __init__(self, user, scenario, *, with_palace=False):
        self.user, self.with_palace = user, with_palace
        self.command = scenario(user)
        self.saved = user.home.with_name("saved")
        _copy(user.home, self.saved)
        self.files_before = users_files()
        undisturbed = self.start(step=0)
        output, errors = undisturbed.communicate()
        assert undisturbed.returncode == 0, errors
        self.moments, self.places = json.loads(output.splitlines()[-1])
        assert run("reseed") == 0
        self.expected = outcome(with_palace=with_palace)

    def start(self, step, delay=0, victim="alone"):
        return subprocess.Popen(
            [sys.executable, DYING, str(step), str(delay), victim, *self.command.arguments],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
            text=True,
        )

    def reset(self):
        os.chdir(self.saved)
        shutil.rmtree(self.user.home)
        _copy(self.saved, self.user.home)
        os.chdir(self.user.home)

    def check_recovery(self):
        self._check_users_files_are_whole()
        run(*self.command.arguments)  # it may rightly fail, if what it names has already gone
        assert run("reseed") == 0
        processes.wait_until_none(self.user)
        if self.command.removes:
            assert holding(self.command.removes, self.user.data) == []
        for part, found in outcome(with_palace=self.with_palace).items():
            assert found == self.expected[part], part

    def _check_users_files_are_whole(self):
        now, before, after = users_files(), self.files_before, self.expected["user's files"]
        for path in {*now, *before}:
            contents = [files.get(path, (None,))[0] for files in (now, before, after)]
            assert contents[0] in contents[1:], f"{path} is half-written"


def _copy(source, target):
    """Chats and rules are linked: a copy would look changed, and so hide work that was skipped."""

    def copy(old, new):
        is_watched = old.endswith((".jsonl", "rules.yaml")) or "/archive/sessions/" in old
        (os.link if is_watched or old.endswith(".onnx") else shutil.copy2)(old, new)

    shutil.copytree(source, target, copy_function=copy)
