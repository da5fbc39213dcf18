"""Erasing from the page."""

import pytest

from pipeline.archive import store
from tests.page.visiting import import_chats
from tests.support.chats import Chat

pytestmark = pytest.mark.usefixtures("without_mining")


def remaining():
    return {session.id for session in store.sessions()}


@pytest.mark.parametrize(
    ("typed", "lost"),
    [
        ({"project": "git.example.com/acme/shop"}, ["cache", "paging"]),
        ({"project": "git.example.com/acme/shop", "until": "2026-03-02"}, ["cache"]),
        ({"since": "2026-03-02", "until": "2026-03-02"}, ["cache", "merger"]),
        ({"since": "2026-03-03"}, ["paging"]),
    ],
)
def test_what_the_preview_lists_goes_and_stays_gone(visitor, history, typed, lost):
    before = remaining()
    preview = visitor.press(visitor.open("/erase"), "Preview", **typed)
    assert len(preview.all(".losses li")) == len(lost) and remaining() == before

    assert visitor.press(preview, "Erase for good").texts("h1") == ["Erased"]
    import_chats()

    assert before - remaining() == {getattr(history, name).id for name in lost}


def test_a_session_is_erased_from_its_page_and_only_once(user, visitor, history):
    address = f"/sessions/claude-code/{history.paging.id}"
    preview = visitor.press(visitor.open(address), "Erase this session…")

    visitor.press(preview, "Erase for good")

    assert not user.files_holding("orders endpoint")
    visitor.open(address, status=404)
    assert "used up" in visitor.press(preview, "Erase for good", status=409).words


def test_a_text_goes_also_from_chats_not_yet_imported_and_is_in_no_address(user, visitor, history):
    Chat(user, history.shop).say("Ship it to ZANZIBAR")
    erase = visitor.open("/erase")
    assert {form.attributes["method"] for form in erase.all("form")} == {"post"}
    preview = visitor.press(erase, "Preview", text="zanzibar")
    assert "dropped it for [ERASED]" in preview.words
    assert "zanzibar" not in repr(preview).lower()

    visitor.press(preview, "Erase for good")
    import_chats()

    assert not any(map(user.files_holding, ("Zanzibar", "ZANZIBAR", "zanzibar")))
    assert len(remaining()) == 4


def test_an_older_preview_erases_nothing(visitor, history):
    older = visitor.press(visitor.open("/erase"), "Preview", project=history.project)
    visitor.press(visitor.open("/erase"), "Preview", session=history.merger.id[:8])
    visitor.press(older, "Erase for good", status=409)
    assert len(remaining()) == 3


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ({"project": ""}, "Choose a project"),
        ({"since": " "}, "Choose a project"),
        ({"since": "soon"}, "is not a time"),
        ({"since": "2026-03-03", "until": "2026-03-01"}, "ends before"),
        ({"text": " a "}, "under three characters"),
        ({"session": ""}, "No session"),
        ({"session": "nothing"}, "No session"),
    ],
)
def test_a_mistake_is_explained_and_offers_no_erase(visitor, history, typed, message):
    page = visitor.press(visitor.open("/erase"), "Preview", status=400, **typed)
    assert message in page.texts(".notice")[0] and "Erase for good" not in page.words


def test_nothing_to_erase_offers_no_button(visitor, history):
    page = visitor.press(visitor.open("/erase"), "Preview", text="never said")
    assert "Nothing stored matches" in page.words and not page.all("button")
