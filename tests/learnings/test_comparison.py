"""New, duplicate or changed."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks import learnings as benchmark
from pipeline.learnings.compare import compare
from pipeline.model.learning import Learning


def verdict(old, new, threshold=0.6):
    return compare(Learning("", "Rule", old), Learning("", "Rule", new), threshold)


def assert_meets_the_targets(path, flagged=0.3):
    scores = benchmark.score(benchmark.read_pairs(path), benchmark.ours)
    shares = {name: met / of if of else 0 for name, (met, of) in scores.items()}
    assert shares["Changed or distinct, dropped"] == 0
    assert shares["Rewordings caught"] >= 0.5
    assert shares["Changes flagged"] >= 0.8
    assert shares["Distinct, replaced"] <= 0.05
    assert shares["Distinct, flagged"] <= flagged


@pytest.mark.parametrize("path", sorted(benchmark.OWN_PAIRS.glob("*.tsv")), ids=lambda p: p.name)
def test_our_pairs_meet_the_targets(path):
    assert_meets_the_targets(path)


def test_other_pairs_meet_the_targets(shared):
    assert_meets_the_targets(shared / "bench" / "learning_pairs.tsv", flagged=0.2)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Use tabs", "Do not use tabs"),
        ("dev server on port 8080", "dev server on port 9090"),
        ("Prefer tea over coffee", "Prefer coffee over tea"),
        ("Use npm", "Use pnpm instead of npm"),
        ("The API listens on 8080", "The API listens on 9090"),
        ("Use 1.5", "Use 15"),
        ("Enable the cache", "Disable the cache"),
    ],
)
def test_a_plain_reversal_is_sure(old, new):
    assert verdict(old, new).is_sure


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Open port 80", "Open port 443"),
        ("Retry on 429", "Retry on 503"),
        ("Builds run on 2048 cores", "Builds run on 4096 cores"),
        ("Never use eval", "Never use exec"),
        ("Grant read access", "Grant read and write access"),
        ("Use TypeScript for new files", "Use TypeScript for files"),
        ("The gateway calls the ledger", "The gateway is called by the ledger"),
        ("Name the table user", "Name the table users"),
        ("Call the field userId", "Call the field userID"),
        ("Commits should be signed", "Commits must be signed"),
        ("Separate fields with ','", "Separate fields with ';'"),
        ("Sort by name, date", "Sort by date, name"),
        ("Use gzip because it is fast", "Use gzip because it is fast. Never use brotli"),
        ("Set timeouts per file", "Timeouts are set per project"),
        ("Use the cache to warm the CDN", "Warm the cache with the CDN"),
        ("Mark success with 👍", "Mark success with 🎉"),
    ],
)
def test_a_doubtful_difference_keeps_both(old, new):
    for found in (verdict(old, new, 0.1), verdict(new, old, 0.1)):
        assert found.outcome != "duplicate"
        assert not found.is_sure


@pytest.mark.parametrize(
    ("old", "new", "outcome"),
    [
        ("Never use eval", "Never use exec", "new"),
        ("Keep audit events for a year", "Keep click events for a week", "new"),
        ("Mock the payment gateway", "Run the whole suite before pushing", "new"),
        ("Run ruff on every push", "Run mypy on every push", "new"),
        ("Ignore the dist folder", "Ignore the build folder", "new"),
        ("HOST must be set at startup", "PORT must be set at startup", "new"),
        ("Never keep over 5 branches", "Never keep over 9 branches", "changed"),
        ("Hash passwords with bcrypt", "Encrypt passwords with argon2", "changed"),
        ("Mock the payment gateway", "We switched to a recorded sandbox", "changed"),
        ("Write specs with Mocha", "Vitest covers each package", "changed"),
    ],
)
def test_an_older_row_is_named_only_if_it_may_no_longer_hold(old, new, outcome):
    assert verdict(old, new).outcome == outcome


def test_a_topic_does_not_stand_in_for_an_added_item():
    old = Learning("", "Lint and sort", "Lint with ruff")
    assert compare(old, old._replace(decision="Lint and sort with ruff"), 0.6).outcome == "changed"


def test_the_threshold_decides_how_close_a_duplicate_must_be():
    pair = "Sign release tags", "Sign release tags to prevent forgery"
    assert verdict(*pair, 0.6).outcome == "duplicate"
    assert verdict(*pair, 0.9).outcome == "new"


OWN_PAIRS = benchmark.read_pairs(benchmark.OWN_PAIRS / "first.tsv")


@given(st.sampled_from(OWN_PAIRS), st.integers(0, 8), st.sampled_from(["not", "7", "only", "Zig"]))
def test_one_more_word_that_matters_is_never_a_duplicate(pair, place, word):
    words = pair.old.decision.split()
    longer = " ".join([*words[:place], word, *words[place:]])
    assert verdict(pair.old.decision, longer, 0.1).outcome != "duplicate"
