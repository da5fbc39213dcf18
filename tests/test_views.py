"""What holds for every view in the table."""

import pytest

from pipeline import settings
from pipeline.archive import ledger, store
from pipeline.base import folders
from pipeline.ingest.convert import Converter
from pipeline.memory import Memory
from pipeline.privacy.scope import scope_of
from pipeline.views import table, vectors
from pipeline.views.prepared import PreparedTexts
from tests.support.chats import Chat


def files():
    """All that views have written."""
    places = (folders.derived(), folders.segments())
    found = (path for place in places for path in place.rglob("*") if path.is_file())
    return {path: path.read_bytes() + bytes(path) for path in found}


@pytest.mark.parametrize("view", table.VIEWS, ids=lambda view: view.__name__)
def test_a_session_is_put_in_and_erased_and_no_byte_of_it_is_left(user, monkeypatch, request, view):
    shop = user.repository()
    chat = Chat(user, shop).say("remember this: Okapi is the buyer", "I wrote the Okapi letter.")
    list(Converter().convert(chat.path))
    session = store.find(chat.id)

    # The views that it is made from come first.
    monkeypatch.setattr(table, "VIEWS", table.VIEWS[: table.VIEWS.index(view) + 1])
    views = table.Views()
    *sources, own = views.views
    for each in (*sources, own):
        before = files()
        each.put(session, store.stamps()[session.key])
        each.update(None)
        # Two views are filled after deriving, by whoever has the time.
        if each is own and view is vectors.Vectors:
            request.getfixturevalue("real_palace")
            vectors.embed(settings.load(), None, background=True)
        if each is own and view is PreparedTexts:
            Memory(scope_of(shop), "model").prepare_brief("claude-code")
    written = {path for path, content in files().items() if content != before.get(path)}
    marks = (b"okapi", chat.id.encode())
    assert any(mark in files()[path].lower() for path in written for mark in marks)

    with views.removing(session, None):
        store.remove(session)
    views.update()
    left = {path: content.lower() for path, content in files().items() if path.stat().st_size}
    assert [path for path, content in left.items() if any(m in content for m in marks)] == []


def test_each_page_of_the_ledger_is_in_one_half():
    assert not set(ledger.SHARED) & set(ledger.LOCAL)
    with pytest.raises(LookupError, match="neither half"):
        ledger.read("unheard-of")
