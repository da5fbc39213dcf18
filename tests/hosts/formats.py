"""One made-up chat in each form that a host writes. A new host adds its forms to `FORMATS`."""

import json
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from pipeline.hosts import editors, read_transcript

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

ID = "5f0c2a9e-1d34-4b7a-9c11-0a8e6d2b7f43"
FOLDER = "/srv/shop"
EDITED = "/srv/shop/orders.py"
NOISE = "NOT-DIALOGUE"  # in all thinking, tool output and injected context
EDIT = {"file_path": EDITED, "content": NOISE}


class Turn(NamedTuple):
    prompt: str
    narration: str
    closing: str


TURNS = [
    Turn(
        f"Question {n}: Đ привет 数据库 🎉",
        f"Looking {n}.",
        f"Answer {n}.\n\n    code\n> quote\n---",
    )
    for n in range(3)
]


def clock(number):
    return f"2026-03-02T09:{number:02}:00.000Z"


def text(words, kind="text"):
    return {"type": kind, "text": words}


def compact(record):
    return json.dumps(record, separators=(",", ":"), ensure_ascii=False)


def compressed(data):
    return zstd.compress(data)


def write(path, records, dump=compact):
    path = Path(path).absolute()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(
        "".join(f"{dump(each)}\n" for each in records).encode(errors="backslashreplace")
    )
    return path


def read_one(records, path="chat.jsonl"):
    (session,) = read_transcript(write(path, records))
    return session


def said(session):
    return [(exchange.prompt, exchange.answer) for exchange in session.exchanges]


def turns_of(sessions):
    exchanges = [each for session in sessions for each in session.exchanges]
    return [Turn(each.prompt, "".join(each.narration), each.closing) for each in exchanges]


def turns_in(path):
    return turns_of(read_transcript(path))


def claude_record(role, content, **extra):
    message = {"role": role, "content": content}
    common = {"parentUuid": None, "isSidechain": False, "cwd": FOLDER, "sessionId": ID}
    return {**common, "type": role, "message": message, **extra}


def claude_call(name, arguments, call_id="call", **extra):
    block = {"type": "tool_use", "id": call_id, "name": name, "input": arguments}
    return claude_record("assistant", [block], **extra)


def claude_result(output, *more, call_id="call", failed=False, **extra):
    block = {"tool_use_id": call_id, "type": "tool_result", "content": output, "is_error": failed}
    return claude_record("user", [block, *more], **extra)


def claude_code(turns):
    yield {"type": "mode", "mode": "normal", "sessionId": ID}
    for n, turn in enumerate(turns):
        yield claude_record("user", turn.prompt, uuid=f"prompt-{n}", timestamp=clock(n))
        yield claude_record("assistant", [{"type": "thinking", "thinking": NOISE}])
        yield claude_record("assistant", [text(turn.narration)], uuid=f"narration-{n}")
        yield claude_call("Write", EDIT, f"call-{n}")
        yield claude_result(NOISE, call_id=f"call-{n}")
        yield claude_record("assistant", [text(turn.closing)], uuid=f"closing-{n}")


def event(kind, time=None, **data):
    return {"type": kind, "data": data, "id": f"event-{time}", "timestamp": time}


def copilot_events(turns, **start):
    yield event("session.start", sessionId=ID, **start)
    for n, turn in enumerate(turns):
        call = {"toolCallId": f"call-{n}", "name": "create", "arguments": json.dumps(EDIT)}
        yield event("user.message", clock(n), content=turn.prompt)
        yield event("assistant.message", content=turn.narration, toolRequests=[call])
        yield event("tool.execution_complete", success=True, result={"content": NOISE})
        yield event("assistant.message", content=turn.closing, reasoningText=NOISE)


def request(n, prompt, *response, **extra):
    time = 1772442000000 + n * 60_000
    message = {"text": prompt}
    return dict(
        requestId=f"request_{n}", timestamp=time, message=message, response=response, **extra
    )


def vscode_state(*requests, **extra):
    common = {"version": 3, "sessionId": ID, "responderUsername": "GitHub Copilot"}
    return {**common, "requests": list(requests), "inputState": {"inputText": NOISE}, **extra}


def vscode_requests(turns):
    for n, turn in enumerate(turns):
        thinking = {"kind": "thinking", "value": NOISE}
        edit = {"kind": "textEditGroup", "uri": {"path": EDITED}, "edits": [NOISE]}
        yield request(
            n, turn.prompt, thinking, {"value": turn.narration}, edit, {"value": turn.closing}
        )


def vscode_log(turns):
    yield {"kind": 0, "v": vscode_state()}
    for each in vscode_requests(turns):
        yield {"kind": 2, "k": ["requests"], "v": [each]}


def rollout_line(kind, time=None, **payload):
    return {"timestamp": time, "type": kind, "payload": payload}


def codex_message(role, words):
    return {"type": "message", "role": role, "content": [text(words, "input_text")]}


def codex_paginated_event(role, words):
    kind = "UserMessage" if role == "user" else "AgentMessage"
    return {"type": "item_completed", "item": {"type": kind, "content": [text(words)]}}


def codex_legacy_event(role, words):
    return {"type": "user_message" if role == "user" else "agent_message", "message": words}


def codex(turns, shown):
    def twice(role, words, time=None):
        yield rollout_line("response_item", time, **codex_message(role, words))
        yield rollout_line("event_msg", time, **shown(role, words))

    yield rollout_line("session_meta", id=ID, cwd=FOLDER)
    yield rollout_line("response_item", **codex_message("developer", NOISE))
    for n, turn in enumerate(turns):
        patch = f"*** Begin Patch\n*** Update File: {EDITED}\n+{NOISE}\n*** End Patch"
        yield from twice("user", turn.prompt, clock(n))
        yield from twice("assistant", turn.narration)
        yield rollout_line(
            "response_item", type="custom_tool_call", name="apply_patch", input=patch
        )
        yield rollout_line("response_item", type="custom_tool_call_output", output=NOISE)
        yield from twice("assistant", turn.closing)


GEMINI_HEADER = {"sessionId": ID, "projectHash": "0" * 64}


def gemini_messages(turns):
    for n, turn in enumerate(turns):
        parts = [{"text": turn.prompt}, {"text": f"<hook_context>{NOISE}</hook_context>"}]
        narration = {"id": f"n{n}", "type": "gemini", "content": turn.narration}
        typed = {"content": parts, "displayContent": parts[:1]}
        yield {"id": f"p{n}", "timestamp": clock(n), "type": "user", **typed}
        yield narration
        yield {**narration, "toolCalls": [{"name": "write_file", "args": EDIT}]}
        yield {"id": f"c{n}", "type": "gemini", "content": turn.closing, "thoughts": [NOISE]}


def gemini_document(turns):
    latest = {message["id"]: message for message in gemini_messages(turns)}
    return [{**GEMINI_HEADER, "messages": list(latest.values())}]


def cursor_record(role, *blocks):
    return {"role": role, "message": {"content": list(blocks)}}


def cursor(turns):
    for n, turn in enumerate(turns):
        time = f"<timestamp>Monday, Mar 2, 2026, 4:{n:02} AM (UTC-5)</timestamp>"
        call = {"type": "tool_use", "name": "Write", "input": EDIT}
        yield cursor_record("user", text(f"{time}\n<user_query>\n{turn.prompt}\n</user_query>"))
        yield cursor_record("assistant", text(turn.narration), call)
        yield cursor_record("assistant", text(turn.closing))


def qwen_record(kind, *parts, **extra):
    common = {"uuid": "record", "parentUuid": None, "sessionId": ID, "cwd": FOLDER}
    return {**common, "type": kind, "message": {"parts": list(parts)}, **extra}


def qwen_call(tool, **arguments):
    return qwen_record("assistant", {"functionCall": {"id": "1", "name": tool, "args": arguments}})


def qwen_result(tool, output, status="success", **outcome):
    response = {"output" if status == "success" else "error": output}
    part = {"functionResponse": {"id": "1", "name": tool, "response": response}}
    return qwen_record("tool_result", part, toolCallResult={"status": status, **outcome})


def qwen(turns):
    tag = "qwen:user-prompt-submit-context"
    for n, turn in enumerate(turns):
        parts = [{"text": turn.prompt}, {"text": f"<{tag}>\n{NOISE}\n</{tag}>"}]
        typed = {"uuid": f"p{n}", "systemPayload": {"displayText": turn.prompt}}
        yield qwen_record("user", *parts, timestamp=clock(n), **typed)
        yield qwen_record("system", subtype="ui_telemetry", systemPayload={"said": NOISE})
        yield qwen_record("assistant", {"text": NOISE, "thought": True}, {"text": turn.narration})
        yield qwen_call("write_file", **EDIT)
        yield qwen_result("write_file", NOISE)
        yield qwen_record("assistant", {"text": turn.closing})


PI_HEADER = {"type": "session", "version": 3, "id": ID, "cwd": FOLDER}


def pi_message(role, content, **extra):
    blocks = [text(content)] if isinstance(content, str) else content
    message = {"role": role, "content": blocks, **extra}
    return {"type": "message", "id": "entry", "parentId": None, "message": message}


def pi_call(tool, **arguments):
    call = {"type": "toolCall", "id": "1", "name": tool, "arguments": arguments}
    return pi_message("assistant", [call])


def pi_result(output, failed=False):
    return pi_message("toolResult", output, toolCallId="1", isError=failed)


def pi(turns):
    yield PI_HEADER
    yield pi_message("system", NOISE)
    for n, turn in enumerate(turns):
        thinking = {"type": "thinking", "thinking": NOISE}
        yield pi_message("user", turn.prompt) | {"id": f"p{n}", "timestamp": clock(n)}
        yield pi_message("assistant", [thinking, text(turn.narration)])
        yield pi_call("write", path=EDITED, content=NOISE)
        yield pi_result(NOISE)
        yield pi_message("assistant", turn.closing)


def cline_message(role, content, **extra):
    return {
        "role": role,
        "content": [text(content) if isinstance(content, str) else content],
        **extra,
    }


def cline_prompt(words, minute=0):
    typed = f'<user_input mode="act">{words}</user_input>'
    return cline_message("user", typed, id=f"at-{minute}", ts=1772442000000 + minute * 60_000)


def cline_call(tool, **arguments):
    return cline_message(
        "assistant", {"type": "tool_use", "id": "1", "name": tool, "input": arguments}
    )


def cline_result(content, **extra):
    result = {"type": "tool_result", "tool_use_id": "1", "content": content, **extra}
    return cline_message("user", result)


def cline_document(messages, **extra):
    header = {"version": 1, "updated_at": clock(9), "agent": "lead", "sessionId": ID}
    return {**header, "messages": list(messages), "system_prompt": NOISE, **extra}


def cline_messages(turns):
    for n, turn in enumerate(turns):
        yield cline_prompt(turn.prompt, n)
        yield cline_message("user", f"<hook_context>{NOISE}</hook_context>")
        yield cline_message("assistant", turn.narration)
        yield cline_call("editor", path=EDITED, new_text=NOISE)
        yield cline_result(NOISE)
        yield cline_message("assistant", turn.closing)


class Format(NamedTuple):
    host: str
    place: str  # below the home folder, or below the editors' data if it starts with "Code/"
    records: Callable
    has_lines: bool = True

    def write(self, turns=TURNS, dump=compact):
        root = editors.application_data() if self.place.startswith("Code/") else Path.home()
        return write(root / self.place, self.records(turns), dump)

    def writing(self, records):
        """A function that saves a chat in this place, for `writers`."""
        return lambda events, folder: self._replace(records=partial(records, folder=folder)).write(
            events
        )


STORAGE = "Code/User/workspaceStorage/0a1b"
ROLLOUT = f"rollout-2026-03-02T09-00-00-{ID}.jsonl"
GEMINI_CHAT = f".gemini/tmp/shop/chats/session-2026-03-02T09-00-{ID[:8]}"
FORMATS = {
    "claude-code": Format("claude-code", f".claude/projects/-srv-shop/{ID}.jsonl", claude_code),
    "copilot-cli": Format(
        "copilot-cli", f".copilot/session-state/{ID}/events.jsonl", copilot_events
    ),
    "vscode-transcript": Format(
        "vscode",
        f"{STORAGE}/GitHub.copilot-chat/transcripts/{ID}.jsonl",
        lambda turns: copilot_events(turns, vscodeVersion="1.119.0"),
    ),
    "vscode-log": Format("vscode", f"{STORAGE}/chatSessions/{ID}.jsonl", vscode_log),
    "vscode-document": Format(
        "vscode",
        f"{STORAGE}/chatSessions/{ID}.json",
        lambda turns: [vscode_state(*vscode_requests(turns))],
        has_lines=False,
    ),
    "codex-paginated": Format(
        "codex",
        f".codex/sessions/2026/03/02/{ROLLOUT}",
        lambda turns: codex(turns, codex_paginated_event),
    ),
    "codex-legacy": Format(
        "codex",
        f".codex/archived_sessions/{ROLLOUT}",
        lambda turns: codex(turns, codex_legacy_event),
    ),
    "gemini-log": Format(
        "gemini", f"{GEMINI_CHAT}.jsonl", lambda turns: [GEMINI_HEADER, *gemini_messages(turns)]
    ),
    "gemini-document": Format("gemini", f"{GEMINI_CHAT}.json", gemini_document, has_lines=False),
    "cursor": Format(
        "cursor", f".cursor/projects/gone-shop/agent-transcripts/{ID}/{ID}.jsonl", cursor
    ),
    "cline": Format(
        "cline",
        f".cline/data/sessions/{ID}/{ID}.messages.json",
        lambda turns: [cline_document(cline_messages(turns))],
        has_lines=False,
    ),
    "pi": Format("pi", f".pi/agent/sessions/--srv-shop--/2026-03-02T09-00-00-000Z_{ID}.jsonl", pi),
    "qwen": Format("qwen", f".qwen/projects/-srv-shop/chats/{ID}.jsonl", qwen),
}
