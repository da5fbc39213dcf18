"""A stand-in for the four vendors' model APIs. It answers as told, and keeps each request."""

import json
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Model(ThreadingHTTPServer):
    """Makes each of `calls` (the end of a tool's name, and its arguments), then gives `answer`."""

    def __init__(self, answer, calls=(), fills_context=False):
        super().__init__(("127.0.0.1", 0), Handler)
        self.answer, self.calls, self.requests = answer, list(calls), []
        self.fills_context = fills_context  # its first call says so, which has the client compact

    def call_for(self, request):
        """The name and arguments of the call to make now, if the client offers that tool."""
        offered = [tool.get("function", tool) for tool in request.get("tools") or ()]
        offered += [  # Codex groups a server's tools
            {"name": f"{group['name']}/{tool['name']}"}
            for group in offered
            for tool in group.get("tools", ())
        ]
        declared = (each for tool in offered for each in tool.get("functionDeclarations", [tool]))
        for name in sorted((each.get("name", "") for each in declared), key=len):
            if self.calls and name.endswith(self.calls[0][0]):
                return name, self.calls.pop(0)[1]
        return None


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        route = self.path.partition("?")[0]
        ending = next((ending for ending in DIALECTS if route.endswith(ending)), None)
        if not ending:
            return self.send_error(404)
        self.server.requests.append(request)
        call = self.server.call_for(request)
        events = list(DIALECTS[ending](self.server.answer, call))
        if call and self.server.fills_context:
            self.server.fills_context = False
            events[-2]["usage"].update(prompt_tokens=99_000, total_tokens=99_010)
        if ending == ":generateContent":
            return self.respond("application/json", json.dumps(events[0]))
        return self.respond("text/event-stream", "".join(map(server_sent, events)))

    def respond(self, kind, text):
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


def server_sent(event):
    if isinstance(event, str):
        return f"data: {event}\n\n"
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"


def new_id(prefix):
    return f"{prefix}_{uuid.uuid4().hex}"


def messages(answer, call):
    usage = {"input_tokens": 100, "output_tokens": 10}
    message = {"id": new_id("msg"), "type": "message", "role": "assistant", "model": "mock"}
    if call:
        block = {"type": "tool_use", "id": new_id("toolu"), "name": call[0], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call[1])}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": answer}
    yield {"type": "message_start", "message": {**message, "content": [], "usage": usage}}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    reason = "tool_use" if call else "end_turn"
    yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}
    yield {"type": "message_stop"}


def chat_completions(answer, call):
    chunk = {"id": new_id("chat"), "object": "chat.completion.chunk", "model": "mock"}
    delta = {"role": "assistant", "content": None if call else answer}
    if call:
        function = {"name": call[0], "arguments": json.dumps(call[1])}
        delta["tool_calls"] = [
            {"index": 0, "id": new_id("call"), "type": "function", "function": function}
        ]
    last = {"index": 0, "delta": {}, "finish_reason": "tool_calls" if call else "stop"}
    usage = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
    yield {**chunk, "choices": [{"index": 0, "delta": delta}]}
    yield {**chunk, "choices": [last], "usage": usage}
    yield "[DONE]"


def responses(answer, call):
    response = {"id": new_id("resp")}
    content = [{"type": "output_text", "text": answer}]
    item = {"type": "message", "id": new_id("msg"), "role": "assistant", "content": content}
    if call:
        group, _, name = call[0].rpartition("/")
        item = {"type": "function_call", "call_id": new_id("call"), "namespace": group or None}
        item |= {"name": name, "arguments": json.dumps(call[1])}
    usage = {"input_tokens": 100, "output_tokens": 10, "total_tokens": 110}
    yield {"type": "response.created", "response": response}
    yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": {**response, "usage": usage}}


def generate_content(answer, call):
    part = {"functionCall": {"name": call[0], "args": call[1]}} if call else {"text": answer}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    usage = {"promptTokenCount": 100, "candidatesTokenCount": 10, "totalTokenCount": 110}
    yield {"candidates": [candidate], "usageMetadata": usage}


DIALECTS = {
    "/messages": messages,
    "/chat/completions": chat_completions,
    "/responses": responses,
    ":streamGenerateContent": generate_content,
    ":generateContent": generate_content,
}
