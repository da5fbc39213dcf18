"""What is chosen, shown and said before any server is involved."""

import os
import re
import socket
import sys
from contextlib import contextmanager

import pytest

from pipeline import settings, tasks
from pipeline.base.errors import UserError
from pipeline.hook import spawning
from pipeline.ingest.job import Job
from pipeline.model.installation import Installation
from pipeline.model.session import Exchange, Note, Session
from pipeline.privacy.scope import scope_of
from pipeline.views.palace import segments
from pipeline.views.team import choices, connection, membership, sending
from pipeline.views.team.connection import VARIABLE
from tests.support.chats import Chat
from tests.support.made_up import random_text

REMOTE = "git@example.com:acme/shop.git"
TEAM = {"namespace": "acme", "author": "Ana"}


@pytest.fixture
def shop(user):
    user.configure(team=TEAM)
    return user.repository("shop", REMOTE)


def team():
    return membership.team_of(settings.load())


@contextmanager
def silent_server():
    """It takes a connection, and never answers."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield f"postgresql://127.0.0.1:{listener.getsockname()[1]}/memory"


def test_share_shows_what_would_go_and_needs_a_yes(user, shop):
    Chat(user, shop).say("Why is the basket slow?")
    Chat(user, user.repository("diary", "git@example.com:ana/diary")).say("Plan my sabbatical")

    asked = user.run("team", "share", cwd=shop, status=1)

    assert "as Ana" in asked.stdout and "Why is the basket slow?" in asked.stdout
    assert "sabbatical" not in asked.stdout and "--yes" in asked.stderr
    assert choices.shared_projects(team()) == []


def test_a_dry_run_lists_the_sessions_and_writes_nothing(user, shop):
    chat = Chat(user, shop).say("Why is the basket slow?")
    tasks.run(Job(mine=False))
    Chat(user, shop).say("Not archived yet.")
    before = {path: path.stat().st_mtime_ns for path in user.data.rglob("*")}

    listed = user.json("team", "share", shop, "--dry-run", "--yes")

    assert [each["id"] for each in listed["sessions"]] == [chat.id]
    assert listed["unarchived"] == 1
    assert {path: path.stat().st_mtime_ns for path in user.data.rglob("*")} == before


def test_a_repository_cannot_share_itself_or_name_a_team(user, shop):
    user.write(shop / ".palace-keeper.yaml", "share: true\nwing: x\nteam: {namespace: theirs}")
    Chat(user, shop).say("Why is the basket slow?")
    tasks.run(Job(mine=False))

    assert sending.waiting(team()) == []
    assert scope_of(shop).settings.team == TEAM


def test_erasing_what_was_never_shared_needs_no_server(user, shop):
    chat = Chat(user, shop).say("Why is the basket slow?")
    tasks.run(Job(mine=False))

    assert "server" not in user.run("erase", "--session", chat.id, "--yes").stderr


def test_a_choice_holds_for_one_team(user, shop):
    Chat(user, shop).say("Why is the basket slow?")
    tasks.run(Job(mine=False))
    choices.set_shared(team(), scope_of(shop).project.id, True)
    assert len(sending.waiting(team())) == 1

    user.configure(team={"namespace": "next-employer"})
    assert sending.waiting(team()) == []


@pytest.mark.parametrize(
    ("remote", "section", "reason"),
    [
        (REMOTE, {"isolated": True}, "is isolated"),
        (REMOTE, {"exclude": True}, "is excluded"),
        (None, {}, "has no remote"),
    ],
)
def test_some_projects_are_never_shared(user, remote, section, reason):
    folder = user.repository("shop", remote)
    user.configure(team=TEAM, projects={str(folder): section})

    assert reason in membership.obstacle(scope_of(folder))
    assert membership.wing_of(scope_of(folder)) == membership.wing_of(scope_of(user.home)) == ""


def test_the_wing_follows_the_remote_alone(user, shop):
    clone = user.repository("web/store", "https://someone@Example.com/acme/shop")
    namesake = user.repository("other/shop", "git@example.com:rival/shop.git")
    local = user.repository("notes")
    user.configure(team=TEAM, projects={str(clone): {"wing": "mine"}, str(local): {"wing": "Ops"}})

    ours, same, other, named = (
        membership.wing_of(scope_of(folder)) for folder in (shop, clone, namesake, local)
    )

    assert ours == same != other
    assert named == "ops"


def test_sensitive_exchanges_stay_home_and_names_carry_the_date(user, shop):
    tasks.run(Job(mine=False))
    time = "2026-03-02T09:00:30.000Z"
    exchanges = (
        Exchange("The door code?", closing="By the mat.", marks=("sensitive",)),
        Exchange("Which queue?", closing="The slow one.", time=time, notes=(Note("commit", "Go"),)),
    )
    intake = choices.Shared(team())
    intake.wings["shop"] = "shop"

    [segment] = intake.cut(Session("vscode", "first", exchanges, project="shop"))

    assert segments.without_origin(segment.text) == "> Which queue?\nThe slow one.\nCommit: Go"
    assert segments.time_in(segment.name) == time
    assert segments.parse_name(segment.name) == ("vscode/first", range(4))


@pytest.mark.parametrize(
    ("on_server", "was_copied", "was_forgotten"),
    [
        ("9-ours", False, False),
        ("10-offered", False, False),
        ("10-theirs", True, False),
        ("8-earlier", False, True),
        ("", False, True),
    ],
)
def test_a_ticket_tells_a_copy_from_a_crash_and_a_backup(on_server, was_copied, was_forgotten):
    me = Installation("team-0", ticket="9-ours", offered="10-offered")
    assert (me.was_copied(on_server), me.was_forgotten(on_server)) == (was_copied, was_forgotten)


@pytest.mark.parametrize(
    "form", ["{}", "postgresql://ana:{}@[oops/db", "password={} nonsense", "{}=1", "port={}"]
)
def test_a_bad_connection_string_is_never_quoted(user, shop, form):
    pytest.importorskip("psycopg")
    secret = random_text(1)

    done = user.run("team", "sync", env={VARIABLE: form.format(secret)}, status=1)

    assert "connection" in done.stderr and secret not in done.stdout + done.stderr
    assert not user.files_holding(secret)


def test_a_projects_own_database_is_never_taken_for_the_teams(shop, monkeypatch):
    pytest.importorskip("psycopg")
    with silent_server() as address:
        monkeypatch.setenv("PGHOST", "127.0.0.1")
        monkeypatch.setenv("PGPORT", address.split(":")[2].split("/")[0])
        with pytest.raises(UserError, match="No team's server is named"):
            connection.parameters(team())


@pytest.mark.parametrize("named_by", ["service", "string"])
@pytest.mark.parametrize("name", ["PGHOST", "PGHOSTADDR", "PGSERVICE"])
def test_no_variable_moves_a_server_that_is_named(user, monkeypatch, named_by, name):
    pytest.importorskip("psycopg")
    with socket.create_server(("127.0.0.1", 0)) as other:
        other.setblocking(False)
        port, absent = other.getsockname()[1], (user.home / "no-server").as_posix()
        services = f"[memory]\nhost={absent}\nport={port}\n[own]\nhostaddr=127.0.0.1\n"
        monkeypatch.setenv("PGSERVICEFILE", str(user.write("services", services)))
        monkeypatch.setenv(name, "own" if name == "PGSERVICE" else "127.0.0.1")
        user.configure(team=TEAM | {"service": "memory"})
        if named_by == "string":
            monkeypatch.setenv(VARIABLE, f"host={absent} port={port}")
        with pytest.raises(connection.Unreachable), connection.connect(team()):
            pass
        with pytest.raises(BlockingIOError):
            other.accept()
    assert os.environ[name]


def test_a_server_that_hangs_is_an_outage(shop, monkeypatch):
    pytest.importorskip("psycopg")
    with silent_server() as address:
        monkeypatch.setenv(VARIABLE, address)
        with pytest.raises(connection.Unreachable), connection.connect(team()):
            pass


def test_the_missing_driver_is_named_with_its_extra(shop, monkeypatch):
    monkeypatch.setitem(sys.modules, "psycopg", None)
    with pytest.raises(UserError, match=r"palace-keeper\[team\]"):
        connection.parameters(team())


def test_background_work_gets_the_connection(monkeypatch):
    names = (VARIABLE, "PGPASSWORD", "PGPASSFILE", "PGSERVICEFILE", "PGSSLKEY")
    for name in names:
        monkeypatch.setenv(name, "set")
    assert spawning.background_environment("home").keys() >= set(names)


def test_without_a_team_nothing_of_it_is_loaded_or_written(user):
    folder = user.repository("shop", REMOTE)
    profiled = {"env": {"PYTHONPROFILEIMPORTTIME": "1"}, "cwd": folder}

    for command in ("reseed", "brief", "status", "recall basket"):
        imports = user.run(*command.split(), **profiled).stderr
        assert "pipeline.privacy.scope" in imports
        assert not re.search(r"pipeline\.views\.team|pipeline\.search\.team|psycopg", imports)
    assert not [path for path in user.data.rglob("*") if "team" in path.name]
    assert "no team" in user.run("team", status=1).stderr
