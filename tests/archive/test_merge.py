import json

from hypothesis import given
from hypothesis import strategies as st

from pipeline.archive import document, store
from pipeline.archive.merge import merge
from pipeline.base.schema import check
from pipeline.model.session import Exchange, Note, Session
from tests.support.archive import put_in_archive


def session(*exchanges, **fields):
    return Session("vscode", "chat-1", tuple(exchanges), **fields)


def said(prompt, closing="", **fields):
    return Exchange(prompt, closing=closing, **fields)


def dialogue(merged):
    return [(exchange.prompt, exchange.answer) for exchange in merged.exchanges]


@st.composite
def chats(draw):
    """Few distinct texts, so that repeats are common."""
    texts = st.tuples(
        st.sampled_from(["go on", "why?", "fix it"]), st.sampled_from(["a", "b c", "d"])
    )
    with_ids = draw(st.booleans())
    return [
        said(prompt, answer, id=f"id{n}" if with_ids else "")
        for n, (prompt, answer) in enumerate(draw(st.lists(texts, min_size=1, max_size=12)))
    ]


@given(chats(), st.lists(st.integers(1, 12), max_size=4))
def test_a_chat_read_at_any_moments_ends_as_if_read_once(exchanges, lengths):
    archived = session(exchanges[0]._replace(closing=""))
    for length in (*lengths, len(exchanges), *lengths):
        archived = merge(archived, session(*exchanges[:length]))
    assert archived == session(*exchanges)


@given(chats(), chats())
def test_merging_takes_nothing_away_and_twice_is_once(old, new):
    merged = merge(session(*old), session(*new))
    for exchanges in (old, new):
        wanted = dialogue(session(*exchanges))
        assert all(dialogue(merged).count(each) >= wanted.count(each) for each in wanted)
    assert dialogue(merge(merged, session(*new))) == dialogue(merged)


def test_a_rewound_turn_stays_beside_its_replacement():
    first = said("pick a store", "Which?", id="1")
    merged = merge(
        session(first, said("go on", "MongoDB", id="2")),
        session(first, said("go on", "SQL", id="3")),
    )
    assert dialogue(merged) == [("pick a store", "Which?"), ("go on", "MongoDB"), ("go on", "SQL")]


def test_an_answer_that_differs_in_one_number_is_another_answer():
    text = "The development server now listens on port {} and reloads when any file changes."
    merged = merge(
        session(said("retry", text.format(8080))), session(said("retry", text.format(9090)))
    )
    assert len(merged.exchanges) == 2


def test_a_store_that_lacks_the_first_prompt_is_completed_by_the_other():
    thin = session(said("second", "See `cart.py` for the total", time="2026-03-02T09:01:01.000Z"))
    full = session(
        said("first", "One.", id="r1", time="2026-03-02T09:00:00.000Z"),
        said("second", "See src/cart.py for the total.", id="r2", time="2026-03-02T09:01:00.000Z"),
    )
    assert dialogue(merge(thin, full)) == dialogue(merge(full, thin)) == dialogue(full)


def test_a_secret_does_not_return_when_the_line_that_gave_it_away_is_gone():
    archived = session(
        said("try `[REDACTED]` now", "I used [REDACTED].", id="2"), title="[REDACTED] fails"
    )
    read = session(said("try `Zq81x` now", "I used Zq81x.", id="2"), title="Zq81x fails")
    assert merge(archived, read) == archived


def test_a_prompt_that_another_tool_cut_short_is_not_doubled():
    whole = session(said("a long prompt about queues", "Yes.", id="1"))
    cut = session(said("a long prompt ab…", marks=("cut",)))
    assert merge(whole, cut).exchanges == merge(cut, whole).exchanges == whole.exchanges


@given(st.text(), st.text())
def test_any_text_survives_the_archive_and_fits_its_schema(first, second):
    exchange = Exchange(first, (second,), first, notes=(Note("plan", second),), marks=("cut",))
    stored = session(exchange, said(second), title=first, redactions={"token": 1})
    assert document.decode(document.encode(stored)) == stored
    check(json.loads(document.encode(stored)), "archive", source="test")


def test_a_plain_text_copy_neither_doubles_a_chat_nor_makes_it_recent():
    march = "2026-03-02T09:00:00.000Z"
    real = session(said("Why?\nSee the log.", "A race.", time=march), started=march, updated=march)
    copy = session(said("Why?", "See the log.\nA race."), updated="2026-12-01T00:00:00.000Z")
    assert merge(real, copy) == merge(copy, real) == real


def test_two_chats_that_name_one_transcript_stay_two():
    put_in_archive(Session("vscode", "transcript", (said("hello"),)))
    assert store.key_for("vscode", ["parent", "transcript"]) == "vscode/transcript"
    put_in_archive(Session("vscode", "transcript", (said("hello"),), aliases=("parent",)))
    assert store.key_for("vscode", ["parent", "transcript"]) == "vscode/transcript"
    assert store.key_for("vscode", ["a-fork", "transcript"]) == "vscode/a-fork"
