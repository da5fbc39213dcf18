"""Finding one's own work with `sessions`."""

from datetime import date

import pytest

from pipeline.base import dates
from pipeline.model.session import Note
from tests.recall.place import said

REFUNDS = "Make partial refunds round to the nearest cent"


def listed(shop, *options):
    return [row["id"] for row in shop.json("sessions", *options)]


def test_a_session_is_listed_if_one_exchange_is_in_the_period_and_on_the_branch(shop):
    long = shop.chat(
        said(REFUNDS, time="2026-03-02T12:00:00.000Z", branch="feature/refunds"),
        said("Add a dark theme", time="2026-03-20T12:00:00.000Z"),
    )
    short = shop.chat(said("Index orders by day", time="2026-03-10T12:00:00.000Z"))
    assert listed(shop, "--since", "2026-03-15") == [long.id]
    assert listed(shop, "--until", "2026-03-10") == [long.id, short.id]
    assert listed(shop, "--since", "2026-03-05", "--until", "2026-03-15") == [short.id]
    assert listed(shop, "--branch", "feature/*") == [long.id]
    assert listed(shop, "--branch", "feature/*", "--since", "2026-03-15") == []
    assert "'last week'" in shop.run("sessions", "--since", "a while ago", status=2).stderr


def test_open_lists_what_still_waits_however_old(shop, blog):
    asked = shop.chat(said(REFUNDS, "Should old invoices be backfilled?"), days_ago=90)
    stopped = blog.chat(said("Generate the sitemap for the blog nightly", ""), days_ago=5)
    shop.chat(said("Add a dark theme to the checkout page"))
    assert listed(shop, "--open") == [stopped.id, asked.id]
    assert "\n    Left open: Should old invoices" in shop.run("sessions", "--open").stdout
    shop.chat(said("Backfill the old invoices from the ledger table"))
    assert listed(shop, "--open") == [stopped.id]
    blog.run("brief", "--hide", f"{stopped.id}:unfinished")
    assert listed(shop, "--open") == []


@pytest.mark.parametrize(
    ("title", "plan", "shown"),
    [
        ("", "# Plan: Split the `cart` table\n\n## Context", "Split the cart table"),
        ("Cart work", "# Split the cart", "Cart work"),
        ("", "## Context\nOne table locks every checkout.", REFUNDS),
        ("", "Run this:\n```\n# drops the table\n```", REFUNDS),
    ],
)
def test_a_plans_heading_is_the_title_where_the_host_gave_none(shop, title, plan, shown):
    shop.chat(said(REFUNDS, notes=(Note("plan", plan),)), title=title)
    assert shop.json("sessions")[0]["title"] == shown


@pytest.mark.parametrize(
    ("words", "first", "last"),
    [
        ("Monday", "2026-01-05", "2026-01-05"),
        ("wed", "2026-01-07", "2026-01-07"),
        ("last wednesday", "2025-12-31", "2025-12-31"),
        ("friday", "2026-01-02", "2026-01-02"),
        ("this week", "2026-01-05", "2026-01-11"),
        ("last  week", "2025-12-29", "2026-01-04"),
        ("last-month", "2025-12-01", "2025-12-31"),
        ("march", "2025-03-01", "2025-03-31"),
        ("last year", "2025-01-01", "2025-12-31"),
        ("a week ago", "2025-12-31", "2025-12-31"),
    ],
)
def test_a_time_in_words_is_counted_from_today(monkeypatch, words, first, last):
    class Wednesday(date):
        today = staticmethod(lambda: date(2026, 1, 7))

    monkeypatch.setattr(dates, "date", Wednesday)
    assert dates.period(words) == (dates.period(first)[0], dates.period(last)[1])
