"""Secrets in every place that can hold one, through every command, with some of them failing."""

import json
from datetime import datetime, timezone

from pipeline.archive import store
from tests.faults.outcome import holding
from tests.hook.background import wait_until_idle
from tests.hook.calls import fire, send
from tests.hosts import formats
from tests.support.chats import Chat
from tests.support.claude_mem import ClaudeMem
from tests.support.made_up import github_token, random_text
from tests.support.palace import palace_text, stand_in


class Secrets(dict):
    """A token for each place, so that a leak says where it came from."""

    def __missing__(self, place):
        return self.setdefault(place, github_token(place))


def chat_with_secrets(user, folder, secrets):
    chat = Chat(user, folder, branch=f"fix/{secrets['branch']}", start=datetime.now(timezone.utc))
    password = secrets["password"] = random_text("password", 18)
    chat.say(f"Deploy the zebra with {secrets['prompt']}", f"I used {secrets['answer']}.")
    chat.say(f"DB_PASSWORD={password}", f"I typed {password} at the login.")
    chat.say(f"Remember this: the release bot signs in with {secrets['dictation']} on Fridays.")
    chat.say("Edit and commit it.", f"First I look at {secrets['narration']}.")
    for tool, given in {
        "Write": {"file_path": f"{folder}/{secrets['edited file']}.py", "content": secrets["edit"]},
        "Bash": {"command": f"git commit -m 'Use {secrets['commit']}'"},
        "ExitPlanMode": {"plan": f"Rotate {secrets['plan']}"},
    }.items():
        output = f"User has approved your plan. {secrets['tool output']}"
        chat.append("assistant", [{"type": "tool_use", "id": tool, "name": tool, "input": given}])
        chat.append("user", [{"type": "tool_result", "tool_use_id": tool, "content": output}])
    chat.append("user", f"So far we used {secrets['summary']}.", isCompactSummary=True)
    chat.say("Thanks.")
    with chat.path.open("a") as file:
        print(json.dumps({"type": "custom-title", "customTitle": secrets["title"]}), file=file)
    return chat


def other_hosts_chats(user, secrets):
    for name in ("copilot-cli", "vscode-log", "codex-paginated", "gemini-log", "cursor"):
        turn = formats.Turn(*(f"See {secrets[f'{name} {part}']}." for part in formats.Turn._fields))
        formats.FORMATS[name].write([turn])
    database = ClaudeMem(user.home / ".claude-mem" / "claude-mem.db")
    database.session("migrated", project := secrets["claude-mem project"])
    database.prompt("migrated", f"Use {secrets['claude-mem prompt']}")
    database.observation("migrated", project, title=secrets["claude-mem title"], narrative="Noted.")
    database.close()


def awkward_sources(user, folder, secrets):
    """A chat that ends in half a line, and two files to name: a chat, and one that is none."""
    broken = Chat(user, folder, secrets["session id"]).say("Hello.")
    with broken.path.open("a") as file:
        file.write(f'{{"type": "user", "message": "{secrets["half a line"]}')
    return [
        user.write(f"{secrets['file name']}.txt", "> Why?\nSo.\n\n> And?\nThus.\n\n> Oh.\nYes."),
        user.write(f"{secrets['skipped file']}.jsonl", json.dumps({"key": secrets["junk"]})),
    ]


def fire_hooks(user, chat, secrets):
    environment = {"GITHUB_TOKEN": secrets["variable"]}
    fields = {"prompt": f"zebra {secrets['payload']}", "last_assistant_message": secrets["reply"]}
    for event in ("SessionStart", "UserPromptSubmit", "Stop", "SessionEnd"):
        yield json.dumps(fire(user, event, chat, env=environment, **fields))
    lost = {"session_id": secrets["payload id"], "cwd": f"/{secrets['payload folder']}"}
    send(user, lost | {"transcript_path": f"/{secrets['payload path']}.jsonl"}, "Stop")
    send(user, f'{{"prompt": "{secrets["broken payload"]}', "Stop")
    wait_until_idle(user)


def test_no_secret_is_in_any_byte_that_we_or_mempalace_wrote(user, cheap_palace, monkeypatch):
    secrets = Secrets()
    monkeypatch.setenv("TMPDIR", str(user.write("tmp/.keep", "").parent))
    remote = f"https://bot:{secrets['remote']}@example.com/acme/shop.git"
    shop = user.repository("shop", remote=remote)
    odd = user.repository(secrets["folder"])
    user.run("install-workspace", "--host", "claude-code", "--no-import", cwd=shop)
    user.run("install-workspace", "--user", "--host", "claude-code", "--no-import")
    chat = chat_with_secrets(user, shop, secrets)
    odd_chat = Chat(user, odd).say("Remember this: we always round prices half to even.")
    other_hosts_chats(user, secrets)
    sources = awkward_sources(user, shop, secrets)
    planted = {path for path in user.home.rglob("*") if not path.is_relative_to(user.data)}
    planted -= {path for path in shop.rglob("*") if ".git" not in path.parts}

    # First with a MemPalace that quotes a secret as it crashes, and an archive that is in the way.
    crash = stand_in(user, f"raise SystemExit('denied for {secrets['error']}')")
    user.configure(mempalace_command=crash, prompt_recall=True)
    planted.add(user.home / "stand_in.py")
    obstacle = user.write(user.data / "archive" / "sessions", "")
    shown = list(fire_hooks(user, odd_chat, secrets))
    assert holding(secrets["folder"][4:], user.data) == []
    obstacle.unlink()
    shown += fire_hooks(user, chat, secrets)
    assert "MemPalace failed" in user.run("reseed", status=1).stderr
    user.run("reseed", "--convert-only", *sources, status=1)
    user.run("migrate-claude-mem", "--convert-only")
    for folder in (shop, odd):
        topic, decision, reason = (f"Use {secrets[f'learning {part}']}" for part in range(3))
        parts = ("--topic", topic, "--decision", decision, "--rationale", reason)
        shown.append(user.run("remember", *parts, cwd=folder).stdout)

    user.configure(prompt_recall=True)
    user.run("reseed")
    user.run("export", "--output", exported := user.home / "exported")
    user.run("recall", f"zebra {secrets['query']}", cwd=shop)
    for command in (["brief"], ["sessions"], ["status"], ["learnings"], ["show", chat.id]):
        shown.append(user.run(*command, cwd=shop).stdout)

    # The search below would also pass if nothing had been stored.
    assert "Deploy the zebra with [REDACTED]" in palace_text()
    assert user.files_holding("with [REDACTED] on Fridays", under=shop)
    assert user.files_holding("Deploy the zebra", under=exported)
    assert "half to even" in user.run("recall", "prices", "--keywords", cwd=odd).stdout
    assert "Use [REDACTED]" in user.run("learnings", cwd=odd).stdout
    session = store.find(chat.id)
    assert {note.kind for each in session.exchanges for note in each.notes} >= {
        "commit",
        "plan",
        "summary",
    }
    assert (session.title, session.exchanges[0].branch) == ("[REDACTED]", "fix/[REDACTED]")

    seen = "\n".join([*shown, *cheap_palace.texts]).lower()
    leaks = {
        place: found
        for place, secret in secrets.items()
        if (found := {*holding(secret[-16:], user.home)} - planted or secret[-16:].lower() in seen)
    }
    assert leaks == {}
