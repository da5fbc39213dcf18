"""The MCP server on stdio. Between calls it holds no lock, no open file and no process."""

import logging
from functools import partial
from typing import Any

import anyio
import anyio.to_thread
from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match
from mcp import types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server
from mcp.shared.exceptions import MCPError

from pipeline import __version__
from pipeline.errors import UserError, describe
from pipeline.scope import scope_of
from pipeline.serve import mcp_learnings, mcp_recall, mcp_workspace
from pipeline.serve.mcp_tool import Arguments, Tool

TOOLS = {tool.name: tool for tool in (*mcp_recall.TOOLS, *mcp_learnings.TOOLS)}
_ROOTS_TIMEOUT = 5  # seconds

Context = ServerRequestContext[Any]


def serve(workspace: str | None) -> None:
    logging.disable()  # the SDK quotes a bad message, and hosts keep a server's stderr in a file
    anyio.run(_run, build(workspace))


def build(workspace: str | None) -> Server[Any]:
    return Server(
        "palace-keeper",
        version=__version__,
        on_list_tools=_list_tools,
        on_call_tool=partial(_call_tool, workspace),
    )


async def _run(server: Server[Any]) -> None:
    async with stdio_server() as (reader, writer):
        await server.run(reader, writer, server.create_initialization_options())


async def _list_tools(_context: Context, _parameters: object) -> types.ListToolsResult:
    return types.ListToolsResult(
        tools=[
            types.Tool(
                name=tool.name,
                description=tool.description,
                input_schema=tool.schema,
                annotations=types.ToolAnnotations(read_only_hint=tool.is_read_only),
            )
            for tool in TOOLS.values()
        ]
    )


async def _call_tool(
    workspace: str | None, context: Context, call: types.CallToolRequestParams
) -> types.CallToolResult | types.InputRequiredResult:
    try:
        tool, arguments = _checked(call)
        roots = [] if mcp_workspace.is_given(workspace) else await _roots(context, call)
        if roots is None:
            return types.InputRequiredResult(input_requests={"roots": types.ListRootsRequest()})
        text = await anyio.to_thread.run_sync(_answer, tool, arguments, workspace, roots)
    except Exception as error:
        return types.CallToolResult(
            content=[types.TextContent(text=describe(error))], is_error=True
        )
    return types.CallToolResult(content=[types.TextContent(text=text)])


def _answer(tool: Tool, arguments: Arguments, workspace: str | None, roots: list[str]) -> str:
    # Settings are read for each call, so that a mend or an exclusion holds without a restart.
    text = tool.answer(scope_of(mcp_workspace.choose(workspace, roots)), arguments)
    return text.encode(errors="replace").decode()


def _checked(call: types.CallToolRequestParams) -> tuple[Tool, Arguments]:
    if not (tool := TOOLS.get(call.name)):
        raise UserError(f"There is no such tool. Use one of: {', '.join(TOOLS)}.")
    arguments = _without_nulls(call.arguments or {})
    if error := best_match(Draft202012Validator(tool.schema).iter_errors(arguments)):
        # The library's other messages quote the value, which may hold a secret.
        expectation = f"does not fit `{error.validator}`: {error.validator_value}"
        problem = error.message if error.validator == "required" else expectation
        place = ".".join(map(str, error.absolute_path)) or "arguments"
        raise UserError(f"Input validation error in {place}: {problem}.")
    return tool, arguments


def _without_nulls(value: Any) -> Any:
    """Some models send null for each argument that they leave out."""
    if isinstance(value, dict):
        return {key: _without_nulls(item) for key, item in value.items() if item is not None}
    return list(map(_without_nulls, value)) if isinstance(value, list) else value


async def _roots(context: Context, call: types.CallToolRequestParams) -> list[str] | None:
    """The client's folders. None if it has to be asked in a reply, as newer protocols do it."""
    capabilities = context.session.client_capabilities
    if not capabilities or capabilities.roots is None:
        return []
    answer: object
    if context.session.can_send_request:
        try:
            with anyio.fail_after(_ROOTS_TIMEOUT):
                request = types.ListRootsRequest()
                answer = await context.session.send_request(request, types.ListRootsResult)
        except (MCPError, TimeoutError, ValueError):
            return []
    elif call.input_responses is None:
        return None
    else:
        answer = call.input_responses.get("roots")
    return (
        [str(root.uri) for root in answer.roots]
        if isinstance(answer, types.ListRootsResult)
        else []
    )
