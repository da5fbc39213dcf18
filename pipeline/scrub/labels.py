"""Reading the value that belongs to a name such as `DB_PASSWORD`."""

import re
from collections.abc import Iterator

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
    backwards = text[max(position - 40, 0) : position][::-1]
    is_a_word = backwards[:1] in (" ", "\n", "") and not word[0].isupper()
    if (is_a_word and regex(PLAIN_SENTENCE).match(text, end)) or not _is_qualified(rule, backwards):
        return
    suffix = words_of(word["suffix"])
    if ABOUT.intersection(suffix[-1:]):
        return
    if not QUALIFIER.issuperset(suffix):
        judge = JUDGES["key"]
    path = _start_of(r"[\w.-]*", backwards)[::-1].lstrip(".-")
    name = (position - len(path.rpartition(".")[2]), end)
    for form in FORMS:
        link = regex(form.link).match(text, end, end + 3 * REACH)
        fits = link and _fits(form, text, name, position - len(path))
        if link and fits and (span := _value(form, link, judge, name)):
            yield span
            return


def _start_of(pattern: str, text: str) -> str:
    match = regex(pattern).match(text)
    return match[0] if match else ""


def _is_qualified(rule: Rule, backwards: str) -> bool:
    """Whether the word before lets the name be that of a secret: `api key`, but not `sort key`."""
    previous = _start_of(r"[ _.-]?(?:[a-z]+[A-Z]?|[A-Z]+)", backwards)[::-1].lower()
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
        lines = (line_before(text, start)[-60:] for start in {name[0], path_start})
        return any(map(regex(rf"(?:{lead})\Z").search, lines))

    return (not form.lead or follows(form.lead)) and not (form.not_lead and follows(form.not_lead))


def _value(form: Form, link: re.Match[str], judge: Judge, name: Span) -> Span | None:
    text = link.string
    if "value" not in link.re.groupindex:
        return accepted_value(text, link.end(), judge, form.setting, name)
    value = value_at(text, *link.span("value"))
    delimited = value._replace(text=value.text.split("\n")[0], quote=">", name=text[slice(*name)])
    return link.span("value") if judge(delimited) else None
