"""Correcting learnings from the page, as the commands then see them."""

import shutil

import pytest

from pipeline.brief import pins
from tests.support.made_up import github_token

PORT = "The dev server listens on 8080"


@pytest.fixture
def add(visitor, history):
    def add(decision=PORT, status=200, **typed):
        form = visitor.follow(visitor.open("/learnings", project=history.project), "Add a learning")
        return visitor.press(form, "Save", status, decision=decision, **{"topic": "Ports"} | typed)

    return add


@pytest.fixture
def listed(user, history):
    def listed(*fields):
        rows = user.json("learnings", "--replaced", cwd=history.shop)
        return [tuple(row[name] for name in fields) for row in rows]

    return listed


@pytest.mark.parametrize("audience", ["repository", "private", "all-projects"])
def test_one_is_added_edited_replaced_and_removed(user, visitor, history, add, listed, audience):
    page = add(audience=audience, rationale="It is free\r\nso far")
    pins.set_state(pins.handle_of_learning(listed("id")[0][0]), "pinned")

    page = visitor.press(visitor.follow(page, "Edit"), "Save", topic="Dev ports")
    [(new_id, *saved)] = listed("id", "topic", "decision", "rationale", "audience")
    assert saved == ["Dev ports", PORT, "It is free\nso far", audience]
    assert pins.read().states == {pins.handle_of_learning(new_id): "pinned"}

    page = visitor.press(visitor.follow(page, "Replace"), "Save", decision="Use a socket")
    assert page.texts("del") == [PORT] and PORT in page.texts(".notice")[0]
    assert ("Use a socket", "", audience) in listed("decision", "replaced_by", "audience")
    assert bool(user.files_holding("Use a socket", under=history.shop)) == (
        audience == "repository"
    )

    page = visitor.press(visitor.follow(page, "Remove"), "Remove it")
    assert listed("decision") == [(PORT,)] and "no longer holds" in page.words
    assert not user.files_holding("Use a socket", under=history.shop)


def test_it_goes_to_the_log_by_default_only_once_there_is_one(add, listed):
    add("Answer in British English", topic="Tone")
    add(audience="repository")
    add("Squash before merging", topic="Git")
    assert dict(listed("topic", "audience")) == {
        "Tone": "private",
        "Ports": "repository",
        "Git": "repository",
    }


def test_a_duplicate_is_told_and_a_secret_is_not_stored(user, add, listed):
    token = github_token()
    add(rationale=f"Ask with {token}")
    assert "Already known" in add().texts(".notice")[0]
    assert listed("rationale") == [("Ask with [REDACTED]",)] and not user.files_holding(token)


def test_a_mistake_keeps_what_was_typed(add, listed):
    page = add(" ", 400, rationale="A long <b>reason</b>")
    assert "needs a decision" in page.texts(".notice")[0]
    assert page.texts("textarea")[1] == "A long <b>reason</b>" and not listed("id")


@pytest.mark.parametrize("link", ["Edit", "Replace"])
def test_a_form_for_a_learning_that_went_meanwhile_changes_nothing(
    user, visitor, history, add, listed, link
):
    form = visitor.follow(add(), link)
    user.run("learnings", "remove", "Ports", cwd=history.shop)
    page = visitor.press(form, "Save", 400, decision="Use a socket")
    assert "meanwhile" in page.texts(".notice")[0] and not listed("id")


def test_a_checkout_that_is_gone_is_not_made_again_for_a_log(history, add):
    shutil.move(history.shop, history.shop.with_name("elsewhere"))
    add(audience="repository", status=400)
    assert not history.shop.exists()


def test_one_that_may_overrule_another_offers_to_replace_it(visitor, add, listed):
    add(audience="repository")
    page = add("The dev server listens on 9090", audience="private")
    assert len(listed("id")) == 2 and "may overrule" in page.texts(".notice")[0]
    page = visitor.press(visitor.follow(page, "Replace that one"), "Save")
    assert page.texts("del") == [PORT] and len(listed("id")) == 2
