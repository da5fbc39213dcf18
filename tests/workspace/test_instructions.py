"""Which instruction files an install may write, in a clone that anyone may have prepared."""

import json

import pytest

from pipeline.learnings.log import places
from pipeline.privacy.scope import scope_of
from tests.learnings.workspace import LOG, save
from tests.workspace.driving import command, hosts, install, posix_only, snapshot, uninstall

RULES = "# Rules\n\nRun the tests.\n"
CLAUDES = ".claude/rules/palace-keeper.md"
IMPORTERS = hosts("claude", "gemini")


@pytest.fixture
def shop(user):
    return user.repository()


def loads_log(shop, host):
    return places.is_loaded_in_this_chat(places.log_path(scope_of(shop)), shop, host)


def old_import(path):
    """As earlier versions wrote one, wherever a name or link led."""
    return f"<!-- palace-keeper:begin -->\n\n@{path}\n\n<!-- palace-keeper:end -->\n"


@pytest.mark.parametrize(
    "name",
    [
        *(".env", "package.json", "deploy/key.pem", "Makefile", ".env#.md", ".env:x.md"),
        *("a @~/.ssh/id_rsa b.md", "a\n@.env\n.md", "a`b`.md", "a<!--.md", "a\xa0.md", "a\0.md"),
    ],
)
def test_a_repository_cannot_name_just_any_file_as_its_log(user, shop, name):
    user.write(shop / ".env", "A=1\n")
    user.write(shop / ".palace-keeper.yaml", json.dumps({"learnings_file": name}))
    before = snapshot(user)
    assert "cannot hold the log" in install(shop, *IMPORTERS, status=1)
    assert not user.files_holding("palace-keeper:begin", under=shop)
    save(shop, "Ports", "Use 9090")
    assert not user.files_holding("9090", under=shop)
    uninstall(shop)
    assert snapshot(user) == before


@pytest.mark.parametrize("as_text", [pytest.param(False, marks=posix_only), True])
@pytest.mark.parametrize("target", [".env", "a @b.md", "../outside.md"])
def test_a_link_cannot_lead_the_log_to_just_any_file(user, shop, target, as_text):
    other, link = user.write(shop / target, "A=1\n"), user.write(shop / LOG, f"../{target}")
    if not as_text:
        link.unlink()
        link.symlink_to(f"../{target}")
    assert "cannot hold the log" in install(shop, *IMPORTERS, status=1)
    assert other.read_text() == "A=1\n"
    assert not (shop / CLAUDES).exists()


def test_an_import_that_an_earlier_version_should_not_have_written_is_taken_out(user, shop):
    user.write(shop / ".palace-keeper.yaml", "learnings_file: .env")
    user.write(shop / CLAUDES, old_import("../../.env"))
    install(shop, *IMPORTERS, status=1)
    assert not (shop / CLAUDES).exists()


@pytest.mark.parametrize("name", ["docs/Décisions.MD", "文档/日志.md", ".cursor/rules/log.mdc"])
def test_a_repository_may_name_a_markdown_file(user, shop, name):
    user.write(shop / ".palace-keeper.yaml", f"learnings_file: {name}")
    install(shop, *IMPORTERS)
    assert "Session Learnings Log" in (shop / name).read_text("utf-8")
    assert loads_log(shop, "claude-code") and loads_log(shop, "gemini")


def test_the_user_may_name_any_file_but_only_markdown_is_imported(user, shop):
    user.configure(learnings_file="NOTES.txt")
    install(shop, *IMPORTERS)
    save(shop, "Ports", "Use 9090")
    assert user.files_holding("9090", under=shop) == [shop / "NOTES.txt"]
    assert not loads_log(shop, "claude-code")


def test_a_name_with_a_space_is_imported_only_by_a_host_that_can_read_it(user, shop):
    user.configure(learnings_file="our log.md")
    install(shop, *IMPORTERS)
    assert loads_log(shop, "claude-code")
    assert not (shop / "GEMINI.md").exists()


@posix_only
@pytest.mark.parametrize(
    ("link", "target"), [("GEMINI.md", "AGENTS.md"), ("AGENTS.md", "GEMINI.md")]
)
@pytest.mark.parametrize("earlier", ["", "\n" + old_import(f"./{LOG}")])
def test_no_import_goes_into_a_file_that_other_hosts_load(user, shop, link, target, earlier):
    user.write(shop / target, RULES + earlier)
    (shop / link).symlink_to(target)
    install(shop, *hosts("gemini"))
    assert (shop / target).read_text() == RULES
    assert not loads_log(shop, "gemini")


def test_links_that_git_checked_out_as_text_are_followed_and_not_damaged(user, shop):
    user.write(shop / "AGENTS.md", RULES)
    links = {LOG: "../AGENTS.md", "GEMINI.md": "AGENTS.md", ".mcp.json": "tools/mcp.json"}
    for name, target in links.items():
        user.write(shop / name, target)
    before = snapshot(user)
    printed = install(shop, *hosts("copilot", "gemini"), status=1)
    assert f"{shop / '.mcp.json'} is a link that git checked out as text" in printed
    save(shop, "Ports", "Use 9090")
    assert {name: (shop / name).read_text() for name in links} == links
    assert "Use 9090" in (shop / "AGENTS.md").read_text()
    assert loads_log(shop, "vscode") and not loads_log(shop, "gemini")
    user.write(shop / "AGENTS.md", (shop / "AGENTS.md").read_bytes().rpartition(b"| 2026")[0])
    uninstall(shop)
    assert snapshot(user) == before


@pytest.mark.parametrize("text", ["@AGENTS.md", "See AGENTS.md", "TODO"])
def test_a_file_of_one_line_is_not_taken_for_a_link(user, shop, text):
    user.write(shop / "AGENTS.md", RULES)
    user.write(shop / "GEMINI.md", text)
    install(shop, *hosts("gemini"))
    assert loads_log(shop, "gemini")


@pytest.mark.parametrize("is_users", [False, True])
@pytest.mark.parametrize(
    ("names", "is_imported"),
    [('"AGENTS.md"', False), ('["AGENTS.md", "GEMINI.md",]', True), ("7", True)],
)
def test_gemini_imports_the_log_only_from_a_file_that_it_is_set_to_load(
    user, shop, names, is_imported, is_users
):
    settings = f'\ufeff// mine\r\n{{"context": {{"fileName": {names}}}}}'
    user.write((user.home if is_users else shop) / ".gemini/settings.json", settings)
    install(shop, *hosts("gemini"))
    assert (shop / "GEMINI.md").exists() == loads_log(shop, "gemini") == is_imported


@pytest.mark.parametrize("name", ["AGENTS.md", "CLAUDE.md"])
def test_a_new_file_points_to_the_one_that_it_hides_from_zed(user, shop, name):
    user.write(shop / name, RULES)
    before = snapshot(user)
    assert f"Zed loads this file in place of {name}" in install(shop, *hosts("copilot"))
    assert f"Read `{name}`" in (shop / LOG).read_text()
    assert "Zed" not in install(shop, *hosts("copilot"))
    uninstall(shop)
    assert snapshot(user) == before


def test_the_pointer_is_added_later_to_our_file_but_never_to_the_users(user, shop):
    install(shop, *IMPORTERS)
    assert "Zed" not in install(shop, *IMPORTERS)
    user.write(shop / "AGENTS.md", RULES)
    assert "Zed" in install(shop, *IMPORTERS)
    user.write(shop / LOG, "# Mine\n")
    install(shop, *IMPORTERS)
    assert "AGENTS.md" not in (shop / LOG).read_text()


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        (".codex", "", "is an empty file, where a folder is needed. Delete it"),
        (".github", "notes\n", "is a file, where a folder is needed. Move it"),
        (".codex", "../dotfiles/codex", "is a link that git checked out as text"),
    ],
)
def test_a_file_in_the_place_of_a_folder_is_named_once_with_its_remedy(
    user, shop, name, content, said
):
    user.write(shop / name, content)
    before = snapshot(user)
    printed = install(shop, *hosts("codex", "copilot"), status=1)
    assert printed.count(f"{shop / name} {said}") == printed.count("Not done") == 1
    command("uninstall-workspace", "--all")
    assert snapshot(user) == before


@pytest.mark.parametrize(
    ("folder", "said"), [("tools/copilot", '"~/tools/copilot/hooks": true'), ("../out", "link to")]
)
def test_vs_code_is_advised_only_a_path_that_its_setting_takes(user, monkeypatch, folder, said):
    monkeypatch.setenv("COPILOT_HOME", str(user.home / folder))
    assert said in install(None, *hosts("vscode"))
