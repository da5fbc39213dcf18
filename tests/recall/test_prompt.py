import pytest

from pipeline.brief import tokens
from tests.recall.place import said

ASKED = "Why does the webhook signature check fail behind the proxy?"
CAUSE = "The proxy re-encodes the webhook body, so the signature must be checked on raw bytes."
AGAIN = "webhook signature is rejected behind the proxy"
SUBJECTS = ["cart", "invoice", "refund", "coupon", "search", "login", "mailer", "report", "theme"]


@pytest.fixture
def cause(shop):
    for first in SUBJECTS:
        shop.chat(
            *[
                said(f"Connect {first} to {second}", f"The {first} module now calls {second}.")
                for second in SUBJECTS
            ]
        )
    return shop.chat(said(ASKED, f"Let me look. {CAUSE} All 48 tests pass."))


def test_an_older_answer_is_quoted_with_its_date_and_session(shop, cause):
    text = shop.injection(AGAIN).text
    assert f"{cause.updated[:10]} main [{cause.id[:8]}]\nAsked: {ASKED}\nAnswer: {CAUSE}\n" in text


def test_it_works_from_a_projects_first_session(shop):
    shop.chat(said(ASKED, CAUSE))
    assert CAUSE in shop.injection(AGAIN).text


@pytest.mark.parametrize(
    "prompt",
    ["thanks", "continue", "a pasta recipe", "", "proxy", "yes please", "run the tests", "\udcff",
     "Which proxy settings does Firefox read on a corporate Windows laptop?", "word " * 50_000],
    ids=lambda prompt: ascii(prompt[:20]),
)  # fmt: skip
def test_silence_is_the_usual_answer(shop, cause, prompt):
    assert shop.injection(prompt) is None


def test_a_short_exact_session_beats_a_huge_one_and_is_given_once(shop, cause):
    words = [*SUBJECTS, "webhook", "signature", "proxy"]
    tour = [said(f"Look into {word}", f"The {word} code is tidy.") for word in words * 5]
    shop.chat(*tour, said("List our webhook, signature and proxy modules", "They are in src/edge."))
    first = shop.injection(AGAIN)
    assert CAUSE in first.text
    assert shop.injection(AGAIN, given=first.ids) is None


def test_what_the_brief_gave_is_not_given_again(shop, cause):
    assert shop.injection(AGAIN, given=shop.brief().ids) is None


def test_a_session_is_not_told_what_it_or_its_parent_said(shop):
    parent = shop.chat(said(ASKED, CAUSE, id="first"))
    assert shop.injection(AGAIN, session_key=parent.key) is None
    fork = shop.chat(*parent.exchanges)
    assert shop.injection(AGAIN, session_key=fork.key) is None


@pytest.mark.parametrize(
    "old",
    [
        said("run the webhook signature proxy tests", "All webhook signature proxy tests pass."),
        said(
            "Review the changes to the webhook signature proxy", "Nothing blocks the webhook work."
        ),
        said("commit the webhook signature proxy work", "Committed and pushed to origin."),
        said(ASKED, CAUSE, marks=("sensitive",)),
    ],
)
def test_chores_results_verdicts_and_sensitive_exchanges_are_never_injected(shop, old):
    shop.chat(old)
    assert shop.found(AGAIN) and shop.injection(AGAIN) is None


def test_another_project_is_never_injected(shop, blog, cause):
    assert blog.injection(AGAIN) is None


@pytest.mark.parametrize("budget", [100, 250])
def test_a_long_answer_is_cut_to_the_budget_between_sentences(user, shop, budget):
    filler = "The handler also writes an audit record for the billing team. " * 20
    shop.chat(said("Why?", f"{filler}{CAUSE} {filler}"))
    user.configure(prompt_recall_tokens=budget)
    text = shop.injection(AGAIN).text
    assert CAUSE in text and tokens.estimate(text) <= budget and text.split("\n")[-2].endswith(".")


def test_what_a_later_learning_is_about_is_not_injected_from_an_older_chat(shop):
    shop.chat(
        said("Which port does the dev server use?", "The dev server is on port 8080."), days_ago=9
    )
    assert "8080" in shop.injection("which port is the dev server on").text
    for port in (8080, 9090):
        shop.run("remember", "--topic", "Dev server", f"Run the dev server on port {port}")
    assert shop.injection("which port is the dev server on") is None
