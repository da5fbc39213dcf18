import json

import pytest

from tests.support.chats import Chat
from tests.support.user import User

REMOTE = "git@example.com:acme/shop.git"


@pytest.fixture
def laptop(user):
    """Another machine, with an archive of its own."""
    laptop = User(user.home.parent / "laptop")
    shop = laptop.repository("code/shop-clone", remote=REMOTE)
    laptop.chat = Chat(laptop, shop).say("What is the queue called?", "It is zebra-jobs.")
    laptop.run("reseed", "--convert-only")
    return laptop


def test_markdown_keeps_a_prompt_as_text(user):
    chat = Chat(user, user.repository()).say("# <b>Why</b>\n```\nlog\n```", "Because **so**.")
    user.run("reseed", "--convert-only")
    page = user.run("export", chat.id[:6]).stdout
    assert page.startswith("# \\# \\<b\\>Why")
    assert "````text\n# <b>Why</b>\n```\nlog\n```\n````\n\nBecause **so**." in page
    user.run("export", "--output", "out", "--project", "shop")
    assert (user.home / "out" / f"claude-code.{chat.id}.md").read_text("utf-8") + "\n" == page


@pytest.mark.parametrize("form", ["data folder", "archive", "exported folder", "exported list"])
def test_another_machines_sessions_join_the_same_project_without_doubling(user, laptop, form):
    shop = user.repository(remote=REMOTE)
    user.write(Chat(user, shop, laptop.chat.id).path, laptop.chat.path.read_bytes())
    Chat(laptop, laptop.chat.folder).say("And the cache?", "It is okapi-cache.")
    laptop.run("reseed", "--convert-only")
    laptop.run("export", "--format", "json", "--output", "out")
    source = {
        "data folder": laptop.data,
        "archive": laptop.data / "archive",
        "exported folder": laptop.home / "out",
        "exported list": laptop.write("all.json", laptop.run("export", "--json").stdout),
    }[form]
    (laptop.home / "code").rename(laptop.home / "not-here")
    user.configure(sources=[source])
    user.run("reseed", "--convert-only")
    assert [session["exchanges"] for session in user.json("sessions")] == [1, 1]
    assert "okapi" in user.json("recall", "cache", "--keywords", cwd=shop)[0]["text"]
    assert user.json("reseed", "--convert-only")["converted"] == 0


@pytest.mark.parametrize(
    ("change", "reason"), [({"host": "../../up"}, "`host` is not valid"), ({"format": 99}, "newer")]
)
def test_a_document_that_we_did_not_write_so_is_skipped(user, laptop, change, reason):
    (document,) = laptop.json("export")
    source = user.write("odd.json", json.dumps(document | change))
    assert reason in user.run("reseed", source, "--convert-only", status=1).stderr
    assert user.json("sessions") == []


def test_an_export_that_lacks_a_session_says_so(user):
    shop = user.repository()
    whole, damaged = Chat(user, shop).say("hello"), Chat(user, shop).say("goodbye")
    user.run("reseed", "--convert-only")
    user.write(user.data / f"archive/sessions/claude-code/{damaged.id}.json", "{")
    result = user.run("export", "--json", status=1)
    assert [each["id"] for each in json.loads(result.stdout)] == [whole.id]
    assert f"{damaged.id}.json is damaged" in result.stderr


@pytest.mark.parametrize("command", ["export", "show", "sessions", "brief"])
def test_a_new_rule_holds_for_what_is_printed_before_the_archive_is_scrubbed(user, command):
    chat = Chat(user, user.repository()).say("Move the okapi-ledger service to the new cluster.")
    user.run("reseed", "--convert-only")
    user.write(user.data / "rules.yaml", "rules: [{kind: Name, text: okapi-ledger}]")
    named = [chat.id] if command == "show" else []
    printed = user.run(command, *named, "--json", cwd=chat.folder).stdout
    assert "Move the [REDACTED] service" in printed
    assert "okapi" not in printed


@pytest.mark.parametrize("remote", [REMOTE, None])
def test_learnings_are_named_as_left_out_or_go_beside_the_sessions(user, remote):
    laptop = User(user.home.parent / "laptop")
    shop = laptop.repository("code/shop", remote=remote)
    Chat(laptop, shop).say("Remember this: we bill *monthly*.")
    laptop.run("reseed", "--convert-only")
    assert "leaves out 1 private learning (add --learnings)" in laptop.run("export").stderr
    assert "bill \\*monthly" in laptop.run("export", "--learnings").stdout
    assert "add --output" in laptop.run("export", "--learnings", "--json", status=1).stderr
    laptop.run("remember", "The queue is zebra-jobs", cwd=shop)
    laptop.run("export", "--json", "--learnings", "--output", "out")
    here = user.repository(remote=remote) if remote else shop
    assert "2 new learnings" in user.run("reseed", laptop.home / "out", "--convert-only").stderr
    first, second = user.json("learnings", cwd=here)
    assert [first, second] == laptop.json("learnings", cwd=shop)
    user.run("learnings", "remove", first["id"], cwd=here)
    user.run("reseed", laptop.home / "out", "--convert-only", "--rebuild")
    assert user.json("learnings", cwd=here) == [second]
