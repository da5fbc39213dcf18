"""Transcripts that the real hosts wrote. The counts were checked against each source."""

import re
import tarfile

import pytest

from pipeline.hosts import read_transcript

EXCHANGES = {
    "claude-code/2.0.55-agent-*": 0,
    "claude-code/*-subagent.jsonl": 0,
    "claude-code/*-big-output-*": 2,
    "claude-code/*-interactive.jsonl": 14,
    "claude-code/*-interactive-branch.jsonl": 14,
    "claude-code/*-print-fork.jsonl": 3,
    "claude-code/*-print-resumed.jsonl": 4,
    "claude-code/public-*-compaction.jsonl": 2,
    "claude-code/public-*-plan.jsonl": 2,
    "claude-code/public-*-short.jsonl": 1,
    "copilot/chatsession-flat.json": 3,
    "copilot/chatsession-log-0.47-*": 1,
    "copilot/chatsession-log-one-line.jsonl": 3,
    "copilot/chatsession-log-patched.jsonl": 2,
    "copilot/cli-events-1.0.102-*": 2,
    "copilot/cli-events-many-types.jsonl": 2,
    "copilot/cli-events-subagents.jsonl": 2,
    "copilot/export-in-progress.json": 1,
    "copilot/export-long.json": 7,
    "copilot/transcript-*-one-prompt.jsonl": 1,
    "copilot/transcript-*-replayed-history.jsonl": 7,
    "copilot/transcript-*-trimmed.jsonl": 1,
    "codex/*-interactive.jsonl": 3,
    "codex/*-fork.jsonl": 1,
    "codex/*-exec.jsonl": 1,
    "gemini/*-interactive.jsonl": 4,
    "gemini/public-single-document.json": 1,
    "cursor/public-handmade-*": 2,
    "cursor/public-real-*": 1,
    "cline/sessions/*/*g0928.messages.json": 1,
    "cline/sessions/*/*53vnt.messages.json": 1,
    "cline/sessions/*/*53vnt.json": 0,
    "cline/sessions/*/agent_*": 0,
    "pi/sessions/*/*.jsonl": 2,
    "qwen-code/projects/*/chats/*.jsonl": 3,
    "qwen-code/projects/*/subagents/*/*.jsonl": 0,
}
WRAPPER = re.compile(
    r"<(?:command-|local-command|bash-|ide_|system-reminder|task-notif|pasted_|hook_context|user_query)"
    r"|\[Request interrupted|This session is being continued|Implement the following plan"
    r"|<user_input|<qwen:|MARK_"
)


@pytest.fixture
def exchanges_of(shared):
    def read(pattern):
        (path,) = (shared / "samples").glob(pattern)
        return [exchange for session in read_transcript(path) for exchange in session.exchanges]

    return read


@pytest.mark.parametrize("pattern", EXCHANGES)
def test_a_sample_has_its_exchanges_and_no_wrapper(exchanges_of, pattern):
    exchanges = exchanges_of(pattern)
    assert len(exchanges) == EXCHANGES[pattern]
    assert not [each.prompt for each in exchanges if WRAPPER.search(each.prompt)]
    assert "MEMORY-AT-" not in repr(exchanges)  # what the hooks injected as they were recorded
    assert not [each for each in exchanges if re.search(r"(?m)^```+\s*```+$", each.answer)]


def test_a_compacted_log_reads_like_the_document(exchanges_of):
    assert exchanges_of("copilot/*-log-one-line.jsonl") == exchanges_of("copilot/*-flat.json")


def test_a_fork_has_its_parents_ids(exchanges_of):
    parent, fork = (
        exchanges_of(f"claude-code/*-interactive{end}.jsonl") for end in ("", "-branch")
    )
    assert len({each.id for each in parent} & {each.id for each in fork}) == len(fork) - 1


def test_four_weeks_of_real_chats_are_read(shared, user):
    openings = []
    with tarfile.open(shared / "samples/claude-code/one-project.tar.gz") as archive:
        for member in filter(tarfile.TarInfo.isfile, archive):
            path = user.write("chat.jsonl", archive.extractfile(member).read())
            (session,) = read_transcript(path)
            assert session.id in member.name
            openings += [exchange.prompt for exchange in session.exchanges]
    assert len(openings) == 1006
    assert not list(filter(WRAPPER.match, openings))
