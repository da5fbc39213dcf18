"""Each fixture was written by a release. Never change one: add the next format beside it."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.hook.background import taken
from tests.hook.calls import context_of, payload_for, wait_for_capture
from tests.support.chats import Chat
from tests.support.first_release import restore_home

FIRST_RELEASE = "b849116"
posix_only = pytest.mark.skipif(os.name != "posix", reason="the fixture's paths are POSIX's")
FIXTURES = Path(__file__).parent.parent / "fixtures"
KEPT, ERASED = (f"11111111-0000-4000-8000-00000000000{number}" for number in (1, 2))


def test_an_archive_of_format_1_opens_whole(user):
    shutil.copytree(FIXTURES / "archive-1", user.data / "archive")
    Chat(user, "/srv/shop", ERASED).say("This chat is erased.")
    user.run("reseed", "--convert-only")

    assert [(row["id"], row["wing"]) for row in user.json("sessions")] == [(KEPT, "shop")]
    first, second, _ = user.json("show", KEPT)["exchanges"]
    assert first["answer"].endswith("as the table zebra_jobs. Đ привет 数据库 🎉")
    assert (first["time"], first["branch"]) == ("2026-03-02T09:00:30.000Z", "refunds")
    assert second["prompt"].endswith("[REDACTED], [PRIVATE] and the code name is [ERASED].")
    hits = user.json("recall", "integer cents", "--keywords", "--all-projects")
    assert [hit["source"] for hit in hits] == ["learning", "session"]
    assert not user.json("status")["paused"]


@pytest.fixture
def shop(user):
    return restore_home(user)


@posix_only
@pytest.mark.parametrize("options", [(), ("--rebuild",)])
def test_a_data_folder_of_the_first_release_is_upgraded_in_place(user, shop, options):
    user.run("reseed", "--convert-only", *options)
    assert sorted(row["exchanges"] for row in user.json("sessions")) == [1, 3]
    for gone in ("Okapi", "Narwhal", "Quokka", "Pangolin"):  # erased twice, private, paused
        assert user.files_holding(gone) == []
    assert {each["decision"]: each["audience"] for each in user.json("learnings", cwd=shop)} == {
        "prices are stored in cents": "private",
        "Deploys go through Helm": "repository",
        "Answer in English": "all-projects",
        "The staging box is slow": "private",
    }
    (pinned,) = (line for line in user.json("brief", cwd=shop)["lines"] if line["pinned"])
    assert "round half to even" in pinned["text"]
    user.run("uninstall-workspace", cwd=shop)
    assert not (shop / ".github/hooks/mempalace.json").exists()


@posix_only
def test_hook_files_of_the_first_release_work_without_a_reinstall(user, shop):
    def call(event, chat):
        hooks = json.loads((shop / ".claude/settings.json").read_text())["hooks"]
        payload = json.dumps(payload_for(event, chat))
        command = hooks[event][0]["hooks"][0]["command"]
        reply = json.loads(user.run("-c", command, program="sh", cwd=shop, stdin=payload).stdout)
        wait_for_capture(user)
        return reply

    with taken("miner"):
        chat = Chat(user, shop)
        assert "The staging box is slow" in context_of(call("SessionStart", chat))
        call("Stop", chat.say("What is the queue called?", "It is zebra-jobs."))
    assert user.json("show", chat.id)["exchanges"][0]["answer"] == "It is zebra-jobs."


def test_what_the_first_release_mined_is_not_embedded_again(user, cheap_palace, tmp_path):
    git = ["git", "-C", FIXTURES.parent.parent, "archive", FIRST_RELEASE]
    if not (source := subprocess.run(git, capture_output=True, check=False).stdout):
        pytest.skip("this checkout lacks the project's history")
    shutil.unpack_archive(user.write(tmp_path / "old.tar", source), tmp_path / "old")
    chat = Chat(user, user.repository()).say("What is the queue called?", "It is zebra-jobs.")
    old = "import sys; from pipeline.cli import main; sys.exit(main())"
    user.run("-c", old, "reseed", program="python", cwd=tmp_path / "old")
    assert any("zebra-jobs" in text for text in cheap_palace.texts)
    cheap_palace.texts.clear()
    user.run("reseed")
    assert cheap_palace.texts == []
    assert chat.id in user.run("recall", "queue", "--json", cwd=chat.folder).stdout
