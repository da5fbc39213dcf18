"""Write the parts of the manual that come from the code: `python -m docs.generate`."""

import json
import re
from argparse import SUPPRESS, ArgumentParser
from collections.abc import Iterator
from pathlib import Path

from pipeline.base import folders, schema
from pipeline.commands import COMMANDS
from pipeline.commands.parser import parser_of

DOCS = Path(__file__).parent
EXIT_STATUS = """
The exit status is 0 for done, 1 for failed or partly done, 2 for wrong usage and 130 for Ctrl-C.
With [`--json`](formats.md#json-output), stdout holds one JSON value, and all else goes to stderr.
"""


def pages() -> dict[Path, str]:
    settings = DOCS / "settings.md"
    table = "\n".join(_settings_table())
    return {
        DOCS / "commands.md": "\n".join(_commands()),
        settings: re.sub(
            r"(?s)(?<=<!-- generated: settings -->\n).*(?=<!-- end -->)",
            lambda _: f"{table}\n",
            settings.read_text("utf-8"),
        ),
    }


def _commands() -> Iterator[str]:
    yield "# Commands\n"
    yield "Generated from the code. `palace-keeper COMMAND --help` explains each, with examples.\n"
    yield "| Command | Does | Arguments |\n|---|---|---|"
    for name, summary in COMMANDS.items():
        forms = " ".join(f"`{form}`" for form in _arguments(parser_of(name))).replace("|", r"\|")
        yield f"| `{name}` | {summary} | {forms} |"
    yield EXIT_STATUS


def _arguments(parser: ArgumentParser) -> Iterator[str]:
    for action in parser._actions:
        if action.dest != "help" and action.help != SUPPRESS:
            choices = "|".join(action.choices or ())
            value = "" if action.nargs == 0 else action.metavar or choices or action.dest.upper()
            yield f"{', '.join(action.option_strings)} {value}".strip()


def _settings_table() -> Iterator[str]:
    source = folders.bundled("configs", "settings.yaml")
    defaults = schema.parse_yaml(source.read_text("utf-8"), source=source)
    users, repository = schema.load("settings"), schema.load("repository-settings")["properties"]
    project = users["$defs"]["project"]["properties"]
    yield "| Key | Default | Where | Meaning |\n|---|---|---|---|"
    for key, rule in users["properties"].items():
        shared = users["$defs"].get(key)
        places = [
            "user",
            *["project"] * bool(shared),
            *["repository"] * bool(shared and key in repository),
        ]
        default = "" if defaults.get(key) in (None, []) else f"`{json.dumps(defaults[key])}`"
        yield f"| `{key}` | {default} | {', '.join(places)} | {(shared or rule)['description']} |"
    for key, rule in project.items():
        if "description" in rule:
            places = ["project", *["repository"] * (key in repository)]
            yield f"| `{key}` | | {', '.join(places)} | {rule['description']} |"


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, "utf-8", newline="\n")
