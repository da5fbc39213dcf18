"""A person's computers, which take turns in this process."""

import contextlib
import io
import json
import os
import shutil
from datetime import timedelta
from itertools import count
from typing import NamedTuple
from unittest import mock

from pipeline import cli
from pipeline.archive import store
from pipeline.ingest.mirror import membership
from tests.support.chats import START, Chat
from tests.support.user import User

REMOTE = "git@example.com:acme/shop.git"


class Result(NamedTuple):
    stdout: str
    stderr: str


class Computer(User):
    """It has a clone of `shop`, in a folder of its own. `shared` is its view of the mirror."""

    def __init__(self, home, shared):
        super().__init__(home)
        self.shared, self.days = shared, count()
        self.shop = self.clone(f"{home.name}-code/shop", REMOTE)

    def clone(self, path, remote):
        """Without starting git."""
        self.write(f"{path}/.git/HEAD", "ref: refs/heads/main\n")
        self.write(f"{path}/.git/config", f'[remote "origin"]\nurl = {remote}\n')
        return self.home / path

    def chat(self, folder=None, **options):
        options.setdefault("start", START + timedelta(days=next(self.days)))
        return Chat(self, folder or self.shop, **options)

    @contextlib.contextmanager
    def in_use(self, folder=None):
        before = os.getcwd()
        with mock.patch.dict(os.environ, self.variables):
            os.chdir(folder or self.shop)
            try:
                yield
            finally:
                os.chdir(before)

    def do(self, *arguments, cwd=None, status=0):
        out, err = io.StringIO(), io.StringIO()
        with self.in_use(cwd), contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
            ended = cli.main(list(map(str, arguments)))
        assert status in (None, ended), err.getvalue()
        assert "Unexpected" not in err.getvalue(), err.getvalue()
        return Result(out.getvalue(), err.getvalue())

    def ask(self, *arguments, **options):
        return json.loads(self.do(*arguments, "--json", **options).stdout)

    def remember(self, topic, decision):
        """Returns its id."""
        return self.do("remember", "--topic", topic, decision).stdout.split()[1]

    def join(self):
        self.sync()
        return self.do("mirror", self.shared)

    def sync(self):
        return self.do("reseed", "--convert-only")

    @property
    def subfolder(self):
        with self.in_use():
            return self.shared / membership.installation().name

    def sessions(self):
        with self.in_use():
            return {session.id: session for session in store.sessions()}

    def prompts(self):
        return sorted(e.prompt for each in self.sessions().values() for e in each.exchanges)

    def learnings(self, folder=None):
        """Those in force."""
        return sorted(each["decision"] for each in self.ask("learnings", cwd=folder))

    def deliver_to(self, other, only=lambda path: True):
        """As a sync tool would, between two views of the mirror."""
        source, target = self.subfolder, other.shared / self.subfolder.name
        names = {p.relative_to(top) for top in (source, target) for p in top.rglob("*.json")}
        for name in filter(only, sorted(names)):
            if (source / name).exists():
                (target / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(source / name, target / name)
            else:
                (target / name).unlink()


def sync(*computers):
    for computer in computers:
        computer.sync()


def snapshot(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*") if path.is_file()}
