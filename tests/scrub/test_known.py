"""A secret that is known goes wherever it stands, however it is written."""

import base64
import json
import shlex
from urllib.parse import quote, quote_plus

import pytest

from pipeline.model.session import REDACTED
from pipeline.scrub import evidence_in, scrub, scrub_together
from tests.scrub.templates import expand, fill

TOKEN = fill("{alnum:28}")
PASSWORD = fill("{letters:4}$7&é/{alnum:3}'{alnum:3}!x")


def test_a_value_that_only_the_evidence_labels_goes():
    scrubbed = scrub_together([f"I used {TOKEN}"], [f"fix/{TOKEN}"], evidence=[f"token={TOKEN}"])
    assert scrubbed[:3] == ([f"I used {REDACTED}"], [f"fix/{REDACTED}"], {"token": 2})


@pytest.mark.parametrize(
    "written",
    [
        quote(PASSWORD, safe=""),
        quote(PASSWORD),
        quote_plus(PASSWORD).replace("%2F", "%2f"),
        shlex.quote(PASSWORD)[1:-1],
        PASSWORD.replace("'", r"'\''"),
        "".join(c if c.isalnum() else f"\\{c}" for c in PASSWORD),
        json.dumps(PASSWORD)[1:-1],
    ],
)
def test_an_escaped_value_goes(written):
    scrubbed = scrub_together([f'password = "{PASSWORD}"', f"run x {written} y"])
    assert scrubbed.texts[1] == f"run x {REDACTED} y"


@pytest.mark.parametrize("before", ["", "a:", "me:", "ann:"])
@pytest.mark.parametrize("after", ["", "\n", "@db"])
@pytest.mark.parametrize("value", [TOKEN, PASSWORD, "hunter2"])
def test_a_value_goes_in_base64_at_any_alignment(before, value, after):
    encoded = base64.b64encode(f"{before}{value}{after}".encode()).decode()
    scrubbed = scrub_together([f'password = "{value}"', f"it sent {encoded}."])
    assert scrubbed.texts[1] == f"it sent {REDACTED}."


@pytest.mark.parametrize(
    "shape", ["{alnum:20}", "{hex:32}", "{uuid}", "{base64:40}=", "a{url:30}b"]
)
@pytest.mark.parametrize("place", ["{}", "try `{}`.", "x={}, then", "(**{}**)", "It is {}."])
def test_a_secret_of_an_earlier_chat_goes_without_a_label(shape, place):
    value = fill(shape)
    before = scrub_together([f"password={value}"]).unguessable
    scrubbed = scrub_together([place.format(value)], is_known=before.__contains__)
    assert scrubbed.texts == [place.format(REDACTED)]


def test_it_goes_encoded_too():
    value = fill("{alnum:12}+/{alnum:12}")
    forms = [quote(value, safe=""), base64.b64encode(f"ann:{value}".encode()).decode()]
    assert scrub_together(forms, is_known=value.__eq__).texts == [REDACTED] * 2


@pytest.mark.parametrize(
    "value",
    ["hunter2", "Summer2024!", "CorrectHorseBattery99", "maple-otter-violin-77", "4915112345678"],
)
def test_what_could_be_guessed_is_neither_given_out_nor_asked_about(value):
    asked = []
    scrubbed = scrub_together([f"password={value}"], is_known=asked.append)
    assert (scrubbed.texts, scrubbed.unguessable, asked) == ([f"password={REDACTED}"], set(), [])


def test_the_result_cleans_other_texts_and_shows_no_value():
    scrubbed = scrub_together([f"token={TOKEN}"])
    assert scrubbed.remove_from(f"| {TOKEN} | token=abc123 |") == f"| {REDACTED} | token=abc123 |"
    assert TOKEN not in repr(scrubbed)


@pytest.mark.parametrize("size", [1, 7, 1000, 1 << 20])
@pytest.mark.parametrize("value", [TOKEN, "Harb0ur&Light7"])
def test_a_value_that_only_tool_output_labels_goes(size, value):
    texts = [f"I connected with {value}."]
    records = [{"output": "é" * 900 + f'\nDB_PASSWORD="{value}"\n' + "x " * 900}, {"text": texts}]
    raw = "\n".join(map(json.dumps, records)).encode()
    evidence = evidence_in(texts, (raw[at : at + size] for at in range(0, len(raw), size)))
    assert scrub_together(texts, evidence=evidence).texts == [f"I connected with {REDACTED}."]


def test_a_transcript_is_not_read_without_a_secret_looking_word():
    chunks = iter([b"{}"])
    assert evidence_in(["Fixed parseHttpHeader in src/v2/utf8.py at 3fa9c1e."], chunks) == []
    assert list(chunks) == [b"{}"]


@pytest.mark.parametrize(
    ("question", "template"),
    [
        ("It failed. What is the password for `app`?", "«swordfish»"),
        ("I need the sudo password to go on.", "«Tr0ub{digits:3}»\n"),
        ("Please paste your API key:", "ok, it's `«{hex:32}»`"),
        ("Wie lautet das Passwort?", "«Sommer{digits:2}!»"),
        ("What is the PIN?", "«{digits:4}»"),
        ("What is the password?", "skip"),
        ("Shall I hash the password with bcrypt or scrypt?", "scrypt"),
        ("Which password hash do you want?", "argon2id"),
        ("The password is changed. Which branch?", "main"),
        ("Which commit?", "{hex:12}"),
    ],
)
def test_a_bare_reply_goes_if_a_secret_was_asked_for(question, template):
    reply, expected = expand(template)
    scrubbed = scrub_together([question, "", reply], replies=[(question, reply)])
    assert scrubbed.texts == [question, "", expected]


def test_a_known_value_that_a_box_wraps_goes_without_its_label():
    box = "│ then run {} │\n│ {}           │"
    scrubbed = scrub_together([f"token={TOKEN}", box.format(TOKEN[:9], TOKEN[9:])])
    assert scrubbed.texts[1] == box.format(REDACTED, REDACTED)


@pytest.mark.parametrize(
    "template",
    [
        "│ > use «ghp_{alnum:20}» │\n│   «{alnum:16}» for it   │",
        "│ > use «sk-a» │\n│ «nt-api03-{alnum:30}» │\n│ «{alnum:30}» │\n│ Thanks │",
        "| API_KEY=«{hex:20}» |\r\n| «{hex:12}»      |",
        "│ API_KEY=«{hex:20}» │\n│ DEBUG=1 │",
    ],
)
def test_a_token_that_a_box_wraps_goes_whole(template):
    text, expected = expand(template)
    assert scrub(text) == expected
