"""The brief's lines of what teammates settled, from segments as the server returns them."""

import pytest

from pipeline import settings
from pipeline.brief import composing
from pipeline.model.session import Exchange, Note, Session
from pipeline.privacy.scope import scope_of
from pipeline.views.palace import segments
from pipeline.views.palace.search import Drawer
from pipeline.views.team import reading, teammates
from pipeline.views.team.membership import team_of, wing_of

TIME = "2026-03-02T09:00:30.000Z"


@pytest.fixture
def lines_for(user, monkeypatch):
    user.configure(team={"namespace": "acme"})
    scope = scope_of(user.repository("shop", "git@example.com:acme/shop.git"))

    def prepare(*exchanges):
        cut = segments.cut(Session("vscode", "first", exchanges), shared=True)
        drawers = (
            Drawer(segments.without_origin(each.text), "", "", 0, TIME, "vscode/first", range(0))
            for each in reversed(cut)
        )
        latest = {wing_of(scope): [reading.Memory("Ben", drawer) for drawer in drawers]}
        monkeypatch.setattr(reading, "latest", lambda *_: latest)
        teammates.prepare(team_of(settings.load()), [scope])
        return [line.text for line in composing.compose(scope, branch="main").lines]

    return prepare


def test_a_choice_is_told_with_its_author_and_day(lines_for):
    chosen = Note("choice", "Which queue should the invoice jobs use?\nRedis")
    [line] = lines_for(Exchange("Set up background jobs for invoices", notes=(chosen,)))

    assert line.startswith("- 2026-03-02 Ben: ") and line.endswith("jobs use? Chosen: Redis")


def test_text_pasted_into_a_prompt_is_not_taken_for_the_answer(lines_for):
    prompt = "Where does the basket cache live now?\r\n\r\nWe moved the basket cache to memcached."
    [line] = lines_for(Exchange(prompt, closing="The basket cache is still kept in Redis."))

    assert line.endswith("Outcome: The basket cache is still kept in Redis.")


def test_the_work_is_told_and_not_the_tidying_up_after_it(lines_for):
    work = Exchange("fix the cache", closing="Added a lifetime of 60 seconds to all cache keys.")
    tidying = [
        Exchange("run tests", closing="All tests pass."),
        Exchange("commit", closing="Done."),
    ]
    [line] = lines_for(work, *tidying * 2)

    assert "60 seconds" in line


def test_a_chat_that_came_to_nothing_gives_no_line(lines_for):
    assert lines_for(Exchange("Why does the login page fail on phones?")) == []
