"""doit's own commands tell the truth about our tasks."""

import json
import shutil
from pathlib import Path

import pytest

from pipeline import tasks
from pipeline.archive import store
from pipeline.base import folders
from pipeline.ingest.job import Job
from pipeline.tasks.loader import Loader
from pipeline.views.index import database
from tests.hook.calls import payload_for
from tests.support.chats import Chat

CHECKOUT = Path(__file__).parent.parent


@pytest.fixture
def chat(user):
    return Chat(user, user.repository()).say("What is the queue called?", "It is zebra-jobs.")


@pytest.fixture
def doit(user):
    return lambda *words, **options: user.run(*words, program="doit", cwd=CHECKOUT, **options)


def test_its_options_and_ours_work_together(doit, chat):
    payload = json.dumps(payload_for("Stop", chat))
    assert ".  convert:" in doit("-v", "2", "capture", "--convert-only", stdin=payload).stdout
    assert "-- derive:" in doit("-v", "2", "reseed", "--convert-only").stdout


@pytest.mark.parametrize("task", ["convert", "mine"])
def test_a_failure_shows_in_the_exit_status_and_stops_no_other(user, doit, chat, task):
    user.write(chat.path.with_name("broken.jsonl"), "not a chat\n")
    user.configure(mempalace_command="no-such-program")
    assert "broken.jsonl" in doit(task, status=1).stderr
    assert store.find(chat.id)


def test_it_says_why_a_task_would_run_and_what_views_are_made_from(doit, chat):
    doit("convert")
    explained = doit("info", "index", status=None).stdout
    assert "the index is behind the archive" in explained and "bound method" not in explained
    assert store.file_of(f"claude-code/{chat.id}") in doit("list", "--all", "--deps").stdout


def test_clean_removes_the_views_and_nothing_else_and_a_reseed_restores_them(user, doit, chat):
    doit("index")
    shutil.rmtree(user.home / ".claude")
    archive = {path: path.read_bytes() for path in folders.archive().rglob("*.json")}
    views = set(user.files_holding("zebra")) - archive.keys()
    assert database.path() in views and len(views) > 1
    doit("clean", "-a")
    assert set(user.files_holding("zebra")) <= archive.keys()
    assert archive == {path: path.read_bytes() for path in folders.archive().rglob("*.json")}
    doit("index")
    assert set(user.files_holding("zebra")) >= views


def test_a_forgotten_task_runs_again(doit, chat):
    doit("index")
    assert "-- index" in doit("index").stdout
    doit("forget", "index")
    assert ".  index" in doit("index").stdout


def test_an_ignored_task_is_a_refusal_that_names_the_cause(user, doit, chat):
    doit("ignore", "scrub")
    assert "doit forget scrub" in user.run("reseed", "--convert-only", status=1).stderr
    doit("forget", "scrub")
    assert user.json("reseed", "--convert-only")["converted"] == 1


def test_a_pipeline_on_the_python_path_is_not_ours(user, chat):
    user.write(chat.folder / "pipeline/__init__.py", "raise SystemExit('the wrong code ran')")
    user.run("reseed", "--convert-only", cwd=chat.folder, env={"PYTHONPATH": "."})


@pytest.mark.parametrize("is_sweep", [True, False])
def test_a_capture_or_a_sweep_creates_only_the_tasks_that_it_needs(
    user, chat, monkeypatch, is_sweep
):
    Chat(user, chat.folder).say("Another chat.")
    tasks.run(Job(mine=False))
    chat.say("And the topic?")
    created, create = [], Loader._task

    def noting(self, name, *rule, **options):
        created.append(name)
        return create(self, name, *rule, **options)

    monkeypatch.setattr(Loader, "_task", noting)
    sources = () if is_sweep else (chat.path,)
    tasks.run(Job(sources, whole_archive=is_sweep, mine=False, background=True))
    assert [name.partition(":")[0] for name in created if ":" in name] == ["convert", "derive"]
