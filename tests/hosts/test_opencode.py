"""The database of opencode and Kilo."""

import json
import sqlite3
from contextlib import closing

import pytest

from pipeline import tasks
from pipeline.base.errors import UserError
from pipeline.hosts import HOSTS, read_transcript
from pipeline.hosts.opencode.reader import Reader
from pipeline.ingest.discover import find_transcript
from pipeline.ingest.job import Job
from tests.hosts.formats import FOLDER, said
from tests.hosts.writers import Prompt, Reply
from tests.hosts.writers.opencode import CHAT, START, editing, file_of, insert, write
from tests.support.made_up import github_token

FIRST = [Prompt("Why?", 0), Reply("Because.")]
SECOND = [Prompt("And then?", 1), Reply("Nothing.")]
SAID = [("Why?", "Because."), ("And then?", "Nothing.")]
both_generations = pytest.mark.parametrize("generation", [1, 2])


def read(events, **options):
    (session,) = read_transcript(write(events, FOLDER, **options))
    return session


def reseed(*sources):
    return tasks.run(Job(sources, mine=False, background=True))


def tool(name, arguments, **state):
    return "assistant", {"type": "tool", "tool": name, "state": {"input": arguments, **state}}


@pytest.mark.parametrize(
    ("dump", "host", "counts"),
    [
        ("opencode/v1.sql", "opencode", [2]),
        ("opencode/v2.sql", "opencode", [2]),
        ("opencode/upgraded.sql", "opencode", [2, 1]),
        ("kilo/kilo.sql", "kilo", [1]),
    ],
)
def test_what_the_real_clients_wrote_is_read_under_any_name(shared, user, dump, host, counts):
    with editing(path := user.home / "backup") as database:
        database.executescript((shared / "samples" / dump).read_text(encoding="utf-8"))
    sessions = sorted(read_transcript(path), key=lambda session: session.started)
    assert [(each.host, len(each.exchanges)) for each in sessions] == [(host, n) for n in counts]
    first, *later = sessions[0].exchanges
    assert first.prompt == "Refunds are off by a cent. Find out why and fix it."
    assert (first.activity[0].outcome, first.files) == ("failed", ("/home/dev/shop/refund.py",))
    assert [[note.kind for note in each.notes] for each in later] == [["summary"]] * len(later)
    assert "Continue if you" not in repr(sessions) and "Nothing else calls" not in repr(sessions)


@both_generations
def test_a_change_to_one_chat_has_no_other_read(generation, monkeypatch):
    for chat in ("ses_first", "ses_second", "ses_third"):
        write(FIRST, FOLDER, generation=generation, chat=chat)
    assert reseed().converted == 3
    ids, original = [], Reader.read
    monkeypatch.setattr(Reader, "read", lambda *given: ids.append(given[1]) or original(*given))
    assert reseed().unchanged == 3
    path = write([*FIRST, *SECOND], FOLDER, generation=generation, chat="ses_second")
    assert (reseed().converted, ids) == (1, ["ses_second"])
    assert find_transcript(HOSTS["opencode"], "ses_second", FOLDER) == [path]
    assert find_transcript(HOSTS["opencode"], "ses_gone", FOLDER) == []


def test_an_answer_that_grows_in_place_is_read_again():
    write(FIRST, FOLDER)
    reseed()
    with editing(file_of()) as database:
        grown = "replace(data, 'Because.', 'Because. Really.')"
        database.execute(f"UPDATE part SET data = {grown}, time_updated = time_updated + 1")
    assert reseed().converted == 1


def test_it_is_read_beside_a_writer_and_left_as_it_was_and_its_logins_stay_in_it(user):
    folder, token = write(FIRST, FOLDER).parent.parent, github_token()
    user.write(folder / "auth.json", f'{{"key": "{token}"}}')
    with editing(file_of()) as database:
        database.execute("CREATE TABLE credential (value)")
        insert(database, "credential", token)
    before = {path: path.read_bytes() for path in folder.iterdir()}
    report = reseed(folder)
    assert (report.converted, report.skipped) == (1, [])
    assert {path: path.read_bytes() for path in folder.iterdir()} == before

    with closing(sqlite3.connect(file_of())) as writer:
        writer.execute("SELECT * FROM session").fetchall()  # which keeps the next write in the log
        write([*FIRST, *SECOND], FOLDER)
        writer.execute("DELETE FROM part")  # not committed, and holding the lock
        (session,) = read_transcript(file_of())
    assert said(session) == SAID
    assert not user.files_holding(token)


def test_an_upgraded_chat_is_one_and_has_what_either_generation_added():
    write([*FIRST, *SECOND], FOLDER)
    session = read([*FIRST, Prompt("Now in 2.x?", 2), Reply("Yes.")], generation=2)
    assert sorted(said(session)) == sorted([*SAID, ("Now in 2.x?", "Yes.")])
    assert reseed().found == 1


@both_generations
def test_a_subagents_chat_is_left_out_even_by_name(generation):
    path = write(FIRST, FOLDER, generation=generation, parent="ses_parent")
    assert list(read_transcript(path)) == list(read_transcript(path.parent)) == []


@both_generations
def test_a_forks_copies_keep_the_ids_of_their_originals(generation):
    original = read(FIRST, generation=generation)
    fork = read([*FIRST, *SECOND], generation=generation, chat="ses_fork", start=START + 30_000)
    assert fork.exchanges[0] == original.exchanges[0] and "ses_fork" in fork.exchanges[1].id


@pytest.mark.parametrize(
    ("stored", "typed"),
    [
        ('"Say \\"hi\\" now"', 'Say "hi" now'),
        ('"this one" or "that one"', '"this one" or "that one"'),
        ('"word"', '"word"'),
    ],
)
def test_only_the_quotes_of_the_run_command_are_taken_off(stored, typed):
    assert said(read([Prompt(stored, 0)])) == [(typed, "")]


def test_an_answer_that_2x_never_finished_is_put_together():
    path = write([FIRST[0], ("assistant", {"content": []})], FOLDER, generation=2)
    with editing(file_of()) as database:
        insert(
            database,
            "session_part",
            f"msg_{START + 1}_{CHAT}",
            0,
            1,
            {"type": "text", "text": "So"},
        )
    assert said(next(read_transcript(path))) == [("Why?", "So")]


def test_answers_to_questions_reasons_for_refusing_and_shell_commands_are_the_persons():
    refusal = "The user rejected permission to use this specific tool call"
    asked = {"questions": [{"question": "Which queue?"}]}
    by_the_person = "The following tool was executed by the user"
    session = read(
        [
            FIRST[0],
            tool("question", asked, status="completed", metadata={"answers": [["Redis"]]}),
            tool(
                "bash",
                {"command": "make clean"},
                status="error",
                error=f"{refusal} with the following feedback: Keep it.",
            ),
            ("user", {"type": "text", "text": by_the_person, "synthetic": True}),
            tool("bash", {"command": "git status"}, status="completed"),
            tool("apply_patch", {"patchText": "*** Add File: a.py\n+x"}, status="completed"),
            ({"role": "assistant", "error": {"name": "MessageAbortedError"}}, {}),
        ]
    )
    assert [each.prompt for each in session.exchanges] == [
        "Why?",
        "Redis",
        "Keep it.",
        "!git status",
    ]
    assert session.exchanges[1].activity[0].outcome == "refused"
    assert (session.exchanges[3].files, session.exchanges[3].marks) == (("a.py",), ("interrupted",))
    assert session.title == ""


@both_generations
@pytest.mark.parametrize(
    "odd",
    [None, 7, b"\xff", "[]", "{", '{"type": "tool", "state": 1, "content": [1, {"type": "tool"}]}'],
)
def test_an_odd_row_costs_no_other(generation, odd):
    path = write([*FIRST, Reply("odd"), *SECOND], FOLDER, generation=generation)
    with editing(file_of()) as database:
        table = "part" if generation == 1 else "session_message"
        database.execute(f"UPDATE {table} SET data = ? WHERE data LIKE '%odd%'", [odd])
    assert said(next(read_transcript(path))) == SAID


@pytest.mark.parametrize(
    ("change", "advice"),
    [
        ("ALTER TABLE part RENAME data TO body", "upgrade palace-keeper"),
        (
            "UPDATE part SET data = replace(data, '\"text\":', '\"words\":')",
            "upgrade palace-keeper",
        ),
        ("DROP TABLE part", "not a transcript"),
    ],
)
def test_a_changed_format_is_reported(change, advice):
    write([*FIRST, *SECOND], FOLDER)
    with editing(file_of()) as database:
        database.execute(change)
    (skipped,) = reseed().skipped
    assert skipped.path.startswith(str(file_of())) and advice in skipped.reason


def test_a_damaged_database_is_reported():
    path = write(FIRST, FOLDER).parent
    path.write_bytes(path.read_bytes()[:100] + b"\xff" * 9000)
    with pytest.raises(UserError, match="could not be read"):
        list(read_transcript(path))


def test_an_id_is_never_taken_for_a_path(user):
    write(FIRST, FOLDER, chat="../../auth.json")
    report = reseed()
    assert (report.converted, report.skipped) == (1, [])


def test_its_variables_move_the_database(user, monkeypatch):
    moved = write(FIRST, FOLDER).parent.rename(user.write("data/opencode/work.sqlite", ""))
    monkeypatch.setenv("XDG_DATA_HOME", str(user.home / "data"))
    monkeypatch.setenv("OPENCODE_DB", "work.sqlite")
    assert find_transcript(HOSTS["opencode"], CHAT, FOLDER) == [moved / CHAT]


def test_an_install_does_not_make_kilo_allow_every_command(user):
    """Kilo 7.7 takes settings without `permission.bash` for an old user's, and writes `allow`."""
    user.run("install-workspace", "--user", "--host", "kilo", "--no-import")
    settings = user.home / ".config/kilo/kilo.json"
    assert json.loads(settings.read_text())["permission"] == {"bash": {}}
    user.run("uninstall-workspace", "--user")
    assert not settings.exists()
