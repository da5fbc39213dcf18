import os
import shutil
import signal
import subprocess
from datetime import timedelta
from types import SimpleNamespace

import pytest

from pipeline.views.palace import miner
from tests.page.visiting import Visitor, import_chats
from tests.support.chats import START, Chat
from tests.support.user import PROGRAMS


@pytest.fixture
def visitor(user):
    return Visitor()


@pytest.fixture
def history(user):
    """Two chats in one project, a day apart, and one in an isolated project."""
    shop = user.repository("shop", remote="https://git.example.com/acme/shop.git")
    client = user.repository("client", remote="https://git.example.com/acme/client.git")
    user.write(client / ".palace-keeper.yaml", "isolated: true")
    cache = Chat(user, shop).say(
        "Why is the redis cache for product prices stale?",
        "The redis cache keeps product prices for an hour, so we dropped it for Zanzibar.",
    )
    paging = Chat(user, shop, start=START + timedelta(1), branch="feature/paging").say(
        "Page the orders endpoint by cursor", "The orders endpoint now pages by a cursor."
    )
    merger = Chat(user, client).say("Model the merger with redis", "Zanzibar buys them in May.")
    import_chats()
    return SimpleNamespace(
        shop=shop,
        project="git.example.com/acme/shop",
        isolated="git.example.com/acme/client",
        cache=cache,
        paging=paging,
        merger=merger,
    )


@pytest.fixture
def without_mining(monkeypatch):
    """For an erase whose test is not about the palace."""
    monkeypatch.setattr(miner, "mine", lambda *_, **__: SimpleNamespace(filed=0, errors=[]))


@pytest.fixture
def start(user):
    """Start the real command. Its process has `address`, and `stop()`, which returns its output."""
    started = []

    def start(*arguments, **variables):
        process = subprocess.Popen(
            [shutil.which("palace-keeper", path=PROGRAMS), "browse", *arguments],
            env=user.environment(**variables),
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            # A test run in the background would hand on an ignored Ctrl-C.
            preexec_fn=None if os.name == "nt" else _heed_interrupts,
        )
        started.append(process)

        def stop():
            process.terminate() if os.name == "nt" else process.send_signal(signal.SIGINT)
            return "".join(process.communicate(timeout=30))

        process.address, process.stop = process.stdout.readline().strip(), stop
        return process

    yield start
    for process in started:
        process.kill()
        process.communicate()


def _heed_interrupts():
    signal.signal(signal.SIGINT, signal.SIG_DFL)
