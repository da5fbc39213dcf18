import re
import shlex
from pathlib import Path

import pytest

from docs.generate import pages
from pipeline import settings
from pipeline.commands import COMMANDS
from pipeline.commands.parser import parse, parser_of

CHECKOUT = Path(__file__).parent.parent
MANUAL = sorted([*CHECKOUT.glob("*.md"), *CHECKOUT.glob("docs/*.md")])


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.+)", page.read_text("utf-8"))
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_the_generated_pages_are_up_to_date():
    for path, text in pages().items():
        assert path.read_text("utf-8") == text, "run `python -m docs.generate`"


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_an_example_and_every_option_has_help(name):
    parser = parser_of(name)
    assert f"palace-keeper {name}" in parser.format_help().partition("\n\n")[2]
    assert all(action.help for action in parser._actions)


@pytest.mark.parametrize("page", MANUAL, ids=lambda page: page.name)
def test_a_pages_links_lead_somewhere_and_its_commands_parse(page):
    text = page.read_text("utf-8")
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", text)
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", prose):
        target = page.parent / file if file else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)
    for line in re.findall(
        r"(?m)^\$ (?:palace-keeper|python3 bootstrap\.py) (?!test)([^|>\n]+)", text
    ):
        assert parse(shlex.split(line.rstrip("\\ "), comments=True)).run


def test_the_readme_lists_every_page():
    readme = (CHECKOUT / "README.md").read_text("utf-8")
    assert [
        page.name for page in CHECKOUT.glob("docs/*.md") if f"docs/{page.name}" not in readme
    ] == []


def test_the_example_settings_are_valid(user):
    example = re.search(
        r"(?s)```yaml\n(.*?)```", (CHECKOUT / "docs/settings.md").read_text("utf-8")
    )
    user.write(settings.user_file(), example[1])
    assert settings.load(names=["github.com/acme/shop"]).wing == "store"
