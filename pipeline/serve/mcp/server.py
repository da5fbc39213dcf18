"""The MCP server on stdio. Between calls it holds no lock, no open file and no process."""

import logging
import os
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

import anyio
import anyio.to_thread
from mcp import types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server
from mcp.shared.exceptions import MCPError

from pipeline import __version__
from pipeline.base import folders
from pipeline.base.errors import UserError, describe
from pipeline.base.text import encodable, inert
from pipeline.serve.mcp.tools import INSTRUCTIONS, TOOLS

_ROOTS_TIMEOUT = 5  # seconds
_CLINE = "@cline/core"  # it has no roots, so our plugin adds the chat's folder to each call

Context = ServerRequestContext[Any]


def serve(workspace: str | None) -> None:
    logging.disable()  # the SDK quotes a bad message, and hosts keep a server's stderr in a file
    anyio.run(_run, build(workspace))


def build(workspace: str | None) -> Server[Any]:
    return Server(
        "palace-keeper",
        version=__version__,
        instructions=INSTRUCTIONS,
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
                name=name,
                description=tool.description,
                input_schema=tool.schema,
                annotations=types.ToolAnnotations(read_only_hint=tool.is_read_only),
            )
            for name, tool in TOOLS.items()
        ]
    )


async def _call_tool(
    workspace: str | None, context: Context, call: types.CallToolRequestParams
) -> types.CallToolResult | types.InputRequiredResult:
    try:
        roots = [] if _is_given(workspace) else await _roots(context, call)
        if roots is None:
            return types.InputRequiredResult(input_requests={"roots": types.ListRootsRequest()})
        text = await anyio.to_thread.run_sync(_answer, call, workspace, roots)
    except Exception as error:
        return types.CallToolResult(
            content=[types.TextContent(text=describe(error))], is_error=True
        )
    return types.CallToolResult(content=[types.TextContent(text=text)])


def _answer(call: types.CallToolRequestParams, workspace: str | None, roots: list[str]) -> str:
    from pipeline.serve.mcp.answers import (
        answer,  # a host is waiting for the start, and not for this
    )

    text = answer(call.name, call.arguments or {}, workspace, roots)
    return inert(encodable(text))


async def _roots(context: Context, call: types.CallToolRequestParams) -> list[str] | None:
    """The client's folders. None if it has to be asked in a reply, as newer protocols do it."""
    client, folder = context.session.client_params, (call.arguments or {}).get("_folder")
    if client and client.client_info.name == _CLINE and os.path.isabs(str(folder)):
        return [Path(str(folder)).as_uri()]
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


_VARIABLES = ("CLAUDE_PROJECT_DIR", "WORKSPACE_FOLDER_PATHS")  # Claude Code's and Cursor's


def _is_given(option: str | None) -> bool:
    """A host that does not know `${workspaceFolder}` passes it on as it is."""
    return bool(option) and "${" not in str(option)


def _workspace(option: str | None, root_uris: list[str]) -> Path:
    """The folder that a call is about. A server that is set up for the user may start anywhere."""
    if option and _is_given(option):
        if not (folder := folders.user_path(option, named_in="--workspace")).is_dir():
            raise UserError(f"--workspace: {folder} is not a folder. Correct the server's entry.")
        return folder
    hints = [Path(text) for name in _VARIABLES if os.path.isabs(text := os.environ.get(name, ""))]
    with suppress(FileNotFoundError):
        hints.append(Path.cwd())
    hints = [hint.resolve() for hint in hints if hint.is_dir()]
    roots = [root.resolve() for root in map(_folder_of, root_uris) if root and root.is_dir()]
    within = (hint for hint in hints if any(map(hint.is_relative_to, roots)))
    if chosen := next(iter([*within, *roots, *hints]), None):
        return chosen
    raise UserError("The folder that this server started in is gone. Restart the server.")


def _folder_of(uri: str) -> Path | None:
    parts = urlsplit(uri)
    is_local = parts.scheme == "file" and parts.netloc in ("", "localhost")
    # VS Code encodes the colon of a drive, which `url2pathname` then does not recognise.
    path = parts.path.replace("%3A", ":").replace("%3a", ":")
    return Path(url2pathname(path)) if is_local else None
