"""The assistant's side of a request, which VS Code keeps as shown and as the model wrote it."""

import re
from collections.abc import Iterator

from pipeline.hosts.reading.dialogue import Dialogue
from pipeline.hosts.reading.fields import (
    Record,
    list_at,
    record_at,
    records_at,
    text_at,
    value_at,
    words_of,
)
from pipeline.hosts.vscode.calls import EDITS, Calls, path_in

_PROSE = ""  # such a part has no kind
_CALLS = ("toolInvocationSerialized", "prepareToolInvocation", *EDITS)
_FENCE = re.compile(r"(?m)^ {0,3}`{3,}.*$")
_CLOSING_FENCE = re.compile(r"\s*`{3,}[ \t]*(?:\r?\n|\Z)")
_TRANSCRIPT_HINT = "\nIf you need specific details from before compaction"


def take_response(dialogue: Dialogue, request: Record) -> None:
    parts = _without_empty_fences(_parts(request))
    rounds = records_at(request, "result", "metadata", "toolCallRounds")
    as_written = _tell_the_same(rounds, parts)
    Calls(request).tell(dialogue)
    for each in rounds:
        dialogue.say(text_at(each, "response") if as_written else "")
        if records_at(each, "toolCalls"):
            dialogue.call()
    if not as_written:
        _take_parts(dialogue, parts, text_at(request, "requestId"))
    for summary in _summaries(dialogue, request):
        dialogue.note("summary", summary)


def take_compaction(dialogue: Dialogue, request: Record) -> None:
    """The response to `/compact` is VS Code's own report."""
    dialogue.discard("".join(text_at(part, "text") for part in _parts(request)))
    for summary in _summaries(dialogue, request):
        dialogue.compact(summary)


def _summaries(dialogue: Dialogue, request: Record) -> Iterator[str]:
    """The model's text of each, without the advice that VS Code appends for the model."""
    metadata = record_at(request, "result", "metadata")
    for summary in [metadata.get("summary"), *list_at(metadata, "summaries")]:
        whole = text_at(summary, "text")
        if (text := whole.partition(_TRANSCRIPT_HINT)[0]) != whole:
            dialogue.discard(whole)
        yield text


def _parts(request: Record) -> list[Record]:
    """Each with a `kind`. Prose has several forms, which are made one."""
    response = request.get("response")
    parts = []
    for part in response if isinstance(response, list) else [response]:
        kind = text_at(part, "kind")
        if kind in (_PROSE, "markdownContent", "markdownVuln"):
            text = text_at(part) or text_at(part, "value") or text_at(part, "content", "value")
            parts.append({"kind": _PROSE, "text": text})
        elif isinstance(part, dict):
            parts.append(part)
    return parts


def _without_empty_fences(parts: list[Record]) -> list[Record]:
    """An edit is shown inside a code block that holds no text."""
    before: Record = {"text": ""}
    follows_edit = False
    for part in parts:
        if part["kind"] != _PROSE:
            follows_edit = follows_edit or part["kind"] in ("codeblockUri", *EDITS)
            continue
        if follows_edit and (closing := _CLOSING_FENCE.match(part["text"])):
            fences = list(_FENCE.finditer(before["text"]))
            if len(fences) % 2 and not before["text"][fences[-1].end() :].strip():
                before["text"] = before["text"][: fences[-1].start()].removesuffix("\n")
                part["text"] = part["text"][closing.end() :]
        before, follows_edit = part, False
    return parts


def _tell_the_same(rounds: list[Record], parts: list[Record]) -> bool:
    """The model's own text is exact, but stops short where a request failed."""
    written, position = "".join(text_at(each, "response") for each in rounds), 0
    for part in parts:
        if part["kind"] == "questionCarousel":
            return False
        if part["kind"] == _PROSE:
            position = written.find(shown := part["text"].strip(), position)
            if position < 0:
                return False
            position += len(shown)
    return bool(written)


def _take_parts(dialogue: Dialogue, parts: list[Record], request_id: str) -> None:
    pieces: list[str] = []
    questions = 0
    for part in parts:
        if part["kind"] == _PROSE:
            pieces.append(part["text"])
        elif part["kind"] == "inlineReference":
            pieces.append(_label(part))
        elif part["kind"] in (*_CALLS, "questionCarousel"):
            dialogue.say("".join(pieces))
            pieces = []
            dialogue.call()
        if part["kind"] == "questionCarousel":
            questions += 1
            dialogue.choose(_answers(part), request_id and f"{request_id}/{questions}")
    dialogue.say("".join(pieces))


def _label(part: Record) -> str:
    target = part.get("inlineReference")
    path = path_in(value_at(target, "uri") or target)
    name = text_at(part, "name") or text_at(target, "name") or re.split(r"[\\/](?=.)", path)[-1]
    return f"`{name}`" if name else ""


def _answers(carousel: Record) -> list[tuple[str, str]]:
    return [
        (
            text_at(question, "message")
            or text_at(question, "message", "value")
            or text_at(question, "title"),
            words_of(value_at(carousel, "data", text_at(question, "id"))),
        )
        for question in records_at(carousel, "questions")
        # What is typed for a waiting terminal is often a password.
        if not (carousel.get("autoReply") or carousel.get("terminalId"))
    ]
