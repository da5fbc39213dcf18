"""Chats in the real VS Code. `.ci/run-vscode` names this file; pytest alone does not collect it."""

import os

import pytest

from tests.clients.offline import enter
from tests.hook.conftest import no_miner, nothing_left_running
from tests.support.chats import Chat
from tests.vscode import expected, recording
from tests.vscode.editor import INPUT_LIMIT, SUMMARY, running_editor
from tests.vscode.expected import BRIEF, FACT

__all__ = ["no_miner", "nothing_left_running"]

pytestmark = pytest.mark.client


@pytest.fixture
def editor(user, no_miner):
    enter()
    user.write(".gitconfig", "[user]\nname = test\nemail = test@example.com\n")
    with running_editor(user) as editor:
        yield editor


@pytest.fixture
def shop(user):
    folder = user.repository("shop")
    user.write("shop/orders.py", "total = 1\n")
    user.write("shop/tax.py", "rate = 1\n")
    user.git(folder, "add", ".")
    user.git(folder, "commit", "--message", "Start")
    return folder


def install(user, folder, *options):
    options += ("--host", "vscode", "--no-import", "--mempalace-server", "none")
    user.run("install-workspace", *options, cwd=folder)


def record(user, name):
    if os.environ.get("TEST_RECORD"):
        recording.save(user.home, name)


def briefs_in(requests):
    """Our tools' results open like a brief, so only a turn's first request is counted."""
    return requests[0].count(BRIEF)


def replace(path, old, new):
    return "replace_string_in_file", {"filePath": str(path), "oldString": old, "newString": new}


def create(path):
    return "create_file", {"filePath": str(path), "content": "x = 1\n"}


def terminal(command):
    return "run_in_terminal", {"command": command, "explanation": "", "goal": "", "mode": "sync"}


def test_a_chat_is_archived_and_the_next_has_the_brief_and_our_tools(user, shop, editor):
    install(user, shop)
    editor.open(shop)
    editor.say(FACT, "The queue has its name.")
    editor.new_chat()
    (request,) = editor.say("Where were we?", "At the queue.")
    assert request.count(BRIEF) == 1 and "zebra-jobs" in request
    assert briefs_in(editor.retry("At the invoice queue.")) == 1

    learning = {"topic": "Queues", "decision": "Name queues after zebras", "rationale": "Short"}
    asked, recalled, _ = editor.say(
        "Look it up, and save it.",
        ("mcp_palace-keeper_recall", {"query": "invoice queue prefix", "keywords": True}),
        ("mcp_palace-keeper_extract_and_save_learnings", {"learnings": [learning]}),
        "It is saved.",
        buttons=["Allow"],
    )
    assert recalled.count("zebra-jobs") > asked.count("zebra-jobs")
    log = (shop / ".github" / "copilot-instructions.md").read_text()
    assert "| Queues | Name queues after zebras | Short |" in log

    editor.compact()
    (request,) = editor.say("Go on.", "Going on.")
    assert SUMMARY in request and request.count(BRIEF) == 1
    assert "| Queues | Name queues after zebras | Short |" in request
    assert briefs_in(editor.say("And on.", "Still going.")) == 1
    assert "systemMessage" not in editor.saved_chats()  # which VS Code shows as a warning
    record(user, "memory")
    expected.assert_memory(user)


def test_the_brief_returns_after_a_compaction_in_the_background(user, shop, editor):
    Chat(user, shop).say(FACT, "The queue has its name.")
    user.run("reseed", "--convert-only")
    install(user, shop)
    editor.open(shop)
    editor.model.tokens_used = INPUT_LIMIT * 94 // 100
    assert briefs_in(editor.say("Start.", "One.")) == 1
    for number in range(4):
        (request,) = editor.say("Go on.", f"Step {number}.")
        if editor.model.summaries:
            editor.model.tokens_used = 100
        if SUMMARY in request:
            break
    assert SUMMARY in request and BRIEF not in request  # it is applied after the prompt's hook
    assert briefs_in(editor.say("And on.", "Still going.")) == 1


def test_only_the_persons_chat_and_what_happened_are_remembered(user, shop, editor):
    install(user, shop)
    editor.open(shop)
    editor.say(
        "Ask a subagent.",
        ("runSubagent", {"prompt": "Subagent's task", "description": "Look"}),
        ("read_file", {"filePath": str(shop / "orders.py"), "startLine": 1, "endLine": 1}),
        "Subagent's report",
        "The subagent is done.",
    )
    editor.say(
        "Edit and commit.",
        replace(shop / "orders.py", "total = 1", "total = 2"),
        replace(shop / "tax.py", "nothing like this", "rate = 2"),
        create(shop / "tax.py"),
        create(shop / "new.py"),
        terminal('git commit -am "Raise the total"'),
        terminal('git commit -m "Nothing staged"'),
        terminal('git commit --allow-empty -m "Skipped"'),
        "One commit was made.",
        buttons=["Allow", "Allow", "Skip"],
    )
    editor.say("/explain the total", "It is a sum.")
    assert user.git(shop, "log", "--format=%s").splitlines() == ["Raise the total", "Start"]
    record(user, "work")
    user.run("reseed", "--convert-only")
    expected.assert_work(user)


def test_installed_for_the_user_a_chat_goes_to_the_root_it_worked_in(user, shop, editor):
    user.repository("docs")
    guide = user.write("docs/guide.md", "Draft\n")
    workspace = user.write(
        "all.code-workspace", '{"folders": [{"path": "shop"}, {"path": "docs"}]}'
    )
    install(user, shop, "--user")
    editor.open(workspace)
    requests = editor.say("Mend the guide.", replace(guide, "Draft", "Final"), "It is mended.")
    assert "mcp_palace-keeper_recall" in requests[0]
    record(user, "roots")
    expected.assert_roots(user)
