"""What an install adds to instruction files, and which hosts then load the log."""

import pytest

from pipeline.learnings import stored
from pipeline.learnings.log import template
from pipeline.privacy.scope import scope_of
from tests.learnings.workspace import HEADER, LOG, install, row, save, standing

HOSTS = ("claude-code", "copilot-cli", "vscode", "gemini")


def loaded_by(folder, host):
    return [known.is_loaded for known in stored.learnings_for(scope_of(folder), host)]


@pytest.mark.parametrize(
    "existing", [None, b"# Ours\n", b"No last line end", b"\xef\xbb\xbfA\r\n\r\n", b"caf\xe9\n"]
)
def test_an_install_keeps_the_users_text_and_has_an_exact_inverse(existing):
    installed = template.with_log(existing)
    assert installed.startswith(existing or b"# Instructions")
    assert all(words in installed for words in (b"`@History`", b"| Date | Topic |"))
    assert template.with_log(installed) == installed
    assert template.without_log(installed) == existing


def test_a_second_install_changes_nothing_and_an_uninstall_leaves_nothing(user):
    shop = user.repository()
    written = install(user, shop, *HOSTS)
    assert install(user, shop, *HOSTS) == {}
    assert template.planned_removals(shop, scope_of(shop)) == dict.fromkeys(written)


def test_an_uninstall_leaves_a_log_that_has_rows(user):
    shop = user.repository()
    install(user, shop)
    save(shop, "Ports", "Use 9090")
    left = template.planned_removals(shop, scope_of(shop))[shop / LOG]
    assert b"Use 9090" in left
    assert b"palace-keeper" not in left


def test_canon_keepers_file_is_taken_over_with_every_row(user):
    shop = user.repository()
    old = (
        "### Memory Persistence Protocol\nCall `canon_keeper.extract_and_save_learnings`.\n\n"
        f"### 6. Session Learnings Log\n\n{HEADER}{row('Ports', 'Use 9090')}\n---\n*A footer*\n"
    )
    user.write(shop / LOG, old)
    install(user, shop)
    assert (shop / LOG).read_text() == old.replace("canon_keeper", "palace-keeper")
    assert standing(shop) == ["Use 9090"]
    assert template.planned_removals(shop, scope_of(shop)) == {shop / LOG: old.encode()}


def test_an_uninstall_leaves_the_users_own_mention_of_a_tool():
    own = b"Ask `palace-keeper.check_learning_exists` first.\n"
    assert template.without_log(own) == template.without_log(template.with_log(own)) == own


def test_a_real_canon_keeper_file_takes_a_row_above_its_footer(user, shared):
    shop = user.repository()
    old = (shared / "samples/copilot/copilot-instructions-learnings-log.md").read_bytes()
    user.write(shop / LOG, old)
    install(user, shop)
    save(shop, "Ports", "Use 9090")
    assert len(standing(shop)) == 11
    assert (shop / LOG).read_text().index("Use 9090") < (shop / LOG).read_text().rindex("\n---")


def test_a_host_that_loads_the_log_is_not_briefed_on_it(user):
    shop = user.repository()
    install(user, shop, "vscode")
    save(shop, "Ports", "Use 9090")
    assert (loaded_by(shop, "vscode"), loaded_by(shop, "claude-code")) == ([True], [False])
    install(user, shop, "claude-code")
    save(shop, "Language", "Answer in French", audience="private")
    assert loaded_by(shop, "claude-code") == [True, False]
    assert loaded_by(shop, "codex") == [False, False]


def test_claude_code_in_a_subfolder_is_briefed_on_the_log(user, monkeypatch):
    shop = user.repository()
    install(user, shop, "claude-code")
    save(shop, "Ports", "Use 9090")
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(shop / "web"))
    assert loaded_by(shop, "claude-code") == [False]


def test_the_users_own_import_is_not_doubled(user):
    shop = user.repository()
    user.write(shop / "CLAUDE.md", f"See @{LOG} for the rules.\n")
    assert list(install(user, shop, "claude-code")) == [shop / LOG]
