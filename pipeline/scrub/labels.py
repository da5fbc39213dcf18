"""Reading the value that belongs to a name such as `DB_PASSWORD`."""

import re
from collections.abc import Iterator
from functools import cache

from pipeline.scrub.forms import FORMS, PLAIN_SENTENCE, Form
from pipeline.scrub.judges import JUDGES, Judge
from pipeline.scrub.model import REACH, Rule, regex
from pipeline.scrub.values import Span, accepted_value, line_before, value_at
from pipeline.scrub.vocabulary import ABOUT, QUALIFIER
from pipeline.scrub.words import words_of

# Further words of the name. Each must end at a word's end, so there is one way to match them.
_SUFFIX = r"(?:[_-]{0,2}(?:[A-Z]+(?![A-Za-z])|(?:[A-Z]|(?<=[_-]))[a-z]+(?![a-z])|\d+(?!\d))){0,4}"
_EAGER = ("password", "secret", "token")


def label_pattern(word: str) -> str:
    """A pattern for the word in any letter case, and for the rest of the name that holds it."""
    return rf"(?i:{word})(?![a-z]|(?<=[A-Z])[A-Z])(?P<suffix>{_SUFFIX})(?!\w)"


def read_label(rule: Rule, word: re.Match[str], judge: Judge) -> Iterator[Span]:
    text, (position, end) = word.string, word.span()
    is_a_word = text[position - 1 : position] in (" ", "\n", "") and not word[0].isupper()
    if is_a_word and regex(PLAIN_SENTENCE).match(text, end):
        return
    if not is_qualified(rule, text, position):
        return
    suffix = words_of(word["suffix"])
    if ABOUT.intersection(suffix[-1:]):
        return
    if not QUALIFIER.issuperset(suffix):
        judge = JUDGES["key"]
    path = _ending(r"[\w.-]*", text, position).lstrip(".-")
    name = (position - len(path.rpartition(".")[2]), end)
    for form, pattern in _compiled_forms():
        link = pattern.match(text, end, end + 3 * REACH)
        fits = link and _fits(form, text, name, position - len(path))
        if link and fits and (span := _value(form, link, judge, name)):
            yield span
            return


@cache
def _compiled_forms() -> list[tuple[Form, re.Pattern[str]]]:
    return [(form, regex(form.link)) for form in FORMS]


def _ending(backwards: str, text: str, position: int) -> str:
    """What ends at `position`. The pattern is written from right to left."""
    match = regex(backwards).match(text[max(position - 40, 0) : position][::-1])
    return match[0][::-1] if match else ""


def is_qualified(rule: Rule, text: str, position: int) -> bool:
    """Whether the word before lets the name be that of a secret: `api key`, but not `sort key`."""
    previous = _ending(r"[ _.-]?(?:[a-z]+[A-Z]?|[A-Z]+)", text, position).lower()
    word = previous.rstrip(" _.-")
    if rule.after:
        return word in rule.after
    # In "it has password=..." the word before belongs to the sentence, not to the name.
    return word not in rule.not_after or (previous.endswith(" ") and rule.judge in _EAGER)


def _fits(form: Form, text: str, name: Span, path_start: int) -> bool:
    """A lead may stand before the name, or before the dotted path that ends in it."""
    if form.name and not regex(form.name).match(text, *name):
        return False

    def follows(lead: str) -> bool:
        search = regex(rf"(?:{lead})\Z").search
        return any(search(line_before(text, start, 60)) for start in {name[0], path_start})

    return (not form.lead or follows(form.lead)) and not (form.not_lead and follows(form.not_lead))


def _value(form: Form, link: re.Match[str], judge: Judge, name: Span) -> Span | None:
    text = link.string
    if "value" not in link.re.groupindex:
        return accepted_value(text, link.end(), judge, form.setting, name)
    value = value_at(text, *link.span("value"))
    delimited = value._replace(text=value.text.split("\n")[0], quote=">", name=text[slice(*name)])
    return link.span("value") if judge(delimited) else None
