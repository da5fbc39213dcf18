"""What the bundled rules remove, and what they leave."""

import sys
from pathlib import Path

import jsonschema
import pytest
import yaml

from pipeline.base import folders, schema
from pipeline.model.session import REDACTED
from pipeline.scrub import literal, rules, scrub, scrub_together
from pipeline.scrub.judges import JUDGES
from pipeline.scrub.readers import READERS
from tests.scrub.templates import cases, expand, fill

RULES_FILE = folders.bundled("configs", "rules.yaml")
DOCUMENT = yaml.safe_load(RULES_FILE.read_bytes())
SEEDS = range(5)


def test_the_rules_fit_their_schema():
    definitions = schema.load("rules")["$defs"]
    jsonschema.validate(DOCUMENT, {"$ref": "#/$defs/bundled", "$defs": definitions})
    assert set(definitions["judge"]["enum"]) == set(JUDGES)
    assert {"token", *definitions["context"]["properties"]["reader"]["enum"]} == set(READERS)


@pytest.mark.parametrize("rule", DOCUMENT["rules"], ids=lambda rule: rule["kind"])
def test_each_rule_removes_its_examples_and_names_their_kind(rule):
    for example in rule["examples"]:
        for seed in SEEDS:
            text, expected = expand(example, seed)
            scrubbed = scrub_together([text])
            assert scrubbed.texts == [expected]
            assert rule["kind"] in scrubbed.kinds


def test_every_prefix_of_a_rule_is_found_between_other_characters():
    for rule in DOCUMENT["rules"]:
        if "prefixes" in rule and "body" not in rule:
            for prefix in rule["prefixes"]:
                assert scrub(fill(f"({prefix}{{alnum:40}})")) == f"({REDACTED})"


@pytest.mark.parametrize("template", cases("secrets.txt"), ids=lambda case: ascii(case[:50]))
def test_only_the_value_goes(template):
    for seed in SEEDS:
        text, expected = expand(template, seed)
        assert scrub(text) == expected
        assert scrub(expected) == expected


def test_windows_line_ends_and_surrounding_prose_change_nothing():
    for template in cases("secrets.txt"):
        text, expected = expand(f"See this:\n\n{template}\n\nAny idea?".replace("\n", "\r\n"))
        assert scrub(text) == expected


@pytest.mark.parametrize("template", cases("harmless.txt"), ids=lambda case: ascii(case[:50]))
def test_look_alikes_stay(template):
    for seed in SEEDS:
        text = fill(template, seed)
        assert scrub(text) == text


def test_anchors_are_found_alike_without_the_compiled_library(monkeypatch):
    pytest.importorskip("ahocorasick_rs")
    ranked = rules.parse(RULES_FILE.read_bytes()).ranked
    literals = sorted({anchor for rule in ranked for anchor in rule.anchors})
    text = fill(Path(__file__).with_name("secrets.txt").read_text("utf-8")).lower()
    text += "".join(literals)
    compiled = literal.finder(literals)(text)
    monkeypatch.setitem(sys.modules, "ahocorasick_rs", None)
    assert literal.finder(literals)(text) == compiled
    assert len(compiled) > len(literals)
