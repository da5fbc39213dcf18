"""Write the parts of the manual that come from the code: `python -m docs.generate`."""

import json
import re
from argparse import SUPPRESS, Action, ArgumentParser
from collections.abc import Iterator
from pathlib import Path

from pipeline.base import folders, schema
from pipeline.commands import COMMANDS
from pipeline.commands.parser import parser_of

DOCS = Path(__file__).parent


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
    yield "# Commands\n\nGenerated from the code. `palace-keeper COMMAND --help` says the same.\n"
    for name, summary in COMMANDS.items():
        parser = parser_of(name)
        prose, *examples = re.split(r"(?im)^examples?:\n", parser.epilog or "")
        yield from (f"## {name}\n", f"{summary} {' '.join(prose.split())}".strip() + "\n")
        if options := list(_options(parser)):
            yield "\n".join(["| Argument | Meaning |", "|---|---|", *options, ""])
        for example in examples:
            yield "```\n" + re.sub(r"(?m)^  ", "", example).rstrip() + "\n```\n"


def _options(parser: ArgumentParser) -> Iterator[str]:
    for action in parser._actions:
        if action.dest != "help" and action.help != SUPPRESS:
            meaning = (action.help or "").replace("%%", "%")
            yield "| " + " | ".join(c.replace("|", r"\|") for c in (_form(action), meaning)) + " |"


def _form(action: Action) -> str:
    choices = "|".join(action.choices or ())
    value = "" if action.nargs == 0 else str(action.metavar or choices or action.dest.upper())
    return "`" + f"{', '.join(action.option_strings)} {value}".strip() + "`"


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
