"""What has an assistant look things up by itself: the skill, the rules, the brief's last line."""

import json
import re
from itertools import permutations

import pytest
import yaml

from pipeline.doctor import looking_up
from pipeline.memory import Memory
from pipeline.model.marking import TAG, without_marked
from pipeline.privacy.scope import scope_of
from pipeline.serve.mcp.tools import TOOLS
from pipeline.workspace import allowing, skills
from tests.learnings.workspace import save
from tests.support.archive import update_views
from tests.workspace.driving import hosts, in_editor, install, posix_only, read, snapshot, uninstall

SKILL = "skills/palace-keeper/SKILL.md"
RULE = "mcp__palace-keeper__"
CLAUDE = hosts("claude")


def test_the_skill_and_the_rules_name_the_servers_reading_tools():
    reading = {name for name, tool in TOOLS.items() if tool.is_read_only}
    assert set(allowing.READING_TOOLS) == reading
    _, head, body = skills.source().decode().split("---\n", 2)
    assert yaml.safe_load(head)["name"] == "palace-keeper"
    assert set(re.findall(r"\| `(\w+)` \|", body)) == reading - {"check_learning_exists"}


def test_a_shared_skill_stays_until_the_last_host_that_reads_it_leaves(user):
    shop = user.repository()
    before = snapshot(user)
    install(shop, *hosts("claude", "codex", "gemini"))
    uninstall(shop, *hosts("claude", "gemini"))
    assert list(shop.rglob("SKILL.md")) == [shop / ".agents" / SKILL]
    assert not (user.home / ".claude").exists() and not (user.home / ".gemini").exists()
    uninstall(shop)
    assert snapshot(user) == before


def test_doctor_finds_an_outdated_skill_and_one_that_the_person_adopted_stays(user):
    shop = user.repository()
    install(shop, *CLAUDE)
    skill = shop / ".claude" / SKILL

    def statuses():
        return [finding.status for finding in looking_up.skill_is_current(shop)]

    skill.write_text(skill.read_text() + "Older words.\n")
    assert statuses() == ["warning"]
    install(shop, *CLAUDE)
    assert statuses() == ["ok"]
    skill.write_text("Mine.\n")
    assert "this skill is your own" in install(shop, *CLAUDE)
    uninstall(shop)
    assert skill.read_text() == "Mine.\n"


def test_reading_is_allowed_in_the_persons_settings_and_in_no_file_of_the_repository(user):
    shop = user.repository()
    printed = install(shop, *hosts("claude", "gemini", "qwen"))
    assert printed.count("may now call our reading tools without asking") == 3
    rules = read(user.home / ".claude/settings.json")["permissions"]["allow"]
    assert rules == [RULE + name for name in allowing.READING_TOOLS]
    [policy] = read(user.home / ".gemini/policies/palace-keeper.toml")["rule"]
    assert policy["toolName"] == list(allowing.READING_TOOLS)
    assert not user.files_holding(RULE, under=shop)
    assert "without asking" not in install(shop, *CLAUDE)

    install(shop, *CLAUDE, "--no-allow")
    assert not (user.home / ".claude").exists()
    told = [finding.message for finding in looking_up.reading_is_allowed(shop)]
    assert ["may ask" in message for message in told] == [True, False, False]


def test_a_host_that_was_only_guessed_gets_no_settings_in_the_home_folder(user, monkeypatch):
    shop = user.repository()
    monkeypatch.setattr("pipeline.hosts.dialect.is_installed", lambda _: False)
    assert "No assistant was found" in install(shop)
    assert not (user.home / ".claude").exists()


@pytest.mark.parametrize(
    "settings", ["{ }", json.dumps({"permissions": {"allow": [f"{RULE}why"], "deny": []}})]
)
def test_the_rules_go_with_the_last_install_and_the_persons_own_stay(user, settings):
    file, shop = user.write(".claude/settings.json", settings), user.repository()
    before = snapshot(user)
    for first, second in permutations([shop, None]):
        for early, late in permutations([shop, None]):
            install(first, *CLAUDE)
            install(second, *CLAUDE)
            uninstall(early)
            assert f"{RULE}recall" in file.read_text()
            uninstall(late)
            assert snapshot(user) == before


def test_both_are_found_again_without_the_variable_that_placed_them(user, monkeypatch):
    before = snapshot(user)
    with monkeypatch.context() as shell:
        shell.setenv("CLAUDE_CONFIG_DIR", str(user.home / "elsewhere"))
        install(None, *CLAUDE)
    assert (user.home / "elsewhere" / SKILL).is_file()
    uninstall(None)
    assert snapshot(user) == before


@posix_only
def test_the_briefs_last_line_names_what_each_host_can_call(user):
    shop = user.repository()
    save(shop, "Queues", "Name queues after zebras", audience="private")
    update_views()

    def last_line(host):
        memory = Memory(scope_of(shop), "model")
        text = memory.brief(branch="main", host=host).text
        assert without_marked(text.replace(f"</{TAG}>", "Mine.")) == "Mine."
        assert (memory.prepared_brief(host) or [text])[0] == text
        memory.prepare_brief(host)
        return text.splitlines()[-2]

    def found_by_command(host):
        command = last_line(host).split("`")[1].replace("WORDS", "zebras")
        words = ["/bin/sh", "-c", f"{command} --keywords"]
        return in_editor(words, user.home, shop, PALACE_KEEPER_HOME=str(user.data)).stdout

    assert "zebras" in found_by_command("claude-code")
    install(shop, *hosts("claude", "cline"))
    assert "`recall` tool" in last_line("claude-code")
    assert "~/.palace-keeper/launcher" in last_line("cursor")
    assert "zebras" in found_by_command("cline")
    install(None, *hosts("cline"))
    assert "`recall` tool" in last_line("cline")
