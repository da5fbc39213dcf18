"""What holds for every form of transcript."""

import codecs
import copy
import json
import os
import random
import tracemalloc
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline import settings as our_settings
from pipeline.base.errors import UserError
from pipeline.hosts import DATABASE_HOSTS, HOSTS, read_transcript
from pipeline.hosts.reading.opening import MEBIBYTE, RECORD_LIMIT
from pipeline.ingest.discover import discover, find_transcript
from pipeline.model.marking import mark
from tests.hosts.formats import (
    EDITED,
    FORMATS,
    ID,
    NOISE,
    TURNS,
    Turn,
    claude_result,
    clock,
    compact,
    compressed,
    turns_in,
    turns_of,
    write,
)

LINE_FORMATS = [name for name, each in FORMATS.items() if each.has_lines]


@pytest.fixture(params=FORMATS)
def form(request):
    return FORMATS[request.param]


@pytest.fixture(params=LINE_FORMATS)
def log(request):
    return FORMATS[request.param]


def test_every_host_that_writes_files_is_in_this_suite():
    with_files = set(HOSTS) - {host.NAME for host in DATABASE_HOSTS}
    assert {each.host for each in FORMATS.values()} == with_files


def test_a_chat_is_read_with_its_times_and_files_and_without_its_noise(form):
    (session,) = read_transcript(path := form.write())
    assert (session.host, session.id) == (form.host, ID)
    assert turns_in(path) == TURNS
    assert [exchange.time for exchange in session.exchanges] == [clock(0), clock(1), clock(2)]
    assert (session.started, session.updated) == (clock(0), clock(2))
    assert {exchange.files for exchange in session.exchanges} == {(EDITED,)}
    assert NOISE not in repr(session)


def test_a_chat_is_found_where_its_host_keeps_it_and_by_its_id(form):
    path = form.write()
    assert discover([], our_settings.load()).transcripts == [path]
    assert discover([Path.home()], our_settings.load()).transcripts == [path]
    assert find_transcript(HOSTS[form.host], ID, "") == [path]


def test_the_format_is_told_from_the_content(form):
    moved = form.write().rename("notes.dat")
    assert [session.host for session in read_transcript(moved)] == [form.host]
    assert turns_in(moved) == TURNS


AWKWARD = [
    *("\u2028", "\x85", "\r\n", "\n\n", "\0", "\ud83d ", "\\", '"', "  ", "> ", "<b>x</b>", "{"),
    *('"type":"tool_result"', '"content":[{"tool_use_id"', "<system-reminder>", "<private>"),
]
words = st.lists(st.sampled_from(AWKWARD) | st.text(max_size=5), max_size=5).map("".join)
prose = st.tuples(words, words).map("word".join)


@settings(max_examples=25)
@given(turns=st.lists(st.builds(Turn, prose, prose, prose), min_size=1, max_size=3))
def test_text_is_kept_character_for_character(form, turns):
    assert turns_in(form.write(turns)) == turns


SAVED_AS = {
    "byte order mark": lambda data: codecs.BOM_UTF8 + data,
    "UTF-16": lambda data: data.decode().encode("utf-16"),
    "Zstandard": compressed,
    "trailing commas": lambda data: data.replace(b"}\n", b",}\n"),
    "CRLF": lambda data: data.replace(b"\n", b"\r\n"),
    "CR": lambda data: data.replace(b"\n", b"\r"),
    "lost line breaks": lambda data: data.replace(b"\n", b""),
    "no last line break": lambda data: data.rstrip(),
    "blank lines": lambda data: b"\n \n" + data.replace(b"\n", b"\n\n"),
    "junk first": lambda data: b'\xff\xd8 junk\n[1]\n{\n{"odd": 1}\n{"half": "a\n' + data,
    "a very long record first": lambda data: b'{"pad":"' + b"x" * 3 * MEBIBYTE + b'"}\n' + data,
    "deep nesting first": lambda data: b'{"a":' * 5000 + b"\n" + data,
    "zeros after a crash": lambda data: data.replace(b"\n{", b"\n\0\0\0{"),
    "appended to half a record": lambda data: data.replace(b"\n{", b'\n{"cut":"in the mid{'),
}


@pytest.mark.parametrize("change", SAVED_AS)
def test_a_file_is_read_however_it_was_saved(form, change):
    path = form.write()
    path.write_bytes(SAVED_AS[change](path.read_bytes()))
    assert turns_in(path) == TURNS


@pytest.mark.parametrize(
    "options", [{}, {"sort_keys": True}, {"indent": 2}, {"indent": 0}], ids=str
)
def test_json_that_was_written_again_is_read(form, options):
    assert turns_in(form.write(dump=lambda record: json.dumps(record, **options))) == TURNS


def test_a_long_first_prompt_is_read(form):
    turns = [TURNS[0]._replace(prompt="long " * MEBIBYTE), TURNS[1]]
    assert turns_in(form.write(turns, lambda record: json.dumps(record, sort_keys=True))) == turns


def test_a_half_written_last_line_is_left_for_later(log):
    path = log.write()
    whole = path.read_bytes()
    for size in range(1, len(whole), 37):
        path.write_bytes(whole[: whole.rfind(b"\n", 0, size) + 1])
        expected = turns_in(path)
        path.write_bytes(whole[:size])
        assert turns_in(path) == expected or whole[size] == ord("\n")


def test_a_half_saved_document_is_reported():
    path = FORMATS["vscode-document"].write()
    path.write_bytes(path.read_bytes()[:-40])
    with pytest.raises(UserError, match="cut short"):
        turns_in(path)


def test_ids_stay_as_a_chat_grows(form):
    (early,) = read_transcript(form.write(TURNS[:2]))
    (late,) = read_transcript(form.write())
    assert late.exchanges[:2] == early.exchanges
    ids = [exchange.id for exchange in late.exchanges if exchange.id]
    assert len(set(ids)) == len(ids)


def test_a_chat_that_has_not_begun_is_no_error(form):
    assert list(read_transcript(form.write([]))) == []


@pytest.mark.parametrize("memory", [mark("recalled"), "<claude-mem-context>x</claude-mem-context>"])
def test_injected_memories_are_not_read_back(form, memory):
    turn = Turn(f"{memory}\n\nMy words", "Looking.", f"My answer\n{memory}")
    assert turns_in(form.write([turn])) == [Turn("My words", "Looking.", "My answer")]


def test_a_changed_format_is_reported_without_quoting_it(form):
    path = form.write()
    content = path.read_text(encoding="utf-8")
    for key in ("content", "displayContent", "text", "value", "message", "response"):
        content = content.replace(f'"{key}":', f'"{key}V2":')
    path.write_text(content, encoding="utf-8")
    with pytest.raises(UserError, match="upgrade palace-keeper") as refusal:
        turns_in(path)
    assert "Question" not in str(refusal.value) and path.name not in str(refusal.value)


ODD_VALUES = [None, True, 0, -1, 1e999, 10**30, "", "x", "\0", "\ud800", [], [None], [[]], {}]
ODD_VALUES += [{"type": []}, [{"type": {}, "text": 1}], [{"kind": "prose"}]]


def slots(value):
    keys = (
        value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    )
    for key in keys:
        yield value, key
        yield from slots(value[key])


def mutated(record, chance):
    record = copy.deepcopy(record)
    for holder, key in chance.choices(list(slots(record)), k=chance.randint(1, 3)):
        holder[key] = copy.deepcopy(chance.choice(ODD_VALUES))
    return record


def test_one_odd_record_costs_no_other_exchange(log):
    chance, path = random.Random(1), log.write()
    records = [json.loads(line) for line in path.read_bytes().splitlines()]
    first, last = (len(list(log.records(TURNS[:count]))) for count in (1, 2))
    for _ in range(200):
        position = chance.choice([*range(len(list(log.records([])))), *range(first, last)])
        changed = [
            *records[:position],
            mutated(records[position], chance),
            *records[position + 1 :],
        ]
        read = turns_of([next(read_transcript(write(path, changed, json.dumps)))])
        assert read[0].prompt == TURNS[0].prompt and TURNS[0].closing in "".join(read[0])
        assert read[-1] == TURNS[2]


@pytest.mark.parametrize(
    ("name", "key"), [("vscode-document", "requests"), ("gemini-document", "messages")]
)
def test_one_odd_item_of_a_document_costs_no_other_exchange(name, key):
    chance, path = random.Random(1), FORMATS[name].write()
    for _ in range(200):
        (document,) = json.loads(json.dumps(FORMATS[name].records(TURNS)))
        middle = len(document[key]) // 2
        document[key][middle] = mutated(document[key][middle], chance)
        read = turns_in(write(path, [document], json.dumps))
        assert (read[0].prompt, read[-1]) == (TURNS[0].prompt, TURNS[2])


@pytest.mark.parametrize("content", [b"", b"\n\n", codecs.BOM_UTF8])
def test_an_empty_file_is_no_error(user, content):
    assert turns_in(user.write("empty.jsonl", content)) == []


@pytest.mark.parametrize(
    "content",
    [
        b'{"conversations": [{"type": "user", "message": {"content": "secret words"}}]}',
        b'[{"role": "user", "content": "secret words"}]',
        b'{"requests": [{"url": "secret words"}]}',
        b"secret words\n",
        bytes(range(256)),
    ],
)
def test_an_unknown_file_is_refused_without_quoting_it(user, content):
    with pytest.raises(UserError, match="not a transcript") as refusal:
        turns_in(user.write("unknown.json", content))
    assert "secret" not in str(refusal.value)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="no named pipes here")
def test_a_pipe_is_refused_and_not_waited_for():
    os.mkfifo("pipe.jsonl")
    with pytest.raises(UserError, match="not an ordinary file"):
        turns_in(Path("pipe.jsonl"))


@pytest.fixture
def peak_memory():
    tracemalloc.start()
    yield lambda: tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()


def test_a_huge_record_is_refused_without_being_held_and_the_rest_is_read(peak_memory):
    path = FORMATS["claude-code"].write()
    before, _, after = path.read_bytes().partition(b"\n")
    with path.open("wb") as file:
        file.write(before + b'\n{"pad":"')
        file.seek(RECORD_LIMIT, os.SEEK_CUR)
        file.write(b'"}\n' + after)
    sessions = read_transcript(path)
    assert len(next(sessions).exchanges) == len(TURNS)
    with pytest.raises(UserError, match="larger than 64 MiB"):
        next(sessions)
    assert peak_memory() < 8 * MEBIBYTE


def test_a_log_is_streamed(log, peak_memory):
    path = log.write()
    line = compact(claude_result("output\n" * 20_000)).encode() + b"\n"
    with path.open("ab") as file:
        file.writelines(line for _ in range(100))
    assert turns_in(path) == TURNS
    assert peak_memory() < path.stat().st_size / 4


def test_a_trailing_comma_is_taken_out_of_a_record_and_not_out_of_its_text(form):
    turns = [Turn('Is [1, ] "or {a,}" valid?', "Looking, ]", "No.")]
    assert turns_in(form.write(turns, lambda record: compact(record)[:-1] + ", }")) == turns


@pytest.mark.parametrize("size", [1000, MEBIBYTE])
def test_a_long_file_with_cr_line_ends_is_not_skimmed_as_one_line(log, size):
    turns = [TURNS[0]._replace(closing="long " * size), TURNS[1]]
    path = log.write(turns)
    if log.host == "claude-code":
        path.write_bytes(b'{"type":"file-history-snapshot","snapshot":{}}\n' + path.read_bytes())
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r"))
    assert turns_in(path) == turns
