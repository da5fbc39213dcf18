"""The real clients that take too long for .ci/run. With TEST_RECORD=1 their chats are recorded."""

import json
import os

import pytest

from pipeline.hosts import HOSTS
from pipeline.model.session import Session
from tests.clients import recordings, scenario
from tests.clients.clients import ClaudeCode, Codex, CopilotCli, Gemini
from tests.clients.more_clients import MORE, ClineInItsHub, Opencode, Opencode2Service
from tests.clients.test_looking_up import look_up_and_save
from tests.clients.test_memory import BRIEF, FACT, KEY, OTHER_FACT, assert_all_is_well, install
from tests.support.chats import Chat

pytestmark = [pytest.mark.client, pytest.mark.usefixtures("no_miner"), pytest.mark.timeout(1200)]

EVERY = {each.host: each for each in (ClaudeCode, CopilotCli, Codex, Gemini)} | MORE
FAMILY = [name for name, each in MORE.items() if issubclass(each, Opencode)]
EXPANDED = "!`touch ran` @private.txt @notes {{7*191}} {file:private.txt} "
EXPANDED += "!{touch ran} $(touch ran) $& {{#if"
SUMMARY = "## Objective\n- Go on.\n\n## Work State\n### Completed\n- All."  # as 2.x demands
PRIVATE = "Nobody asked for this file."


def briefs(turn):
    return [json.dumps(request).count(BRIEF) for request in turn.requests]


@pytest.mark.parametrize("name", MORE)
def test_its_chat_goes_to_claude_code_with_its_activity_and_another_comes_back(user, shop, name):
    claude, other = ClaudeCode(user), MORE[name](user)
    install(user, shop, claude, other, options=["--user"])
    other.chat(shop, scenario.PROMPT, answer=scenario.ANSWER, calls=scenario.calls(other, shop))
    if os.environ.get("TEST_RECORD"):
        recordings.record(name, other)
    scenario.assert_remembered(user, other.host)

    turn = claude.chat(shop, f"{OTHER_FACT} Its token is {KEY}")
    assert "zebra-jobs" in turn.sent and turn.sent.count(BRIEF) == 1
    turn = other.chat(shop, "Where were we?")
    assert "okapi-store" in turn.sent and turn.sent.count(BRIEF) == 1 and KEY not in turn.sent
    assert_all_is_well(user, [claude.host, other.host, other.host])


@pytest.mark.parametrize("name", EVERY)
def test_recalled_text_runs_nothing_and_loads_nothing(user, shop, name):
    client = EVERY[name](user)
    for file in ("private.txt", ".github/private.txt", "notes", ".github/notes"):
        user.write(shop / file, PRIVATE)
    Chat(user, shop).say(FACT, f"Done. The queue zebra-jobs takes {EXPANDED} as it is.")
    install(user, shop, client, options=["--mempalace-server", "none"])
    install(user, shop, client, options=["--user"])
    user.run("remember", f"Name okapis with {EXPANDED} always", cwd=shop)
    assert "Name okapis" in (shop / ".github" / "copilot-instructions.md").read_text()
    user.run("reseed", "--convert-only")

    sent = client.chat(shop, "Where were we?").sent
    assert sent.count(BRIEF) == 1 and "zebra-jobs" in sent and sent.count("Name okapis") == 1
    for part in ("touch ran", "private.txt", "191}}"):
        assert sent.count(part) >= 2, "the text did not arrive, so this proves nothing"
    assert PRIVATE not in sent and "{{1337" not in sent and " 1337 " not in sent
    assert not list(user.home.rglob("ran"))


@pytest.mark.parametrize("name", MORE)
def test_recall_for_a_prompt_reaches_its_model(user, shop, name):
    client = MORE[name](user)
    user.configure(prompt_recall=True, brief_tokens=0)
    Chat(user, shop).say(FACT, "Done. The invoice queue is now called zebra-jobs.")
    install(user, shop, client, options=["--user"])
    turn = client.chat(shop, "What did we call the invoice queue, whose prefix billing owns?")
    assert "zebra-jobs" in turn.sent


@pytest.mark.parametrize("name", MORE)
def test_its_model_saves_a_learning_through_our_server(user, shop, name):
    client = MORE[name](user)
    install(user, shop, client, options=["--mempalace-server", "none"])
    if not HOSTS[client.host].setup(shop).server_files:
        install(user, shop, client, options=["--user"])
    installed = {path: path.read_bytes() for path in shop.glob(".*/*.json")}
    learning = {"topic": "Queues", "decision": "Name queues after zebras", "rationale": "Short"}
    # opencode 2.x does not wait for a server, and offers its tools once it has started.
    calls = [client.shell("sleep 20"), ("extract_and_save_learnings", {"learnings": [learning]})]
    client.chat(shop, "Save what we learned.", calls=calls)
    log = (shop / ".github" / "copilot-instructions.md").read_text()
    assert "| Queues | Name queues after zebras | Short |" in log
    assert {path: path.read_bytes() for path in installed} == installed


@pytest.mark.parametrize("name", FAMILY)
def test_a_fork_is_briefed_through_a_compaction_and_side_requests_are_not(user, shop, name):
    client = MORE[name](user)
    Chat(user, shop).say(FACT, "Done. The invoice queue is now called zebra-jobs.")
    install(user, shop, client, options=["--user"])
    first = client.chat(shop, OTHER_FACT, calls=[client.delegate(scenario.DELEGATED)])
    assert sum(briefs(first)) == 2 < len(first.requests)

    calls = [client.shell("true")]
    model = {"calls": calls, "fills_context": True, "answer": SUMMARY}
    turn = client.chat(shop, "Go on.", *client.resuming, "--fork", **model)
    assert briefs(turn)[-3:] == [1, 0, 1]
    own = user.json("sessions", "--host", client.host)
    exported = (user.json("show", each["id"])["exchanges"] for each in own)
    original, fork = sorted(exported, key=len)
    assert [each["prompt"] for each in fork] == [OTHER_FACT, "Go on."]
    assert fork[0] == original[0]
    assert not user.files_holding(BRIEF, under=user.data / "archive")


def test_opencodes_shared_service_briefs_and_captures_each_chat(user, shop):
    client = Opencode2Service(user)
    Chat(user, shop).say(FACT, "Done. The invoice queue is now called zebra-jobs.")
    install(user, shop, client, options=["--user"])
    assert sum(briefs(client.chat(shop, OTHER_FACT))) == 2
    assert_all_is_well(user, ["claude-code", "opencode", "opencode"])


@pytest.mark.parametrize("name", ["pi", "qwen"])
def test_a_resumed_chat_is_briefed_once_in_each_request(user, shop, name):
    client = MORE[name](user)
    Chat(user, shop).say(FACT, "Done. The invoice queue is now called zebra-jobs.")
    install(user, shop, client, options=["--mempalace-server", "none"])
    install(user, shop, client, options=["--user"])
    client.chat(shop, OTHER_FACT)
    (chat,) = user.json("sessions", "--host", name)
    _, *resuming = HOSTS[name].resume_command(Session(name, chat["id"], ()))

    model = {"calls": [client.shell("true")], "fills_context": True, "answer": SUMMARY}
    turn = client.chat(shop, "Go on.", *resuming, **model)
    assert briefs(turn)[0] == briefs(turn)[-1] == 1
    if name == "pi":  # Qwen's context is larger than the stand-in model can fill
        assert user.files_holding('"summary"', under=user.data / "archive"), "it did not compact"
    exchanges = user.json("show", chat["id"])["exchanges"]
    assert [each["prompt"] for each in exchanges] == [OTHER_FACT, "Go on."]
    assert_all_is_well(user, ["claude-code", name])


@pytest.mark.parametrize("name", ["cline", "qwen"])
def test_a_subagent_is_not_briefed(user, shop, name):
    client = MORE[name](user)
    Chat(user, shop).say(FACT, "Done. The invoice queue is now called zebra-jobs.")
    install(user, shop, client, options=["--user"])
    turn = client.chat(shop, OTHER_FACT, calls=[client.delegate(scenario.DELEGATED)])
    assert briefs(turn) == [1, 0, 1]


def test_clines_hub_serves_the_chats_project_and_not_its_own(user, shop):
    client, other = ClineInItsHub(user), user.repository("other")
    Chat(user, shop).say(FACT, "Done. The invoice queue is now called zebra-jobs.")
    for folder, options in ((other, []), (shop, []), (shop, ["--user"])):
        install(user, folder, client, options=options)
    learning = {"topic": "Queues", "decision": "Name queues after zebras"}
    calls = [("extract_and_save_learnings", {"learnings": [learning]})]
    turn = client.chat(shop, "Save what we learned.", calls=calls)
    assert briefs(turn) == [1, 1] and "zebra-jobs" in turn.sent
    logs = [(each / ".github" / "copilot-instructions.md").read_text() for each in (shop, other)]
    assert [learning["decision"] in log for log in logs] == [True, False]
    assert_all_is_well(user, ["claude-code", "cline"])


@pytest.mark.parametrize("name", MORE)
def test_it_has_the_skill(user, shop, name):
    client = MORE[name](user)
    install(user, shop, client, options=["--mempalace-server", "none"])
    sign = "Available skills: palace-keeper" if name == "cline" else "Use before redoing an"
    assert sign in client.chat(shop, "Hello there.").sent


def test_qwen_reads_unasked_but_does_not_save(user, shop):
    qwen = MORE["qwen"](user)
    qwen.arguments = lambda prompt: ["--approval-mode", "default", prompt]
    sent, saved = look_up_and_save(user, shop, qwen)
    assert "zebra-jobs" in sent and saved == []
