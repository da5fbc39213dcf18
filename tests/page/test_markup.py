"""Chat text stays text."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.model.session import ERASED, PRIVATE, REDACTED
from pipeline.serve.page import markup, searching
from tests.page.visiting import parsed

HARMLESS_TAGS = {
    *("p", "br", "hr", "em", "strong", "s", "code", "pre", "span", "mark", "blockquote"),
    *("ul", "ol", "li", "table", "thead", "tbody", "tr", "th", "td", "figure", "figcaption"),
    *(f"h{level}" for level in range(1, 7)),
}
PIECES = [
    *("<script>", "</span>", "<img src=x onerror=f()>", "<!--", '"', "'", "&lt;", "&#xFDD0;"),
    *("[a](", "![b](", "javascript:f()", "http://a.example", ")", "<http://a.example>", "[c]: d"),
    *("```", "```html", "`", "**", "> ", "# ", "- ", "7. ", "|a|\n|-:|\n", "\n", "\n\n", "    "),
    *(REDACTED, "\ufdd0", "\0", "{{ token }}", "word"),
]


@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_no_text_makes_a_tag_or_attribute_that_acts(text):
    for render in (markup.markdown, markup.typed, markup.text):
        page = parsed(render(text))
        for element in page.all():
            assert element.tag in HARMLESS_TAGS
            assert element.attributes.keys() <= {"class", "title", "start"}


@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join), st.integers(0, 20))
def test_an_excerpt_is_whole_html_wherever_its_highlight_falls(text, start):
    page = parsed(searching.excerpt(text, [(start, start + 6)]))
    assert {element.tag for element in page.all()} <= {"span", "mark", "code"}


@given(
    st.text(" \t\n\rab1.-#>|<!:()[]*_~`&;\\", max_size=12) | st.just("\n\nb\n\n\n    c\n\nd\n==")
)
def test_a_plain_line_reads_as_it_would_through_the_parser(rest):
    quick, slow = (parsed(markup.markdown(f"{start}a{rest}")) for start in ("", "\n"))
    assert (quick.words, len(quick.all())) == (slow.words, len(slow.all()))


def test_links_and_images_show_where_they_lead():
    page = parsed(markup.markdown("[guide](https://a.example/é) ![plot](b.png)\n\n[c]: /kept"))
    assert page.words == "guide (https://a.example/é) image: plot (b.png) [c]: /kept"


@pytest.mark.parametrize("marker", [REDACTED, PRIVATE, ERASED])
@pytest.mark.parametrize(
    "shape",
    ["a {} b", "{}(x)", "{}: x", "`{}`", "```python\nkey = {}\n```", "[a](http://u:{}@host)"],
)
def test_a_removal_is_visible_wherever_it_stands(marker, shape):
    for render in (markup.markdown, markup.typed, searching.excerpt):
        assert parsed(render(shape.format(marker))).texts(".removed") == [marker]


def test_code_is_highlighted_and_unchanged():
    code = "\ndef f(a):\n\treturn a < 1\n"
    page = parsed(markup.markdown(f"```python\n{code}```\n```nonsense\n{code}```"))
    assert page.texts(".k") == ["def", "return"]
    assert [each.text for each in page.all("pre")] == [code, code]


def test_no_language_hangs_on_odd_code_or_changes_it():
    code = "$ run \"a <b>\n>>> x = {1: 'y\n\t# é /* \\\n\n" + "\\" * 60 + ' "' + "a b " * 300 + "\n"
    for language in (*markup.LANGUAGES.split(), "tads3", "robotframework"):
        assert parsed(markup.highlighted(code, language)).text == code, language


def test_a_prompt_is_shown_as_it_was_typed():
    typed = "# not a heading\n    __init__ * 2 * 3 &amp; \\_"
    assert parsed(markup.typed(typed)).text == typed
    assert parsed(markup.typed(f"{typed} `x`")).text.strip() == f"{typed} x"


@pytest.mark.parametrize("start", ["> " * 150, "- " * 80, "**a** " * 20_000])
def test_very_deep_or_long_text_is_still_all_there(start):
    assert "needle" in markup.markdown(f"{start}needle")


def test_an_excerpt_sets_the_prompt_apart_and_marks_its_matches():
    page = parsed(searching.excerpt("> why <b>?\nIt is **slow** in `f`", [(2, 5), (19, 23)]))
    assert (page.texts(".asked"), page.texts("mark")) == (["why <b>?"], ["why", "slow"])
    assert page.words == "why <b>? It is slow in f"
