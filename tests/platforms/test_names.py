"""Names as macOS writes them."""

from unicodedata import normalize

from pipeline.archive import store
from pipeline.privacy.scope import scope_of


def test_a_folder_is_excluded_however_its_accent_is_spelled(user):
    folder = user.repository(normalize("NFD", "Café"))
    user.configure(exclude=[normalize("NFC", "~/café")])
    assert scope_of(folder).settings.excluded


def test_the_file_that_macos_adds_to_a_copy_is_no_session(user):
    for name in ("a-chat.json", "._a-chat.json"):
        user.write(user.data / "archive/sessions/codex" / name, "")
    assert list(store.stamps()) == ["codex/a-chat"]
