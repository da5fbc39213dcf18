"""What every host in the table has to do, from its transcript to the archive and back to a chat."""

from functools import partial
from pathlib import Path

import pytest

from pipeline import tasks
from pipeline.hosts import HOSTS
from pipeline.ingest.job import Job
from pipeline.memory import Memory
from tests.hosts.formats import clock
from tests.hosts.writers import Command, Edit, HostTurn, Prompt, Reply, Unknown, writers
from tests.workspace.driving import install, snapshot, uninstall

WRITERS = writers()
FIRST = [Prompt("Why is the total wrong?", 0), Reply("It was rounded twice.")]
SECOND = [Prompt("And the tax?", 1), Reply("The tax is right.")]
SAID = [("Why is the total wrong?", "It was rounded twice."), ("And the tax?", "The tax is right.")]
NOISE = "Nobody said this."


class Chat:
    def __init__(self, host, writer, folder):
        self.host, self.writer, self.folder = host, writer, folder
        self.write = partial(writer.write, folder=str(folder))

    def reseed(self, *sources):
        self.report = tasks.run(Job(sources, mine=False, background=True))
        assert not (self.report.skipped or self.report.errors)
        (session,) = Memory(None, "person").sessions(self.report.sessions)
        return session

    def archived(self, events):
        self.write(events)
        return self.reseed()


def said(session):
    return [(exchange.prompt, exchange.answer) for exchange in session.exchanges]


@pytest.fixture
def shop(user):
    (folder := user.home / "shop").mkdir()
    return folder


@pytest.fixture(params=WRITERS)
def chat(request, shop):
    return Chat(*WRITERS[request.param], shop)


def test_a_chat_is_found_and_grows_and_loses_nothing_when_it_shrinks(chat, monkeypatch):
    early = chat.archived(FIRST)
    assert (early.host, Path(early.folder), said(early)) == (chat.host, chat.folder, SAID[:1])
    late = chat.archived([*FIRST, *SECOND])
    assert said(late) == SAID and late.exchanges[:1] == early.exchanges
    assert [exchange.time for exchange in late.exchanges] == [clock(0), clock(1)]
    assert chat.archived(SECOND).exchanges == chat.archived(FIRST).exchanges == late.exchanges

    monkeypatch.setenv("PATH", "")
    assert [name for name, host in HOSTS.items() if host.is_present()] == [chat.host]


def test_a_write_that_was_cut_off_is_read_once_it_is_whole(chat):
    chat.archived(FIRST)
    chat.writer.cut_off(chat.write, [*FIRST, *SECOND])
    assert said(chat.reseed()) in (SAID[:1], [SAID[0], (SAID[1][0], "")])
    assert said(chat.archived([*FIRST, *SECOND])) == SAID


def test_unknown_records_and_the_hosts_own_turns_are_left_out(chat, user):
    (prompt, reply), noise = FIRST, [Unknown(NOISE), HostTurn(NOISE)]
    assert said(chat.archived([prompt, *noise, reply, *noise, *SECOND])) == SAID
    assert not user.files_holding(NOISE)


def test_what_the_assistant_did_is_kept_with_its_outcome(chat):
    (prompt, reply), error = FIRST, "AssertionError: 28 != 29"
    failing, passing = Command("pytest -x", error, 1), Command("pytest -q", "1 passed", 0)
    edit = Edit(str(chat.folder / "total.py"))
    (exchange,) = chat.archived(
        [prompt, Reply("Looking."), failing, edit, passing, reply]
    ).exchanges
    assert (exchange.narration, exchange.closing) == (("Looking.",), reply.text)
    done = [(action.kind, action.text) for action in exchange.activity]
    assert done == [("command", "pytest -x"), ("edit", "total.py"), ("command", "pytest -q")]
    if chat.writer.has_outcomes:
        failed, _, passed = exchange.activity
        assert (failed.outcome, failed.errors, passed.outcome) == ("failed", error, "ok")


def test_a_source_can_be_the_transcript_or_any_folder_above_it(chat, user):
    path = chat.write(FIRST)
    for source in (path, path.parent, path.parent.parent, user.home):
        assert said(chat.reseed(source)) == SAID[:1]


@pytest.mark.parametrize("is_for_user", [False, True])
@pytest.mark.parametrize("name", HOSTS)
def test_an_install_is_made_once_and_has_an_exact_inverse(user, shop, name, is_for_user):
    before, workspace = snapshot(user), None if is_for_user else shop
    install(workspace, "--host", name)
    setup, installed = HOSTS[name].setup(workspace), snapshot(user)
    for path in (setup.hook_file, *setup.server_files):
        assert ".palace-keeper" in path.read_text(encoding="utf-8")
    assert "Already set up" in install(workspace, "--host", name)
    assert snapshot(user) == installed
    uninstall(workspace)
    assert snapshot(user) == before


def test_only_the_hosts_that_are_on_the_machine_are_set_up(chat, monkeypatch):
    monkeypatch.setenv("PATH", "")
    chat.write(FIRST)
    assert f"Set up for {HOSTS[chat.host].LABEL} in" in install(chat.folder)
