"""Runs the same tasks as `reseed`, for one session alone, and waits for them. With nothing on
stdin, it works through what hooks have queued. Hooks do this by themselves, in the background.

examples:
  echo '{"transcript_path": "/path/to/chat.jsonl"}' | palace-keeper capture
  palace-keeper capture --convert-only --json
"""

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from pipeline.base import schema, terminal
from pipeline.capture import notes, saving
from pipeline.commands.reports import Run, print_problems, report_fields
from pipeline.hook.payload import call_of
from pipeline.hook.stdin import read_payload
from pipeline.ingest.job import Report

STDIN_PATIENCE = 10  # seconds


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--convert-only", action="store_true", help="do everything but mine")
    parser.add_argument("--json", action="store_true", help="print the counts as JSON")


def run(arguments: Namespace) -> int:
    return plan(arguments).carry_out()


def plan(arguments: Namespace) -> Run:
    payload, mine = read_payload(STDIN_PATIENCE), not arguments.convert_only
    if payload is None:  # each note is a job of its own
        return Run(None, lambda _: _sum_up(list(_queued(mine)), as_json=arguments.json))
    schema.check(payload, "hook-payload", source="The payload on stdin")
    note = call_of("Stop", payload).note()
    transcripts = notes.transcripts_of(note)
    if transcripts and note.transcript_path and not os.path.isfile(note.transcript_path):
        terminal.warn(f"{note.transcript_path} does not exist. Took {transcripts[0]} instead.")
    job = saving.job_for(note, transcripts, mine=mine, background=False)

    def finish(report: Report) -> int:
        return _sum_up([saving.record(note, report if job else None)], as_json=arguments.json)

    return Run(job, finish)


def _sum_up(reports: list[Report], *, as_json: bool) -> int:
    total = sum(reports, Report())
    print_problems(total)
    if as_json:
        terminal.print_json(report_fields(total))
    elif reports:
        print(
            f"Found {terminal.counted(total.found, 'transcript')}, converted {total.converted} "
            f"and filed {terminal.counted(total.filed, 'segment')}."
        )
    else:
        print("Nothing is queued.")
    return int(total.has_failed)


def _queued(mine: bool) -> Iterator[Report]:
    yield from saving.retry_failed(mine=mine, background=False)
    waiting = notes.waiting("capture") | notes.waiting("compaction")
    for session, group in notes.by_session(waiting).items():
        report = saving.save(session, notes.transcripts_of(session), mine=mine, background=False)
        if report.has_failed:
            notes.keep_for_retry(session)
        notes.discard(group)
        yield report
    if starts := notes.starts(waiting):
        yield saving.sweep(starts.values(), mine=mine, background=False)
        notes.discard(starts)
