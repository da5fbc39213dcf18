from hypothesis import given
from hypothesis import strategies as st

from pipeline.model.session import Exchange, Session
from pipeline.views.palace import segments

awkward = st.text(st.sampled_from(list(">\n\r \t\x0b\x85\u2028a{")), max_size=20)


def session_of(pairs):
    return Session("vscode", "chat-1", tuple(Exchange(p, closing=a) for p, a in pairs))


@given(st.lists(st.tuples(awkward, awkward), min_size=1, max_size=4))
def test_only_an_exchange_or_padding_starts_a_line_with_a_quote_mark(pairs):
    (segment,) = segments.cut(session_of(pairs))
    assert "\r" not in segment.text
    quoted = [line for line in segment.text.split("\n") if line.strip().startswith(">")]
    assert len(quoted) == max(len(pairs), 3)


@given(st.lists(st.tuples(awkward, awkward), min_size=2, max_size=10), st.integers(1, 9))
def test_growth_changes_only_the_last_segment_and_takes_nothing_from_it(pairs, length):
    *closed, last = segments.cut(session_of(pairs[:length]))
    later = segments.cut(session_of(pairs))
    assert later[: len(closed)] == closed
    assert segments.grows_into(last.text, later[len(closed)].text)


def test_a_changed_text_has_another_mtime_and_is_no_growth():
    (before,), (after,) = (segments.cut(session_of([(text, "ok")])) for text in ("one", "two"))
    assert abs(before.mtime - after.mtime) > 0.001
    assert not segments.grows_into(before.text, after.text)


def test_a_segment_names_its_session_and_date():
    exchanges = (Exchange("go on", time="2026-03-02T09:00:00.000Z"),) * 5
    last = segments.cut(Session("vscode", "chat-1", exchanges))[-1]
    assert "[session chat-1, part 2, 2026-03-02]" in last.text
    assert segments.parse_name(last.name) == ("vscode/chat-1", range(4, 8))
