"""The user's own rules.yaml."""

import codecs
import re
from pathlib import Path

import pytest

from pipeline.base.errors import UserError
from pipeline.model.session import REDACTED
from pipeline.scrub import fingerprint, rule_files, scrub, scrub_together

RULES = r"""
rules:
  - kind: Acme key
    pattern: 'acme-[0-9]{4}'
    examples: ['use acme-0000']
  - kind: door code
    pattern: 'door (?P<value>\d+)'
  - kind: code name
    text: 'Blue (Heron)'
allow:
  - hunter2
  - pattern: 'demo-\w+'
"""


@pytest.fixture
def write_rules(user):
    return lambda content: user.write(user.data / "rules.yaml", content)


def test_patterns_groups_and_texts_are_removed_under_their_kinds(write_rules):
    write_rules(RULES)
    scrubbed = scrub_together(["acme-1234, door 77 and Blue (Heron)"])
    assert scrubbed.texts == [f"{REDACTED}, door {REDACTED} and {REDACTED}"]
    assert scrubbed.kinds == {"Acme key": 1, "door code": 1, "code name": 1}


@pytest.mark.parametrize("written", ["Z\xfcrich", "Zu\u0308rich"], ids=ascii)
def test_a_text_is_found_whether_or_not_its_accents_are_composed(write_rules, written):
    write_rules(f"rules: [{{kind: town, text: {written}}}]")
    assert scrub("Z\xfcrich or Zu\u0308rich") == f"{REDACTED} or {REDACTED}"


def test_a_text_is_found_across_a_line_break_or_another_kind_of_space(write_rules):
    write_rules(RULES)
    assert scrub("Blue\n  (Heron), Blue\xa0(Heron)") == f"{REDACTED}, {REDACTED}"


def test_an_allowed_value_stays_only_where_it_is_the_whole_value(write_rules):
    write_rules(RULES)
    text = "password=hunter2 token=demo-a1 password="
    assert scrub(f"{text}hunter22") == text + REDACTED


def test_an_edit_or_another_home_takes_effect_in_a_running_process(
    write_rules, monkeypatch, tmp_path
):
    before = fingerprint()
    assert scrub("acme-1234") == "acme-1234"
    path = write_rules(RULES)
    assert (scrub("acme-1234"), rule_files()[1:]) == (REDACTED, [path])
    with_rules = fingerprint()
    write_rules("allow: [other]")
    assert scrub("acme-1234") == "acme-1234"
    assert len({before, with_rules, fingerprint()}) == 3
    write_rules(RULES)
    monkeypatch.setenv("PALACE_KEEPER_HOME", str(tmp_path / "elsewhere"))
    assert (scrub("acme-1234"), fingerprint(), len(rule_files())) == ("acme-1234", before, 1)


def test_digits_without_quotes_are_taken_as_they_are_written(write_rules):
    write_rules("rules: [{kind: PIN, text: 0123}]\nallow: [123456]")
    assert scrub("0123 83 password=123456") == f"{REDACTED} 83 password=123456"


def test_the_rules_are_copied_nowhere(write_rules, user):
    path = write_rules(RULES)
    scrub("acme-1234")
    assert [file for file in user.home.rglob("*") if file.is_file()] == [path]


@pytest.mark.parametrize(
    "content",
    [
        codecs.BOM_UTF8 + RULES.replace("\n", "\r\n").encode(),
        RULES.encode("utf-16"),
        RULES.replace("rules:", "Rules:").replace("kind:", "KIND:"),
        "allow:\nrules:\n  kind: Acme key\n  pattern: acme-\\d+\n",
    ],
    ids=["BOM and CRLF", "UTF-16", "letter case", "no lists"],
)
def test_a_file_is_read_as_people_save_it(write_rules, content):
    write_rules(content)
    assert scrub("acme-1234") == REDACTED


@pytest.mark.parametrize("content", ["", "# nothing yet\n", "rules: []\n"])
def test_an_empty_file_leaves_our_rules_in_force(write_rules, content):
    write_rules(content)
    assert scrub("token=abc123") == f"token={REDACTED}"


@pytest.mark.parametrize("pattern", ["[A-Z]{8}", r"\S+", r"\[", "(?P<value>A*)B", r"\b(?=A)"])
def test_a_rule_that_matches_the_marker_or_nothing_still_settles(write_rules, pattern):
    write_rules(f"rules: [{{kind: wide, pattern: '{pattern}'}}]")
    once = scrub("ABCDEFGH B [ERASED] token=abc123")
    assert "[ERASED]" in once and once.endswith(REDACTED)
    assert scrub(once) == once


def test_a_rule_that_never_settles_is_refused(write_rules):
    write_rules(r"rules: [{kind: greedy, pattern: '(?:^|(?<=\]))x'}]")
    with pytest.raises(UserError, match=r"rules\.yaml"):
        scrub("x" * 100)


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        ("rules: [{kind: k, pattern: 'heron('}]", r"rule 1 \(k\).*character 6.*use `text`"),
        ("rules: [{kind: k, pattern: '(?P<heron->a)'}]", "not a Python regular expression"),
        ('rules: [{kind: k, pattern: "\\bheron"}]', "single quotes"),
        ("rules: [{kind: k, pattern: '(heron)?'}]", "empty text"),
        ("rules: [{kind: k, pattern: heron, examples: [egret]}]", "example 1"),
        ("rules: [{kind: k, pattern: heron, text: heron}]", "exactly one"),
        ("rules: [{kind: k, patern: heron}]", "Did you mean `pattern`"),
        ("rules: [{pattern: heron}]", "kind"),
        ("rules: [heron]", "must be of type object"),
        ("allow: [{pattern: '[heron'}]", "allow 1"),
        ("rules:\n  - kind: k\n    text: 'heron\n", "not valid YAML"),
        ("rules:\n  - kind: k\n    text: !heron\n", "single quotes"),
        ("rules:\n  - kind: k\n    text: *heron\n", "not valid YAML"),
        ("rules:\n  - kind: k\n    text: heron\n    text: egret\n", "line 4 repeats a key"),
    ],
)
def test_a_mistake_stops_all_scrubbing_and_is_named_without_the_value(write_rules, content, advice):
    path = write_rules(content)
    with pytest.raises(UserError, match=advice) as raised:
        scrub("harmless")
    assert str(path) in str(raised.value)
    assert "heron" not in str(raised.value)


def test_the_manuals_example_does_what_the_manual_says(write_rules):
    manual = (Path(__file__).parents[2] / "docs" / "scrubbing.md").read_text(encoding="utf-8")
    write_rules(re.search(r"```yaml\n(.*?)```", manual, re.DOTALL)[1])
    text = "acme_0123456789ab, door code 4711, Blue Heron, password=postgres"
    assert scrub(text) == f"{REDACTED}, door code {REDACTED}, {REDACTED}, password=postgres"
