"""One call of a tool: its arguments are checked, and its project is found."""

from collections.abc import Callable
from typing import Any

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

from pipeline.errors import UserError
from pipeline.scope import Scope, scope_of
from pipeline.serve import mcp_learnings, mcp_recall, mcp_workspace
from pipeline.serve.mcp_tools import TOOLS, Arguments

_ANSWERS: dict[str, Callable[[Scope, Arguments], str]] = {
    "recall": mcp_recall.recall,
    "read_session": mcp_recall.read_session,
    "extract_and_save_learnings": mcp_learnings.save,
    "check_learning_exists": mcp_learnings.check,
}


def answer(name: str, arguments: object, workspace: str | None, root_uris: list[str]) -> str:
    checked = _checked(name, _without_nulls(arguments))
    # Settings are read for each call, so that a mend or an exclusion holds without a restart.
    return _ANSWERS[name](scope_of(mcp_workspace.choose(workspace, root_uris)), checked)


def _checked(name: str, arguments: Arguments) -> Arguments:
    if name not in TOOLS:
        raise UserError(f"There is no such tool. Use one of: {', '.join(TOOLS)}.")
    if error := best_match(Draft202012Validator(TOOLS[name].schema).iter_errors(arguments)):
        # The library's other messages quote the value, which may hold a secret.
        expectation = f"does not fit `{error.validator}`: {error.validator_value}"
        problem = error.message if error.validator == "required" else expectation
        place = ".".join(map(str, error.absolute_path)) or "arguments"
        raise UserError(f"Input validation error in {place}: {problem}.")
    return arguments


def _without_nulls(value: Any) -> Any:
    """Some models send null for each argument that they leave out."""
    if isinstance(value, dict):
        return {key: _without_nulls(item) for key, item in value.items() if item is not None}
    return list(map(_without_nulls, value)) if isinstance(value, list) else value
