"""Each fixture was written by a release. Never change one: add the next format beside it."""

import shutil
from pathlib import Path

from tests.support.chats import Chat

FIXTURES = Path(__file__).parent.parent / "fixtures"
KEPT, ERASED = (f"11111111-0000-4000-8000-00000000000{number}" for number in (1, 2))


def test_an_archive_of_format_1_opens_whole(user):
    shutil.copytree(FIXTURES / "archive-1", user.data / "archive")
    Chat(user, "/srv/shop", ERASED).say("This chat is erased.")
    user.run("reseed", "--convert-only")

    assert [(row["id"], row["wing"]) for row in user.json("sessions")] == [(KEPT, "shop")]
    first, second, _ = user.json("show", KEPT)["exchanges"]
    assert first["answer"].endswith("as the table zebra_jobs. Đ привет 数据库 🎉")
    assert (first["time"], first["branch"]) == ("2026-03-02T09:00:30.000Z", "refunds")
    assert second["prompt"].endswith("[REDACTED], [PRIVATE] and the code name is [ERASED].")
    hits = user.json("recall", "integer cents", "--keywords", "--all-projects")
    assert [hit["source"] for hit in hits] == ["learning", "session"]
    assert not user.json("status")["paused"]
