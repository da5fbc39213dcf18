"""The MCP server. Between calls it holds no lock, no open file and no process.

Each editor window starts one, and a host does not wait long for its tools. So this speaks the
little of MCP that it needs with the standard library, and loads the rest at the first call: the
official SDK takes over a second to import. The tests hold it to that SDK's client.
"""

from threading import Thread

from pipeline import __version__
from pipeline.errors import describe
from pipeline.serve import mcp_workspace
from pipeline.serve.mcp_tools import TOOLS
from pipeline.serve.mcp_wire import INVALID_PARAMS, NO_SUCH_METHOD, Fields, Request, Wire

# In the older revisions a client introduces itself once, and in the newer ones with each request.
HANDSHAKE_VERSIONS = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")
STATELESS_VERSIONS = ("2026-07-28",)

_META = "io.modelcontextprotocol/"
_UNSUPPORTED_VERSION = -32022
_IDENTITY = {"name": "palace-keeper", "version": __version__}
_CAPABILITIES = {"tools": {"listChanged": False}}
_NOT_CACHED = {"cacheScope": "private", "ttlMs": 0}
_ROOTS_TIMEOUT = 5  # seconds


class Server:
    def __init__(self, workspace: str | None) -> None:
        self._workspace, self._wire = workspace, Wire()
        self._handshake: Fields = {}

    def serve(self) -> None:
        for request in self._wire.requests():
            if (version := _meta(request, "protocolVersion")) in (None, *STATELESS_VERSIONS):
                self._dispatch(request)
            else:
                versions = {"supported": STATELESS_VERSIONS, "requested": version}
                self._wire.refuse(request, _UNSUPPORTED_VERSION, "Unknown version.", data=versions)

    def _dispatch(self, request: Request) -> None:
        match request.method:
            case "initialize":
                self._handshake = request.params
                self._wire.reply(request, _greeting(request.params.get("protocolVersion")))
            case "server/discover":
                offer = {"supportedVersions": STATELESS_VERSIONS, "capabilities": _CAPABILITIES}
                self._reply(request, offer, **_NOT_CACHED)
            case "ping":
                self._reply(request, {})
            case "tools/list":
                self._reply(request, {"tools": listed_tools()}, **_NOT_CACHED)
            case "tools/call" if isinstance(request.params.get("name"), str):
                Thread(target=self._call, args=[request]).start()  # a search can take seconds
            case "tools/call":
                self._wire.refuse(request, INVALID_PARAMS, "Give the tool's `name`.")
            case _:
                self._wire.refuse(request, NO_SUCH_METHOD, "Method not found")

    def _call(self, request: Request) -> None:
        if (roots := self._roots(request)) is None:
            question = {"roots": {"method": "roots/list"}}
            self._reply(request, {"inputRequests": question}, resultType="input_required")
        elif not self._wire.is_cancelled(request):
            self._reply(request, _result(request.params, self._workspace, roots))

    def _roots(self, request: Request) -> list[str] | None:
        """The client's folders. None if a stateless client has yet to be asked for them."""
        capabilities = _meta(request, "clientCapabilities") or self._handshake.get("capabilities")
        if mcp_workspace.is_given(self._workspace) or _field(capabilities, "roots") is None:
            return []
        if not _is_stateless(request):
            answer = self._wire.ask("roots/list", timeout=_ROOTS_TIMEOUT)
        elif (responses := request.params.get("inputResponses")) is not None:
            answer = _field(responses, "roots")
        else:
            return None
        roots = _field(answer, "roots")
        return [str(_field(root, "uri")) for root in roots] if isinstance(roots, list) else []

    def _reply(self, request: Request, result: Fields, **if_stateless: object) -> None:
        if _is_stateless(request):
            signature = {"resultType": "complete", "_meta": {f"{_META}serverInfo": _IDENTITY}}
            result = result | signature | if_stateless
        self._wire.reply(request, result)


def listed_tools() -> list[Fields]:
    return [
        {
            "name": name,
            "description": tool.description,
            "inputSchema": tool.schema,
            "annotations": {"readOnlyHint": tool.is_read_only},
        }
        for name, tool in TOOLS.items()
    ]


def _greeting(wanted: object) -> Fields:
    version = wanted if wanted in HANDSHAKE_VERSIONS else HANDSHAKE_VERSIONS[-1]
    return {"protocolVersion": version, "capabilities": _CAPABILITIES, "serverInfo": _IDENTITY}


def _result(call: Fields, workspace: str | None, roots: list[str]) -> Fields:
    try:
        from pipeline.serve.mcp_calls import answer

        text, is_error = answer(call["name"], call.get("arguments") or {}, workspace, roots), False
    except Exception as error:
        text, is_error = describe(error), True
    content = {"type": "text", "text": text.encode(errors="replace").decode()}
    return {"content": [content], "isError": is_error}


def _is_stateless(request: Request) -> bool:
    return _meta(request, "protocolVersion") is not None


def _meta(request: Request, name: str) -> object:
    return _field(request.params.get("_meta"), _META + name)


def _field(fields: object, name: str) -> object:
    return fields.get(name) if isinstance(fields, dict) else None
