"""The reader of labels: from a name such as `DB_PASSWORD` to its value, in code and prose."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from pipeline.scrub.judges import JUDGES, Judge
from pipeline.scrub.model import REACH, Rule, Setting, regex
from pipeline.scrub.values import Span, accepted_value, line_before, value_at
from pipeline.scrub.vocabulary import ABOUT, QUALIFIER
from pipeline.scrub.words import words_of


class Form(NamedTuple):
    setting: Setting
    link: str  # from the end of the name to the value, or over it if it has a group `value`
    lead: str = ""  # what must end where the name starts
    not_lead: str = ""  # what must not
    name: str = ""  # how the name must start


_Q = "[\"']"
_GAP = r"[ \t]{0,40}"
_CLOSE = r"""(?:`\*\*|["'`]\]?|\]|\*{1,2}|</(?:b|strong|code)>)?"""
_TYPE = r"(?:\??: ?&?(?:'static )?[A-Za-z][\w.\[\]<>|? ]{0,30}?| string| As String|\[\d*\])?"
_NO_SCHEME = r"(?!.?(?:Bearer|Basic|Token) )"  # the scheme stays, and another rule takes the rest
_STRING = r"""(?=[rbu]?["'`])"""
_OR_ELSE = (
    rf"{_Q}?[\])]?(?: ?(?:\|\||\?\?|\?:|or) ?"
    r"|\.(?:unwrap_or|orElse|getOrElse)\(|, ?default ?[=:] ?)"
)
_SELECTOR_END = r"""[\w\]"' -]{0,20}["']"""
_TYPES = "(?:fill|type|send_?[kK]eys|SendKeys|setValue)"
_WHOSE = (
    r"(?: (?:for|of|to|on|in|at|from|I|we|you|that)(?: (?:[\w.@'`/-]|:(?=//)){1,40}){1,5}?"
    r"| \([^()\n]{1,40}\))?"
)
_NO_PLAIN_WORD = r"""(?=["'`]|[^\s\d!-&*+@^]{0,40}[\d!-&*+@^]|\S{10})"""

FORMS = (
    # ${NAME:-value}
    Form("argument", r":[-=]?(?P<value>[^\s{}$?+-][^{}\n]{0,200})\}", lead=r"\$\{"),
    # ODBC's Driver=x;NAME={value}
    Form("argument", r"=\{(?P<value>[^{}\n]{1,200})\}(?![^;\"'\s])", lead=r"\w=[^;=\n]+; ?"),
    # ADO.NET's Server=x;NAME=a value;Port=1
    Form("argument", r"=(?P<value>\w[^\s;=]*(?: [^\s;=]+){1,6});[A-Z]", lead=r"\w=[^;=\n]+;"),
    # NAME=value
    Form("tight", rf"{_CLOSE}=(?!\s|[=>] |==|=[\"'a-z_]|=None){_NO_SCHEME}"),
    # name: Type = value, and the other assignment operators
    Form("spaced", rf"{_CLOSE}{_TYPE}{_GAP}(?:=>|[:?]?=(?![=~>])|<-(?= )){_GAP}{_NO_SCHEME}"),
    # The same, with a string on the next line
    Form("spaced", rf"{_CLOSE} ?[=:] ?\(?\r?\n[ \t]{{1,40}}{_STRING}(?!.{{0,80}}{_Q} ?:)"),
    # A YAML block
    Form(
        "argument",
        rf"{_Q}?: [|>][+-]?\r?\n(?P<indent>[ \t]{{1,40}})"
        r"(?P<value>\S[^\r\n]*(?:\r?\n(?P=indent)[^\s:]+(?![^\r\n]))*)",
    ),
    # name: value, perhaps in bold
    Form(
        "colon",
        rf"{_CLOSE}(?:(?! :'){_GAP}:(?![:=]|//)|：|[は是为는은][:：]?)"
        rf"(?:\*\*|</\w{{1,6}}>|[*_](?= ))?"
        rf"{_GAP}(?:\*\*(?=\w)|&\w+ (?=\S))?{_NO_SCHEME}",
        not_lead=r"://|\$\{",
    ),
    # --name value, and "--name", "value"
    Form("loose", r"[ \t]{1,8}(?:\\\r?\n\s{0,40})?(?!--|-\w\b|\s)", lead=r"(?<![\w-])--?"),
    Form("argument", rf"{_Q},\s{{0,40}}(?={_Q}(?!--))", lead=rf"{_Q}--?"),
    # ENV NAME value
    Form(
        "argument",
        r"[ \t]{1,8}(?![=\s])",
        lead=r"\b(?:ENV|setx|setenv|set -[gx]+|config(?:ure)? set) +(?:\S+:)?",
    ),
    # put("name", "value")
    Form("loose", rf"{_Q}, ?(?={_Q}[^\"'\n]{{1,200}}{_Q} ?(?:\)|, ?[A-Z]))", lead=rf"\w\(\s*{_Q}"),
    # setName("value"), and a builder's .name("value")
    Form("argument", rf"\({_STRING}", name=r"(?:[sS]et|[wW]ith)[A-Z_]"),
    Form("loose", rf"\({_STRING}", lead=r"(?<![\w-])\.|\w\.", name=r"(?!get|has|is|find|read)"),
    # A browser test's fill("#name", "value") and find("name").type("value")
    Form("argument", rf"{_SELECTOR_END}, ?{_STRING}", lead=rf"\.{_TYPES}\([^(),]*"),
    Form("argument", rf"{_SELECTOR_END}\)+\s{{0,40}}\.{_TYPES}\({_STRING}"),
    # env.NAME || "value"
    Form("argument", _OR_ELSE + _STRING),
    # name = getenv("OTHER", "value")
    Form(
        "argument",
        rf"{_Q}? ?[=:] ?[\w.]{{0,30}}(?i:env)[\w.]{{0,40}}"
        rf"(?:[(\[]{_Q}[\w.]{{1,60}}(?:{_Q}, ?)?)?(?:{_OR_ELSE}|(?<=[, ])){_STRING}",
    ),
    # <name>value</name>
    Form(
        "argument",
        r"(?: [^<>\n]{1,80})?>\s{0,40}(?:<!\[CDATA\[)?"
        r"(?P<value>[^<\s](?:[^<\n]|<(?![/\w:-]{1,40}[ >]))*?)(?:\]\]>)?\s{0,40}</",
        lead=r"<(?:\w+:)?",
    ),
    # <entry key="name">value</entry>, and a property list
    Form(
        "argument",
        rf"{_Q}(?: [^<>\n]{{1,60}}(?=>\s))?>(?:\s{{0,40}}<value>)?(?P<value>[^<>\n]+)</",
        lead=rf"(?:name|key)={_Q}",
    ),
    Form("argument", r"</(?:key|name)>\s{0,40}<(?:string|value)>(?P<value>[^<>\n]+)</"),
    # name: NAME, then value: value, in YAML, JSON, XML or flags
    Form(
        "argument",
        rf"{_Q}?,?\s{{0,60}}(?:{_Q}|--)?(?i:(?:parameter)?value){_Q}? {{0,8}}[ :=] ?",
        lead=rf"(?i:name|key|type){_Q}? *[ :=] *{_Q}?[\w/:-]*",
    ),
    # A Terraform variable's default
    Form("argument", r'" \{[^{}]{0,200}?default {0,12}= (?=")', lead='variable "'),
    # | name | value |, unless that is the heading of a table
    Form(
        "stated",
        rf"{_CLOSE}{_GAP}\|{_GAP}(?=(?:[^\s|]+|`[^`\n]+`) *\|)"
        r"(?!.{0,400}\n[ |+:]{1,9}[-=]{2})",
        lead=r"\|[\w *`]*",
    ),
    # "the name for the server is value"
    Form(
        "stated",
        rf"{_CLOSE}{_WHOSE}(?: (?:is|was|will be|should be|ist|es|est|é)|'s)"
        r"(?: (?:now|still|just|actually|currently|probably|always))?"
        r"(?: (?:(?:re)?set|changed) to)?:? (?:\*\*)?",
    ),
    # "change the name to value"
    Form(
        "stated",
        rf"{_CLOSE}{_WHOSE} to:? ",
        lead=r"(?i:\b(?:(?:re)?set(?:ting)?|changed?|updated?|rotated?)) (?:[\w'-]+ ){0,4}`?",
    ),
    # The value alone on a line below, perhaps in a code block
    Form(
        "nearby",
        rf"{_CLOSE}{_WHOSE}(?: is)?[:.]?[ \t]{{0,4}}(?:\r?\n[ \t>]{{0,20}}){{1,2}}"
        r"(?:```\w{0,12}\r?\n)?(?=[^\s:,*#][^\s:,]{4,1000}[ \t]?(?![^\r\n]))",
    ),
    # "with name value", "name for the server: value"
    Form(
        "nearby",
        rf"{_CLOSE}(?:{_WHOSE}:| [-–—→]| ->|,? (?:here|again|below|as|which is|it's|it is):?)?"
        rf"[ \t]{{1,40}}(?:\*\*|\((?=[^\s)]{{1,200}}\)))?{_NO_PLAIN_WORD}",
    ),
)

# What follows a name in most sentences, and starts none of the forms that prose can take.
PLAIN_SENTENCE = (
    r" (?!(?:is|was|will|should|ist|es|est|for|of|to|on|in|at|from|we|you|that|here|again|below"
    r"|as|which|it|or|string|value)\b)[a-z]{1,9}[ .,\n]|[.,] [A-Za-z]{1,6} (?!is )"
)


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
