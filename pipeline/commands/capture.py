"""Runs the same tasks as `reseed`, for one session alone, and waits for them. With nothing on
stdin, it works through what hooks have queued. Hooks do this by themselves, in the background.

examples:
  echo '{"transcript_path": "/path/to/chat.jsonl"}' | palace-keeper capture
  palace-keeper capture --convert-only --json
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Mapping
from typing import Any

from pipeline import terminal
from pipeline.job import Report

STDIN_PATIENCE = 10  # seconds


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--convert-only", action="store_true", help="do everything but mine")
    parser.add_argument("--json", action="store_true", help="print the result as JSON")


def run(arguments: Namespace) -> int:
    from pipeline.hook.stdin import read_payload

    payload, mine = read_payload(STDIN_PATIENCE), not arguments.convert_only
    reports = list(_queued(mine) if payload is None else [_of_payload(payload, mine)])
    counts = {
        name: sum(getattr(report, name) for report in reports)
        for name in ("found", "converted", "unchanged", "excluded", "filed")
    }
    skipped = [each for report in reports for each in report.skipped]
    errors = [error for report in reports for error in report.errors]
    notices = [notice for report in reports for notice in report.notices]
    for line in (*notices, *(f"Skipped {path}: {why}" for path, why in skipped), *errors):
        terminal.warn(line)
    if arguments.json:
        terminal.print_json(counts | {"skipped": [each._asdict() for each in skipped]})
    elif reports:
        print(
            f"{terminal.counted(counts['found'], 'transcript')}: {counts['converted']} converted, "
            f"{counts['unchanged']} unchanged, {counts['excluded']} excluded. "
            f"{terminal.counted(counts['filed'], 'segment')} filed."
        )
    else:
        print("Nothing is queued.")
    return 1 if errors or skipped else 0


def _of_payload(payload: Mapping[str, Any], mine: bool) -> Report:
    from pipeline import schema
    from pipeline.capture import notes, saving
    from pipeline.hook.answering import note_for
    from pipeline.hook.payload import call_of

    schema.check(payload, "hook-payload", source="The payload on stdin")
    note = note_for(call_of("Stop", payload))
    return saving.save(note, notes.transcripts_of(note), mine=mine, background=False)


def _queued(mine: bool) -> Iterator[Report]:
    from pipeline.capture import notes, saving

    waiting = notes.waiting("capture") | notes.waiting("compaction")
    for session, group in notes.by_session(waiting).items():
        transcripts = notes.transcripts_of(session)
        report = saving.save(session, transcripts, mine=mine, background=False)
        if not (transcripts and report.errors):
            notes.discard(group)
        yield report
    if starts := {path: note for path, note in waiting.items() if notes.is_sweep(note)}:
        yield saving.sweep((note.cwd for note in starts.values()), mine=mine, background=False)
        notes.discard(starts)
