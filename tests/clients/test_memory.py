"""What is said to one real assistant reaches the model in the next, and its secrets do not."""

import uuid

import pytest

from pipeline import health
from tests.clients.clients import ROOT, ClaudeCode, Codex, CopilotCli, Gemini
from tests.hook.background import taken, wait_until_idle
from tests.support.chats import Chat
from tests.support.user import PROGRAMS

pytestmark = [pytest.mark.client, pytest.mark.usefixtures("real_palace")]

FACT = "We decided to call the invoice queue zebra-jobs, because billing owns that prefix."
OTHER_FACT = "We decided to keep thumbnails in the bucket okapi-store, because it is the cheapest."
KEY = "ghp_" + "Zq7Lm2Xw9Rb4" * 3
BRIEF = "Recalled from earlier chats."


def install(user, folder, *clients, options=()):
    hosts = (word for client in clients for word in ("--host", client.host))
    user.run("install-workspace", *hosts, *options, cwd=folder)


def assert_all_is_well(user, hosts):
    status = user.json("status")
    assert (status["queued"], status["last_error"]) == (0, None)
    assert sorted(session["host"] for session in user.json("sessions")) == sorted(hosts)
    assert user.files_holding(BRIEF, under=user.data / "archive") == []


@pytest.mark.parametrize(
    ("other_client", "options"),
    [(CopilotCli, []), (Codex, ["--user"]), (Gemini, ["--user"])],
)
def test_a_fact_goes_to_claude_code_and_another_comes_back(user, shop, other_client, options):
    claude, other = ClaudeCode(user), other_client(user)
    install(user, shop, claude, other, options=options)

    with taken("miner"):  # it mines once, at the end, and not after each chat
        other.chat(shop, f"{FACT} The deploy token is {KEY}", answer=f"Noted, I will use {KEY}")
        turn = claude.chat(shop, f"{OTHER_FACT} Its token is {KEY}")
    assert "zebra-jobs" in turn.sent and turn.sent.count(BRIEF) == 1
    turn = other.chat(shop, "Where were we?")
    assert "okapi-store" in turn.sent and turn.sent.count(BRIEF) == 1
    assert KEY not in turn.sent

    wait_until_idle(user)
    assert_all_is_well(user, [claude.host, other.host, other.host])
    assert "zebra-jobs" in user.run("search", "invoice queue", program="mempalace").stdout
    holders = user.files_holding(KEY, under=user.home)
    folders = {path.relative_to(user.home).parts[0] for path in holders}
    assert folders == {f".{claude.program}", f".{other.program}"}


def test_the_plugin_captures_and_briefs_once_beside_the_settings_hooks(user, shop, no_miner):
    claude = ClaudeCode(user)
    program = user.home / ".local" / "bin" / "palace-keeper"
    program.parent.mkdir(parents=True)
    program.symlink_to(PROGRAMS / "palace-keeper")
    claude.run(shop, "plugin", "validate", ROOT)
    claude.run(shop, "plugin", "validate", ROOT / "configs" / "plugin")
    claude.run(shop, "plugin", "marketplace", "add", ROOT)
    claude.run(shop, "plugin", "install", "palace-keeper@palace-keeper")

    claude.chat(shop, FACT)
    assert "zebra-jobs" in claude.chat(shop, "Where were we?").sent
    install(user, shop, claude, options=["--user"])
    assert claude.chat(shop, "And now?").sent.count(BRIEF) == 1
    assert_all_is_well(user, [claude.host] * 3)


def test_a_compaction_is_mined_first_and_the_brief_returns_after_it(user, shop, no_miner):
    claude, session = ClaudeCode(user), str(uuid.uuid4())
    install(user, shop, claude, options=["--user"])
    claude.chat(shop, FACT)
    claude.chat(shop, OTHER_FACT, "--session-id", session)
    assert claude.chat(shop, "Go on.", "--resume", session).sent.count(BRIEF) == 1

    # With no worker and no miner, only the hook before the compaction can file what is said now.
    with taken("capture"):
        claude.run(shop, "-p", "The mascot is a narwhal.", "--resume", session, answer="Noted.")
        claude.run(
            shop, "-p", "/compact", "--resume", session, answer="<summary>We talked.</summary>"
        )
        assert "narwhal" in user.run("search", "mascot", program="mempalace").stdout
    turn = claude.chat(shop, "Where were we?", "--resume", session)
    assert "We talked." in turn.sent
    assert "zebra-jobs" in turn.sent and turn.sent.count(BRIEF) == 1
    assert_all_is_well(user, [claude.host] * 2)


@pytest.mark.parametrize("client", [ClaudeCode, CopilotCli, Codex, Gemini])
def test_recall_for_a_prompt_reaches_the_model(user, shop, client, no_miner):
    assistant = client(user)
    user.configure(prompt_recall=True, brief_tokens=0)
    Chat(user, shop).say(FACT, "Done. The invoice queue is now called zebra-jobs.")
    install(user, shop, assistant, options=["--user"])
    turn = assistant.chat(shop, "What did we call the invoice queue, whose prefix billing owns?")
    assert "zebra-jobs" in turn.sent


@pytest.mark.parametrize("client", [ClaudeCode, CopilotCli])
def test_a_learning_saved_by_the_tool_is_in_the_log_and_the_next_request(
    user, shop, client, no_miner
):
    assistant, tool = client(user), "extract_and_save_learnings"
    install(user, shop, assistant, options=["--mempalace-server", "none"])
    learning = {"topic": "Queues", "decision": "Name queues after zebras", "rationale": "Short"}
    calls, options = [(tool, {"learnings": [learning]})], []
    if client is ClaudeCode:  # it offers a server's tools once the model has looked for them
        calls.insert(0, ("ToolSearch", {"query": f"select:mcp__palace-keeper__{tool}"}))
        options = ["--allowedTools", "mcp__palace-keeper"]
    saved = assistant.chat(shop, "Save what we learned.", *options, calls=calls)
    assert len(saved.requests) > len(calls), "the client did not offer the tool"
    log = (shop / ".github" / "copilot-instructions.md").read_text()
    assert "| Queues | Name queues after zebras | Short |" in log
    assert assistant.chat(shop, "Hello.").sent.count("Name queues after zebras") == 1


def test_the_copilot_cli_shows_a_failure_and_is_still_briefed(user, shop, no_miner):
    copilot = CopilotCli(user)
    Chat(user, shop).say(FACT, "Done. The invoice queue is now called zebra-jobs.")
    install(user, shop, copilot, options=["--user"])
    health.record_failure("mine", "The disk is full.")
    turn = copilot.run(shop, "-p", "Where were we?", answer="Noted.")
    assert "The disk is full." in turn.printed
    assert "zebra-jobs" in turn.sent and "The disk is full." not in turn.sent


def test_the_copilot_clis_commands_are_kept_with_their_outcomes(user, shop, no_miner):
    copilot, commit = (
        CopilotCli(user),
        "git -c user.name=test -c user.email=test@example.com commit",
    )
    install(user, shop, copilot, options=["--user", "--mempalace-server", "none"])
    commands = [f'{commit} -m "Nothing staged"', f'{commit} --allow-empty -m "Add tax"']
    calls = [("bash", {"command": command, "description": "Commit"}) for command in commands]
    copilot.chat(shop, "Commit.", calls=calls)
    (session,) = user.json("sessions")
    failed, passed, made = user.json("show", session["id"])["exchanges"][0]["activity"]
    assert (failed["outcome"], failed["exit_code"], passed["outcome"]) == ("failed", 1, "ok")
    assert f"{made['hash']} {made['text']}" == user.git(shop, "log", "-1", "--format=%h %s").strip()
