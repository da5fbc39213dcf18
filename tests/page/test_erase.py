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


def test_the_preview_quotes_every_place_and_learning_and_the_rows_that_stay(user, visitor, history):
    chat = Chat(user, history.shop)
    for stop in range(5):
        chat.say(
            f"Stop {stop} is Zanzibar", f"Zanzibar by day {stop}. {'Far. ' * 30}Zanzibari food"
        )
    import_chats()
    user.run("remember", "--private", "Bill Zanzibar monthly", cwd=history.shop)
    user.run("remember", "--repository", "Deploy from Zanzibar", cwd=history.shop)
    user.run("remember", "--repository", "Squash before merging", cwd=history.shop)
    user.run("remember", "--repository", "Zanzibar signs first", cwd=history.merger.folder)

    preview = visitor.press(visitor.open("/erase"), "Preview", text="zanzibar")

    assert len(preview.all(".losses .place")) == 15 + 1
    assert "General: Bill [ERASED] monthly" in preview.texts(".losses p")
    assert preview.texts(".remains .place") == ["General Deploy from Zanzibar"]
    assert preview.words.count("1 row of") == 2 and "Zanzibari (5)" in preview.words
    whole = visitor.press(visitor.open("/erase"), "Preview", text="zanzibar", whole_words="on")
    assert len(whole.all(".losses .place")) == 10 + 1
    told = user.run("erase", "--text", "zanzibar", "--dry-run").stderr
    assert told.count("keeps 1 row") == 2


def test_a_spans_preview_names_chats_not_yet_imported_unless_isolated(user, visitor, history):
    Chat(user, history.shop).say("Tidy the invoice templates")
    user.write((secret := user.repository("secret")) / ".palace-keeper.yaml", "isolated: true")
    Chat(user, secret).say("Plan the layoffs")

    preview = visitor.press(visitor.open("/erase"), "Preview", until="2026-03-02")

    waiting = [row for row in preview.texts(".losses li") if "not imported yet" in row]
    assert len(waiting) == 2 and "Tidy the invoice" in "".join(waiting)
    assert "layoffs" not in preview.words


def test_a_row_that_was_dictated_in_an_erased_session_is_said_to_stay(user, visitor, history):
    chat = Chat(user, history.shop).say("From now on, squash before merging.")
    import_chats()
    for decision in ("Squash before merging", "Deploy on Tuesdays"):
        user.run("remember", "--repository", decision, cwd=history.shop)
    preview = visitor.press(visitor.open("/erase"), "Preview", session=chat.id)
    for page in (preview, visitor.press(preview, "Erase for good")):
        assert page.texts(".remains .place") == ["General Squash before merging"]


def test_activity_alone_is_erased(user, visitor, history):
    Chat(user, history.shop).say("Build it", "").run("make frobnicate")
    import_chats()
    preview = visitor.press(visitor.open("/erase"), "Preview", activity="on")
    assert preview.texts("h1") == ["Erase the activity of 1 exchange of 1 session?"]
    visitor.press(preview, "Erase for good")
    assert not user.files_holding("frobnicate") and len(remaining()) == 4
