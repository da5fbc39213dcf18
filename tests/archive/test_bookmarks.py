"""A capture that goes on in the middle of a transcript gives what a whole reading gives."""

import json
import shutil
from itertools import count

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from pipeline import tasks
from pipeline.archive import store
from pipeline.ingest import bookmarks, readings
from pipeline.ingest.job import Job
from pipeline.views import index
from pipeline.views.palace import segments, shelf
from tests.hosts.formats import ID, claude_call, claude_record, claude_result, compact, text

KEY = f"claude-code/{ID}"
SECRET = "Vq7" + "!mZ4x-pL9"


def ask(words):
    return claude_record("user", words)


def say(words):
    return claude_record("assistant", [text(words)])


def queue(operation, **fields):
    return {"type": "queue-operation", "operation": operation, **fields}


COMMIT = claude_call("Bash", {"command": "git commit -m 'Add it'"})
EVENTS = {
    "exchange": [ask("Go on"), say("Done.")],
    "prompt": [ask("Fix the rounding")],
    "reply": [say("It is rounded.")],
    "command": [COMMIT, claude_result("[main 1a2b3c4] Add it")],
    "open call": [COMMIT],
    "edit": [claude_call("Edit", {"file_path": "/srv/shop/a.py"})],
    "failure": [claude_result("Exit code 1\nerror: no", failed=True)],
    "labelled secret": [ask(f"DB_PASSWORD={SECRET}"), say("Set.")],
    "bare secret": [say(f"I tried {SECRET} there.")],
    "secret in output": [claude_call("Read", {}), claude_result(f"DB_PASSWORD={SECRET}")],
    "question": [say("What is the password?"), ask("tangerine7"), say("In.")],
    "its answer again": [say("So tangerine7 works.")],
    "private": [ask("Use <private>the otter</private>"), say("Used.")],
    "typed meanwhile": [queue("enqueue", content="Use Redis"), queue("remove")],
    "waiting": [queue("enqueue", content="Add tests")],
    "dequeue": [queue("dequeue"), ask("Add tests")],
    "teammate": [ask("<teammate-message>Hello</teammate-message>")],
    "slash command": [ask("<command-name>/model</command-name>")],
    "interruption": [ask("[Request interrupted by user]")],
    "summary": [claude_record("user", "We rounded.", isCompactSummary=True)],
    "title": [{"type": "ai-title", "aiTitle": "Rounding", "sessionId": ID}],
    "own title": [{"type": "custom-title", "customTitle": "Cents", "sessionId": ID}],
}
CHANGES = ("repeat", "reword", "drop", "half a line")


class Transcript:
    def __init__(self, user):
        self.path, self._numbers = user.home / f"{ID}.jsonl", count()
        self.path.write_text("")
        self._unwritten = ""
        for _ in range(12):
            self.do("exchange")

    def do(self, event):
        content = self.path.read_text() + self._unwritten
        lines, self._unwritten = content.splitlines(keepends=True), ""
        if event == "repeat":
            content += "".join(lines[10:12])
        elif event == "reword":
            content = "".join([*lines[:9], lines[9].replace("Done", "Gone"), *lines[10:]])
        elif event == "drop":
            content = "".join([*lines[:12], *lines[14:]])
        elif event == "half a line":
            content, self._unwritten = content[:-30], content[-30:]
        else:
            content += "".join(map(self._line, EVENTS[event]))
        self.path.write_text(content)

    def _line(self, record):
        number = next(self._numbers)
        if '"id": "call"' in json.dumps(record):
            self._call = f'"call{number}"'
        time = f"2026-03-02T09:{number // 60:02}:{number % 60:02}.000Z"
        line = compact(record | {"uuid": f"u{number}", "timestamp": time})
        return line.replace('"call"', getattr(self, "_call", '"none"')) + "\n"


@pytest.fixture(autouse=True)
def every_transcript_is_long(monkeypatch):
    monkeypatch.setattr(bookmarks, "SHORTEST", 0)
    monkeypatch.setattr(bookmarks, "LARGEST_SHARE", 1)


def captured(transcript, **options):
    report = tasks.run(Job((transcript.path,), whole_archive=False, mine=False, **options))
    assert not report.has_failed
    return store.load(KEY)


@settings(max_examples=15, phases=[Phase.generate])
@given(
    st.lists(
        st.lists(st.sampled_from([*EVENTS, *CHANGES]), min_size=1, max_size=4),
        min_size=3,
        max_size=6,
    )
)
def test_going_on_gives_what_reading_the_whole_gives(user, monkeypatch, steps):
    homes = [user.home / "resumed", user.home / "whole"]
    for home in homes:
        shutil.rmtree(home, ignore_errors=True)
    transcript = Transcript(user)
    for events in ([], *steps):
        for event in events:
            transcript.do(event)
        monkeypatch.setenv("PALACE_KEEPER_HOME", str(homes[1]))
        whole = captured(transcript, reread=True)
        monkeypatch.setenv("PALACE_KEEPER_HOME", str(homes[0]))
        assert captured(transcript) == whole
    assert index.gaps() == []
    files = shelf.by_session(homes[0] / "segments")[KEY]
    assert sorted(map(shelf.text_of, files)) == sorted(each.text for each in segments.cut(whole))


def test_a_reply_is_captured_without_reading_the_whole(user, monkeypatch):
    transcript = Transcript(user)
    for event in ("labelled secret", "title", "exchange", "exchange"):
        transcript.do(event)
    captured(transcript)
    monkeypatch.setattr(readings, "read_turns", lambda path: pytest.fail("all of it was read"))
    for event in ("prompt", "command", "reply", "title", "exchange"):
        transcript.do(event)
        exchanges = captured(transcript).exchanges
    assert (len(exchanges), exchanges[-2].closing) == (17, "It is rounded.")


@pytest.mark.parametrize(
    "events",
    [
        ("labelled secret", "bare secret"),
        ("bare secret", "secret in output"),
        ("question", "its answer again"),
    ],
)
def test_a_secret_goes_although_what_gives_it_away_is_far_off(user, events):
    transcript = Transcript(user)
    for event in (events[0], "exchange", "exchange", events[1]):
        transcript.do(event)
        captured(transcript)
    assert not user.files_holding(SECRET) + user.files_holding("tangerine7")
