"""Scrubbing the texts of a session together, and any text at all."""

import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.model.session import REDACTED
from pipeline.scrub import engine, literal, scrub, scrub_together
from tests.scrub.templates import cases, expand, fill

VALUE = fill("{letters:6}{digits:4}")


def test_a_value_goes_where_it_stands_bare_before_or_after_its_label():
    scrubbed = scrub_together([f"try {VALUE}", f"password={VALUE}", f"`{VALUE}` failed", "main"])
    assert scrubbed.texts == [
        f"try {REDACTED}",
        f"password={REDACTED}",
        f"`{REDACTED}` failed",
        "main",
    ]
    assert scrubbed.kinds == {"password": 3}


def test_earlier_text_loses_the_values_but_meets_no_rule():
    scrubbed = scrub_together([f"password={VALUE}"], [f"fix/{VALUE}", "token=abc123"])
    assert scrubbed.earlier == [f"fix/{REDACTED}", "token=abc123"]


@pytest.mark.parametrize("value", ["postgres", "test", "1234", "python3", "dev-secret"])
def test_a_common_word_goes_only_where_it_is_labelled(value):
    scrubbed = scrub_together([f"password={value}", f"start {value} now"])
    assert scrubbed.texts == [f"password={REDACTED}", f"start {value} now"]


def test_a_short_value_is_not_cut_out_of_a_longer_word():
    scrubbed = scrub_together(["token=abc123", "commit 9fabc1234e", r"a\nabc123"])
    assert scrubbed.texts[1:] == ["commit 9fabc1234e", rf"a\n{REDACTED}"]


def test_of_values_that_start_alike_the_longest_goes():
    labelled = [f"password={VALUE}{tail}" for tail in ("", "-a1", "-a1-b2", "-c3")]
    scrubbed = scrub_together([*labelled, f"{VALUE}-a1-b2 {VALUE}-b9"])
    assert scrubbed.texts[-1] == f"{REDACTED} {REDACTED}-b9"


def test_no_value_is_remembered_from_one_call_to_the_next():
    scrub(f"password={VALUE}")
    assert scrub(VALUE) == VALUE


def test_a_secret_that_two_rules_find_counts_once_under_the_more_telling_kind():
    assert scrub_together([fill("token=ghp_{alnum:36}")]).kinds == {"GitHub token": 1}


@pytest.mark.parametrize("odd", ["\ud800", "\0", "\udfff\ud800", "İ" * 50, "😀", "\x85"], ids=ascii)
def test_odd_characters_neither_hide_a_secret_nor_get_lost(odd):
    text, expected = expand("password=«{alnum:12}» «ghp_{alnum:36}»")
    assert scrub(f"{odd} {text} {odd}") == f"{odd} {expected} {odd}"


def test_a_fault_in_a_rule_is_raised_and_not_passed_over(monkeypatch):
    monkeypatch.setitem(engine.JUDGES, "password", lambda value: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        scrub(f"password={VALUE}")


@pytest.mark.parametrize("template", ["ALTER ROLE app PASSWORD '«a b c d»';", "Password:«o*» x\0"])
def test_no_secret_on_a_long_line_waits_for_the_one_before_it_to_go(template):
    text, expected = expand(template * 100)
    assert scrub(text) == expected


@pytest.mark.parametrize(
    "unit", ["token=", "sk-a1B2", "-BEGIN PRIVATE KEY-", "://a:", 'password="', "pw Xk3$pq9Lm "]
)
def test_what_is_read_grows_in_step_with_the_text(unit, monkeypatch):
    """Each finding may be followed to its end, but no stretch of text over and over."""
    found = []
    original = engine.Finding
    monkeypatch.setattr(
        engine, "Finding", lambda *fields: found.append(original(*fields)) or found[-1]
    )
    text = unit * 600 + fill("{base64:64}@host")
    scrub_together([text])
    assert 0 < sum(finding.end - finding.start for finding in found) <= 4 * len(text)


def test_a_long_list_under_one_name_goes_whole():
    text, expected = expand("The keys:\n" + "- «{hex:32}»\n" * 100)
    assert scrub(text) == expected


@pytest.mark.parametrize("shift", range(-9, 2))
def test_a_secret_is_found_across_the_pieces_of_a_huge_text(shift):
    filler = "é" * (literal._PIECE + shift - 1)
    assert scrub(f"{filler} password={VALUE}") == f"{filler} password={REDACTED}"


def test_a_huge_text_is_not_copied_many_times():
    text = "In main.go, tests pass and the café has nothing else to say.\n" * 30_000
    scrub(f"password={VALUE}")
    tracemalloc.start()
    scrub(f"{text} password={VALUE}")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 4 * len(text)


FRAGMENTS = [
    *(expand(case)[0][:200] for case in cases("secrets.txt") + cases("harmless.txt")),
    *"\"'`\\\n =:,;()[]%&\0\ud800",
    *("password", "token=", "Bearer ", REDACTED, VALUE),
]
TEXTS = st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=4), max_size=8).map("".join)


@given(st.lists(TEXTS, max_size=4))
def test_a_second_pass_changes_nothing(texts):
    once = scrub_together(texts).texts
    assert scrub_together(once, once)[:3] == (once, once, {})
    assert list(map(scrub, once)) == once
