import json
import shutil
from datetime import datetime, timedelta, timezone

import pytest

from pipeline import tasks
from pipeline.archive import store
from pipeline.base import times
from pipeline.ingest.job import Job
from pipeline.model.session import Exchange, Session
from pipeline.privacy import admit
from pipeline.privacy.erasures import Span
from pipeline.privacy.markers import without_private
from tests.support.chats import Chat
from tests.support.made_up import github_token, random_text


@pytest.fixture
def chat(user):
    return Chat(user, user.repository()).say("hello")


def reseed():
    report = tasks.run(Job(mine=False))
    assert not report.has_failed, report


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("a <private>b</private> c", "a [PRIVATE] c"),
        ("a <PRIVATE>b\nb</Private> c <private>d", "a [PRIVATE] c [PRIVATE]"),
        ("<private>a <private>b</private> c</private> d", "[PRIVATE] d"),
        ('<private reason="x">a</private>', "[PRIVATE]"),
        ("a </private> b", "a </private> b"),
        ("ssh -i <private key> host", "ssh -i <private key> host"),
        ("use the `<private>` tag", "use the `<private>` tag"),
    ],
)
def test_private_spans(text, kept):
    assert without_private(text) == kept


def test_private_text_is_not_stored_even_where_the_host_retells_it(user, chat):
    chat.say("my <private>salary is low</private>, so budget")
    chat.append("user", "Summary: their salary is low.", isCompactSummary=True)
    with chat.path.open("a") as file:
        file.write(f'{{"type":"ai-title","aiTitle":"Why salary is low","sessionId":"{chat.id}"}}\n')
    reseed()
    assert store.find(chat.id).exchanges[1].prompt == "my [PRIVATE], so budget"
    assert user.files_holding("salary") == []


def test_a_marker_typed_late_takes_the_whole_chat_back(user, chat):
    chat.say("remember this: the merger with okapi closes in June")
    reseed()
    before_the_marker = chat.path.read_bytes()
    chat.say("actually <No-Memory>")
    reseed()
    assert user.files_holding("okapi") == []
    chat.path.write_bytes(before_the_marker)
    reseed()
    assert not store.stamps()


def test_an_excluded_project_is_not_stored_until_the_setting_goes(user, chat):
    user.configure(exclude=[chat.folder])
    assert user.json("reseed")["excluded"] == 1
    assert not store.stamps()
    user.configure()
    reseed()
    assert len(store.stamps()) == 1


@pytest.mark.parametrize("deleted", ["shop", "shop/payroll"])
def test_a_subfolder_that_excluded_itself_stays_out_alone_when_deleted(user, chat, deleted):
    rule = user.write("shop/payroll/.palace-keeper.yaml", "exclude: true")
    Chat(user, rule.parent).say("the okapi salaries")
    reseed()
    chat.say("and again")
    reseed()
    chat.say("and once more")
    shutil.rmtree(user.home / deleted)
    assert not tasks.run(Job(mine=False, rebuild=True)).has_failed
    assert user.files_holding("okapi") == []
    assert len(store.find(chat.id).exchanges) == 3


def test_a_project_that_excluded_itself_stays_out_when_its_folder_is_deleted(user, chat):
    user.write(chat.folder / ".palace-keeper.yaml", "exclude: true")
    reseed()
    shutil.rmtree(chat.folder)
    reseed()
    assert not store.stamps()


def test_a_project_whose_settings_do_not_parse_is_not_stored(user, chat):
    file = user.write(chat.folder / ".palace-keeper.yaml", "exlude: true")
    assert str(file) in user.run("reseed", status=1).stderr
    assert not store.stamps()


def test_what_is_said_during_a_pause_is_never_stored(user, chat):
    user.run("pause")
    assert user.json("status")["paused"]
    chat.time = datetime.now(timezone.utc) - timedelta(seconds=30)
    chat.append("user", "during", timestamp=datetime.now(timezone.utc).isoformat())
    user.run("resume")
    chat.say("after")
    reseed()
    assert [exchange.prompt for exchange in store.find(chat.id).exchanges] == ["hello", "after"]


def test_what_arrives_during_a_pause_in_reply_to_an_earlier_prompt_is_not_stored(user, chat):
    def reply(text, *calls):
        chat.append("assistant", [{"type": "text", "text": text}, *calls], timestamp=times.now())

    def call(command):
        return {"type": "tool_use", "id": command, "name": "Bash", "input": {"command": command}}

    chat.say("first", "")
    user.run("pause")
    reply("An okapi.")
    user.run("resume")
    chat.append("user", "second", timestamp=times.now())
    reply("Before.", call("ls"))
    reseed()
    user.run("pause")
    reply("Another okapi.", call("cat okapi"))
    user.run("resume")
    reply("After.")
    reseed()
    assert user.files_holding("okapi") == []
    exchanges = store.find(chat.id).exchanges[1:]
    assert [(each.prompt, each.answer) for each in exchanges] == [
        ("first", ""),
        ("second", "Before.\n\nAfter."),
    ]


def test_what_a_host_does_not_date_stays_out_when_its_chat_goes_on_after_a_pause(user):
    path = user.home / ".cursor/projects/shop/agent-transcripts/chat-1/chat-1.jsonl"

    def say(*prompts):
        said = ((role, text) for text in prompts for role in ("user", "assistant"))
        records = (
            {"role": role, "message": {"content": [{"type": "text", "text": text}]}}
            for role, text in said
        )
        user.write(path, "".join(f"{json.dumps(record)}\n" for record in records))

    user.run("pause")
    say("during")
    user.run("resume")
    say("during", "after")
    reseed()
    assert [exchange.prompt for exchange in store.find("chat-1").exchanges] == ["after"]


@pytest.mark.parametrize(("host", "is_held"), [("cursor", True), ("claude-code", False)])
def test_a_time_that_is_only_a_minute_counts_for_all_of_it(host, is_held):
    session = Session(host, "chat-1", (Exchange("hello", time="2026-03-02T09:00:00.000Z"),))
    assert Span("2026-03-02T09:00:20.000Z", "").holds(session, 0) == is_held


def test_a_secret_that_was_archived_bare_goes_once_the_chat_labels_it(user, chat):
    secret = random_text(1, 16)
    chat.say(f"does {secret} look right?")
    reseed()
    assert user.files_holding(secret)
    chat.say(f"I meant DB_PASSWORD={secret}")
    reseed()
    assert user.files_holding(secret) == user.files_holding(secret.lower()) == []


def test_a_title_that_cuts_a_secret_in_half_is_not_kept(user, chat):
    token = github_token()
    leaky = Chat(user, chat.folder).say(f"deploy with {token}")
    with leaky.path.open("a") as file:
        file.write(f'{{"type":"ai-title","aiTitle":"deploy with {token[:12]}…"}}\n')
    reseed()
    assert user.files_holding(token[4:12]) == []


def test_nothing_of_a_session_is_stored_when_the_scrubber_fails(user, chat, monkeypatch):
    def fail(texts, earlier, **more):
        raise ValueError(texts)

    monkeypatch.setattr(admit, "scrub_together", fail)
    (skipped,) = tasks.run(Job(mine=False)).skipped
    assert "Unexpected ValueError" in skipped.reason
    assert user.files_holding("hello") == []


def test_an_excluded_projects_remote_transcript_stays_out_once_a_hook_has_named_it(user):
    shop = user.repository()
    user.configure(exclude=[shop])
    records = [
        {"type": "session.start", "data": {"sessionId": "remote-1", "vscodeVersion": "1.139.1"}},
        {"type": "user.message", "data": {"content": "about the client"}},
    ]
    storage = ".vscode-server/data/User/workspaceStorage/ab12/GitHub.copilot-chat/transcripts"
    path = user.write(f"{storage}/remote-1.jsonl", "".join(f"{json.dumps(r)}\n" for r in records))
    user.run("hook", "Stop", stdin=json.dumps({"transcript_path": str(path), "cwd": str(shop)}))
    reseed()
    assert not store.stamps()
    user.configure()
    reseed()
    assert store.find("remote-1").wing == "shop"
