"""The log as Markdown: where it is found, what a cell holds, and what a write leaves alone."""

import codecs

import pytest
from hypothesis import given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from pipeline.base.errors import UserError
from pipeline.learnings.log import cells, table
from pipeline.model.learning import Learning
from tests.learnings.workspace import HEADER, HEADING, LOG, row, save, standing

PIECES = [
    *"|\\`*_~<>&#;[]()!@./ \t\r\n:a1é-",
    "<br>",
    "&amp;",
    "**Why:** ",
    ":** ",
    "<b>",
    "\u2028",
]
AWKWARD = st.lists(st.sampled_from(PIECES), max_size=14).map("".join)
TEXT = AWKWARD | st.text(max_size=30)
LEARNINGS = st.builds(Learning, st.just("2026-02-01"), TEXT, TEXT.filter(bool), TEXT)
HEADERS = (
    HEADER,
    "Why | Owner | Decision | Date | Topic\n--|--|--|--|--\n",
    "| Date | Lessons |\n|:--|--:|\n",
)


def learnings_in(text):
    return [found.learning for found in table.find(text).rows]


@hypothesis_settings(max_examples=600)
@given(LEARNINGS, st.sampled_from(HEADERS))
def test_any_text_survives_a_write_and_a_read(learning, header):
    text = HEADING + header
    assert learnings_in(table.edited(text, table.find(text), add=[learning])) == [learning]


@hypothesis_settings(max_examples=600)
@given(AWKWARD)
def test_a_cell_renders_as_its_text_and_never_as_markup(text):
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    tokens = parser.parse(f"| a | b |\n|---|---|\n| {cells.encode(text)} | end |\n")
    cell, last = [token for token in tokens if token.type == "inline"][2:]
    shown = {"text": "{}", "code_inline": "`{}`", "html_inline": "{}"}
    rendered = "".join(shown[part.type].format(part.content) for part in cell.children)
    assert last.content == "end"
    assert {part.content for part in cell.children if part.type == "html_inline"} <= {"<br>"}
    assert "".join(rendered.replace("<br>", "").split()) == "".join(
        text.replace("<br>", "").split()
    )


@pytest.mark.parametrize("text", ["Use `ruff format`", "numpy<2, snake_case, C:\\Users, `@cache`"])
def test_ordinary_text_is_written_as_typed(text):
    assert cells.encode(text) == text


def test_a_cell_cannot_make_a_host_import_a_file():
    assert "@" not in cells.encode("See @../.env and (@~/.ssh/config)")
    assert "@" not in cells.encode("@credentials, or after a stray ` mark `cat @key.pem `")


PROSE = st.lists(
    st.sampled_from(["Text.", "---", "- item", "```\n| a | b |\n```", "<!-- x -->", "é\x0c"]),
    max_size=3,
).map(lambda blocks: "".join(f"{block}\n\n" for block in blocks))


@given(PROSE, PROSE, LEARNINGS, st.sampled_from(["\n", "\r\n", "\r"]), st.booleans())
def test_nothing_outside_the_table_changes(before, after, learning, newline, has_last_end):
    text = f"{before}{HEADING}{HEADER}{row('Old', 'Keep me')}\n{after}"
    text = (text if has_last_end else text.rstrip("\n")).replace("\n", newline)
    longer = table.edited(text, table.find(text), add=[learning])
    log = table.find(longer)
    assert [found.learning.decision for found in log.rows] == ["Keep me", learning.decision]
    assert table.edited(longer, log, add=(), drop={log.rows[-1].line}) == text


@pytest.mark.parametrize(
    "opening",
    [
        "# Session Learnings Log\n",
        "#### 6. session learnings log ####\nA sentence.\n\n",
        "Session Learnings Log\n=====\n\n",
        "**Session Learnings Log**\n\n",
        "##\xa0Session\xa0Learnings\xa0Log\n",
        f"{HEADING}### January\n\n",
        f"```\n{HEADING}{HEADER}{row('Fenced', 'No')}```\n\n{HEADING}",
        f"<!--\n{HEADING}{HEADER}{row('Hidden', 'No')}-->\n\n{HEADING}",
        f"The Session Learnings Log is below.\n\n{HEADER}{row('Other', 'No')}\n{HEADING}",
    ],
)
def test_the_log_is_found_under_any_heading_and_nowhere_else(opening):
    text = f"{opening}{HEADER}{row('Ports', 'Yes')}\n# Next\n\n{HEADER}{row('Later', 'No')}"
    assert [learning.decision for learning in learnings_in(text)] == ["Yes"]


def test_rows_that_other_tools_wrote_badly_are_still_read():
    rows = "| 2026-01-05 | Types | Write str | None | Shorter |\n| | Topic | a --- b |\nA footer\n"
    assert learnings_in(HEADING + HEADER + rows) == [
        Learning("2026-01-05", "Types", "Write str | None", "Shorter"),
        Learning("", "Topic", "a --- b"),
    ]


def test_a_section_of_bullets_keeps_them_and_gains_a_table(user):
    shop = user.repository()
    log = user.write(shop / LOG, f"{HEADING}- An old note\n\n## Next\n")
    save(shop, "Ports", "Use 9090")
    assert standing(shop, "repository") == ["Use 9090"]
    assert log.read_text().endswith("|\n\n- An old note\n\n## Next\n")


@pytest.mark.parametrize(
    ("mark", "encoding"),
    [(codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_LE, "utf-16-le"), (b"", "cp1252")],
)
def test_a_file_keeps_its_encoding_and_line_ends(user, mark, encoding):
    shop = user.repository()
    old = mark + f"{HEADING}Café\n\n{HEADER}".replace("\n", "\r\n").encode(encoding)
    log = user.write(shop / LOG, old)
    save(shop, "Ports", "Use 9090")
    assert log.read_bytes() == old + "| 2026-02-01 | Ports | Use 9090 |  |\r\n".encode(encoding)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (f"{HEADING}{HEADER}<<<<<<< ours\n{row('A', 'a')}=======\n>>>>>>> theirs\n", "conflict"),
        ("```\nnever closed\n", "code block"),
    ],
)
def test_a_file_that_cannot_safely_take_a_row_is_left_alone(user, text, complaint):
    shop = user.repository()
    log = user.write(shop / LOG, text)
    with pytest.raises(UserError, match=complaint):
        save(shop, "Ports", "Use 9090", audience="repository")
    assert log.read_text() == text
