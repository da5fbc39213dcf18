"""What the user should know about their own set-up. None of it stops an install."""

from collections.abc import Iterator
from pathlib import Path

from pipeline.base import folders, schema
from pipeline.base.errors import UserError
from pipeline.privacy.scope import Scope, known_scopes
from pipeline.workspace import choosing, config_files, hook_entries, launcher, neighbours
from pipeline.workspace.config_files import Config
from pipeline.workspace.json_config import JsonConfig
from pipeline.workspace.plan import Plan

NOT_PLAIN_JSON = (
    "it has comments, trailing commas or a byte order mark, and some hosts ignore such a file "
    "whole. Save it as plain JSON."
)


def about_hook_file(config: JsonConfig, shape: str, content: bytes) -> Iterator[str]:
    yield from _faults_in(config, hook_entries.schema_of(shape))
    if not config_files.is_plain_json(content):
        yield NOT_PLAIN_JSON


def about_server_file(config: Config, key: str, path: Path, content: bytes) -> Iterator[str]:
    yield from _faults_in(config, "mcp")
    if key == "mcpServers" and not config_files.is_plain_json(content):
        yield NOT_PLAIN_JSON
    if path.name == ".mcp.json" and (hidden := path.parent / ".github" / "mcp.json").is_file():
        yield f"it hides {hidden} from the Copilot CLI. Move the servers from there into it."


def about_install(
    plan: Plan, workspace: Path | None, scope: Scope | None, access: str
) -> Iterator[str]:
    yield from neighbours.unscrubbed_filers(workspace or choosing.workspace(None), plan.content)
    if (earlier := launcher.noted().get("PALACE_KEEPER_HOME")) and not launcher.serves_this_home():
        yield f"All your hooks now keep their data in {folders.home()}, and no longer in {earlier}."
    if scope and scope.settings.excluded:
        yield "Your settings exclude this project, so nothing from it is kept."
    others = (known for known in known_scopes().values() if known != scope)
    if access != "none" and any(other.settings.isolated for other in others):
        yield (
            "The `mempalace` server shows every wing, those of your isolated projects too. "
            "To go without it, run this again with `--mempalace-server none`."
        )
    if workspace:
        yield from _links_out_of(workspace, plan)


def _links_out_of(workspace: Path, plan: Plan) -> Iterator[str]:
    for path in (change.path for change in plan.changes if change.path.is_relative_to(workspace)):
        if not path.resolve().is_relative_to(workspace):
            yield f"{path} is a link: the change is made in {path.resolve()}."


def _faults_in(config: Config, schema_name: str) -> Iterator[str]:
    try:
        schema.check(config.get(()), schema_name, source="in your own entries")
    except UserError as error:
        yield str(error)
