"""Secrets that no rule names, and false finds that must not spread."""

import pytest

from benchmarks.secret_corpus.messages import TUNED_ON, messages
from pipeline.model.session import REDACTED
from pipeline.scrub import scrub, scrub_together
from tests.scrub.templates import expand, fill


@pytest.mark.parametrize(
    "template",
    [
        "Database password\n(from the vault)\n«Harb0ur!{digits:3}»",
        "$ openssl rand -hex 24\n«{hex:48}»",
        "$ gh auth token\n«{alnum:30}»",
        'client = Client("eu-west", "«{alnum:32}»")',
        "USER    PASSWORD\nann     «Lantern{digits:4}»",
        "ACME_THING=«{alnum:32}»",
        "the disk unlocks with «maple-otter-violin-canyon»",
        "Пароль от базы теперь «Lantern{digits:4}»",
        "新しいトークンは «{alnum:32}» です",
    ],
)
def test_a_secret_goes_by_its_looks_and_its_place(template):
    for seed in range(5):
        text, expected = expand(template, seed)
        assert scrub(text) == expected


@pytest.mark.parametrize(
    "template",
    [
        "{alnum:32}",
        "$ git rev-parse HEAD\n{hex:40}",
        "{hex:40} Rotate the API key\n{hex:40} Add a test",
        "client_id={alnum:32}",
        "msgs := make(chan []byte, max(workers*256, 8192))",
        "styles.css outline@15143 getStarted@98455",
        "the password is in the secret db-admin-credentials",
        "ssh deploy@Server01 uptime",
        "x = a1*b2+c3",
        "if (flags&Mask32) ptr = &Config2024{}",
        "To unlock it use git-crypt-unlock",
        'export GH_TOKEN="github_pat_xxxx"',
        '"password": "Mot de passe"',
        "Reset password: Windows11 only",
    ],
)
def test_what_only_looks_like_one_stays(template):
    for seed in range(5):
        text = fill(template, seed)
        assert scrub(text) == text


@pytest.mark.parametrize(
    ("found", "template"),
    [
        ("Reset password: {} only", "Sonoma14"),
        ("3 {} 17", "Row#{digits:2}ab"),
        ("rotated, klucz {}", "{hex:40}"),
    ],
)
def test_a_doubtful_find_goes_elsewhere_only_where_it_is_used_as_a_value(found, template):
    value = fill(template)
    texts = [found, "We saw {} there.", "run --with={}"]
    scrubbed = scrub_together([text.format(value) for text in texts])
    assert scrubbed.texts == [*map(str.format, texts, (REDACTED, value, REDACTED))]
    assert not scrubbed.unguessable


@pytest.mark.parametrize(
    "found", ["password: hunter2 today", "password: Summer24 works", "the password is Summer24 now"]
)
def test_a_password_in_a_running_sentence_still_goes_everywhere(found):
    value = found.split()[-2]
    assert scrub_together([found, f"so {value} it is"]).texts[1] == f"so {REDACTED} it is"


@pytest.mark.parametrize("batch", TUNED_ON)
def test_the_messages_that_the_rules_were_tuned_on(batch):
    results = [(case, scrub(case.text)) for case in messages(batch, seed=1)]
    assert sum(case.leaks(text) for case, text in results) <= 1
    assert [text for case, text in results if not case.secrets and text != case.text] == []
