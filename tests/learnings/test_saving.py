"""`remember` and `learnings`, and what is kept where."""

import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.base.errors import UserError
from pipeline.learnings import deciding, saving, stored, upkeep
from pipeline.learnings.log import logfile
from pipeline.privacy.scope import scope_of
from tests.learnings.workspace import LOG, made_up_key, row, save, standing, with_log


def test_a_learning_is_saved_listed_checked_and_removed(user):
    shop = with_log(user)
    before = (shop / LOG).read_bytes()
    learning = ("--topic", "Types", "--decision", "Write str | None")
    user.run("remember", *learning, "--rationale", "Short\nand clear", cwd=shop)
    [listed] = user.json("learnings", cwd=shop)
    assert (listed["decision"], listed["rationale"]) == ("Write str | None", "Short\nand clear")
    assert user.json("learnings", "check", *learning, cwd=shop)["similarity_score"] == 1
    user.run("learnings", "remove", listed["id"], cwd=shop)
    assert (shop / LOG).read_bytes() == before


def test_accents_survive_an_ascii_locale(user):
    shop, ascii_only = with_log(user), {"LC_ALL": "C", "PYTHONUTF8": "0"}
    user.run("remember", "Greet with grüß", cwd=shop, env=ascii_only)
    assert standing(shop) == ["Greet with grüß"]


def test_a_dry_run_writes_nothing(user):
    shop = with_log(user, row("Style", "Use tabs"))
    result = user.run("remember", "--topic", "Style", "Do not use tabs", "--dry-run", cwd=shop)
    assert "would replace" in result.stdout
    assert standing(shop) == ["Use tabs"]
    assert not user.data.exists()


@pytest.mark.parametrize(
    ("old", "new"),
    [("Use tabs", "Do not use tabs"), ("dev server on port 8080", "dev server on port 9090")],
)
def test_a_replaced_row_leaves_the_table_for_the_history(user, old, new):
    shop = with_log(user, row("Setup", old))
    outcome = save(shop, "Setup", new)
    assert f"| {old} |" not in (shop / LOG).read_text()
    known = stored.learnings_for(scope_of(shop))
    assert [(k.decision, k.replaced_by) for k in known] == [(old, outcome.learning.id), (new, "")]


def test_a_decision_can_be_changed_back(user):
    shop = with_log(user)
    for audience in ("private", "repository"):
        for port in (8080, 9090, 8080):
            save(shop, "Ports", f"Listen on port {port}", audience=audience)
        assert standing(shop) == standing(shop, audience) == ["Listen on port 8080"]


def test_a_doubtful_change_is_saved_and_replaces_only_when_confirmed(user):
    shop = with_log(user, row("Client", "Fetch with httpx"))
    old = save(shop, "Client", "Fetch with aiohttp").match.known
    assert standing(shop) == ["Fetch with httpx", "Fetch with aiohttp"]
    save(shop, "Client", "Fetch with aiohttp", replaces=old.id)
    assert standing(shop) == ["Fetch with aiohttp"]


def test_a_wrong_name_for_the_old_row_loses_nothing(user):
    shop = with_log(user, row("Client", "Fetch with httpx"))
    result = user.run("remember", "Fetch with aiohttp", "--replaces", "nope", cwd=shop, status=1)
    assert "Nothing was replaced" in result.stderr
    assert len(standing(shop)) == 2


DECISIONS = st.sampled_from(
    ["Use tabs", "Do not use tabs", "use tabs.", "Port 1", "Port 2", "a | b\nc", "---", "🎉", "."]
)


@settings(max_examples=40)
@given(batch=st.lists(st.tuples(st.sampled_from(["Topic", "🎉", ""]), DECISIONS), max_size=4))
def test_saving_twice_is_saving_once(user, batch):
    shop = user.home / "shop" if (user.home / "shop").exists() else with_log(user)
    proposals = [deciding.proposed(*pair) for pair in batch]
    saving.save(scope_of(shop), proposals)
    once = (shop / LOG).read_bytes()
    assert not any(outcome.is_saved for outcome in saving.save(scope_of(shop), proposals).outcomes)
    assert (shop / LOG).read_bytes() == once


def test_writers_at_once_all_land(user):
    shop = with_log(user)
    decisions = [f"Ignore rule {name}" for name in "wxyz"]
    with ThreadPoolExecutor(len(decisions)) as pool:
        list(pool.map(lambda decision: user.run("remember", decision, cwd=shop), decisions))
    assert sorted(standing(shop, "repository")) == decisions


def test_an_edit_made_during_a_save_is_kept(user, monkeypatch):
    shop = with_log(user)
    decide, edits = deciding.decide, [row("Editor", "Typed by hand")]

    def decide_while_someone_edits(*arguments):
        with (shop / LOG).open("a") as file:
            file.write(edits.pop() if edits else "")
        return decide(*arguments)

    monkeypatch.setattr(deciding, "decide", decide_while_someone_edits)
    save(shop, "Ports", "Use 9090")
    assert standing(shop) == ["Typed by hand", "Use 9090"]


def test_without_a_log_a_learning_is_private_and_stays_in_its_project(user):
    shop, other = user.repository(), user.repository("other")
    save(shop, "Ports", "Use 9090")
    save(shop, "Language", "Answer in French", audience="all-projects")
    assert user.git(shop, "status", "--porcelain") == ""
    assert standing(shop, "private") == ["Use 9090"]
    assert standing(other) == ["Answer in French"]


def test_a_private_learning_never_changes_the_log_unasked(user):
    shop = with_log(user, row("Style", "Use tabs"))
    save(shop, "Style", "Do not use tabs", audience="private")
    assert standing(shop, "repository") == ["Use tabs"]


def test_secrets_and_private_spans_reach_no_file(user):
    shop, key = with_log(user), made_up_key()
    for audience in ("repository", "private"):
        text = f"{audience} {key} <private>my salary</private>"
        save(shop, text, text, text, audience=audience)
    assert len(standing(shop)) == 2
    assert user.files_holding(key, under=user.home) == []
    assert user.files_holding("my salary", under=user.home) == []


def test_a_secret_in_a_row_typed_by_hand_is_not_copied(user):
    key = made_up_key()
    shop = with_log(user, row("Deploy", f"Push with {key}"))
    save(shop, "Deploy", "Push with the CI's identity", replaces="Deploy")
    assert user.files_holding(key, under=user.home) == []


@pytest.mark.parametrize("decision", ["", "  ", "<private>all of it</private>"])
def test_a_learning_that_says_nothing_is_refused(decision):
    with pytest.raises(UserError, match="needs a decision"):
        deciding.proposed("Topic", decision)


@pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege")
@pytest.mark.parametrize("target", ["elsewhere", "shop/.git"])
def test_a_link_cannot_lead_the_log_out_of_the_repository(user, target):
    shop = user.repository()
    outside = user.write(
        f"{target}/copilot-instructions.md", (with_log(user, name="x") / LOG).read_text()
    )
    (shop / ".github").symlink_to(outside.parent)
    with pytest.raises(UserError, match="inside the repository"):
        save(shop, "Ports", "Use 9090", audience="repository")
    save(shop, "Ports", "Use 9090")
    assert logfile.read(outside).rows == ()


def test_an_excluded_project_keeps_and_shows_nothing(user):
    shop = with_log(user)
    save(shop, "Ports", "Use 9090")
    user.configure(exclude=[shop])
    assert stored.learnings_for(scope_of(shop)) == []
    assert "exclude" in user.run("remember", "Use tabs", cwd=shop, status=1).stderr


def test_a_deleted_row_is_gone_from_the_next_brief_at_once(user):
    shop = with_log(user, row("Ports", "Use 9090"), row("Style", "Use tabs"))
    upkeep.refresh(scope_of(shop))
    user.write(shop / LOG, (shop / LOG).read_text().replace(row("Ports", "Use 9090"), ""))
    assert [known.decision for known in stored.learnings_for(scope_of(shop))] == ["Use tabs"]


def test_hooks_get_learnings_without_any_library(user):
    shop = with_log(user)
    user.run("remember", "Use tabs", cwd=shop)
    script = (
        "import os, sys; from pipeline.learnings.stored import learnings_for;"
        "from pipeline.privacy.scope import scope_of;"
        "print(learnings_for(scope_of(os.getcwd()), 'claude-code')[0].decision,"
        "{'markdown_it', 'yaml', 'jsonschema', 'pipeline.scrub', 'dataclasses'} & {*sys.modules})"
    )
    assert user.run("-c", script, program="python", cwd=shop).stdout.strip() == "Use tabs set()"


def test_status_warns_when_the_log_outgrows_its_budget(user):
    shop = with_log(user, *(row("Rule", f"Decision number {n}") for n in range(20)))
    assert upkeep.warnings(scope_of(shop)) == []
    user.configure(learnings_tokens=100)
    assert "learnings_tokens" in upkeep.warnings(scope_of(shop))[0]


def test_stored_text_can_be_rewritten(user):
    shop = with_log(user, row("Host", "Run bluebird on port 1"))
    save(shop, "Host", "Run bluebird on port 2")
    save(shop, "Name", "Call it bluebird", audience="private")
    assert user.files_holding("Call it bluebird")
    assert stored.rewrite(lambda text: text.replace("bluebird", "[ERASED]")) == 2
    assert user.files_holding("bluebird") == []
