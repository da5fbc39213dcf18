"""What only Qwen Code does."""

import json

import pytest

from pipeline.hosts import HOSTS, sender_of
from tests.hook.background import taken
from tests.hook.calls import context_of
from tests.hosts.formats import FORMATS, ID, qwen_call, qwen_record, qwen_result, read_one, said
from tests.support.chats import Chat
from tests.workspace.driving import install, read, snapshot, uninstall


def prompt(*texts, **extra):
    return qwen_record("user", *({"text": text} for text in texts), **extra)


def event(kind, **payload):
    return qwen_record("system", subtype=kind, systemPayload=payload)


def test_a_prompt_is_kept_as_it_was_typed():
    attached = "\n--- Content from referenced files ---\nContent from a.py:\nx = 1"
    session = read_one(
        [
            prompt("<system-reminder>Plan.</system-reminder>", "Explain @a.py", attached),
            event("slash_command", rawCommand="/help", sentToModel=False),
            prompt("Quickly.", subtype="mid_turn_user_message"),
            event("slash_command", rawCommand="/review 12", sentToModel=True),
            prompt("You are a reviewer. Review 12."),
            prompt("It is noon.", subtype="cron"),
            prompt("Thanks."),
            event("custom_title", customTitle="Review"),
        ]
    )
    typed = ["Explain @a.py", "Quickly.", "/review 12", "Thanks."]
    assert (session.title, [each.prompt for each in session.exchanges]) == ("Review", typed)


def test_an_answer_to_its_question_begins_an_exchange():
    shown = {"answers": [{"question": "Which queue?", "answer": "Redis"}]}
    answer = qwen_result("ask_user_question", "Answered.", resultDisplay=shown)
    session = read_one([prompt("Add a queue."), qwen_call("ask_user_question"), answer])
    assert said(session) == [("Add a queue.", ""), ("Redis", "")]


def test_what_was_refused_failed_or_left_running_is_not_called_a_success():
    shell, refusal = "run_shell_command", "[Operation Cancelled] Reason: User did not allow it"
    (exchange,) = read_one(
        [
            prompt("Go."),
            *(qwen_call(shell, command="rm x"), qwen_result(shell, refusal, "cancelled")),
            *(qwen_call(shell, command="serve", is_background=True), qwen_result(shell, "Begun.")),
            *(qwen_call("edit", file_path="/a"), qwen_result("edit", "No match.", "error")),
            *(qwen_call("edit", file_path="/b"), qwen_result("edit", "Now:\nExit Code: 1")),
        ]
    ).exchanges
    done = [(each.text, each.outcome) for each in exchange.activity]
    assert done == [("rm x", "refused"), ("serve", "unknown"), ("/b", "ok")]


@pytest.mark.parametrize(
    ("text", "notes"),
    [
        (
            "Use Redis.\n\nResume the prior task using the summary above. Go.",
            {"summary": "Use Redis."},
        ),
        ("Go.", {}),
    ],
)
def test_a_compression_is_noted_only_if_it_has_a_summary(text, notes):
    history = [{"role": "user", "parts": [{"text": text}]}]
    session = read_one([prompt("Go."), event("chat_compression", compressedHistory=history)])
    assert dict(session.exchanges[0].notes) == notes


def test_real_payloads_name_it(shared):
    lines = (shared / "samples/qwen-code/hooks.jsonl").read_bytes().splitlines()
    assert {sender_of(json.loads(line)["payload"]) for line in lines} == {HOSTS["qwen"]}


def test_a_resumed_chat_is_briefed_again(user):
    shop = user.repository("shop")
    Chat(user, shop).say("Name the invoice queue.", "The invoice queue is now called zebra-jobs.")
    user.run("reseed", "--convert-only")
    payload = {"session_id": ID, "cwd": str(shop), "transcript_path": FORMATS["qwen"].place}
    for source in ("startup", "resume"):
        with taken("capture"):
            done = user.run("hook", "SessionStart", stdin=json.dumps({**payload, "source": source}))
        assert "zebra-jobs" in context_of(json.loads(done.stdout))


@pytest.mark.parametrize("own", [None, '{"$version": 4}'])
def test_the_version_that_it_would_add_to_our_file_comes_and_goes_with_it(user, own):
    path = user.write(".qwen/settings.json", own) if own else user.home / ".qwen/settings.json"
    before = snapshot(user)
    install(None, "--host", "qwen")
    assert read(path)["$version"] == 4
    uninstall(None)
    assert snapshot(user) == before


def test_on_windows_its_hooks_name_a_shell_that_can_run_them(user, monkeypatch):
    monkeypatch.setattr("pipeline.hosts.qwen.sys", type("Windows", (), {"platform": "win32"}))
    install(None, "--host", "qwen")
    (group,) = read(user.home / ".qwen/settings.json")["hooks"]["Stop"]
    assert group["hooks"][0]["shell"] == "powershell"
