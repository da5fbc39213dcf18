"""As they hold in one project. See docs/settings.md for what each one means.

examples:
  palace-keeper config
  palace-keeper config --workspace ~/work/shop --json
"""

import json
from argparse import ArgumentParser, Namespace

from pipeline.base import folders, terminal
from pipeline.base.errors import UserError
from pipeline.ingest.mirror import membership
from pipeline.privacy.scope import layers_of, scope_of
from pipeline.scrub import scrub
from pipeline.settings import origins


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--workspace", default=".", metavar="DIR", help="by default, this folder")
    parser.add_argument("--json", action="store_true", help="print {NAME: {value, source}}")


def run(arguments: Namespace) -> int:
    folder = folders.user_path(arguments.workspace, named_in="--workspace")
    if not folder.is_dir():
        raise UserError(f"--workspace: {folder} is not a folder. Check the path.")
    scope, mirror = scope_of(folder), membership.folder()
    values = scope.settings._asdict() | {"wing": scope.wing}
    sources = origins.origins(layers_of(folder), scope.settings)
    rows = {name: (values[name], source) for name, source in sources.items()}
    rows["mirror_folder"] = (
        mirror and str(mirror),
        "`palace-keeper mirror`" if mirror else "default",
    )
    rows["data_folder"] = (str(folders.home()), origins.of_data_folder())
    shown = {name: (_without_secrets(value), source) for name, (value, source) in rows.items()}
    if arguments.json:
        terminal.print_json({k: {"value": v, "source": s} for k, (v, s) in shown.items()})
    else:
        for name, (value, source) in shown.items():
            setting = terminal.inert(f"{name}: {json.dumps(value, ensure_ascii=False)}")
            print(f"{setting:44}", terminal.styled(terminal.inert(f"# {source}"), "dim"))
    for warning in scope.settings.warnings:
        terminal.warn(warning)
    return 0


def _without_secrets(value: object) -> object:
    """People paste this into bug reports, and a command or a remote may hold a password."""
    if isinstance(value, dict):
        return {_without_secrets(key): _without_secrets(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(_without_secrets, value))
    return scrub(value) if isinstance(value, str) else value
