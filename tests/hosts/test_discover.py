import os
import sys

import pytest

from pipeline import settings
from pipeline.hosts import HOSTS, editors
from pipeline.ingest.discover import discover, find_transcript
from tests.hosts.formats import FORMATS, ID, TURNS, event, write
from tests.support.chats import Chat

CHAT = "User/workspaceStorage/-0a1b/chatSessions/chat.json"


def found(*sources):
    return discover(sources, settings.load()).transcripts


@pytest.mark.parametrize(
    ("system", "place"),
    [
        *(
            ("linux", f".config/{name}/{CHAT}")
            for name in ("Code - Insiders", "VSCodium", "Code - OSS")
        ),
        ("linux", f".var/app/com.visualstudio.code/config/Code/{CHAT}"),
        ("linux", f".vscode-server-insiders/data/{CHAT}"),
        ("linux", ".config/Code/User/globalStorage/emptyWindowChatSessions/chat.jsonl"),
        ("linux", ".copilot/session-state/old.jsonl"),
        ("linux", ".cursor/projects/shop/agent-transcripts/flat.txt"),
        ("linux", ".codex/sessions/2026/03/02/rollout-1.jsonl.zst"),
        ("darwin", f"Library/Application Support/Code/{CHAT}"),
        ("win32", f"AppData/Roaming/Code/{CHAT}"),
    ],
)
def test_each_systems_places_are_searched(user, monkeypatch, system, place):
    chosen, path = settings.load(), user.write(place, "")
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", system)
        assert discover([], chosen).transcripts == [path]


@pytest.mark.parametrize(
    ("variable", "place"),
    [
        ("CLAUDE_CONFIG_DIR", "projects/shop/chat.jsonl"),
        ("COPILOT_HOME", "session-state/1/events.jsonl"),
        ("CODEX_HOME", "archived_sessions/rollout-1.jsonl"),
        ("GEMINI_CLI_HOME", ".gemini/tmp/shop/chats/session-1.json"),
        ("VSCODE_PORTABLE", f"user-data/{CHAT}"),
        ("VSCODE_APPDATA", f"Code/{CHAT}"),
    ],
)
def test_a_hosts_own_variable_moves_its_place(user, monkeypatch, variable, place):
    monkeypatch.setenv(variable, "~/moved [1]")
    assert [user.write(f"moved [1]/{place}", "")] == found()


@pytest.mark.skipif(sys.platform != "linux", reason="WSL is Linux")
def test_wsl_searches_this_persons_windows_profile_only(user, monkeypatch):
    monkeypatch.setattr(editors, "WINDOWS_DRIVES", user.home / "mnt")
    mine, _ = (user.write(f"mnt/c/Users/{name}/AppData/Roaming/Code/{CHAT}", "") for name in "ab")
    monkeypatch.setenv("WSL_DISTRO_NAME", "Ubuntu")
    assert found() == []
    monkeypatch.setenv("USER", "A")
    assert found() == [mine]
    monkeypatch.setenv("USER", "other")
    monkeypatch.setenv("PATH", f"/bin:{user.home}/mnt/c/Users/a/AppData/Local/Programs")
    assert found() == [mine]


@pytest.mark.parametrize(
    ("variable", "place"),
    [
        ("VSCODE_WORKSPACE_STORAGE_DIR", "1/GitHub.copilot-chat/transcripts/chat.jsonl"),
        ("MEMPAL_VSCODE_TRANSCRIPTS_DIR", "chat.jsonl"),
    ],
)
def test_an_override_replaces_vs_codes_places_only(user, monkeypatch, variable, place):
    FORMATS["vscode-log"].write()
    expected = [FORMATS["claude-code"].write(), user.write(f"moved/{place}", "")]
    monkeypatch.setenv(variable, str(user.home / "moved"))
    assert found() == expected


def test_standing_sources_add_to_the_hosts_and_named_ones_replace_both(user):
    hosts_own, standing = FORMATS["claude-code"].write(), user.write("old/chat.jsonl", "")
    user.configure(sources=["~/old"])
    assert found() == [hosts_own, standing]
    assert found(named := user.write("any.name", "")) == [named]


def test_fuller_copies_of_a_chat_come_first(user):
    plain = user.write(f"{ID}.txt", "> One\nFirst.\n")
    transcript, chat = FORMATS["vscode-transcript"].write(), FORMATS["vscode-log"].write()
    assert found(plain, transcript, chat) == found(user.home) == [chat, transcript, plain]


def test_only_likely_files_of_a_folder_are_taken(user):
    for noise in (
        *("1/subagents/agent-1.jsonl", "1/tool-results/big.json", "1.meta.json", ".git/a.json"),
        *("agent-63d0aefc.jsonl", "._chat.jsonl", "README.md", "photo.png", "1/workspace.json"),
        *("code/state.vscdb", "code/other.extension/cache.json", "cli/files/package.json"),
        "cli/workspace.yaml",
    ):
        user.write(f"old/{noise}", "# Notes\n\n> A quote\n")
    likely = ("agent-notes.jsonl", "UNKNOWN.JSON", "code/chatSessions/1.json", "cli/events.jsonl")
    expected = {user.write(f"old/{name}", "") for name in likely}
    assert set(found(user.home / "old")) == expected


def test_subagents_beside_a_hosts_chats_are_not_taken(user):
    path = FORMATS["claude-code"].write()
    user.write(path.with_suffix("") / "subagents/agent-a1.jsonl", "")
    user.write(path.with_name("agent-63d0aefc.jsonl"), "")
    assert found() == [path]


def test_our_own_files_are_not_taken_for_chats(user):
    user.write(user.data / "segments/shop/1.txt", "> One\nFirst.\n")
    assert found(user.home) == []


@pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege")
def test_a_file_is_found_once_however_it_is_linked(user):
    path = FORMATS["claude-code"].write()
    path.with_name("link.jsonl").symlink_to(path)
    path.parent.with_name("linked").symlink_to(path.parent)
    path.with_name("loop").symlink_to(user.home)
    path.with_name("itself").symlink_to("itself")
    assert found() == found(user.home, path) == [path]


def test_it_says_where_it_looked_and_what_is_missing(user):
    assert user.home / ".claude" / "projects" in discover([], settings.load()).looked_in
    gone = user.home / "gone"
    assert discover([gone], settings.load()) == ([], [gone], [gone], {})


def test_a_folder_that_may_not_be_listed_is_named(user, monkeypatch):
    def refuse(folder):
        raise PermissionError

    chosen, path = settings.load(), FORMATS["claude-code"].write()
    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", refuse)
        assert discover([], chosen).missing == [path.parent.parent]


def test_a_hook_with_no_path_gets_both_of_vs_codes_files():
    transcript, chat = FORMATS["vscode-transcript"].write(), FORMATS["vscode-log"].write(TURNS[:1])
    assert find_transcript(None, ID, "") == [chat, transcript]


def test_a_hook_with_an_unknown_id_gets_the_newest_chat_of_its_checkout(user):
    shop, docs = user.repository("shop"), user.repository("docs")
    chats = [Chat(user, folder).say("Go") for folder in (shop, shop, docs)]
    for age, chat in enumerate(chats):
        os.utime(chat.path, (age, age))
    assert find_transcript(HOSTS["claude-code"], "*", str(shop / "src")) == [chats[1].path]
    assert find_transcript(HOSTS["claude-code"], "../..", str(user.home / "other")) == []


def test_a_chat_of_no_known_folder_is_taken_only_while_it_is_being_written(user):
    path = write(".copilot/session-state/1/events.jsonl", [event("user.message", content="Go")])
    assert find_transcript(None, "", str(user.home)) == [path]
    os.utime(path, (0, 0))
    assert find_transcript(None, "", str(user.home)) == []
